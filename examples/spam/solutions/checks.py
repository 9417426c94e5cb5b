"""Comparisons that the public tests use. You need not change this file."""

import numpy as np

NO_RESULT = "Your function returned nothing. End it with `return`."


def same_strings(got, expected):
    assert got is not None and got is not ..., NO_RESULT
    assert isinstance(got, list | tuple | np.ndarray), "Return a list of strings."
    assert list(got) == expected, f"Got {list(got)}, expected {expected}."


def same_numbers(got, expected):
    """The worked examples are given to three decimals."""
    assert got is not None and got is not ..., NO_RESULT
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.dtype.kind in "biuf", "Return a dense NumPy array or a list, holding numbers."
    assert got.shape == expected.shape, f"Got shape {got.shape}, expected {expected.shape}."
    assert np.allclose(got, expected, rtol=0, atol=1e-3), (
        f"Got {np.round(got.astype(float), 3).tolist()}, expected {expected.tolist()}."
    )
