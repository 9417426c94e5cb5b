import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click

from autograder.cli.terminal import progress_bar, resumable, say
lazy from autograder.commands.demo import demo


@click.command("demo", short_help="Grade a simulated class, and make a term to try.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="demo",
    show_default=True,
    help="A new or empty folder, or one from an earlier demo.",
)
def command(out: Path) -> None:
    """Build the Triage course, grade a simulated class, and make a term to serve.

    It needs no course folder and no network. Run again, it keeps your edits to the course and
    your marks: delete the folder to start afresh.
    """
    with resumable(), progress_bar() as progress:
        made = demo(out, progress)
    statuses = made.summary.statuses
    counts = ", ".join(f"{number} {status}" for status, number in statuses.most_common())
    say(f"Built the Triage course and simulated a class of {statuses.total()}: {counts}.")
    say("The faulty files are there on purpose, to show what needs a person.")
    click.secho("\nOpen", bold=True)
    say(f"  the class report       {made.report}")
    say(f"  a student's feedback   {made.feedback}")
    say(f"  the grades             {made.grades}")
    say(f"  the assignment         {made.handout}")
    click.secho("\nThen mark the written answers in your browser", bold=True)
    say(f"  {_command_line('review', '--course', str(out))}")
    click.secho("\nOr try a term of two assignments. Start its site", bold=True)
    say(f"  {_command_line('serve', '--course', str(made.term.folder))}")
    click.secho("and open it, one link in a private window if you want both at once", bold=True)
    say(f"  as a student   {made.term.student_link}")
    say(f"  as a TA        {made.term.ta_link}")
    say(f"The student can hand in {made.notebook}")


def _command_line(*arguments: str) -> str:
    """Ready to paste, also when the environment that holds `triage` is not activated."""
    program = "triage" if shutil.which("triage") else sys.argv[0]
    start = [sys.executable, "-m", "autograder"] if program.endswith(".py") else [program]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join([*start, *arguments])
