"""`triage undo`"""

from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option, print_grade
from autograder.cli.terminal import say
lazy from autograder.commands import correct
lazy from autograder.commands.correct import Corrected
lazy from autograder.publish.view import count


@click.command("undo")
@click.argument("number", type=int, required=False)
@by_option
@course_option
@out_option
def command(number: int | None, by: str, course: Path, out: Path | None) -> None:
    """Take back a download, a roster, a choice or imported marks.

    With no NUMBER, list what can be undone. It need not be the last thing that was done.
    """

    if number is not None:
        print_corrected(correct.undo(course, out, number, by))
        return
    for action in reversed(correct.list_actions(course, out)):
        who = f" ({action.by})" if action.by else ""
        undone = "" if action.undone_by is None else f"  [undone by {action.undone_by}]"
        when = f"{action.at.astimezone():%Y-%m-%d %H:%M}"
        say(f"{action.id:>4}  {when}  {action.kind}: {action.text}{who}{undone}")
    say("`triage undo NUMBER` takes one back.")


def print_corrected(corrected: Corrected) -> None:

    for news in corrected.news:
        say(news)
    action = corrected.action
    if action.undone_by is None:
        say(f"{action.text}. `triage undo {action.id}` takes that back.")
    else:
        whom = f", for {count(corrected.students, 'student')}" if corrected.students else ""
        say(f"Undone{whom}: {action.text}.")
    if corrected.grade:
        print_grade(corrected.grade)
    say("grades.csv, the feedback and the report are up to date.")
