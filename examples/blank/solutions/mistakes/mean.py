"""Known mistakes in `mean`. Each docstring is the hint that a student reads."""


def summed(values):
    """Your result grows with the length of the list. What turns a total into a mean?"""
    return sum(values)


def rounded_down(values):
    """Your result is always a whole number. Python has two kinds of division."""
    return sum(values) // len(values)
