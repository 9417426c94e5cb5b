"""The packages that a course imports: which to load in advance, and which are missing."""

import sys
from collections.abc import Iterable
from importlib import util
from pathlib import Path

from autograder.model.course import Course, Role
from autograder.model.submission import CellKind
from autograder.notebook.statements import Statement, parse_cell
from autograder.workers.directory import module_name

_ALWAYS_LOADED = {"numpy", "otter", "IPython", *sys.stdlib_module_names}
_PLOTTING = ("matplotlib.pyplot", "matplotlib.backends.backend_agg")
_SKLEARN = "cluster datasets ensemble feature_extraction.text linear_model naive_bayes pipeline"
# Slow libraries that answers often import for themselves, each with the modules to load for it.
# The list is fixed, because a warm parent is not confined while it imports.
_POPULAR = {
    **{name: [name] for name in ("pandas", "scipy.stats", "seaborn", "statsmodels.api", "torch")},
    "sklearn": [f"sklearn.{name}" for name in _SKLEARN.split()],
}


class Packages:
    """Each library that a warm parent holds makes its forks slower, so there are several parents.

    Which one a notebook gets depends only on it and the course. The course's own modules are never
    loaded in advance, since a notebook may rewrite them.
    """

    def __init__(self, course: Course, public: Path) -> None:
        cells = [each for each in course.handout if each.cell.kind is CellKind.CODE]
        handout = [(s, each.role) for each in cells for s in parse_cell(each.cell.source)]
        self._always_run = [s for s, role in handout if role is not Role.DEMONSTRATION]
        scripts = [n for n in course.files if n.endswith(".py") and not n.startswith("tests/")]
        self._local: dict[str, list[Statement]] = {module_name(n): [] for n in course.starters}
        for name in scripts:
            text = (public / name).read_text("utf-8", errors="replace")
            self._local.setdefault(module_name(name), []).extend(parse_cell(text))
        every = [*(s for s, _ in handout), *(s for each in self._local.values() for s in each)]
        self._light = tuple(filter(_is_light, self._imports(self._always_run)))
        self._full = (*self._imports(every), *_PLOTTING)
        self.usual = self.to_load(self._always_run)

    def to_load(self, statements: Iterable[Statement]) -> tuple[str, ...]:
        names = self._imports(statements)
        if all(map(_is_light, names)):
            return self._light
        used = (key for key in _POPULAR if any(f"{name}.".startswith(f"{key}.") for name in names))
        return tuple(dict.fromkeys([*self._full, *(n for key in used for n in _POPULAR[key])]))

    def missing(self) -> tuple[str, ...]:
        imports = (name for each in self._always_run if each.is_import for name in each.imports)
        imported = {name.partition(".")[0] for name in imports} - {"otter", "google", *self._local}
        return tuple(sorted(n for n in imported if n not in sys.modules and not util.find_spec(n)))

    def _imports(self, statements: Iterable[Statement]) -> tuple[str, ...]:
        """The libraries that these import, directly or through the course's own modules."""
        names, pending, unread = [], [*statements], dict(self._local)
        for each in pending:  # the list grows
            for name in sorted(each.imports):
                if (top := name.partition(".")[0]) in self._local:
                    pending += unread.pop(top, [])
                else:
                    names.append(name)
        return tuple(dict.fromkeys(names))


def _is_light(module: str) -> bool:
    return module.partition(".")[0] in _ALWAYS_LOADED
