"""How the checks compare your answers with the expected ones. You need not change this file."""

from copy import copy

import numpy as np

NO_RETURN = "A function returns None when it has no return statement."


def require(function, name):
    assert function is not None, f"{name} is not defined. Run its cell, then check again."


def expect(got, expected, call, within=1e-4):
    """Fail with a sentence unless `got`, which `call` returned, is `expected`."""
    problem = difference(got, expected, within)
    assert problem is None, f"{call}: got {show(got)}, expected {show(expected)}. {problem}".strip()


def leaves_unchanged(function, arguments, **options):
    """Call `function` on copies of {name: value}, and fail if it changes one."""
    copies = {name: copy(value) for name, value in arguments.items()}
    assert function(*copies.values(), **options) is not None, NO_RETURN
    for name, value in arguments.items():
        assert np.array_equal(copies[name], value), f"Your function changed its argument {name}."


def close(got, expected, within=1e-6):
    return difference(got, expected, within) is None


def difference(got, expected, within):
    """None when they agree. Otherwise a remark, which is empty when only the values differ."""
    if got is None:
        return NO_RETURN
    if isinstance(expected, dict):
        if not isinstance(got, dict) or not expected.keys() <= got.keys():
            return f"It should be a dict with the keys {', '.join(expected)}."
        parts = [(got[key], expected[key]) for key in expected]
    elif isinstance(expected, tuple | list):
        if not is_pair(got):
            return "It should be a pair."
        parts = zip(got, expected, strict=True)
    else:
        return _numeric_difference(got, expected, within)
    problems = (difference(part, wanted, within) for part, wanted in parts)
    return next((problem for problem in problems if problem is not None), None)


def _numeric_difference(got, expected, within):
    if isinstance(got, float) and isinstance(expected, float) and abs(got - expected) <= within:
        return None  # the usual case, without the cost of making arrays
    values = numbers(got)
    if values is None:
        return "It should hold only numbers."
    # Shapes come first, since NumPy would broadcast a wrong shape into agreement.
    if not isinstance(expected, np.ndarray):
        if values.size != 1:
            return f"An array of shape {values.shape} stands where one number should."
    elif values.shape != expected.shape:
        return f"The shape is {values.shape} and should be {expected.shape}."
    if abs(values - expected).max() <= within:
        return None
    return "" if np.isfinite(values).all() else "Look for 0 / 0, inf / inf or the log of 0."


def is_pair(value):
    if isinstance(value, np.ndarray):
        return value.shape[:1] == (2,)
    return isinstance(value, tuple | list) and len(value) == 2


def numbers(value):
    """`value` as an array of real numbers, or None if it is anything else."""
    try:
        array = np.asarray(value)
    except ValueError:  # rows of unequal length
        return None
    return array if array.dtype.kind in "biuf" else None


def show(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(show, value)) + ")"
    if isinstance(value, list):
        return "[" + ", ".join(map(show, value[:8])) + (", ...]" if len(value) > 8 else "]")
    if isinstance(value, np.ndarray | np.generic):
        return show(value.tolist())
    if isinstance(value, float):
        return repr(round(value, 5))
    if value is None or isinstance(value, int | str):
        return repr(value)
    return f"an object of type {type(value).__name__}"
