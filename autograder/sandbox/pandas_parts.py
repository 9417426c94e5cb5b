"""pandas' values as NumPy arrays and plain data, with their labels and dtypes.

Arrow would lose mixed columns, repeated labels and frequencies. Its threads would also be lost in
each fork of a sandbox.
"""

from datetime import timedelta, timezone
from importlib import import_module
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from autograder.sandbox.faults import exactly

INDEXES = """
    Index RangeIndex MultiIndex CategoricalIndex DatetimeIndex TimedeltaIndex PeriodIndex
    IntervalIndex
"""
ARRAYS = """
    Categorical IntegerArray FloatingArray BooleanArray StringArray ArrowStringArray DatetimeArray
    TimedeltaArray PeriodArray IntervalArray
"""
SCALARS = "Timestamp Timedelta Period Interval NaTType NAType"

_MASKED = {"i": "IntegerArray", "u": "IntegerArray", "f": "FloatingArray", "b": "BooleanArray"}
_MOST_TEXTS = 2**23


class NotWhole(Exception):
    """This value cannot be taken apart without loss, so it stays where it is."""


def frame_parts(frame: Any) -> list[Any]:
    return [frame.index, frame.columns, [column_parts(each.array) for _, each in frame.items()]]


def build_frame(index: Any, labels: Any, columns: list[Any]) -> Any:
    pd = import_module("pandas")
    rows = pd.RangeIndex(len(_index(index)))
    arrays = (build_column(*parts) for parts in exactly(columns, list))
    series = {n: pd.Series(each, rows, each.dtype, copy=False) for n, each in enumerate(arrays)}
    frame = pd.DataFrame(series, rows)
    frame.index, frame.columns = index, _index(labels)
    return frame


def series_parts(series: Any) -> list[Any]:
    return [series.index, series.name, column_parts(series.array)]


def build_series(index: Any, name: Any, column: list[Any]) -> Any:
    values = build_column(*column)
    return import_module("pandas").Series(values, _index(index), values.dtype, name, copy=False)


def refill(old: Any, new: Any) -> None:
    old._update_inplace(new)


def index_parts(index: Any) -> list[Any]:
    match type(index).__name__:
        case "RangeIndex":
            return ["range", index.name, range(index.start, index.stop, index.step)]
        case "MultiIndex":
            codes = [np.asarray(each) for each in index.codes]
            return ["levels", [*index.names], [*index.levels], codes]
        case "DatetimeIndex" | "TimedeltaIndex":
            return ["times", index.name, column_parts(index.array), _frequency(index)]
    return ["values", index.name, column_parts(index.array)]


def build_index(*parts: Any) -> Any:
    pd = import_module("pandas")
    match parts:
        case ["range", name, span]:
            return pd.RangeIndex(exactly(span, range), name=name)
        case ["levels", list(names), list(levels), list(codes)]:
            codes = [_vector(each, "i") for each in codes]
            return pd.MultiIndex([*map(_index, levels)], codes, names=names, verify_integrity=True)
        case ["times", name, list(column), str() | None as frequency]:
            index = pd.Index(build_column(*column), name=name)
            index.freq = frequency
            return index
        case ["values", name, list(column)]:
            values = build_column(*column)
            return pd.Index(values, values.dtype, name=name, tupleize_cols=False)
    raise ValueError("bad index")


def column_parts(array: Any) -> list[Any]:
    dtype = array.dtype
    match type(array).__name__:
        case "NumpyExtensionArray" | "PandasArray" | "TimedeltaArray":
            values = np.asarray(array)
            texts = values.dtype.kind == "O" and _pack(values.tolist())
            return ["objects", *texts] if texts else ["plain", values]
        case "StringArray" | "ArrowStringArray" | "StringArrayNumpySemantics":
            if texts := _pack(array.to_numpy(object, na_value="").tolist()):
                uses_nan = isinstance(dtype.na_value, float)
                return ["strings", dtype.storage, uses_nan, np.asarray(array.isna()), *texts]
        case "Categorical":
            return ["categories", np.asarray(array.codes), array.categories, bool(array.ordered)]
        case "IntegerArray" | "FloatingArray" | "BooleanArray":
            filler = dtype.numpy_dtype.type(0)
            return ["masked", array.to_numpy(dtype.numpy_dtype, na_value=filler), array.isna()]
        case "DatetimeArray" if array.tz is None:
            return ["plain", np.asarray(array)]
        case "DatetimeArray":
            return ["zoned", np.asarray(array.tz_convert(None)), _zone(array.tz)]
        case "PeriodArray":
            return ["periods", array.asi8, array.freqstr]
        case "IntervalArray":
            return ["intervals", array.left, array.right, array.closed]
    raise NotWhole


