"""`triage build`"""

from pathlib import Path

import click

from autograder.cli import course_option
lazy from autograder.authoring.build import Built, build
lazy from autograder.config import load_config
lazy from autograder.model.storage import show_points


@click.command("build")
@course_option
def command(course: Path) -> None:
    """Make the student and solution versions from the master notebook."""

    show(build(load_config(course)), course)


def show(built: Built, course: Path) -> None:

    made = built.build.course
    sealed = sum(question.sealed for question in made.questions)
    click.echo(f"Built {made.title}")
    click.echo(
        f"Points: {show_points(made.points)}, of which {show_points(made.autograded_points)} "
        f"are autograded. Questions sealed: {sealed} of {len(made.questions)}."
    )
    click.echo(f"Data: {made.data or 'only the files that come with the notebook.'}")
    for note in built.notes:
        click.echo(f"Note: {note}")
    if built.for_students:
        zipped, folder = course / "dist" / "student.zip", course / "assignment"
        click.echo(f"For students: {zipped}, a copy of the folder {folder}")
    click.echo(f"For staff only: {course / 'dist' / 'solution'}")
    click.echo(f"For Gradescope: {course / 'dist' / 'gradescope.zip'}")
    if built.leaks:
        click.echo("Grading works, but no student version was written, because it could leak:")
        for leak in built.leaks:
            click.echo(f"- {leak}")
        if meant := sorted({leak.question for leak in built.leaks} - {""}):
            click.echo(f"If that is meant, set `not_secret: [{', '.join(meant)}]`.")
        raise SystemExit(1)
