"""`triage settle`"""

from collections.abc import Sequence
from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option
from autograder.cli.terminal import say
lazy from autograder.commands.settle import Listing, list_causes, settle
lazy from autograder.gradebook.causes import Affected, Cause, find_cause
lazy from autograder.model.grade import Decision
lazy from autograder.publish.doubts import (
    DECIDED,
    OTHER_REMEDY,
    decisions_of,
    one_line,
    places_of,
    questions_of,
)
lazy from autograder.publish.view import count, label

NAMES_SHOWN = 3  # under each cause in a list; `triage settle ID` names everyone


@click.command("settle")
@click.argument("cause", metavar="[ID]", required=False)
@click.option("--keep", is_flag=True, help="Let the scores stand.")
@click.option("--award", is_flag=True, help="Give full points on the questions in doubt.")
@click.option("--undo", is_flag=True, help="Take the decision back.")
@click.option(
    "--student",
    "students",
    multiple=True,
    metavar="STUDENT",
    help="Only this student: a key, an id, an email address or a name. It can be repeated.",
)
@click.option("--reason", default="", help="Why. The student sees the reason for an award.")
@by_option
@course_option
@out_option
def command(
    cause: str | None,
    keep: bool,
    award: bool,
    undo: bool,
    students: tuple[str, ...],
    reason: str,
    by: str,
    course: Path,
    out: Path | None,
) -> None:
    """Decide on lost points whose cause may be ours.

    With no arguments, list the open and the settled causes. With an ID alone, list the students
    under that cause. --keep or --award settles it for all of them who are still waiting.

    The other remedy is to fix the cause (add the package to `requirements`, add the file, raise
    the limit) and run `triage grade` again.
    """
    actions = keep + award + undo
    if actions > 1 or (actions and not cause) or (not actions and (students or reason)):
        raise click.UsageError("Give an ID and one of --keep, --award and --undo.")
    if undo and reason:
        raise click.UsageError("--reason goes with --keep or --award.")

    if not cause:
        _print_listing(list_causes(course, out))
    elif not actions:
        _print_cause(find_cause(list_causes(course, out).causes, cause), most=None)
    else:
        decision = None if undo else Decision.AWARD if award else Decision.KEEP
        changed, still_open = settle(
            course, out, cause, decision, students=students, reason=reason, by=by
        )
        done = DECIDED[decision].capitalize() if decision else "Open again"
        say(f"{changed.cause.id}  {one_line(changed.cause.text)}")
        whom = count(len(changed.students), "student")
        say(f"{done} for {whom}, on {questions_of(changed.students)}.")
        say("grades.csv, the feedback and the report are up to date.")
        waiting = len({each.student.key for other in still_open for each in other.open})
        left = f"{count(len(still_open), 'cause')}, for {count(waiting, 'student')}"
        say(f"Still open: {left}." if still_open else "No cause is open.")


def print_open_causes(causes: Sequence[Cause], most: int | None = None) -> None:

    heading = "Needs a person: lost points whose cause may be ours, or forbidden code"
    heading += f" ({count(len(causes), 'cause')})"
    click.secho(heading, bold=True)
    for cause in causes[:most]:
        _print_cause(cause, NAMES_SHOWN)
    if most and causes[most:]:
        say(f"  and {len(causes) - most:,} more: see `triage settle`")
    say("`triage settle ID --keep` lets the scores stand, and `--award` gives full points.")
    say(OTHER_REMEDY)


def _print_listing(listing: Listing) -> None:
    if waiting := [cause for cause in listing.causes if cause.open]:
        print_open_causes(waiting)
    else:
        say("No cause is open.")
    if settled := [cause for cause in listing.causes if not cause.open]:
        click.secho(f"\nSettled ({len(settled):,})", bold=True)
        for cause in settled:
            _print_cause(cause, NAMES_SHOWN)
        say("`triage settle ID --undo` opens a cause again.")
    if listing.pending:
        say(f"Not graded with the current tests: {listing.pending:,}. Run `triage grade` again.")


def _print_cause(cause: Cause, most: int | None) -> None:
    """With `most`, only that many of the waiting students are named, and no settled ones."""

    say(f"  {cause.id}  {one_line(cause.text)}")
    if waiting := cause.open:
        say(f"    {count(len(waiting), 'student')} waiting, on {questions_of(waiting)}")
        for each in waiting[:most]:
            say(f"      {_student_line(each)}")
        if most and waiting[most:]:
            say(f"      and {len(waiting) - most:,} more: see `triage settle {cause.id}`")
    if settled := cause.settled:
        say(f"    {decisions_of(settled).capitalize()}, on {questions_of(settled)}")
        for each in () if most else settled:
            say(f"      {_student_line(each)}")


def _student_line(each: Affected) -> str:

    parts = [label(each.student), "; ".join(places_of(each.doubt))]
    if settlement := each.doubt.settlement:
        parts.append(f"({DECIDED[settlement.decision]} by {settlement.by})")
    return "  ".join(filter(None, parts))
