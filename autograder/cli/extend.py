from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option, print_amended
lazy from autograder.commands.amend import extend


@click.command("extend")
@click.argument("student")
@click.argument("until", nargs=-1)
@click.option("--reason", default="", help="Why, for the log. The student does not see it.")
@click.option("--remove", is_flag=True, help="Remove the extension.")
@by_option
@course_option
@out_option
def command(
    student: str,
    until: tuple[str, ...],
    reason: str,
    remove: bool,
    by: str,
    course: Path,
    out: Path | None,
) -> None:
    """Give a student, and their group, a later deadline.

    UNTIL is a time in the course's time zone, such as 2027-03-14 17:00. A day alone means its end.
    """

    if remove == bool(until):
        raise click.UsageError("Give either UNTIL or --remove.")
    print_amended(extend(course, out, student, " ".join(until) or None, reason, by))
