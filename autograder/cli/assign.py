"""`triage assign`"""

from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option
from autograder.cli.terminal import say
from autograder.cli.undo import print_corrected
lazy from autograder.commands import correct


@click.command("assign")
@click.argument("file", required=False)
@click.argument("student", required=False)
@click.option("--dismiss", is_flag=True, help="The file is no student's work.")
@by_option
@course_option
@out_option
def command(
    file: str | None, student: str | None, dismiss: bool, by: str, course: Path, out: Path | None
) -> None:
    """Give an unmatched file to its student, or dismiss it.

    With no arguments, list those files. FILE is a name or an id from that list.
    """

    if file and dismiss != bool(student):
        print_corrected(correct.assign(course, out, file, student, by))
    elif file or dismiss:
        raise click.UsageError("Give FILE, then STUDENT or --dismiss.")
    elif strays := correct.list_strays(course, out):
        for stray in strays:
            say(f"{stray.id}  {stray.path}: {stray.reason}")
        say("`triage assign FILE STUDENT` gives one to its student, and `--dismiss` to nobody.")
    else:
        say("No file is unmatched.")
