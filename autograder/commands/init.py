"""`triage init`: a new course folder. Nothing that is already there is ever changed."""

import json
import re
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.commands.examples import copy_example
from autograder.config import CONFIG_FILE
from autograder.errors import InputError
from autograder.model.files import Files, read_files, write_files

GITIGNORE = b"dist/\nresults/\ndata/prepared/\n__pycache__/\n.ipynb_checkpoints/\n.OTTER_LOG\n"


def init_example(folder: Path, name: str) -> None:
    with TemporaryDirectory() as scratch:
        copy_example(name, Path(scratch))
        files = read_files(Path(scratch))
    # The example's seed is published with Triage, so each new course gets its own.
    files[CONFIG_FILE] = re.sub(rb"(?m)^seed: *\d+", b"seed: %d" % new_seed(), files[CONFIG_FILE])
    if name == "blank":  # it becomes the user's own assignment, and a term needs distinct names
        own = json.dumps(re.sub(r"[^\w-]+", "-", folder.resolve().name), ensure_ascii=False)
        files[CONFIG_FILE] = re.sub(
            rb"(?m)^(name|title): .*", rb"\1: " + own.encode(), files[CONFIG_FILE]
        )
    create(folder, files)


def new_seed() -> int:
    return 10**14 + secrets.randbelow(9 * 10**14)  # too long to guess, or to occur by chance


def create(folder: Path, files: Files) -> None:
    # A build fills these two, so they must be free as well.
    wanted = {"assignment", "dist", *(name.partition("/")[0] for name in files)}
    if (folder / "README.md").exists():  # a new repository often has one
        wanted.discard("README.md")
        files = {name: data for name, data in files.items() if name != "README.md"}
    if taken := sorted(name for name in wanted if (folder / name).exists()):
        raise InputError(
            str(folder),
            f"It already has {', '.join(taken)}, and `init` never overwrites.",
            "Name a new or empty folder.",
        )
    if not (folder / ".gitignore").exists():
        files = {**files, ".gitignore": GITIGNORE}
    write_files(folder, files)
