import importlib
import sys

import pytest

COURSE_MODULES = ("reference", "hidden_cases", "checks", "corpus")


@pytest.fixture
def solution(triage_course, monkeypatch):
    """The built solution folder, importable for one test. Other courses use the same names."""
    folder = triage_course / "dist" / "solution"
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name in COURSE_MODULES:
        monkeypatch.delitem(sys.modules, name, raising=False)
    yield folder
    for name in COURSE_MODULES:
        sys.modules.pop(name, None)


@pytest.fixture
def reference(solution):
    return importlib.import_module("reference")


@pytest.fixture
def corpus(solution):
    return importlib.import_module("corpus")
