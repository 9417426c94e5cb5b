"""Known mistakes in `loss`. Each docstring is the hint that a student reads."""

import numpy as np


def _guarded(p):
    return np.clip(p, 1e-12, 1 - 1e-12)


def _log_likelihoods(y, p):
    return y * np.log(p) + (1 - y) * np.log(1 - p)


def no_minus(y_true, y_prob):
    """Your loss is negative, and falls as predictions get worse. What sign does the logarithm of
    a probability have?"""
    return np.mean(_log_likelihoods(y_true, _guarded(y_prob)))


def summed(y_true, y_prob):
    """Your loss is right for one example but grows with the number of examples. Repeating the
    data should not change it."""
    return -np.sum(_log_likelihoods(y_true, _guarded(y_prob)))


def base_two(y_true, y_prob):
    """Every loss is about 1.44 times too large, as if measured in bits. Which logarithm does the
    question ask for?"""
    return -np.mean(_log_likelihoods(y_true, _guarded(y_prob))) / np.log(2)


def base_ten(y_true, y_prob):
    """Every loss is about 2.3 times too small. Check the base of your logarithm."""
    return -np.mean(_log_likelihoods(y_true, _guarded(y_prob))) / np.log(10)


def one_term_only(y_true, y_prob):
    """Examples labelled 0 cost nothing in your loss, however wrong the prediction. What
    probability did the model give to their true label?"""
    return -np.mean(y_true * np.log(_guarded(y_prob)))


def minus_on_one_term(y_true, y_prob):
    """Examples labelled 1 are right, but those labelled 0 get a negative loss. Check how far each
    minus sign reaches."""
    p = _guarded(y_prob)
    return np.mean(-y_true * np.log(p) + (1 - y_true) * np.log(1 - p))


def arguments_swapped(y_true, y_prob):
    """Your loss is large even for good predictions, because it takes the logarithm of the labels.
    Which argument holds the probabilities?"""
    return -np.mean(_log_likelihoods(y_prob, _guarded(y_true)))


def unguarded(y_true, y_prob):
    """Your formula is right, but it is not finite when a probability is exactly 0 or 1. What
    reaches the logarithm then?"""
    return -np.mean(_log_likelihoods(y_true, y_prob))


def unguarded_at_one(y_true, y_prob):
    """Your guard works at probability 0 but not at 1. Print what reaches the second logarithm
    there: a float near 1 keeps only about 16 digits."""
    return -np.mean(_log_likelihoods(y_true, np.clip(y_prob, 1e-20, 1 - 1e-20)))


def guard_too_wide(y_true, y_prob):
    """Certain mistakes cost too little in your loss. A guard should stop the infinity and change
    almost nothing else: how large may it be?"""
    return -np.mean(_log_likelihoods(y_true, np.clip(y_prob, 1e-5, 1 - 1e-5)))


def not_reduced(y_true, y_prob):
    """You return a loss for each example. The optimiser needs one number for all of them."""
    return -_log_likelihoods(y_true, _guarded(y_prob))


def sigmoid_again(y_true, y_prob):
    """Your loss treats every prediction as lying between 0.5 and 0.73. Does `y_prob` hold scores,
    or is it past that step already?"""
    return -np.mean(_log_likelihoods(y_true, 1 / (1 + np.exp(-y_prob))))
