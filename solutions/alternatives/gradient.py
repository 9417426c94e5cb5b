"""Right ways to write `gradient`. Each must earn full marks."""

import numpy as np
from reference import sigmoid


def python_loops(X, y, w, b):
    n, d = X.shape
    dw, db = np.zeros(d), 0.0
    for i in range(n):
        error = sigmoid(sum(X[i, j] * w[j] for j in range(d)) + b) - y[i]
        db += error / n
        for j in range(d):
            dw[j] += error * X[i, j] / n
    return dw, db


def broadcast_and_mean(X, y, w, b):
    errors = sigmoid((X * w).sum(axis=1) + b) - y
    return [(errors[:, None] * X).mean(axis=0), errors.mean()]


def bias_as_a_column(X, y, w, b):
    padded = np.column_stack([X, np.ones(len(X))])
    slopes = (sigmoid(padded @ np.append(w, b)) - y) @ padded / len(X)
    return slopes[:-1], slopes[-1:]


def own_sigmoid(X, y, w, b):
    errors = 1 / (1 + np.exp(-np.dot(X, w) - b)) - y
    return np.einsum("i,ij->j", errors, X) / X.shape[0], float(np.mean(errors))
