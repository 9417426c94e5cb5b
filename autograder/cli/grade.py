import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import course_option, out_option

if TYPE_CHECKING:
    from autograder.batch import Progress
    from autograder.jobs.grade import Summary

INTERRUPTED = 130
SHOWN = 10  # lines of each list


@click.command("grade")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@course_option
@out_option
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Notebooks to grade at a time.  [default: one for each core]",
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="CSV",
    help="The class list, such as the LMS's gradebook export. It is kept for later runs.",
)
@click.option(
    "--container",
    is_flag=True,
    help="Grade under Docker or Podman.  [default: where this machine cannot confine notebooks]",
)
@click.option("--scheduler", metavar="URL", help="Grade on the workers of this Dask scheduler.")
def command(
    submissions: Path,
    course: Path,
    out: Path | None,
    jobs: int | None,
    roster: Path | None,
    container: bool,
    scheduler: str | None,
) -> None:
    """Grade a notebook, a folder or an LMS's bulk download.

    Run it again to resume, to add late work or after changing the tests: only what is new or
    affected is graded.
    """
    if container and scheduler:
        raise click.UsageError("Choose --container or --scheduler, not both.")
    with resumable(), progress_bar() as progress:
        from autograder.jobs.grade import grade

        summary = grade(
            submissions,
            course,
            out=out,
            jobs=jobs,
            roster=roster,
            container=container,
            scheduler=scheduler,
            tell=lambda news: click.echo(news, err=True),
            progress=progress,
        )
    print_summary(summary)
    raise SystemExit(int(summary.needs_a_person))


@contextmanager
def resumable() -> Iterator[None]:
    """Ctrl-C and `kill` both unwind, so that the sandboxes are cleared away."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Stopped. What was finished is saved: run the same command to go on.", err=True)
        raise SystemExit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    if not sys.stderr.isatty():
        from autograder.batch import quietly

        yield quietly
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: int, total: int) -> None:
            if step != bar.tasks[0].description:
                bar.reset(task, description=step)
            bar.update(task, completed=done, total=total)

        yield show


def print_summary(summary: "Summary") -> None:
    from autograder.model.storage import show_points
    from autograder.publish import FEEDBACK, GRADES, REPORT

    intake, in_report = summary.intake, f"see {REPORT}"
    say(f"Download: {intake.kind}, with work from {_count(intake.students, 'student')}.")
    counts = ", ".join(f"{n:,} {status}" for status, n in summary.statuses.most_common())
    say(f"Class of {summary.statuses.total():,}: {counts}.")
    say(f"Ran {_count(summary.judged, 'notebook')}." if summary.judged else "Nothing new to run.")
    if summary.has_deadline and intake.untimed:
        untimed = _count(intake.untimed, "student")
        say(f"The download has no hand-in time for {untimed}, so no late penalty comes from it.")
    _list(
        "Needs a person",
        [f"{label(student.key, student.name)}: {' '.join(why)}" for student, why in summary.needs],
        in_report,
    )
    _list("Unmatched files", [f"{path}: {why}" for path, why in intake.unmatched], in_report)
    _list("Extensions that match no one student", summary.stray_extensions)
    _list("Newer work from an earlier run still counts", list(intake.outdated))
    _list(
        "Autograded points that moved, before overrides",
        [f"{m.key}: {show_points(m.before)} -> {show_points(m.after)}" for m in summary.moves],
        "see `triage override --log`",
    )
    say("")
    say(f"Wrote {GRADES}, {REPORT} and {FEEDBACK}/ in {summary.out}")
    if summary.unmarked:
        say(f"To fill in the totals, mark {_count(summary.unmarked, 'answer')}: `triage review`.")


def say(text: str) -> None:
    """A file name or a student's text must not be able to drive the terminal."""
    click.echo("".join(letter if letter.isprintable() else " " for letter in text))


def label(key: str, name: str) -> str:
    return f"{key} ({name})" if name and name != key else key


def _list(heading: str, lines: list[str], rest: str = "") -> None:
    """With `rest`, which says where they all are, only the first few."""
    if not lines:
        return
    click.secho(f"\n{heading} ({len(lines):,})", bold=True)
    shown = lines[:SHOWN] if rest else lines
    for line in shown:
        say(f"  {line:.300}")
    if len(shown) < len(lines):
        say(f"  and {len(lines) - len(shown):,} more: {rest}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
