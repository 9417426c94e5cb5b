"""A course's data sets, and the script that prepares the real one."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.lock import course_lock
from autograder.config import CONFIG_FILE, Config
from autograder.errors import CourseError
from autograder.model.files import Files, read_files
from autograder.workers.course_python import python_for

HIDDEN = "hidden"


@dataclass(frozen=True, slots=True)
class DataSet:
    about: str = ""
    public: Files = field(default_factory=dict)  # under data/
    staff: Files = field(default_factory=dict)  # under hidden/


def read_data(config: Config) -> DataSet:
    if config.data.available:
        folder = config.data.available[0]
        about = _about(folder)
        return DataSet(
            about, read_files(folder / "public", "data"), read_files(folder / HIDDEN, HIDDEN)
        )
    if config.data.prepared:
        raise CourseError(str(config.data.prepared), "There is no data yet.", "Run `triage data`.")
    return DataSet()


def _about(folder: Path) -> str:
    about = folder / "about.txt"
    if not about.is_file() or not any((folder / part).is_dir() for part in ("public", HIDDEN)):
        raise CourseError(
            str(folder),
            "This is not a whole data folder.",
            "It needs about.txt, with one line on the data, and a folder public/ or hidden/.",
        )
    return " ".join(about.read_text(encoding="utf-8-sig", errors="replace").split())


def prepare_data(config: Config, source: Path | None) -> None:
    """Run the course's script, which speaks to the user itself, and check what it wrote."""
    script, out = config.data.script, config.data.prepared
    if script is None or out is None:
        raise CourseError(
            CONFIG_FILE,
            "This course has no data to prepare.",
            "Set `script` and `prepared` under `data` if it should.",
        )
    python = python_for(course_lock(config))
    command = [python.executable, str(script), "--out", str(out), "--seed", str(config.seed)]
    command += ["--from", str(source.resolve())] if source else []
    if subprocess.run(command, cwd=config.root, env=python.environment(), check=False).returncode:
        raise CourseError(script.name, "The script did not finish.", "Its message is above.")
    _about(out)
