"""Right ways to write `sigmoid`. Each must earn full marks."""

import math

import numpy as np


def plain_formula(z):
    return 1 / (1 + np.exp(-z))


def two_branches(z):
    return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))


def masks_on_an_array(z):
    z = np.atleast_1d(z).astype(float)
    result, positive = np.empty_like(z), z >= 0
    result[positive] = 1 / (1 + np.exp(-z[positive]))
    result[~positive] = 1 - 1 / (1 + np.exp(z[~positive]))
    return result


def power_of_e(z):
    return 1 / (1 + np.e**-z)


def hyperbolic_tangent(z):
    return 0.5 * (1 + np.tanh(z / 2))


def log_add_exp(z):
    return np.exp(z - np.logaddexp(0, z))


def clipped_at_30(z):
    return 1 / (1 + np.exp(-np.clip(z, -30, 30)))


def clipped_at_500(z):
    return 1 / (1 + np.exp(-np.clip(z, -500, 500)))


def entry_by_entry(z):
    values = [math.exp(min(v, 0)) / (1 + math.exp(-abs(v))) for v in np.ravel(z).tolist()]
    return np.reshape(values, np.shape(z))
