"""Runs a question's cases inside the notebook's own process, for nbgrader and for the floor."""

import contextlib
import doctest
import functools
import inspect
import io
import json
import warnings
from pathlib import Path

QUESTIONS = json.loads(Path("cases.json").read_bytes())


@functools.cache
def _function(source, name):
    namespace = {"test_case": lambda **_: lambda function: function}
    exec(source.replace("from otter.test_files import test_case", ""), namespace)
    return namespace[name]


def _passes(case, notebook):
    if not case["function"]:
        test = doctest.DocTestParser().get_doctest(case["source"], notebook, "", None, None)
        return not doctest.DocTestRunner().run(test, out=len).failed
    function = _function(case["source"], case["function"])
    try:
        # nbgrader fails a whole test cell for a warning.
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            function(*map(notebook.get, inspect.signature(function).parameters))
    except Exception:
        return False
    return True


def score(question, notebook):
    return float(sum(case["worth"] for case in QUESTIONS[question] if _passes(case, notebook)))
