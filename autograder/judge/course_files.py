"""The files that tests can open and import: the course's and the staff's own."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from autograder.model.course import Case, Question


@dataclass(frozen=True, slots=True)
class CourseFiles:
    folder: Path  # holds them all
    staff: dict[str, Path]  # by the name that tests know it by
    modules: frozenset[str]  # the top-level names that tests can import from the course

    @contextmanager
    def imported(self, loaded: dict[str, ModuleType]) -> Iterator[None]:
        """Inside, the course's modules are those in `loaded`, which gets any that are imported.

        So a module that keeps state, such as a random generator, starts afresh for each `loaded`.
        """
        sys.modules.update(loaded)
        try:
            yield
        finally:
            ours = [name for name in self.modules if name in sys.modules]
            if any(hasattr(sys.modules[name], "__path__") for name in ours):  # a package
                ours = [name for name in sys.modules if name.partition(".")[0] in self.modules]
            loaded.update({name: sys.modules.pop(name) for name in ours})

    def needed_by(self, question: Question, case: Case) -> list[str]:
        """The staff's files that an unsealed case names, and those that they name in turn."""
        found: list[str] = []
        pending = [case.source]
        while pending:
            text = pending.pop()
            for name, path in self.staff.items():
                allowed = name != "reference.py" or imports_reference(question)
                if allowed and name not in found and _names(text, name):
                    found.append(name)
                    pending += [path.read_text("utf-8", "replace")] if path.suffix == ".py" else []
        return found


def imports_reference(question: Question) -> bool:
    return any(re.search(r"\b(import|from) reference\b", case.source) for case in question.cases)


def _names(code: str, file: str) -> bool:
    """By its own name, or by that of a folder that is imported, listed or joined to."""
    folder, nested, _ = file.partition("/")
    top = re.escape(folder)
    whole = rf"""\b(import|from) {top}\b|["'](\./)?{top}(/?["']|/[{{*%])"""
    return Path(file).name.removesuffix(".py") in code or bool(nested and re.search(whole, code))
