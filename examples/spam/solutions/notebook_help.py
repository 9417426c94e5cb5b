"""Clearer checks, and the `%%demo` cells. You need not change this file.

otter still runs every check and gives every verdict. This file only words the result.
"""

import ast
import html
import inspect
import sys
import textwrap
import traceback
from functools import partial
from pathlib import Path

from IPython import get_ipython

_errors = {}  # what each check's cases raised on its last run, by question
_failing = set()  # the names whose last check failed
_demo_globals = {}  # where the demonstrations run
_demo_made = {}  # the names that they defined, each with its last value


def enable():
    """Call it once, at the top of the notebook. Outside a notebook it does nothing."""
    shell = get_ipython()
    if shell is None or shell.find_cell_magic("demo") is _demo:
        return
    shell.register_magic_function(_demo, "cell", "demo")
    try:
        from otter import test_files
        from otter.test_files import exception_test
    except ImportError:  # the course's grader runs the checks without otter
        return
    results = exception_test.ExceptionTestFile
    describe = results._generate_error_message

    def keep_error(result, error, *args):
        _errors.setdefault(result.name, []).append(error)
        return describe(result, error, *args)

    # otter keeps only the text of an error, and that text leaves out the student's lines.
    results._generate_error_message = keep_error
    # otter reads tests in the system's encoding, which on Windows is not UTF-8.
    test_files.open = exception_test.open = partial(open, encoding="utf-8")
    shell.display_formatter.mimebundle_formatter.for_type(results, _show_check)


# Checks


def _show_check(result):
    """What Jupyter shows for `grader.check`. None leaves it to otter."""
    failed = [each.test_case for each in result.test_case_results if not each.passed]
    errors = _errors.pop(result.name, [])[-len(failed) :]
    tested = _tested_names(result.test_cases)
    _failing.difference_update(tested)
    if not failed or len(errors) != len(failed):
        return None
    _failing.update(tested)
    count = len(result.test_cases)
    heading = f"{result.name}: {len(failed)} of {count} case{'s' if count > 1 else ''} failed"
    text = _explain(tested, zip(failed, errors, strict=True), result.source)
    return {
        "text/plain": f"{heading}\n\n{text}",
        "text/html": f"<p><strong style='color: #d32f2f'>{html.escape(heading)}</strong></p>"
        f"<pre style='white-space: pre-wrap; word-break: normal'>{html.escape(text)}</pre>",
    }


def _tested_names(cases):
    names = (name for case in cases for name in inspect.signature(case.body.test_func).parameters)
    return [name for name in dict.fromkeys(names) if name != "env"]


def _explain(tested, failures, source):
    notebook = get_ipython().user_ns
    if missing := [name for name in tested if name not in notebook]:
        return f"{_are(missing)} not defined. Write your answer, run its cell, and check again."
    parts = []
    if stubs := _stubs(tested):
        parts = [f"{_are(stubs)} not written yet. Replace the stub's `...`, and run its cell."]
        if not set(stubs).isdisjoint(tested):
            return parts[0]
    raised = []
    for case, error in failures:
        own, test_line = _own_lines(error), _test_line(case, error, source)
        if isinstance(error, AssertionError) and not own:
            lines = [str(error).strip() or f"This is not true: {test_line}"]
            # The case's advice is about a wrong result, so it would mislead in any other failure.
            if case.failure_message and not stubs:
                lines.append(f"About this case: {case.failure_message}")
        elif (where := [_last_line(error), *own]) in raised:
            lines = ["The same error as above."]
        else:
            raised.append(where)
            lines = [*where, f"  called by the check: {test_line}"]
        title = inspect.getdoc(case.body.test_func) or case.name
        parts.append(f"✗ {title}\n" + textwrap.indent("\n".join(lines), "  "))
    return "\n\n".join(parts)


def _test_line(case, error, source):
    """Tests may be kept in the notebook's metadata, where a traceback cannot find their text."""
    code, frames = case.body.test_func.__code__, traceback.walk_tb(error.__traceback__)
    number = next(number for frame, number in frames if frame.f_code is code)
    return source.split("\n")[number - 1].strip()


