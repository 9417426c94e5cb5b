"""The master's ASSIGNMENT CONFIG, and the files that it lists."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from autograder.authoring.lint_errors import stop_at
from autograder.authoring.master.outline import Part, read_settings
from autograder.config import suggestion
from autograder.errors import CourseError
from autograder.model.files import Files, read_files
from autograder.otter_adapter import Assigner, setting_names

FILE_LISTS = ("files", "autograder_files", "student_files")
NOT_APPLIED = {
    "plugins": "otter's plugins are not run.",
    "points_possible": "otter's `points_possible` is not applied: `triage export --scale` scales.",
    "score_threshold": "otter's `score_threshold` is not applied: a score is the sum of points.",
}


@dataclass(frozen=True, slots=True)
class MasterSettings:
    master: Path
    where: str
    layers: tuple[dict[str, Any], ...]  # a later one overrides an earlier
    config_files: tuple[Path, ...]

    @classmethod
    def read(cls, master: Path, parts: Sequence[Part]) -> MasterSettings:
        where, layers, config_files = master.name, [], []
        for part in (part for part in parts if part.marker == "config"):
            where, settings = part.where, part.settings()
            if name := settings.pop("config_file", None):
                config_files.append(_find(master, str(name), where))
                layers.append(read_settings(config_files[-1].read_bytes(), str(name)))
            layers.append(settings)
        return cls(master, where, tuple(layers), tuple(config_files))

    def get(self, key: str, inner: str = "") -> Any:
        values = [layer[key] for layer in self.layers if key in layer]
        if inner:
            values = [each[inner] for each in values if isinstance(each, dict) and inner in each]
        return values[-1] if values else None

    def assigner(self) -> Assigner:
        stop_at(lint_error for layer in self.layers for lint_error in self._unknown_keys(layer))
        try:
            return Assigner(self.master, self.layers)
        except ValueError as error:
            problem = f"otter refuses a setting: {error}."
            raise CourseError(self.where, problem, "See Otter Assign's settings.") from None

    def _unknown_keys(self, layer: dict[Any, Any], section: str = "") -> Iterator[CourseError]:
        known = setting_names(section)
        for key, value in layer.items():
            if key in known:
                if not section and isinstance(value, dict):
                    yield from self._unknown_keys(value, key)
            # In a section otter ignores what it does not know, so old masters keep retired keys.
            elif not section or get_close_matches(str(key), known, cutoff=0.85):
                problem = f"otter has no setting `{key}`."
                yield CourseError(self.where, problem, suggestion(str(key), known))

    def paths(self, key: str) -> dict[str, Path]:
        """What `key` lists, under the names that otter gives them."""
        listed = self.get(key) or []
        if not isinstance(listed, list):
            raise CourseError(self.where, f"`{key}` is not a list.", f"Write `{key}: [{listed}]`.")
        paths = {}
        for entry in map(str, listed):
            path = _find(self.master, entry, self.where)
            if path.is_file() and (".." in Path(entry).parts or Path(entry).is_absolute()):
                problem = f"`{entry}` is outside the master's folder."
                raise CourseError(self.where, problem, "Move it there, or link to it from there.")
            paths[path.name if path.is_dir() else Path(entry).as_posix()] = path
        return paths

    def files(self, key: str) -> Files:
        found: Files = {}
        for name, path in self.paths(key).items():
            found |= read_files(path, name)
        return found

    def inputs(self) -> tuple[Path, ...]:
        listed = (path for key in FILE_LISTS for path in self.paths(key).values())
        return (self.master, *self.config_files, *listed)

    def notes(self) -> Iterator[str]:
        for key, note in NOT_APPLIED.items():
            if self.get(key) or self.get("generate", key):
                yield note


def _find(master: Path, entry: str, where: str) -> Path:
    path = Path(os.path.normpath(master.parent / entry))
    if not path.exists():
        remedy = "Correct the path, which starts at the master's folder."
        raise CourseError(where, f"There is no `{entry}`.", remedy)
    return path