def build_column(*parts: Any) -> Any:
    pd = import_module("pandas")
    match parts:
        case ["plain", values]:
            return _vector(values, "biufcmMOSU")
        case ["objects", int(count), text]:
            return _unpack(count, text)
        case ["strings", "python" | "pyarrow" as storage, bool(uses_nan), gaps, int(count), text]:
            values = _unpack(count, text)
            values[_vector(gaps, "b")] = None
            dtype = pd.StringDtype(storage, np.nan) if uses_nan else pd.StringDtype(storage)
            return pd.array(values, dtype)
        case ["categories", codes, categories, bool(ordered)]:
            return pd.Categorical.from_codes(_vector(codes, "i"), _index(categories), ordered)
        case ["masked", values, gaps]:
            kind = _MASKED[_vector(values, "iufb").dtype.kind]
            return getattr(pd.arrays, kind)(values, _vector(gaps, "b"))
        case ["zoned", values, str() | timedelta() as zone]:
            checked = ZoneInfo(zone).key if isinstance(zone, str) else timezone(zone)
            return pd.array(_vector(values, "M")).tz_localize("UTC").tz_convert(checked)
        case ["periods", ordinals, str(frequency)]:
            return pd.arrays.PeriodArray(_vector(ordinals, "i"), pd.PeriodDtype(frequency))
        case ["intervals", left, right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(_index(left), _index(right), closed)
    raise ValueError("bad column")


def scalar_parts(value: Any) -> list[Any]:
    name = type(value).__name__
    if name in ("NaTType", "NAType"):
        return [name.removesuffix("Type")]
    return column_parts(import_module("pandas").array([value]))


def build_scalar(*parts: Any) -> Any:
    pd = import_module("pandas")
    return (
        getattr(pd, parts[0]) if parts in (("NaT",), ("NA",)) else pd.array(build_column(*parts))[0]
    )


def _index(value: Any) -> Any:
    if not issubclass(type(value), import_module("pandas").Index):
        raise TypeError("not an index")
    return value


def _vector(value: Any, kinds: str) -> Any:
    if exactly(value, np.ndarray).ndim != 1 or value.dtype.kind not in kinds:
        raise TypeError("not a column")
    return value if value.dtype.isnative else value.astype(value.dtype.newbyteorder("="))


def _frequency(index: Any) -> str | None:
    """Unless it has parts that its name leaves out, such as holidays."""
    if index.freq is None:
        return None
    if getattr(index.freq, "holidays", None) or index.freqstr.startswith("<"):
        raise NotWhole
    return str(index.freqstr)


def _zone(zone: Any) -> str | timedelta:
    found = getattr(zone, "key", None) or getattr(zone, "zone", None) or zone.utcoffset(None)
    if not isinstance(found, str | timedelta):
        raise NotWhole
    return found


def _pack(texts: list[Any]) -> list[Any] | None:
    """As one array, which is several times quicker than a list and may be far larger."""
    if not texts or {*map(type, texts)} != {str}:
        return None if texts else [0, np.zeros(0, np.uint8)]
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts) or len(texts) > _MOST_TEXTS:
        return None
    return [len(texts), np.frombuffer(joined.encode(errors="surrogatepass"), np.uint8)]


def _unpack(count: int, text: Any) -> Any:
    joined = _vector(text, "u").tobytes().decode(errors="surrogatepass")
    if count > _MOST_TEXTS or joined.count("\0") + 1 != (count or 1):
        raise ValueError("bad texts")
    return np.array(joined.split("\0")[:count], dtype=object)
