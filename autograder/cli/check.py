from pathlib import Path

import click

from autograder.cli import course_option
lazy from autograder.commands.check import check
lazy from autograder.publish.text import check_lines

COLOURS = {"good": "green", "bad": "red"}


@click.command("check")
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@course_option
def command(notebook: Path, course: Path) -> None:
    """Run the public cases on your own saved notebook.

    They run as the grader runs them. Hidden cases remain, so this is not your grade.
    """

    feedback = check(notebook, course)
    for line in check_lines(feedback):
        click.secho(line.text, fg=COLOURS.get(line.tone or ""), bold=line.heading)
    if not all(question.passed for question in feedback.questions):
        raise SystemExit(1)
