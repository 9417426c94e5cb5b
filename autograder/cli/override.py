import getpass
from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.terminal import say
lazy from autograder.commands import amend
lazy from autograder.commands.amend import Amended
lazy from autograder.model.grade import StudentGrade
lazy from autograder.model.storage import show_points
lazy from autograder.publish.doubts import unsettled
lazy from autograder.publish.view import label

by_option = click.option(
    "--by",
    default=getpass.getuser,
    metavar="NAME",
    help="Who decided this, for the log.  [default: your login name]",
)


# Unknown options are let through so that -1 is refused as points, with the range.
@click.command("override", context_settings={"ignore_unknown_options": True})
@click.argument("student", required=False)
@click.argument("question", required=False)
@click.argument("points", required=False)
@click.option("--reason", default="", help="Why. The student sees it.")
@click.option("--remove", is_flag=True, help="Remove the override.")
@click.option("--replace", is_flag=True, help="Overrule an override that someone else made.")
@click.option("--log", is_flag=True, help="List every decision and moved score, or one student's.")
@by_option
@course_option
@out_option
def command(
    student: str | None,
    question: str | None,
    points: str | None,
    reason: str,
    remove: bool,
    replace: bool,
    log: bool,
    by: str,
    course: Path,
    out: Path | None,
) -> None:
    """Set a student's points by hand.

    STUDENT is a key from grades.csv, an id, an email address or a name. QUESTION may also be
    `total`, or `penalty` for the late penalty in percent, or in a term `days-late`. An override
    survives regrading.
    """

    if log and not question:
        for entry in amend.log(course, out, student):
            say(
                f"{entry.at.astimezone():%Y-%m-%d %H:%M}  {entry.by}  {entry.student}: {entry.text}"
            )
    elif student and question and not log and remove == (points is None):
        print_amended(amend.override(course, out, student, question, points, reason, by, replace))
    else:
        raise click.UsageError("Give STUDENT and QUESTION, then POINTS or --remove; or use --log.")


def print_amended(amended: Amended) -> None:

    say(f"{label(amended.grade.student)}: {amended.entry.text}")
    print_grade(amended.grade)
    for notice in amended.notices:
        say(notice)
    if amended.pending:
        say(f"Not graded with the current tests: {amended.pending:,}. Run `triage grade` again.")


def print_grade(grade: StudentGrade) -> None:

    autograded, total = (show_points(n) or "unknown" for n in (grade.autograded, grade.total))
    say(f"Now: autograded {autograded}, total {total}. {grade.lateness}".strip())
    for reason in unsettled(grade):
        say(f"Still needs a person. {reason}")
