"""Whether a build is still what its sources would give. Content decides, never a file's time."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from autograder.config import Config, Handout, Nbgrader
from autograder.model.course import MANIFEST, PUBLIC_MANIFEST
from autograder.model.files import digest, read_files, walk
from autograder.model.storage import dump, load
from autograder.workers.version import GRADING_CODE, code_version

STAMP_FILE = ".build.json"  # in dist/; it also says that Triage wrote what is there
KEY_FILE = ".key.json"  # in dist/
BUILDING_CODE = ("authoring", "otter_adapter.py", "intake/notebook.py")


@dataclass(frozen=True, slots=True)
class Stamp:
    inputs: tuple[str, ...] = ()  # relative to the course folder, so that a copy is fresh too
    digest: str = ""
    for_students: bool = True  # whether the build wrote a student version
    downloads: str = ""  # their digest


def stamp(config: Config, inputs: Iterable[Path]) -> Stamp:
    names = tuple(_relative(config, path) for path in inputs)
    return Stamp(names, digest(_parts(config, names)))


def with_downloads(config: Config, stamped: Stamp) -> Stamp:
    return replace(stamped, downloads=digest(read_files(config.downloads).items()))


def is_fresh(config: Config) -> bool:
    try:
        last = load((config.dist / STAMP_FILE).read_bytes(), Stamp)
        unchanged = last.digest == digest(_parts(config, last.inputs))
        unchanged = unchanged and with_downloads(config, last) == last
    except OSError, msgspec.DecodeError:
        return False
    outputs = [config.dist / "grader" / MANIFEST, config.dist / KEY_FILE]
    if last.for_students:
        outputs += [config.dist / "student.zip", config.assignment / PUBLIC_MANIFEST]
    return unchanged and all(path.exists() for path in outputs)


def _parts(config: Config, inputs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    yield code_version(GRADING_CODE), code_version(BUILDING_CODE).encode()
    data = [_relative(config, folder) for folder in config.data.available[:1]]
    # Every setting counts but those that a build never reads, so a new one cannot be forgotten.
    unread = ("late", "data", *(["blank_passes"] if config.adopted else []))
    settings = {k: _portable(config, v) for k, v in vars(config).items() if k not in unread}
    yield "settings", dump(settings)
    for name in (*inputs, *data):
        yield from ((file, path.read_bytes()) for file, path in walk(config.root / name, name))


def _portable(config: Config, setting: object) -> object:
    if isinstance(setting, Handout | Nbgrader):
        return {key: _portable(config, value) for key, value in vars(setting).items()}
    if isinstance(setting, tuple):
        return [_portable(config, each) for each in setting]
    return _relative(config, setting) if isinstance(setting, Path) else setting


def _relative(config: Config, path: Path) -> str:
    same_drive = path.drive == config.root.drive
    return (Path(os.path.relpath(path, config.root)) if same_drive else path).as_posix()
