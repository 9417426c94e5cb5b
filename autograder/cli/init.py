"""`triage init`"""

from pathlib import Path

import click

from autograder.errors import TriageError


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", metavar="NAME", help="triage, spam, tables or blank.  [default: triage]")
@click.option(
    "--from-otter",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="An otter master notebook, autograder zip, dist folder, or handout folder with tests.",
)
@click.option(
    "--notebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --from-otter: the handout or the solved notebook, if it is somewhere else.",
)
def command(folder: Path, example: str | None, source: Path | None, notebook: Path | None) -> None:
    """Make a new course folder, from an example or an otter assignment."""
    if example and source:
        raise click.UsageError("Give --example or --from-otter, not both.")
    if notebook and not source:
        raise click.UsageError("--notebook goes with --from-otter.")
    if source:
        _adopt(folder, source, notebook)
        return
    from autograder.commands.examples import TRIAGE
    from autograder.commands.init import init_example

    init_example(folder, example or TRIAGE)
    click.echo(f"Made the course folder {folder}. Keep it private: it holds the solutions.")
    click.echo("Next, in that folder: `triage build`, then `triage verify`.")


def _adopt(folder: Path, source: Path, notebook: Path | None) -> None:
    from autograder.cli.build import show
    from autograder.commands.adopt import adopt, first_build

    notes = adopt(folder, source, notebook)
    click.echo(f"Made the course folder {folder}. Keep it private: it holds the hidden tests.")
    for note in notes:
        click.echo(f"Note: {note}")
    try:
        built = first_build(folder)
    except TriageError as error:
        click.echo(f"It does not build yet. {error}\nThen run `triage build` in that folder.")
        raise SystemExit(1) from None
    show(built, folder)
    click.echo("Next, in that folder: `triage grade SUBMISSIONS`.")
