"""Known mistakes in `train`. Each docstring is the hint that a student reads."""

import numpy as np
from reference import gradient


def _cut(order, batch_size):
    size = batch_size or len(order)
    return [order[start : start + size] for start in range(0, len(order), size)]


def _batches(n, epochs, batch_size, seed):
    """The rows of every step of right training."""
    rng = np.random.default_rng(seed)
    return [rows for _ in range(epochs) for rows in _cut(rng.permutation(n), batch_size)]


def _descend(X, y, batches, w_rate, b_rate):
    w, b = np.zeros(X.shape[1]), 0.0
    for rows in batches:
        dw, db = gradient(X[rows], y[rows], w, b)
        w, b = w - w_rate * dw, b - b_rate * db
    return w, b


def ascent(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your loss rises with every step. The gradient points uphill: which way should you move?"""
    return _descend(X, y, _batches(len(y), epochs, batch_size, seed), -lr, -lr)


def rate_hard_coded(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your result is right at the default learning rate and the same at every other. Where does
    your step size come from?"""
    return _descend(X, y, _batches(len(y), epochs, batch_size, seed), 0.1, 0.1)


def bias_never_updated(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your bias stays at 0. It is a parameter like the weights, with a gradient of its own."""
    return _descend(X, y, _batches(len(y), epochs, batch_size, seed), lr, 0)


def bias_without_rate(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your bias takes far larger steps than your weights. Compare your two updates."""
    return _descend(X, y, _batches(len(y), epochs, batch_size, seed), lr, 1)


def one_epoch_short(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your result is one epoch behind. How many times does your loop run when `epochs` is 1?"""
    return _descend(X, y, _batches(len(y), epochs - 1, batch_size, seed), lr, lr)


def averaged_twice(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your steps shrink as the batch grows. What has `gradient` already done about the number of
    rows?"""
    w, b = np.zeros(X.shape[1]), 0.0
    for rows in _batches(len(y), epochs, batch_size, seed):
        dw, db = gradient(X[rows], y[rows], w, b)
        w, b = w - lr * dw / len(rows), b - lr * db / len(rows)
    return w, b


def stops_early(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your training ends once the steps become small. That is often sensible, but what does this
    question promise about the number of epochs?"""
    w, b = np.zeros(X.shape[1]), 0.0
    for rows in _batches(len(y), epochs, batch_size, seed):
        dw, db = gradient(X[rows], y[rows], w, b)
        w, b = w - lr * dw, b - lr * db
        if np.linalg.norm(dw) < 1e-6:
            break
    return w, b


def x_shuffled_without_y(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """After your shuffle, rows are trained towards other rows' labels. How can one random order
    serve both arrays?"""
    rng = np.random.default_rng(seed)
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        shuffled = rng.permutation(X) if batch_size else X
        for rows in _cut(np.arange(len(y)), batch_size):
            dw, db = gradient(shuffled[rows], y[rows], w, b)
            w, b = w - lr * dw, b - lr * db
    return w, b


def never_shuffled(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your batches always take the rows in their given order. What would the model learn last
    from a file sorted by label? If you do draw an order, check that you use it."""
    return _descend(X, y, _cut(np.arange(len(y)), batch_size) * epochs, lr, lr)


def shuffled_once(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your order is random, but it is the same in every epoch. Look at where you shuffle, and at
    where you seed the generator."""
    return _descend(X, y, _batches(len(y), 1, batch_size, seed) * epochs, lr, lr)


def shuffled_after_the_epoch(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your first epoch takes the rows in their given order. Does your shuffle come before the
    batches or after them?"""
    first = _cut(np.arange(len(y)), batch_size)
    return _descend(X, y, first + _batches(len(y), epochs - 1, batch_size, seed), lr, lr)


def last_batch_dropped(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Some rows are left out when the batch size does not divide their number. List the batches
    that your code makes from 10 rows with a batch size of 4."""
    batches = _batches(len(y), epochs, batch_size, seed)
    return _descend(X, y, [rows for rows in batches if len(rows) >= (batch_size or 0)], lr, lr)


def short_batch_underweighted(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your step on a short batch is too small. How many rows does its mean run over?"""
    w, b = np.zeros(X.shape[1]), 0.0
    for rows in _batches(len(y), epochs, batch_size, seed):
        dw, db = gradient(X[rows], y[rows], w, b)
        rate = lr * len(rows) / (batch_size or len(rows))
        w, b = w - rate * dw, b - rate * db
    return w, b


def batch_size_ignored(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """You take one step on all the rows in each epoch, whatever the batch size. How many steps
    should 10 rows in batches of 4 make?"""
    return _descend(X, y, _batches(len(y), epochs, None, seed), lr, lr)


def one_batch_an_epoch(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Each of your epochs trains on a single batch. An epoch is a pass over all the rows."""
    rng = np.random.default_rng(seed)
    return _descend(X, y, [rng.permutation(len(y))[:batch_size] for _ in range(epochs)], lr, lr)


def sampled_with_replacement(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """In one of your epochs some rows come up twice and others never. Drawing rows at random is
    not the same as putting them in a random order."""
    rng, n = np.random.default_rng(seed), len(y)
    orders = [rng.integers(n, size=n) if batch_size else np.arange(n) for _ in range(epochs)]
    return _descend(X, y, [rows for order in orders for rows in _cut(order, batch_size)], lr, lr)


def seed_ignored(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Two calls with the same seed give different models. Does the generator that does your
    shuffling ever receive the seed, even when that is 0?"""
    orders = [np.random.permutation(len(y)) for _ in range(epochs)]
    return _descend(X, y, [rows for order in orders for rows in _cut(order, batch_size)], lr, lr)


def seed_hard_coded(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """You shuffle, but every seed gives the same orders. Which number does your generator start
    from?"""
    return _descend(X, y, _batches(len(y), epochs, batch_size, 42), lr, lr)


def shuffles_the_callers_arrays(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    """Your model is right, but the caller's data comes back in another order. What could you
    shuffle in its place?"""
    model = _descend(X, y, _batches(len(y), epochs, batch_size, seed), lr, lr)
    if batch_size:
        np.random.default_rng(seed).shuffle(X)
        np.random.default_rng(seed).shuffle(y)
    return model
