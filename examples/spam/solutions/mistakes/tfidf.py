import numpy as np


def _idf(counts):
    return np.log((1 + len(counts)) / (1 + (counts > 0).sum(axis=0))) + 1


def _unit(weights):
    lengths = np.linalg.norm(weights, axis=1, keepdims=True)
    return weights / np.where(lengths == 0, 1, lengths)


def idf_from_new_rows(counts, train_counts):
    """A message's weights depend on the messages passed with it. Which matrix gives the idf?"""
    return _unit(counts * _idf(counts))


def occurrences_for_documents(counts, train_counts):
    """A term repeated within one message looks common to you. What exactly does df count?"""
    idf = np.log((1 + len(train_counts)) / (1 + train_counts.sum(axis=0))) + 1
    return _unit(counts * idf)


def no_final_one(counts, train_counts):
    """A term found in every training message vanishes. What should its idf be?"""
    return _unit(counts * (_idf(train_counts) - 1))


def unsmoothed(counts, train_counts):
    """Rare terms weigh too much, and an unseen one divides by zero. Check the fraction in idf."""
    return _unit(counts * (np.log(len(train_counts) / (train_counts > 0).sum(axis=0)) + 1))


def base_ten(counts, train_counts):
    """Rare terms get too little extra weight. Which logarithm are you using?"""
    return _unit(counts * ((_idf(train_counts) - 1) / np.log(10) + 1))


def not_scaled(counts, train_counts):
    """Longer messages get longer rows. The last step is missing."""
    return counts * _idf(train_counts)


def rows_sum_to_one(counts, train_counts):
    """Your rows add up to 1. The length of a vector is not the sum of its entries."""
    weights = counts * _idf(train_counts)
    sums = weights.sum(axis=1, keepdims=True)
    return weights / np.where(sums == 0, 1, sums)


def scales_columns(counts, train_counts):
    """It is your columns that have length 1. Check the axis."""
    return _unit((counts * _idf(train_counts)).T).T


def scales_too_early(counts, train_counts):
    """Your rows point the right way but are too long. In which order do you weigh and scale?"""
    return _unit(counts) * _idf(train_counts)


def divides_by_zero(counts, train_counts):
    """A message with no known term turns into NaN. What is the length of its row?"""
    weights = counts * _idf(train_counts)
    return weights / np.linalg.norm(weights, axis=1, keepdims=True)


def overwrites_counts(counts, train_counts):
    """The caller's counts are gone afterwards. Operators such as *= change an array in place."""
    weights = np.asarray(counts, dtype=float)
    weights *= _idf(train_counts)
    return _unit(weights)
