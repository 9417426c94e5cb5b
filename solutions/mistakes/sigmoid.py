"""Known mistakes in `sigmoid`. Each docstring is the hint that a student reads."""

import math

import numpy as np


def sign_flipped(z):
    """Your curve falls as the score rises. Should a large positive score make class 1 more
    likely, or less?"""
    return 1 / (1 + np.exp(z))


def brackets_missing(z):
    """Your results are never below 1, so they cannot be probabilities. Python divides before it
    adds: what is in your denominator?"""
    return 1 / 1 + np.exp(-z)


def one_inside_exponent(z):
    """Your results grow without limit as the score rises. Check which parts of the denominator
    belong inside the exponential."""
    return 1 / np.exp(1 - z)


def denominator_subtracts(z):
    """Your function blows up at 0 and is negative to the left of it. The denominator of the
    sigmoid is never below 1: is yours?"""
    return 1 / (1 - np.exp(-z))


def scalars_only(z):
    """Your function works on one number but not on an array. The functions in `math` take a
    single number; which library works entry by entry?"""
    return 1 / (1 + math.exp(-z))


def branches_on_an_array(z):
    """Your function works on one number, but an `if` cannot choose for a whole array at once.
    Each entry needs its own choice, or a formula that needs none."""
    if z >= 0:
        return 1 / (1 + np.exp(-z))
    return np.exp(z) / (1 + np.exp(z))


def infinity_over_infinity(z):
    """Your formula is right on paper but gives nan for very large scores. What do its top and
    bottom become once the exponential overflows?"""
    return np.exp(z) / (1 + np.exp(z))


def overflow_raises(z):
    """Very negative scores make your function raise an error. `math.exp` raises when its result
    is too large for a float; how could you avoid asking it for such a result?"""
    return np.vectorize(lambda score: 1 / (1 + math.exp(-score)))(z)


def stored_as_integers(z):
    """An array of integer scores comes back as zeros. An array made to look like the input also
    takes its type: can that type hold a fraction?"""
    if np.ndim(z) == 0:
        return 1 / (1 + np.exp(-z))
    result = np.zeros_like(z)
    result[:] = 1 / (1 + np.exp(-z))
    return result


def thresholded(z):
    """You return a decision, 0 or 1. The sigmoid gives the probability; the threshold comes
    later."""
    return 1 * (1 / (1 + np.exp(-z)) > 0.5)
