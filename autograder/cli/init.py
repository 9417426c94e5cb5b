"""`triage init`"""

from pathlib import Path

import click

from autograder.errors import TriageError
lazy from autograder.cli.build import show
lazy from autograder.commands.adopt import adopt, adopt_nbgrader, first_build
lazy from autograder.commands.examples import TRIAGE
lazy from autograder.commands.init import init_example
lazy from autograder.commands.init_term import ROSTER, init_term

_NOTEBOOK = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("init", short_help="Make a course or a term, or adopt an otter or nbgrader one.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", metavar="NAME", help="triage, spam, tables or blank.  [default: triage]")
@click.option(
    "--term",
    is_flag=True,
    help="Make a term folder. It lists the course folders in DIR, or else a new example.",
)
@click.option(
    "--from-otter",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="An otter master notebook, autograder zip, dist folder, or handout folder with tests.",
)
@click.option(
    "--from-nbgrader",
    "nbgrader",
    type=click.Path(exists=True, path_type=Path),
    help="An nbgrader source notebook, or an assignment's folder such as source/ps1.",
)
@click.option(
    "--notebook",
    type=_NOTEBOOK,
    help="With --from-otter: the handout or the solved notebook, if it is somewhere else.",
)
@click.option("--handout", type=_NOTEBOOK, help="With --from-otter: students may have this one.")
@click.option("--solved", type=_NOTEBOOK, help="With --from-otter: this one holds the answers.")
def command(
    folder: Path,
    example: str | None,
    term: bool,
    source: Path | None,
    nbgrader: Path | None,
    **notebooks: Path | None,
) -> None:
    """Make a new course folder, from an example or from an otter or nbgrader assignment."""
    if sum(map(bool, (example, source, nbgrader))) > 1:
        raise click.UsageError("Give only one of --example, --from-otter and --from-nbgrader.")
    if not source and (given := [option for option, path in notebooks.items() if path]):
        raise click.UsageError(f"--{given[0]} goes with --from-otter.")
    handout, solved = notebooks["handout"], notebooks["solved"]
    if handout and solved and handout.samefile(solved):
        raise click.UsageError("--handout and --solved name the same notebook.")
    if term:
        if source or nbgrader:
            raise click.UsageError("Adopt each assignment into a folder in DIR, then give --term.")
        return _make_term(folder, example)
    if source:
        return _build_adopted(folder, adopt(folder, source, **notebooks))
    if nbgrader:
        return _build_adopted(folder, adopt_nbgrader(folder, nbgrader))

    init_example(folder, example or TRIAGE)
    click.echo(f"Made the course folder {folder}. Keep it private: it holds the solutions.")
    click.echo("Next, in that folder: `triage build`, then `triage verify`.")


def _make_term(folder: Path, example: str | None) -> None:

    courses = ", ".join(init_term(folder, example))
    click.echo(f"Made the term folder {folder}, with {courses}. Keep it private.")
    click.echo(f"Next, set the time zone and staff in term.yaml, and put the class in {ROSTER}.")
    click.echo("Then, in that folder: `triage links` and `triage serve`.")


def _build_adopted(folder: Path, notes: tuple[str, ...]) -> None:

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
