"""References: objects that stay on their own side, and are used from the other.

A reference never compares. It equals only itself, whatever its owner's `__eq__` would say, so an
expected value never goes in to be compared.
"""

import builtins
import copy
import inspect
import linecache
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple, Protocol

import numpy as np

COMPARISON = "comparison"  # in place of an operation's name, when a test tries one


def _signature(function: Any) -> list[Any]:
    parameters = inspect.signature(function).parameters.values()
    parts = ((p.name, int(p.kind), p.default, p.annotation) for p in parameters)
    return [
        [name, kind, *([] if x is inspect._empty else [x] for x in rest)]
        for name, kind, *rest in parts
    ]


# What the owner does for each special method. The judge itself does none of these for a sandbox.
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in "getitem setitem delitem index neg abs".split()},
    **{name: getattr(operator, name) for name in "add sub mul truediv matmul pow".split()},
    **{name: getattr(builtins, name) for name in "len iter next reversed repr str".split()},
    **{name: getattr(builtins, name) for name in "bool int float getattr setattr dir".split()},
    "rmul": lambda value, other: other * value,
    "enter": lambda value: value.__enter__(),
    "exit": lambda value, *_: value.__exit__(None, None, None),
    "array": np.asarray,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "instancecheck": lambda kind, value: isinstance(value, kind),
    "subclasscheck": lambda kind, other: issubclass(other, kind),
    "signature": _signature,
    "source": inspect.getsource,
}
_IF_THE_TYPE_HAS = """
    call getitem setitem delitem index neg abs add sub mul rmul truediv matmul pow len iter next
    reversed bool int float enter exit array instancecheck subclasscheck eq lt
""".split()
# These would hand the judge a memory address, or ask the object to compare itself.
_NEVER_FETCHED = ("__array", "__cuda", "__dlpack", "__torch", "__reduce", "_as_parameter_")
_COMPARING = {*"equals equal eq ne isclose allclose issubset issuperset isdisjoint compare".split()}


class Description(NamedTuple):
    """What an object's owner says of it. None of it is checked, and none of it is ever imported."""

    name: str  # its own, for a function or a class
    types: tuple[str, ...]  # its type and that type's bases, each as "module:name"
    methods: tuple[str, ...]  # the special methods that its type has
    bases: tuple[str, ...]  # for a class: itself and its bases

    @classmethod
    def of(cls, value: Any) -> "Description":
        kind = type(value)
        has = (m for m in _IF_THE_TYPE_HAS if _defines(kind, f"__{m}__"))
        bases = value.__mro__ if issubclass(kind, type) else ()
        name = value.__name__ if bases or inspect.isroutine(value) else ""
        return cls(str(name), (*map(_name, kind.__mro__),), (*has,), (*map(_name, bases),))

    @classmethod
    def read(cls, name: Any, *lists: Any) -> "Description":
        texts = [tuple(each[:50]) for each in lists if type(each) in (list, tuple)]
        if not texts[0] or any(type(text) is not str for each in [[name], *texts] for text in each):
            raise ValueError("bad description")
        return cls(name[:100], *texts)


def _defines(kind: type, method: str) -> bool:
    return any(method in vars(base) for base in kind.__mro__[:-1])


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__name__}"


class Owner(Protocol):
    def allows(self, reference: "Reference", operation: str) -> bool: ...
    def operate(
        self, reference: "Reference", operation: str, /, *args: Any, **kwargs: Any
    ) -> Any: ...


class Handle(NamedTuple):
    owner: Owner
    number: int
    description: Description
    origins: list[str]  # how the test came by it, such as "model", ".coef_" or ".fit()"


class _ReferenceType(type):
    """So that `type(model) == LogisticRegression` holds, going by the name."""

    named: str = ""

    def __eq__(cls, other: object) -> bool:
        if is_reference(other):
            return handle_of(other).description.bases[:1] == (cls.named,)
        return cls is other or (issubclass(type(other), type) and _name(other) == cls.named)  # type: ignore[arg-type]

    __hash__ = type.__hash__


