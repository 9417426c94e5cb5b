"""`triage data`"""

from pathlib import Path

import click

from autograder.cli import course_option
lazy from autograder.authoring.data import prepare_data
lazy from autograder.config import load_config


@click.command("data")
@course_option
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the corpus from this folder instead of downloading it.",
)
def command(course: Path, source: Path | None) -> None:
    """Prepare the course's real data, to replace the bundled sample."""

    prepare_data(load_config(course), source)
    click.echo("Builds now use this data. Run `triage build` and hand out the new student.zip.")
