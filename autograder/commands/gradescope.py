"""What the Gradescope bundle runs: `rehearse` from setup.sh, and `grade` from run_autograder."""

import signal
import sys
import time
from pathlib import Path

from autograder.authoring.gradescope_failure import Results, failure, ungraded
from autograder.errors import TriageError
from autograder.intake.entries import folder_entries, read_uploads
from autograder.intake.notebook import Unreadable
from autograder.intake.several import choose_work
from autograder.model.course import Build
from autograder.model.storage import dump
from autograder.model.submission import Cell, CellKind, Status, Work
from autograder.model.task import Task
from autograder.publish.gradescope import for_staff, graded
from autograder.publish.view import printable
from autograder.workers.container_init import shared_folders_closed
from autograder.workers.pool import Pool

HOME = Path("/autograder")

_TOO_SLOW = (
    "Your notebook was still running at the time limit. Remove any endless loop or long "
    "computation and hand it in again, or tell the course staff."
)


class _OutOfTime(BaseException):
    """run_autograder keeps the time, and sends SIGTERM a little before the limit."""


def grade(home: Path) -> None:
    started = time.monotonic()
    signal.signal(signal.SIGTERM, _out_of_time)
    try:
        results = _results(home)
    except Unreadable as problem:
        results = ungraded(problem.status, printable(problem.reason))
    except TriageError as error:
        results = failure(f"{error.where}: {error.problem}")
    except _OutOfTime:
        results = ungraded(Status.PENDING, _TOO_SLOW)
    finished = home / "results" / "finished.json"
    finished.write_bytes(dump(results | {"execution_time": round(time.monotonic() - started)}))
    finished.replace(finished.with_name("results.json"))


def rehearse(home: Path) -> None:
    """A missing package stops the image's build, and Matplotlib lists its fonts once for all."""
    build = Build.open(home / "source" / "grader")
    # No probe, since images are built in another place than they run in.
    with Pool(build, jobs=1, own_code=True) as pool:
        pool.require_packages()
        pool.judge(Task(Work((Cell(CellKind.CODE, "import matplotlib.pyplot"),))))


def _results(home: Path) -> Results:
    build = Build.open(home / "source" / "grader")
    submission = choose_work(read_uploads(folder_entries(home / "submission")), build.course)
    if submission.work is None:
        raise Unreadable(submission.problem or Status.EMPTY, submission.reason)
    with shared_folders_closed(), Pool(build, jobs=1, private=[home / "results", home]) as pool:
        result = pool.judge(Task(submission.work, early=True))
    sys.stdout.buffer.write(printable(for_staff(result)).encode())
    return graded(result, build.course, submission.notes)


def _out_of_time(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` signals the process, then its group
    raise _OutOfTime


if __name__ == "__main__":
    try:
        {"grade": grade, "rehearse": rehearse}[sys.argv[1]](HOME)
    except TriageError as error:
        sys.exit(f"{error.where}: {error.problem}")
