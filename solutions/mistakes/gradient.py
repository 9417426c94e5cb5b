"""Known mistakes in `gradient`. Each docstring is the hint that a student reads."""

import numpy as np
from reference import sigmoid


def summed(X, y, w, b):
    """Your gradient grows with the number of rows. Is the loss a total or a mean?"""
    errors = sigmoid(X @ w + b) - y
    return X.T @ errors, errors.sum()


def only_dw_averaged(X, y, w, b):
    """Your dw is right, but db grows with the number of rows. Both come from the same loss."""
    errors = sigmoid(X @ w + b) - y
    return X.T @ errors / len(y), errors.sum()


def only_db_averaged(X, y, w, b):
    """Your db is right, but dw grows with the number of rows. What does a matrix product do along
    the rows, and what is left for you to do?"""
    errors = sigmoid(X @ w + b) - y
    return X.T @ errors, errors.mean()


def divided_by_features(X, y, w, b):
    """Your gradient has the right direction, but its size depends on the number of features.
    Which dimension of X counts the examples?"""
    errors = sigmoid(X @ w + b) - y
    return X.T @ errors / len(w), errors.sum() / len(w)


def sign_flipped(X, y, w, b):
    """Your gradient points downhill, and a gradient points uphill. When the prediction is too
    high, should the error be positive or negative?"""
    errors = y - sigmoid(X @ w + b)
    return X.T @ errors / len(y), errors.mean()


def bias_left_out(X, y, w, b):
    """Your gradient is right only when b is 0. Where does the bias enter a prediction?"""
    errors = sigmoid(X @ w) - y
    return X.T @ errors / len(y), errors.mean()


def bias_outside_sigmoid(X, y, w, b):
    """Your predictions shift by the whole bias, so they can pass 1. Is the bias part of the score
    or of the probability?"""
    errors = sigmoid(X @ w) + b - y
    return X.T @ errors / len(y), errors.mean()


def sigmoid_left_out(X, y, w, b):
    """Your errors compare the labels with raw scores. What must happen to a score before it can
    be compared with a 0 or a 1?"""
    errors = X @ w + b - y
    return X.T @ errors / len(y), errors.mean()


def elementwise_product(X, y, w, b):
    """You make a score for every entry of X, where each row should have one. Print the shape of
    your scores, and recall what `*` does to two arrays."""
    errors = sigmoid(X * w + b) - y[:, None]
    return (errors * X).mean(axis=0), errors.mean()


def averaged_over_everything(X, y, w, b):
    """Your dw is one number, but each weight needs its own. Along which axis should you
    average?"""
    errors = sigmoid(X @ w + b) - y
    return np.mean(X.T * errors), errors.mean()


def thresholded_predictions(X, y, w, b):
    """Your errors are always -1, 0 or 1, so a barely right answer teaches the model nothing.
    Does the formula use the decision or the probability?"""
    errors = 1.0 * (sigmoid(X @ w + b) > 0.5) - y
    return X.T @ errors / len(y), errors.mean()


def extra_sigmoid_derivative(X, y, w, b):
    """Your gradient is at most a quarter of the right size for one row, and fades for confident
    mistakes. Follow the chain rule again: which factor cancels?"""
    p = sigmoid(X @ w + b)
    errors = (p - y) * p * (1 - p)
    return X.T @ errors / len(y), errors.mean()


def reads_a_notebook_variable(X, y, w, b):
    """Your function depends on the notebook's training set, whatever data it is given. Take
    everything, the number of rows too, from its parameters."""
    errors = sigmoid(X @ w + b) - y
    return X.T @ errors / len(y_train), errors.sum() / len(y_train)  # noqa: F821


def overwrites_x(X, y, w, b):
    """Your gradient is right, but the caller's data is different afterwards. Which of your
    operators writes into an array that was passed in?"""
    errors = sigmoid(X @ w + b) - y
    X *= errors[:, None]
    return X.mean(axis=0), errors.mean()
