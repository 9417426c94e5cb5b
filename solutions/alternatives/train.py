"""Right ways to write `train`. Each must earn full marks."""

import random

import numpy as np
from reference import gradient, loss, sigmoid


def _epoch(X, y, w, b, lr, batch_size):
    size = batch_size or len(y)
    for start in range(0, len(y), size):
        dw, db = gradient(X[start : start + size], y[start : start + size], w, b)
        w, b = w - lr * dw, b - lr * db
    return w, b


def global_generator(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    np.random.seed(seed)
    w, b = np.zeros(X.shape[1]), 0
    for _ in range(epochs):
        order = np.random.permutation(len(y))
        w, b = _epoch(X[order], y[order], w, b, lr, batch_size)
    return w, b


def standard_library_random(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    random.seed(seed)
    w, b, order = np.zeros(X.shape[1]), 0.0, list(range(len(y)))
    for _ in range(epochs):
        random.shuffle(order)
        w, b = _epoch(X[order], y[order], w, b, lr, batch_size)
    return [w, b]


def shuffles_a_copy_in_place(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    rng, table = np.random.RandomState(seed), np.column_stack([X, y])
    w, b = np.zeros(X.shape[1]), np.zeros(1)
    for _ in range(epochs):
        rng.shuffle(table)
        w, b = _epoch(table[:, :-1], table[:, -1], w, b, lr, batch_size)
    return w, b


def a_seed_for_each_epoch(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(epochs):
        order = np.random.default_rng(seed + epoch).random(len(y)).argsort()
        w, b = _epoch(X[order], y[order], w, b, lr, batch_size)
    return w, b


def prints_progress(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    rng = np.random.default_rng(seed)
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(epochs):
        order = rng.permutation(len(y))
        w, b = _epoch(X[order], y[order], w, b, lr, batch_size)
        print(f"epoch {epoch}: loss {loss(y, sigmoid(X @ w + b))}")
    return w, b


def python_loops(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    rng, (n, d) = random.Random(seed), X.shape
    w, b = [0.0] * d, 0.0
    for _ in range(epochs):
        waiting = rng.sample(range(n), n)
        while waiting:
            batch = [waiting.pop() for _ in range(min(batch_size or n, len(waiting)))]
            errors = {i: sigmoid(sum(X[i, j] * w[j] for j in range(d)) + b) - y[i] for i in batch}
            for i, error in errors.items():
                b -= lr * error / len(batch)
                for j in range(d):
                    w[j] -= lr * error * X[i, j] / len(batch)
    return np.array(w), b
