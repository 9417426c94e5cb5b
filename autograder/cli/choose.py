"""`triage choose`"""

from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option
from autograder.cli.terminal import say
from autograder.cli.undo import print_corrected
lazy from autograder.commands import correct
lazy from autograder.gradebook.policy import show_time

FILES_SHOWN = 20  # of each attempt


@click.command("choose")
@click.argument("student")
@click.argument("attempt", type=int, required=False)
@click.option("--file", default="", metavar="NAME", help="The file in that attempt to grade.")
@click.option(
    "--attach",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Grade this notebook or zip in its place, with the attempt's time and helper files.",
)
@by_option
@course_option
@out_option
def command(
    student: str,
    attempt: int | None,
    file: str,
    attach: Path | None,
    by: str,
    course: Path,
    out: Path | None,
) -> None:
    """Say which attempt or file a student is graded on.

    With STUDENT alone, list their attempts by number. The choice holds until they hand in again.
    """

    if file and attach:
        raise click.UsageError("Give --file or --attach, not both.")
    if attempt is not None or file or attach:
        print_corrected(
            correct.choose(course, out, student, attempt=attempt, file=file, attach=attach, by=by)
        )
        return
    attempts, counting = correct.list_attempts(course, out, student)
    for each in attempts:
        facts = (
            each.receipt.origin,
            each.receipt.time and show_time(each.receipt.time),
            each.by and f"chosen by {each.by}",
            each.id == counting and "counts",
        )
        say(f"{each.id}  {', '.join(fact for fact in facts if fact)}")
        for path in list(each.files)[:FILES_SHOWN]:
            say(f"     {path}")
    if not attempts:
        say("Nothing was handed in.")
