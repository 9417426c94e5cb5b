from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.settle import print_open_causes
from autograder.cli.terminal import INTERRUPTED, progress_bar, resumable, say
lazy from autograder.commands.grade import Summary, grade
lazy from autograder.model.storage import show_points
lazy from autograder.publish import FEEDBACK, GRADES, REPORT
lazy from autograder.publish.findings import FINDINGS
lazy from autograder.publish.view import count, label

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
@click.option(
    "--no-hints",
    is_flag=True,
    help="Do not search wrong answers for the line to change. Known mistakes are still named.",
)
def command(
    submissions: Path,
    course: Path,
    out: Path | None,
    jobs: int | None,
    roster: Path | None,
    container: bool,
    scheduler: str | None,
    no_hints: bool,
) -> None:
    """Grade a notebook, a folder or an LMS's bulk download.

    Run it again to resume, to add late work or after changing the tests: only what is new or
    affected is graded.
    """
    if container and scheduler:
        raise click.UsageError("Choose --container or --scheduler, not both.")
    with resumable(), progress_bar() as progress:
        summary = grade(
            submissions,
            course,
            out=out,
            jobs=jobs,
            roster=roster,
            container=container,
            scheduler=scheduler,
            hints=not no_hints,
            tell=lambda news: click.echo(news, err=True),
            progress=progress,
        )
    print_summary(summary)
    raise SystemExit(INTERRUPTED if summary.interrupted else int(summary.needs_a_person))


def print_summary(summary: Summary) -> None:

    intake, waiting, in_report = summary.intake, summary.outstanding, f"see {REPORT}"
    say(f"Download: {intake.kind}, with work from {count(intake.students, 'student')}.")
    say(f"`triage undo {intake.action}` takes it back.")
    for news in intake.news:
        say(news)
    counts = ", ".join(f"{n:,} {status}" for status, n in summary.statuses.most_common())
    say(f"Class of {summary.statuses.total():,}: {counts}.")
    say(f"Ran {count(summary.judged, 'notebook')}." if summary.judged else "Nothing new to run.")
    if summary.searched:
        say(f"Searched {count(summary.searched, 'wrong answer')} for hints: see {FINDINGS}.")
    if summary.interrupted:
        say("The scores are complete. Run the same command to finish the search for hints.")
    if summary.has_deadline and intake.untimed:
        untimed = count(intake.untimed, "student")
        say(f"The download has no hand-in time for {untimed}, so no late penalty comes from it.")
    if waiting.causes:
        say("")
        print_open_causes(waiting.causes, SHOWN)
    _list(
        "Needs a person",
        [f"{label(student)}: {' '.join(why)}" for student, why in waiting.needs],
        in_report,
    )
    strays = [f"{stray.path}: {stray.reason}" for stray in waiting.strays]
    _list("Unmatched files, for `triage assign`", strays, in_report)
    _list("For the whole class", waiting.notices)
    _list("Newer work from an earlier run still counts", list(intake.outdated))
    _list(
        "Autograded points that moved, before overrides",
        [f"{m.key}: {show_points(m.before)} -> {show_points(m.after)}" for m in summary.moves],
        "see `triage override --log`",
    )
    _list(
        "Awards that no longer apply, because the cause is gone or the work is new",
        summary.lapsed_awards,
        "see `triage override --log`",
    )
    say("")
    say(f"Wrote {GRADES}, {REPORT} and {FEEDBACK}/ in {summary.out}")
    if summary.unmarked:
        say(f"To fill in the totals, mark {count(summary.unmarked, 'answer')}: `triage review`.")


def _list(heading: str, lines: list[str], rest: str = "") -> None:
    """Print a list. With `rest`, print only its first lines, and then `rest` as where to look."""
    if not lines:
        return
    click.secho(f"\n{heading} ({len(lines):,})", bold=True)
    shown = lines[:SHOWN] if rest else lines
    for line in shown:
        say(f"  {line:.300}")
    if len(shown) < len(lines):
        say(f"  and {len(lines) - len(shown):,} more: {rest}")
