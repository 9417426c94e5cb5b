"""The libraries' values arrive whole, and a frame that is tampered with cannot harm the judge."""

from contextlib import suppress
from importlib import import_module

import msgpack
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from autograder.sandbox.channel import RpcChannel
from autograder.sandbox.library_types import CODECS, key_of
from autograder.sandbox.remote import is_reference
from autograder.sandbox.wire import Encoder, WireError
from tests.sandbox.test_wire import across, decode, seeded

DAYS = pd.date_range("2030-03-09", periods=3)
COLUMNS = {
    "whole": [1, 2, 3],
    "small": np.array([1, 2, 3], "float32"),
    "text": ["a", None, "é\ud800"],
    "nullable text": pd.array(["a", None, ""], "string"),
    "objects": pd.array(["a", "b", "c"], object),
    "mixed": [1, "a", (2,)],
    "nullable": pd.array([1, None, 3], "Int8"),
    "truth": pd.array([True, None, False]),
    "kinds": pd.Categorical(["b", None, "a"], ["b", "a", "c"], ordered=True),
    "bins": pd.cut([1, 5, 9], 2),
    "days": DAYS,
    "zoned": DAYS.tz_localize("America/New_York"),
    "offset": DAYS.tz_localize("+05:30"),
    "spans": DAYS - DAYS[0],
    "months": DAYS.to_period("M"),
    "intervals": pd.interval_range(0, 3),
}
FRAME = pd.DataFrame(COLUMNS).astype({"objects": object})
FRAMES = {
    "every dtype": FRAME,
    "two levels": FRAME.set_index(["kinds", "zoned"]),
    "grouped": FRAME.groupby("bins", observed=False).agg({"whole": ["sum", "mean"]}),
    "repeated labels": pd.DataFrame([[1, 2.0]] * 2, [7, 7], ["a", "a"]),
    "with a frequency": FRAME.set_axis(DAYS.rename("day")),
    "no rows": FRAME[:0],
    "no columns": FRAME[[]],
    "turned": FRAME.T,
}
SCALARS = [pd.NA, pd.NaT, DAYS[0], FRAME.zoned[0], FRAME.spans[1], FRAME.months[0], FRAME.bins[0]]
SPARSE = [
    getattr(scipy.sparse, f"{layout}_{kind}")(np.eye(3, 4, dtype="int8"))
    for layout in ("csr", "csc", "coo", "lil")
    for kind in ("matrix", "array")
]


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_a_frame_keeps_its_labels_and_dtypes(frame):
    pd.testing.assert_frame_equal(across(frame), frame, check_index_type=True, check_exact=True)


@pytest.mark.parametrize("name", COLUMNS)
def test_so_does_a_series_an_index_and_an_array(name):
    series = FRAME[name]

    pd.testing.assert_series_equal(across(series), series)
    pd.testing.assert_index_equal(across(pd.Index(series)), pd.Index(series), exact=True)
    assert repr(across(series.values)) == repr(series.values)


@pytest.mark.parametrize("value", SCALARS, ids=repr)
def test_so_does_a_single_value(value):
    assert (type(across(value)), repr(across(value))) == (type(value), repr(value))


def test_a_frame_that_cannot_cross_whole_stays_behind():
    assert is_reference(across(pd.DataFrame({"a": pd.arrays.SparseArray([0, 1])})))


@pytest.mark.parametrize("matrix", SPARSE, ids=lambda matrix: type(matrix).__name__)
def test_a_sparse_matrix_keeps_its_layout(matrix):
    copy = across(matrix)

    assert (type(copy), copy.dtype, (copy != matrix).nnz) == (type(matrix), matrix.dtype, 0)


def heavy_values():
    torch, datascience = import_module("torch"), import_module("datascience")
    weight = torch.nn.Parameter(torch.ones(2, 3))
    weight.sum().backward()
    table = datascience.Table().with_columns("a", [0.5, 1], "b", ["x", "y"])
    table.set_format("a", datascience.PercentFormatter(1))
    return [weight, torch.arange(4).reshape(2, 2).T, torch.tensor(1.5), weight.shape, table]


@pytest.mark.heavy
def test_tensors_and_tables_arrive_whole():
    values = heavy_values()

    copies = across(values)

    assert [(type(each), repr(each)) for each in copies] == [(type(v), repr(v)) for v in values]
    assert copies[0].grad.tolist() == [[1, 1, 1]] * 2


def tampered(data, value):
    """The frame of a real value, with one part of it replaced."""
    structure, blob = Encoder(RpcChannel(None, is_judge=False)).encode(value)
    tree = [msgpack.unpackb(structure, strict_map_key=False, unicode_errors="surrogatepass")]
    places, pending = [], [tree]
    while pending:
        items = pending.pop()
        places += [(items, index) for index in range(len(items))]
        pending += [item for item in items if type(item) is list]
    (items, index), (others, other) = (data.draw(st.sampled_from(places)) for _ in range(2))
    copy = msgpack.unpackb(
        msgpack.packb(others[other], unicode_errors="surrogatepass"), unicode_errors="surrogatepass"
    )
    items[index] = data.draw(st.just(copy) | st.integers(-2, 2**63) | st.text() | st.none())
    start = data.draw(st.integers(0, len(blob)))
    noise = data.draw(st.binary(max_size=8))
    blob = blob[:start] + noise + blob[start + len(noise) :]
    return msgpack.packb(tree[0], unicode_errors="surrogatepass"), blob


def check_tampered(data, values):
    with suppress(WireError):
        value = decode(*tampered(data, data.draw(st.sampled_from(values))))
        module = type(value).__module__.partition(".")[0]
        assert key_of(type(value)) in CODECS or module in (
            "builtins",
            "numpy",
            "msgpack",
            "datetime",
        )
        with suppress(Exception):
            repr(value)  # a bad index into C's memory would end the process here


@seeded
@given(st.data())
def test_a_tampered_frame_gives_a_value_or_a_wire_error(data):
    check_tampered(data, [*FRAMES.values(), *(FRAME[name] for name in FRAME), *SCALARS, *SPARSE])


@pytest.mark.heavy
@seeded
@given(st.data())
def test_so_does_a_tampered_tensor_or_table(data):
    check_tampered(data, heavy_values())
