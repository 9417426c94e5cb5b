import math

import numpy as np


def log_odds_as_booleans(X_train, y_train, X, alpha=1.0):
    spam = y_train @ X_train + alpha
    ham = (1 - y_train) @ X_train + alpha
    weights = np.log(spam / spam.sum()) - np.log(ham / ham.sum())
    return X @ weights + np.log(y_train.mean() / (1 - y_train.mean())) > 0


def plain_loops(X_train, y_train, X, alpha=1.0):
    models = []
    for label in (0, 1):
        rows = [row for row, y in zip(X_train.tolist(), y_train, strict=True) if y == label]
        totals = [sum(column) for column in zip(*rows, strict=True)]
        below = sum(totals) + alpha * len(totals)
        models.append((len(rows) / len(y_train), [(total + alpha) / below for total in totals]))
    labels = []
    for row in X.tolist():
        ham, spam = (
            math.log(prior) + sum(x * math.log(p) for x, p in zip(row, shares, strict=True))
            for prior, shares in models
        )
        labels.append(1 if spam >= ham else 0)
    return labels


def base_two_with_class_sizes(X_train, y_train, X, alpha=1.0):
    members = np.eye(2)[y_train]
    totals = X_train.T @ members + alpha
    scores = X @ np.log2(totals / totals.sum(axis=0)) + np.log2(members.sum(axis=0))
    return scores.argmax(axis=1).astype(float)
