"""`triage init`"""

from pathlib import Path

import click


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", metavar="NAME", help="triage, spam or blank.  [default: triage]")
def command(folder: Path, example: str | None) -> None:
    """Make a new course folder, with a secret seed of its own."""
    from autograder.jobs.examples import TRIAGE
    from autograder.jobs.init import init_example

    init_example(folder, example or TRIAGE)
    click.echo(f"Made the course folder {folder}. Keep it private: it holds the solutions.")
    click.echo("Next, in that folder: `triage build`, then `triage verify`.")