class Reference(metaclass=_ReferenceType):
    __slots__ = ("__weakref__", "_handle")

    def __getattr__(self, name: str) -> Any:
        if name in _COMPARING:
            handle_of(self).owner.allows(self, COMPARISON)
        if name in _COMPARING or name.startswith(_NEVER_FETCHED):
            raise AttributeError(f"`{name}` is not used on an object that stays in the notebook")
        if name in ("__name__", "__qualname__") and handle_of(self).description.name:
            return handle_of(self).description.name
        if name == "__signature__":
            return _read_signature(_ask(self, "signature")) if callable(self) else None
        if name == "__wrapped__" and handle_of(self).description.name:
            return _with_source(self)
        return _ask(self, "getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        _ask(self, "setattr", name, value)

    def __eq__(self, other: object) -> bool:
        description = handle_of(self).description
        if description.bases and issubclass(type(other), type):
            return description.bases[0] == _name(other)  # type: ignore[arg-type]
        if "eq" in description.methods and other is not None and other is not ...:
            handle_of(self).owner.allows(self, COMPARISON)
        return self is other or NotImplemented

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return str(_ask(self, "repr"))

    def __str__(self) -> str:
        return str(_ask(self, "str"))

    def __dir__(self) -> list[str]:
        return [*_ask(self, "dir")]

    def __copy__(self) -> Any:
        return _ask(self, "copy")

    def __deepcopy__(self, _: object) -> Any:
        return _ask(self, "deepcopy")


def new_reference(handle: Handle) -> Reference:
    reference: Reference = object.__new__(
        _type_for(handle.description.types[0], handle.description.methods)
    )
    object.__setattr__(reference, "_handle", handle)
    return reference


def is_reference(value: Any) -> bool:
    return issubclass(type(value), Reference)


def handle_of(reference: Any) -> Handle:
    handle: Handle = object.__getattribute__(reference, "_handle")
    return handle


def _ask(reference: Reference, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    owner = handle_of(reference).owner
    if not owner.allows(reference, operation):
        problem = f"the answer is a {type(reference).__name__}, which this test cannot use"
        raise AttributeError(problem) if operation == "getattr" else TypeError(problem)
    return owner.operate(reference, operation, *args, **kwargs)


@lru_cache(maxsize=256)
def _type_for(named: str, methods: tuple[str, ...]) -> Any:
    """A type with the same name and special methods, so that `callable` and the like are right."""
    module, _, name = named.rpartition(":")
    members = {f"__{method}__": _method(method) for method in methods if method in _FORWARDED}
    members |= {
        "__slots__": (),
        "__module__": module,
        "__doc__": property(lambda self: _ask(self, "getattr", "__doc__")),
        "__dict__": property(lambda self: _ask(self, "getattr", "__dict__")),
        "named": named,
    }
    return _ReferenceType(name[:100], (Reference,), members)


_FORWARDED = {*_IF_THE_TYPE_HAS} - {"eq", "lt"}


def _method(operation: str) -> Any:
    def method(self: Reference, /, *args: Any, **kwargs: Any) -> Any:
        if operation == "sub" and not is_reference(args[0]):  # as in `abs(got - expected) < 0.1`
            handle_of(self).owner.allows(self, COMPARISON)
            return NotImplemented
        if operation in ("array", "exit"):
            args, kwargs = (), {}
        return _ask(self, operation, *args, **kwargs)

    return method


def _read_signature(parameters: Any) -> inspect.Signature:
    empty = [inspect.Parameter.empty]
    return inspect.Signature(
        [
            inspect.Parameter(
                name, kind, default=(default or empty)[0], annotation=(noted or empty)[0]
            )
            for name, kind, default, noted in parameters
        ]
    )


def _with_source(reference: Reference) -> Any:
    """An empty function whose file holds the reference's source, for `inspect.getsource`."""
    try:
        source = str(_ask(reference, "source"))
    except (OSError, TypeError):
        raise AttributeError("__wrapped__") from None
    file = f"<source of {handle_of(reference).description.name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return FunctionType((lambda: None).__code__.replace(co_filename=file, co_firstlineno=1), {})


@contextmanager
def types_by_name() -> Iterator[None]:
    """Inside, `isinstance` and `issubclass` go by the names that a reference gives."""
    real = builtins.isinstance, builtins.issubclass

    def by_name(check: Callable[[Any, Any], bool], part: str) -> Callable[[Any, Any], bool]:
        def checked(value: Any, kinds: Any) -> bool:
            if type(type(value)) is _ReferenceType and type(kinds) is not _ReferenceType:
                handle = handle_of(value)
                listed = kinds if type(kinds) is tuple else getattr(kinds, "__args__", (kinds,))
                names = {_name(kind) for kind in listed if real[1](type(kind), type)}
                if names.intersection(getattr(handle.description, part)):
                    return handle.owner.allows(value, "isinstance")
            return check(value, kinds)

        return checked

    vars(builtins).update(
        isinstance=by_name(real[0], "types"), issubclass=by_name(real[1], "bases")
    )
    try:
        yield
    finally:
        vars(builtins).update(isinstance=real[0], issubclass=real[1])
