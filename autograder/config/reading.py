"""A YAML file as dataclasses, read so that a slip names its line and its fix."""

from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_type_hints

import yaml
from pydantic import (
    ConfigDict,
    TypeAdapter,
    ValidationError,
    with_config,
)
from pydantic_core import ErrorDetails

from autograder.errors import CourseError

MAX_YAML_BYTES = 500_000
MAX_YAML_DEPTH = 8
MAX_YAML_VALUES = 100_000  # aliases can make far more values than the file has bytes

Place = tuple[str | int, ...]
strict = with_config(ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True))


def suggestion(word: str, known: list[str]) -> str:
    """A sentence that offers the nearest of `known`, or else all of them."""
    near = get_close_matches(word.lower().replace("-", "_"), known, n=1)
    return f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(known)}."


def read_yaml[T](path: Path, kind: type[T]) -> T:
    """A YAML file as `kind`. Values stay text until their field says what they are."""
    document = _Document(path)
    try:
        return TypeAdapter(kind).validate_python(document.read(), context=path.parent)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the thing to fix.
        first = min(error.errors(), key=lambda details: details["type"] == "missing")
        raise CourseError(document.where(first["loc"]), *_explain(first, kind)) from None


class _Document:
    """YAML as plain values, with the line of each."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[Place, int] = {}

    def where(self, place: Place) -> str:
        while place and place not in self.lines:
            place = place[:-1]
        if not place:
            return self.path.name
        keys = ".".join(part for part in place if isinstance(part, str))
        return f"{self.path.name}, line {self.lines[place]} ({keys})"

    def read(self) -> object:
        try:
            if self.path.stat().st_size > MAX_YAML_BYTES:
                raise self._too_large()
            node = yaml.compose(self.path.read_bytes(), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            raise CourseError(
                f"{self.path.name}, line {mark.line + 1 if mark else 1}",
                f"This is not YAML: {error.problem}.",
                "Indent with spaces, and put quotes around text that holds a colon.",
            ) from None
        except yaml.YAMLError:
            raise CourseError(self.path.name, "This is not text.", "Save it as UTF-8.") from None
        except RecursionError:
            raise self._too_large() from None
        return self._plain(node, ()) if node else {}

    def _plain(self, node: yaml.Node, place: Place) -> object:
        if len(place) > MAX_YAML_DEPTH or len(self.lines) > MAX_YAML_VALUES:
            raise self._too_large()
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._child(item, item, (*place, i)) for i, item in enumerate(node.value)]
        pairs = {}
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            child = self._child(key, value, (*place, name))
            if not value.tag.endswith(":null"):  # a key with nothing after it keeps its default
                pairs[name] = child
        return pairs

    def _child(self, key: yaml.Node, value: yaml.Node, place: Place) -> object:
        earlier = self.lines.get(place)
        self.lines[place] = key.start_mark.line + 1
        if earlier:
            raise CourseError(
                self.where(place), f"`{place[-1]}` is already set on line {earlier}.", "Keep one."
            )
        return self._plain(value, place)

    def _too_large(self) -> CourseError:
        return CourseError(
            self.path.name,
            f"This is over {MAX_YAML_BYTES:,} bytes, {MAX_YAML_VALUES:,} values "
            f"or {MAX_YAML_DEPTH} levels deep.",
            "Check that it is the right file.",
        )


_WANTED = {
    "int": "a whole number with no unit, such as 30",
    "float": "a number with no unit, such as 2.5",
    "bool": "true or false",
    "string": "some text",
    "tuple": "a list, such as [one, two]",
    "dict": "`name: value` lines, indented under it",
    "dataclass": "`key: value` lines, indented under it",
}


def _explain(details: ErrorDetails, kind: Any) -> tuple[str, str]:
    """The problem and the remedy."""
    place, error = details["loc"], details["type"]
    if error == "missing":
        return f"`{place[-1]}` is missing.", f"Add a line `{place[-1]}: ...`."
    if error == "unexpected_keyword_argument":
        return f"There is no setting `{place[-1]}` here.", _fix_key(kind, place)
    if error == "value_error":
        problem, _, remedy = str(details["ctx"]["error"]).rpartition(". ")
        return f"{problem}.", remedy
    wanted = _WANTED.get(error.partition("_")[0])
    remedy = f"Write {wanted}." if wanted else f"{details['msg'].replace('Input', 'It')}."
    return f"`{str(details['input'])[:60]}` does not fit here.", remedy


def _fix_key(kind: Any, place: Place) -> str:
    *parents, key = map(str, place)
    for part in parents:
        if is_dataclass(kind):
            kind = get_type_hints(kind)[part]
            kind = _section(kind) or kind
        else:
            kind = next(item for item in reversed(get_args(kind)) if item is not ...)
    for name, hint in get_type_hints(kind).items():
        if (section := _section(hint)) and key in {setting.name for setting in fields(section)}:
            return f"Indent it under `{name}:`."
    return suggestion(key, [setting.name for setting in fields(kind)])


def _section(hint: Any) -> Any:
    """The dataclass that a setting holds, even one that may be left out."""
    options = get_args(hint) if isinstance(hint, UnionType) else (hint,)
    return next(filter(is_dataclass, options), None)
