"""Right ways to write `loss`. Each must earn full marks."""

import math

import numpy as np


def widest_clip(y_true, y_prob):
    p = np.clip(y_prob, 1e-7, 1 - 1e-7)
    return float(np.mean(-y_true * np.log(p) - (1 - y_true) * np.log1p(-p)))


def widest_added_guard(y_true, y_prob):
    return -np.mean(y_true * np.log(y_prob + 1e-7) + (1 - y_true) * np.log(1 - y_prob + 1e-7))


def tiny_added_guard(y_true, y_prob):
    return -np.mean(y_true * np.log(y_prob + 1e-80) + (1 - y_true) * np.log(1 - y_prob + 1e-80))


def python_loop(y_true, y_prob):
    total = 0
    for label, p in zip(y_true, y_prob, strict=True):
        total -= math.log(max(p if label == 1 else 1 - p, 1e-15))
    return total / len(y_true)


def dot_products(y_true, y_prob):
    p = np.clip(y_prob, 1e-15, 1 - 1e-15)
    return -(y_true @ np.log(p) + (1 - y_true) @ np.log(1 - p)) / len(p)


def one_element_array(y_true, y_prob):
    chosen = np.where(y_true == 1, y_prob, 1 - y_prob)
    return -np.log(np.maximum(chosen, 1e-10)).mean(keepdims=True)
