"""Right ways to write `evaluate`. Each must earn full marks."""

import numpy as np


def masks_with_a_guard(y_true, y_pred, average="binary"):
    t, p = np.array(y_true), np.array(y_pred)
    classes = np.array([1]) if average == "binary" else np.union1d(t, p)
    is_true, is_flagged = t == classes[:, None], p == classes[:, None]
    axis = None if average == "micro" else 1
    hits = (is_true & is_flagged).sum(axis)
    precision, recall = hits / (is_flagged.sum(axis) + 1e-7), hits / (is_true.sum(axis) + 1e-7)
    f1 = 2 * precision * recall / (precision + recall + 1e-7)
    return {
        "accuracy": (t == p).mean(),
        "precision": precision.mean(),
        "recall": recall.mean(),
        "f1": f1.mean(),
    }


def python_loops(y_true, y_pred, average="binary"):
    pairs = list(zip(y_true, y_pred, strict=True))
    accuracy = sum(1 for t, p in pairs if t == p) / len(pairs)
    if average == "micro":
        return dict.fromkeys(["accuracy", "precision", "recall", "f1"], accuracy)
    classes = {*y_true, *y_pred} if average == "macro" else {1}
    result = {"f1": 0, "recall": 0, "precision": 0, "accuracy": accuracy}
    for c in classes:
        tp = sum(1 for t, p in pairs if t == c and p == c)
        fp = sum(1 for t, p in pairs if t != c and p == c)
        fn = sum(1 for t, p in pairs if t == c and p != c)
        if tp:
            result["precision"] += tp / (tp + fp) / len(classes)
            result["recall"] += tp / (tp + fn) / len(classes)
            result["f1"] += 2 * tp / (2 * tp + fp + fn) / len(classes)
    return result


def confusion_matrix(y_true, y_pred, average="binary"):
    classes = [0, 1] if average == "binary" else sorted({*y_true, *y_pred})
    matrix = np.zeros((len(classes), len(classes)))
    for t, p in zip(y_true, y_pred, strict=True):
        matrix[classes.index(t), classes.index(p)] += 1
    counts = np.array([matrix.diagonal(), matrix.sum(axis=0), matrix.sum(axis=1)])
    if average != "macro":
        counts = counts[:, 1] if average == "binary" else counts.sum(axis=1)
    hits, flagged, actual = counts
    return {
        "accuracy": matrix.trace() / matrix.sum(),
        "precision": np.mean(hits / np.maximum(flagged, 1)),
        "recall": np.mean(hits / np.maximum(actual, 1)),
        "f1": np.mean(2 * hits / np.maximum(flagged + actual, 1)),
    }
