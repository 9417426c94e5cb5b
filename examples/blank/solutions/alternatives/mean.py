"""Other right ways to write `mean`. Each must earn full marks."""

import statistics


def from_the_library(values):
    return statistics.fmean(values)
