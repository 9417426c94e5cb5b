"""The libraries' types that cross whole. To add one, register how to take it apart and build it.

The parts are values that can already cross, above all NumPy arrays. They come from a sandbox, so a
builder checks them, and uses only public constructors that check theirs. A library is imported only
when one of its values arrives.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from autograder.sandbox import pandas_parts as pandas
from autograder.sandbox.faults import exactly
from autograder.sandbox.pandas_parts import NotWhole

_MOST_CELLS = 2**33  # that a sparse matrix may stand for
_MOST_SIDE = 2**23
_FACTORIES = {"": None} | {kind.__name__: kind for kind in (int, float, list, set, dict, str)}
_FORMATTERS = ("Formatter", "NumberFormatter", "CurrencyFormatter", "PercentFormatter")


@dataclass(frozen=True, slots=True)
class Codec:
    parts: Callable[[Any], list[Any]]  # raises NotWhole if this value must stay where it is
    build: Callable[..., Any]
    refill: Callable[[Any, Any], None] | None = None  # gives a value another's contents, in place


CODECS: dict[str, Codec] = {}


def register(package: str, names: str, codec: Codec) -> None:
    CODECS.update({f"{package}.{name}": codec for name in names.split()})


def key_of(kind: type) -> str:
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def _take_fields(old: Any, new: Any) -> None:
    vars(old).update(vars(new))


def _check_shape(height: int, width: int) -> None:
    if max(height, width) > _MOST_SIDE or height * width > _MOST_CELLS:
        raise ValueError("a matrix is too large")


def _sparse_parts(matrix: Any) -> list[Any]:
    if matrix.ndim != 2:
        raise NotWhole
    _check_shape(*matrix.shape)  # here too, so that the student is told that it is too large
    entries = matrix.tocoo()
    return [type(matrix).__name__, [*matrix.shape], entries.data, entries.row, entries.col]


def _build_sparse(name: str, shape: list[int], data: Any, rows: Any, columns: Any) -> Any:
    height, width = (exactly(side, int) for side in shape)
    _check_shape(height, width)
    if f"scipy.{name}" not in CODECS:
        raise ValueError("bad matrix")
    sparse = import_module("scipy.sparse")
    where = tuple(exactly(part, np.ndarray).astype(int, casting="safe") for part in (rows, columns))
    entries = sparse.coo_array((exactly(data, np.ndarray), where), shape=(height, width))
    return getattr(sparse, name)(entries)


def _tensor_parts(tensor: Any) -> list[Any]:
    try:
        values = tensor.detach().resolve_conj().numpy()
    except (TypeError, RuntimeError):  # a type or a layout that NumPy lacks
        raise NotWhole from None
    gradient = tensor.grad if tensor.is_leaf else None
    return [values, tensor.requires_grad, type(tensor).__name__ == "Parameter", gradient]


def _build_tensor(values: Any, requires_grad: bool, is_parameter: bool, gradient: Any) -> Any:
    torch = import_module("torch")
    tensor = torch.from_numpy(exactly(values, np.ndarray))
    if exactly(is_parameter, bool):
        tensor = torch.nn.Parameter(tensor, requires_grad=False)
    tensor.requires_grad_(exactly(requires_grad, bool))
    tensor.grad = None if gradient is None else exactly(gradient, torch.Tensor)
    return tensor


def _refill_tensor(old: Any, new: Any) -> None:
    old.data, old.grad = new.data, new.grad


def _table_parts(table: Any) -> list[Any]:
    formats = {label: [type(f).__name__, dict(vars(f))] for label, f in table._formats.items()}
    if any(name not in _FORMATTERS for name, _ in formats.values()):
        raise NotWhole
    return [[*table.labels], [*table.columns], formats]


def _build_table(labels: list[str], columns: list[Any], formats: dict[str, Any]) -> Any:
    library = import_module("datascience")
    table = library.Table()
    for label, column in zip(labels, columns, strict=True):
        table.append_column(exactly(label, str), exactly(column, np.ndarray))
    for label, (name, fields) in exactly(formats, dict).items():
        formatter = getattr(library.formats, _FORMATTERS[_FORMATTERS.index(name)])()
        for field, setting in exactly(fields, dict).items():
            is_small = type(setting) in (str, bool, int) and len(str(setting)) < 5
            if not is_small or callable(getattr(formatter, field)):
                raise ValueError("bad format")
            setattr(formatter, field, setting)
        table._formats[label] = formatter
    return table


def _build_baby(value: Any) -> Any:
    name = "DataFrame" if type(value).__name__ == "DataFrame" else "Series"
    checked = exactly(value, getattr(import_module("pandas"), name))
    return getattr(import_module("babypandas"), name)(data=checked)


def _default_parts(mapping: Any) -> list[Any]:
    names = [name for name, kind in _FACTORIES.items() if kind is mapping.default_factory]
    if not names:
        raise NotWhole
    return [names[0], dict(mapping)]


register("pandas", "DataFrame", Codec(pandas.frame_parts, pandas.build_frame, pandas.refill))
register("pandas", "Series", Codec(pandas.series_parts, pandas.build_series, pandas.refill))
register("pandas", pandas.INDEXES, Codec(pandas.index_parts, pandas.build_index))
register("pandas", pandas.ARRAYS, Codec(pandas.column_parts, pandas.build_column))
register("pandas", pandas.SCALARS, Codec(pandas.scalar_parts, pandas.build_scalar))
register("babypandas", "DataFrame Series", Codec(lambda t: [t._pd], _build_baby, _take_fields))
register("datascience", "Table", Codec(_table_parts, _build_table, _take_fields))
register("torch", "Tensor Parameter", Codec(_tensor_parts, _build_tensor, _refill_tensor))
register(
    "torch",
    "Size",
    Codec(lambda size: [*size], lambda *sides: import_module("torch").Size(map(_whole, sides))),
)
register(
    "scipy",
    "csr_matrix csc_matrix coo_matrix lil_matrix csr_array csc_array coo_array lil_array",
    Codec(_sparse_parts, _build_sparse, _take_fields),
)
register(
    "collections",
    "OrderedDict",
    Codec(lambda each: [dict(each)], lambda items: OrderedDict(exactly(items, dict))),
)
register(
    "collections",
    "defaultdict",
    Codec(_default_parts, lambda name, items: defaultdict(_FACTORIES[name], exactly(items, dict))),
)


def _whole(number: Any) -> int:
    whole: int = exactly(number, int)
    return whole
