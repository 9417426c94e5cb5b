"""The TA's job: from a download to grades, feedback and the class report."""

import errno
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.config import CONFIG_FILE, load_config
from autograder.errors import TriageError
from autograder.gradebook import Gradebook
from autograder.gradebook.book import Move
from autograder.gradebook.causes import Cause
from autograder.gradebook.database import FREE_SPACE
from autograder.gradebook.settlements import take_lapsed_awards
from autograder.intake.download import open_download
from autograder.intake.roster import read_roster
from autograder.model.submission import Status, Student
from autograder.publish.results import Results
from autograder.workers.executors import WorkerOptions, silently


@dataclass(frozen=True, slots=True)
class Summary:
    out: Path
    intake: batch.Intake
    judged: int  # notebooks that this run judged; the others' results were stored
    statuses: Counter[Status]  # of the whole class, whichever download they came in
    needs: list[tuple[Student, tuple[str, ...]]]
    causes: list[Cause]  # the open ones
    moves: list[Move]
    lapsed_awards: list[str]  # the keys of students who have just lost an award
    stray_extensions: list[str]
    unmarked: int  # written answers
    has_deadline: bool

    @property
    def needs_a_person(self) -> bool:
        return bool(self.needs or self.causes or self.intake.unmatched or self.stray_extensions)


def grade(
    submissions: Path,
    course: Path,
    *,
    out: Path | None = None,
    jobs: int | None = None,
    roster: Path | None = None,
    own_code: bool = False,
    container: bool = False,
    scheduler: str | None = None,
    hints: bool = True,
    tell: Callable[[str], None] = silently,
    progress: batch.Progress = batch.quietly,
) -> Summary:
    """With `own_code` the notebooks are the user's, and run even where they cannot be confined."""
    config = load_config(course)
    out = out or config.results
    students = read_roster(roster) if roster else None
    source_file = config.master or (config.handout and config.handout.tests)
    own = [config.dist, config.assignment, config.root / CONFIG_FILE, source_file]
    ignore = [path for path in (out, roster, *own, source_file and source_file.parent) if path]
    with _full_disk_explained(out), open_download(submissions, ignore) as download:
        build = ensure_built(config)
        workers = WorkerOptions(jobs, container, scheduler, own_code, tell)
        with (
            Gradebook.open(out, build.course, config.late, create=True) as book,
            closing(
                workers.make_executor(build, private=(config.root, submissions, out))
            ) as executor,
        ):
            executor.warm(len(download.attempts) - len(book.students.everyone()))
            source = submissions.resolve().as_uri()
            intake = batch.take_in(book, download, source, students, progress)
            results = Results(book, build.course, out)
            judged = batch.grade(book, executor, progress, results.write_ahead)
            progress("Writing", 0, 1)
            results.write()
            return _summary(book, intake, judged)


@contextmanager
def _full_disk_explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise TriageError(str(error.filename or out), "The disk is full.", FREE_SPACE) from error


def _summary(book: Gradebook, intake: batch.Intake, judged: int) -> Summary:
    return Summary(
        out=book.folder,
        intake=intake,
        judged=judged,
        statuses=book.statuses(),
        needs=book.needs(),
        causes=[cause for cause in book.causes() if cause.open],
        stray_extensions=book.stray_extensions(),
        unmarked=book.unmarked(),
        has_deadline=book.policy.due is not None,
        moves=book.take_moves(),
        lapsed_awards=take_lapsed_awards(book),
    )
