"""Docker or Podman, and the grader's image in it."""

import os
import shutil
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import TriageError
from autograder.model.files import Files, digest, write_files
from autograder.model.lock import OWN_PYTHON, Lock
from autograder.model.storage import dump
from autograder.sandbox.readable import PACKAGE
from autograder.workers.environment import (
    INSTALLERS,
    NEEDS_FILE,
    image_needs,
    package_files,
    unix_text,
)

IMAGE = "localhost/triage-grader"

_ENGINES = ("podman", "docker")
_ANSWER_SECONDS = 30


def find_engine() -> str | None:
    """An engine that answers. A client is often installed with no engine running behind it."""
    chosen = os.environ.get("TRIAGE_ENGINE")
    paths = map(shutil.which, [chosen] if chosen else _ENGINES)
    return next((path for path in paths if path and _succeeds(path, "version")), None)


def ensure_image(engine: str, lock: Lock, tell: Callable[[str], None]) -> str:
    """Returns the image's name, which hashes all that goes in, so a stale one is never used."""
    base = os.environ.get("TRIAGE_BASE_IMAGE") or f"python:{OWN_PYTHON}-slim"
    settings = {
        "BASE": base,
        "PYTHON": OWN_PYTHON,
        "NEEDS": NEEDS_FILE,
        "LOCK": dump(lock).decode(),
    }
    context = _context()
    name = f"{IMAGE}:{digest([('settings', dump(settings)), *sorted(context.items())])[:16]}"
    if not _succeeds(engine, "image", "inspect", name):
        tell(f"Building the grader's image from {base}. The first time takes a few minutes.")
        _build(engine, name, settings, context)
    return name


def _context() -> Files:
    installed = PACKAGE / "Dockerfile"
    dockerfile = installed if installed.exists() else PACKAGE.parent / "Dockerfile"
    return package_files() | {
        "Dockerfile": unix_text(dockerfile),
        **{path.relative_to(PACKAGE.parent).as_posix(): unix_text(path) for path in INSTALLERS},
        NEEDS_FILE: image_needs(),
    }


def _build(engine: str, name: str, settings: dict[str, str], context: Files) -> None:
    arguments = [f"--build-arg={key}={value}" for key, value in settings.items()]
    with TemporaryDirectory(prefix="triage-image-") as folder:
        write_files(Path(folder), context)
        done = subprocess.run(
            [engine, "build", *arguments, "--tag", name, folder],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        ending = "\n".join(done.stdout.strip().splitlines()[-15:])
        raise TriageError(
            "The grader's image",
            f"It could not be built from {settings['BASE']}:\n\n{ending}\n\n",
            "Building needs the network. Check that, and `requirements` in grading_config.yaml.",
        )


def _succeeds(*command: str) -> bool:
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS
        )
        return done.returncode == 0
    return False
