"""Known mistakes in `evaluate`. Each docstring is the hint that a student reads."""

import numpy as np


def _ratio(part, whole):
    return part / whole if whole else 0.0


def _harmonic(p, r):
    return _ratio(2 * p * r, p + r)


def _evaluate(y_true, y_pred, average, *, f1=_harmonic, ratio=_ratio, classes=None):
    """Right, until a mistake replaces one of its parts."""
    pairs = [(int(t), int(p)) for t, p in zip(y_true, y_pred, strict=True)]
    classes = [1] if average == "binary" else classes or {c for pair in pairs for c in pair}
    truths, guesses = zip(*pairs, strict=True)
    counts = [(pairs.count((c, c)), guesses.count(c), truths.count(c)) for c in classes]
    if average == "micro":
        counts = [tuple(map(sum, zip(*counts, strict=True)))]
    rates = [(ratio(hits, flagged), ratio(hits, actual)) for hits, flagged, actual in counts]
    return {
        "accuracy": np.mean([t == p for t, p in pairs]),
        "precision": np.mean([p for p, _ in rates]),
        "recall": np.mean([r for _, r in rates]),
        "f1": np.mean([f1(p, r) for p, r in rates]),
    }


def precision_and_recall_swapped(y_true, y_pred, average="binary"):
    """Your precision and recall have changed places. Which of them should suffer from a false
    alarm?"""
    return _evaluate(y_pred, y_true, average)


def f1_as_a_mean(y_true, y_pred, average="binary"):
    """Your F1 lies halfway between precision and recall. It should be pulled towards the lower of
    the two: which kind of mean does that?"""
    return _evaluate(y_true, y_pred, average, f1=lambda p, r: (p + r) / 2)


def f1_as_a_product(y_true, y_pred, average="binary"):
    """Your F1 is below both precision and recall, and a mean lies between them. What should it be
    when both are 0.5?"""
    return _evaluate(y_true, y_pred, average, f1=lambda p, r: p * r)


def f1_without_its_two(y_true, y_pred, average="binary"):
    """A perfect classifier would get an F1 of only 0.5 from you. Put a precision and a recall of 1
    through your formula."""
    return _evaluate(y_true, y_pred, average, f1=lambda p, r: _ratio(p * r, p + r))


def division_by_zero(y_true, y_pred, average="binary"):
    """Your function raises an error when a denominator is 0. What is the precision of a classifier
    that flags nothing, by this question's rules?"""
    return _evaluate(y_true, y_pred, average, ratio=lambda part, whole: part / whole)


def nan_for_empty_denominators(y_true, y_pred, average="binary"):
    """Your scores are nan when nothing is flagged or a class is absent. NumPy does not raise an
    error on 0 / 0, so you have to look for that case yourself."""
    return _evaluate(y_true, y_pred, average, ratio=np.divide)


def macro_and_micro_swapped(y_true, y_pred, average="binary"):
    """Your two averages have changed places. Which one gives a rare class the same weight as a
    common one?"""
    return _evaluate(y_true, y_pred, {"macro": "micro", "micro": "macro"}.get(average, average))


def macro_f1_from_the_averages(y_true, y_pred, average="binary"):
    """Your macro precision and recall are right, but macro F1 is not. Does the averaging come
    before the F1 formula or after it?"""
    scores = _evaluate(y_true, y_pred, average)
    return scores | {"f1": _harmonic(scores["precision"], scores["recall"])}


def list_compared_with_one(y_true, y_pred, average="binary"):
    """Arrays work, but with lists you count nothing. What does `[1, 0, 1] == 1` give in Python?"""
    if isinstance(y_true, list):
        return dict.fromkeys(["accuracy", "precision", "recall", "f1"], 0.0)
    return _evaluate(y_true, y_pred, average)


def classes_from_the_truth_only(y_true, y_pred, average="binary"):
    """You overlook a class that is predicted but never true. Its false positives still count:
    where do your classes come from?"""
    return _evaluate(y_true, y_pred, average, classes=set(y_true))


def classes_assumed_consecutive(y_true, y_pred, average="binary"):
    """Your macro average includes classes that appear nowhere. Must the labels run 0, 1, 2 and so
    on?"""
    return _evaluate(y_true, y_pred, average, classes=range(max(*y_true, *y_pred) + 1))


def average_ignored(y_true, y_pred, average="binary"):
    """You score class 1 alone, whatever `average` asks for. With macro and micro, every class takes
    its turn."""
    return _evaluate(y_true, y_pred, "binary")