# Demonstrations


def _demo(line, cell):
    """`%%demo f g` runs the rest of its cell once `f` and `g` are written, and never raises."""
    shell, needs = get_ipython(), line.split()
    if missing := [name for name in needs if name not in shell.user_ns]:
        return print(f"Skipped, because {_are(missing)} not defined yet.")
    if stubs := _stubs(needs):
        return print(f"Skipped, because {_are(stubs)} not written yet.")
    if failing := [name for name in needs if name in _failing]:
        print(f"{_are(failing)} still failing a check, so what follows may be wrong.")
    try:
        return _run_apart(shell, cell)
    except Exception as error:
        if plots := sys.modules.get("matplotlib.pyplot"):
            plots.close("all")  # or Jupyter would show the half-drawn figure
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        is_own = frame.f_globals.get("__name__") == "__main__" or isinstance(error, SyntaxError)
        if not (needs or is_own):
            # The course's data or code is the cause. Shown like this, it stops `triage build`.
            shell.showtraceback(exception_only=True)
        print(f"This cell stopped. {_last_line(error)}", *_own_lines(error), sep="\n")
        if isinstance(error, NameError) and frame.f_globals is _demo_globals:
            print("If a cell above defines that name, get that cell to run first.")


def _run_apart(shell, cell):
    """The cell's names and the student's never replace each other.

    The cell has globals of its own. Each name that it defines is then copied to the notebook, for
    the student to explore, unless they have given that name a meaning themselves.
    """
    # The magic's own line and any blank ones after it are put back, so that line numbers match.
    source = "\n" * (1 + len(cell) - len(cell.lstrip("\n"))) + shell.transform_cell(cell)
    file = shell.compile.cache(source)
    tree = ast.parse(source, file)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    notebook, unset = shell.user_ns, object()
    _demo_globals.update(notebook | _demo_made)
    before = dict(_demo_globals)
    try:
        exec(compile(tree, file, "exec"), _demo_globals)
        return last and eval(compile(ast.Expression(last.value), file, "eval"), _demo_globals)
    finally:
        for name, value in _demo_globals.items():
            if value is not before.get(name, unset):
                if name not in notebook or notebook[name] is _demo_made.get(name, unset):
                    notebook[name] = value
                _demo_made[name] = value


# The student's code


def _stubs(names):
    """Those of the names, and of the notebook's code that they use, that still hold only `...`."""
    notebook, stubs = get_ipython().user_ns, []
    names = list(names)
    for name in names:  # the list grows
        value = notebook.get(name)
        if value is ...:
            stubs.append(name)
        for function in vars(value).values() if inspect.isclass(value) else [value]:
            if tree := _parse(function):
                if _is_stub(tree):
                    stubs.append(name if function is value else function.__qualname__)
                used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
                names += sorted(used.difference(names, function.__code__.co_varnames))
    return stubs


def _parse(function):
    """The definition of a function of the notebook. None for anything else."""
    if not inspect.isfunction(function) or function.__module__ != "__main__":
        return None
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return None


def _is_stub(tree):
    body = tree.body[ast.get_docstring(tree) is not None :] if hasattr(tree, "name") else [tree]
    return {ast.unparse(statement) for statement in body} <= {"...", "return ..."}


def _own_lines(error):
    """Where the error passed through the notebook, or a file of the student's own beside it."""
    places = {}
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame, place in zip(frames, traceback.extract_tb(error.__traceback__), strict=True):
        if frame.f_globals.get("__name__") == "__main__":
            where = place.name.replace("<module>", "this cell")
        elif Path(place.filename).parent == Path.cwd() and not _is_given(frame):
            where = Path(place.filename).name
        else:
            continue
        text = f"  in {where}, line {place.lineno}: {place.line}"
        places.setdefault((place.filename, place.lineno), text)
    return list(reversed(places.values()))[:4]


def _is_given(frame):
    """The course's own files say so in their docstrings."""
    return "You need not change this file." in (frame.f_globals.get("__doc__") or "")


def _last_line(error):
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _are(names):
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last} are" if others else f"{last} is"
