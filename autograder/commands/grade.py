"""The TA's job: from a download to grades, feedback and the class report."""

import errno
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.commands import batch
from autograder.config import CONFIG_FILE, Config, load_config
from autograder.errors import TriageError
from autograder.gradebook import Gradebook, findings
from autograder.gradebook.book import Move, Outstanding
from autograder.gradebook.database import FREE_SPACE
from autograder.gradebook.settlements import take_lapsed_awards
from autograder.intake.download import open_download
from autograder.intake.roster import read_roster
from autograder.model.submission import Status
from autograder.workers.executors import Executor, WorkerOptions, silently
lazy from autograder.authoring.catalogue import read_key
lazy from autograder.commands import hints as hint_search
lazy from autograder.publish.results import Results


@dataclass(frozen=True, slots=True)
class Summary:
    out: Path
    intake: batch.Intake
    judged: int  # notebooks that this run judged; the others' results were stored
    statuses: Counter[Status]  # of the whole class, whichever download they came in
    outstanding: Outstanding
    moves: list[Move]
    lapsed_awards: list[str]  # the keys of students who have just lost an award
    unmarked: int  # written answers
    has_deadline: bool
    searched: int = 0  # wrong answers that this run searched for hints
    interrupted: bool = False  # during that search, so after the scores were written

    @property
    def needs_a_person(self) -> bool:
        return bool(self.outstanding)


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
    students = read_roster(roster, tell) if roster else None
    source_file = config.master or (config.handout and config.handout.tests)
    own = [config.dist, config.assignment, config.root / CONFIG_FILE, config.home, config.downloads]
    ignore = [path for path in (out, roster, source_file, *own) if path]
    with (
        _full_disk_explained(out),
        open_download(submissions, ignore, config.submitted_as) as download,
    ):
        build = ensure_built(config)
        workers = WorkerOptions(jobs, container, scheduler, own_code, tell)
        private = (config.root, submissions, out)
        with (
            Gradebook.open(out, build.course, config.late, create=True) as book,
            closing(workers.make_executor(build, private)) as executor,
        ):
            executor.warm(len(download.attempts) - len(book.students.everyone()))
            source = submissions.resolve().as_uri()
            intake = batch.take_in(book, download, source, students, progress)
            results = Results(book, build.course, out)
            judged = batch.grade(book, executor, progress, results.write_ahead)
            progress("Writing", 0, 1)
            results.write()
            searched, interrupted = 0, False
            if hints and (waiting := findings.unsearched(book)):
                searcher = workers.make_executor(build, private)
                interrupted = not _find_hints(book, config, searcher, waiting, progress, tell)
                left = len(findings.unsearched(book))
                searched = len(waiting) - left
                if left and not interrupted:
                    tell(f"Wrong answers that the next run will search for hints: {left:,}.")
                progress("Writing", 0, 1)
                results.write()
            summary = _summary(book, intake, judged)
            return replace(summary, searched=searched, interrupted=interrupted)


def _find_hints(
    book: Gradebook,
    config: Config,
    executor: Executor,
    waiting: list[tuple[str, str]],
    progress: batch.Progress,
    tell: Callable[[str], None],
) -> bool:
    """False if it was interrupted. The scores are written, so nothing here may end the command."""
    try:
        hint_search.search(book, read_key(config), executor, waiting, progress)
    except KeyboardInterrupt:
        return False
    except TriageError as error:
        tell(f"The scores are complete, but the search for hints stopped. {error}")
    return True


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
        outstanding=book.outstanding(),
        unmarked=book.unmarked(),
        has_deadline=book.policy.due is not None,
        moves=book.take_moves(),
        lapsed_awards=take_lapsed_awards(book),
    )
