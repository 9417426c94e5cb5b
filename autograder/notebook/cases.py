"""Running the code of a test case. A sealed case does so in the judge, any other in the sandbox."""

import ast
import inspect
import numbers
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import CodeType, ModuleType
from typing import Any

from autograder.sandbox.channel import Capture

TEST_FILE = "<test>"

_parameters: dict[tuple[str, str], list[str]] = {}  # finding them takes longer than most cases


class _Notebook:
    """otter's client. The judge runs the checks, so these do nothing."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: None


def replace_otter() -> None:
    """Give notebooks and tests the little of otter that they use, without its slow import."""
    otter, test_files = ModuleType("otter"), ModuleType("otter.test_files")
    vars(test_files).update(test_case=lambda *args, **kwargs: lambda function: function)
    vars(otter).update(Notebook=_Notebook, test_files=test_files, __path__=[], __version__="7")
    sys.modules.update({"otter": otter, "otter.test_files": test_files})


@cache
def _compile_case(source: str) -> CodeType:
    return compile(source, TEST_FILE, "exec", dont_inherit=True)


def run_case(source: str, name: str, notebook: dict[str, Any]) -> None:
    """As in otter, each parameter is looked up in the notebook, and `env` is all of it."""
    module: dict[str, Any] = {}
    exec(_compile_case(source), module)
    if (source, name) not in _parameters:
        _parameters[source, name] = [*inspect.signature(module[name]).parameters]
    keys = _parameters[source, name]
    given = {key: notebook if key == "env" else look_up(notebook, key) for key in keys}
    module[name](**given)


def look_up(notebook: dict[str, Any], name: str) -> Any:
    """As code in the notebook sees it: a `lazy import` that nothing has used yet is done now."""
    value: Any = notebook.get(name)
    if type(value) is getattr(types, "LazyImportType", None):
        with suppress(Exception):  # the name is then as undefined as after a failed import
            return value.resolve()
        return None
    return value


@cache
def _compile_cell(source: str) -> tuple[CodeType, CodeType]:
    """Its statements, and apart from them the last expression, whose value Jupyter would show."""
    tree = ast.parse(source, TEST_FILE)
    last = ast.parse("None", mode="eval")
    if tree.body and isinstance(end := tree.body[-1], ast.Expr) and source.rstrip()[-1] != ";":
        last.body = end.value
        tree.body.pop()
    return (
        compile(tree, TEST_FILE, "exec", dont_inherit=True),
        compile(last, TEST_FILE, "eval", dont_inherit=True),
    )


def run_cell(source: str, namespace: dict[str, Any]) -> float | None:
    """One of nbgrader's test cells. Returns the number that it ends in, which is its score.

    As in nbgrader, it fails if anything is written to stderr. Warnings are excepted, because they
    come and go with the versions of packages.
    """
    body, last = _compile_cell(source)
    with Capture("stderr") as complaints, warnings.catch_warnings():
        warnings.showwarning = lambda *_, **__: None
        try:
            exec(body, namespace)
            value = eval(last, namespace)
        except AssertionError as error:
            *_, (frame, line) = traceback.walk_tb(error.__traceback__)
            if not error.args and frame.f_code.co_filename == TEST_FILE:  # a bare `assert`
                error.args = (f"`{source.splitlines()[line - 1].strip()}` fails.",)
            raise
    if said := complaints.getvalue():
        raise AssertionError(f"Nothing may be written to stderr, but this was: {said.strip()}")
    # Not `isinstance`, which would believe a student's object that claims to be a number.
    is_number = issubclass(type(value), numbers.Real) and type(value) is not bool
    return float(value) if is_number else None


@cache
def _compile_example(source: str) -> CodeType:
    return compile(source, TEST_FILE, "single", dont_inherit=True)


def run_example(source: str, namespace: dict[str, Any]) -> tuple[str, Exception | None]:
    """One `>>>` of a doctest: what it printed and what it raised."""
    hook, sys.displayhook = sys.displayhook, sys.__displayhook__
    raised = None
    with Capture() as printed:
        try:
            exec(_compile_example(source), namespace)
        except Exception as error:
            raised = error
        finally:
            sys.displayhook = hook
    return printed.getvalue(), raised


def last_line(error: BaseException) -> str:
    """An exception as a doctest expects to read it."""
    lines = traceback.format_exception_only(error)
    return next(line for line in lines if not line.startswith(" "))
