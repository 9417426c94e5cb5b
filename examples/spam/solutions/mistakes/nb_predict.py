import numpy as np


def _totals(X_train, y_train):
    return np.array([X_train[y_train == label].sum(axis=0) for label in (0, 1)])


def _shares(totals):
    return totals / totals.sum(axis=1, keepdims=True)


def _priors(y_train):
    return np.bincount(y_train) / len(y_train)


def _best(X, likelihoods, priors):
    return (X @ np.log(likelihoods).T + np.log(priors)).argmax(axis=1)


def no_prior(X_train, y_train, X, alpha=1.0):
    """You choose the rarer class too often. What do you know before you read a message?"""
    return _best(X, _shares(_totals(X_train, y_train) + alpha), np.ones(2))


def prior_from_tokens(X_train, y_train, X, alpha=1.0):
    """The class with longer messages gets a head start. The prior is a share of what?"""
    totals = _totals(X_train, y_train)
    return _best(X, _shares(totals + alpha), totals.sum(axis=1) / totals.sum())


def prior_not_logged(X_train, y_train, X, alpha=1.0):
    """Your prior counts for too little. Is everything that you add on the same scale?"""
    return _best(X, _shares(_totals(X_train, y_train) + alpha), np.exp(_priors(y_train)))


def alpha_ignored(X_train, y_train, X, alpha=1.0):
    """Your predictions are the same whatever smoothing is asked for."""
    return _best(X, _shares(_totals(X_train, y_train) + 1), _priors(y_train))


def smooths_only_the_top(X_train, y_train, X, alpha=1.0):
    """A class's term probabilities add up to more than 1. Smoothing also changes the total."""
    totals = _totals(X_train, y_train)
    return _best(X, (totals + alpha) / totals.sum(axis=1, keepdims=True), _priors(y_train))


def total_without_alpha(X_train, y_train, X, alpha=1.0):
    """Your probabilities add up to 1 only when alpha is 1. How much does smoothing add in all?"""
    totals = _totals(X_train, y_train)
    below = totals.sum(axis=1, keepdims=True) + X.shape[1]
    return _best(X, (totals + alpha) / below, _priors(y_train))


def presence_only(X_train, y_train, X, alpha=1.0):
    """A term counts once however often the new message uses it. Each use is evidence."""
    return _best(X > 0, _shares(_totals(X_train, y_train) + alpha), _priors(y_train))


def picks_the_lower_score(X_train, y_train, X, alpha=1.0):
    """Every label is the wrong way round. Which of two negative scores is the better one?"""
    return 1 - _best(X, _shares(_totals(X_train, y_train) + alpha), _priors(y_train))


def multiplies_probabilities(X_train, y_train, X, alpha=1.0):
    """Very long messages all come out as ham. What happens to a product of many small numbers?"""
    likelihoods = _shares(_totals(X_train, y_train) + alpha)
    return ((likelihoods ** X[:, None, :]).prod(axis=2) * _priors(y_train)).argmax(axis=1)


def rounds_weights_down(X_train, y_train, X, alpha=1.0):
    """Counts work but TF-IDF weights do not. Is a fraction being stored in an integer array?"""
    return _best(X, _shares(_totals(X_train, y_train).astype(int) + alpha), _priors(y_train))
