from pathlib import Path

import click

from autograder.cli import course_option, out_option
from autograder.cli.override import by_option
from autograder.cli.terminal import say
lazy from autograder.commands.marks import export_marks, import_marks

sheet_argument = click.argument("sheet", type=click.Path(dir_okay=False, path_type=Path))


@click.group("marks")
def command() -> None:
    """Mark written answers in a spreadsheet."""


@command.command("export")
@sheet_argument
@course_option
@out_option
def export(sheet: Path, course: Path, out: Path | None) -> None:
    """Write every written answer and its mark to SHEET, a new CSV file."""

    click.echo(f"Answers written to {sheet}: {export_marks(course, out, sheet):,}.")
    click.echo("Fill in `points` and `comment`, then run `triage marks import` on the file.")


@command.command("import")
@sheet_argument
@click.option("--replace", is_flag=True, help="Overwrite marks given since SHEET was written.")
@by_option
@course_option
@out_option
def import_(sheet: Path, replace: bool, by: str, course: Path, out: Path | None) -> None:
    """Save the marks that were edited in SHEET: all of them, or none."""

    imported = import_marks(course, out, sheet, by, replace)
    click.echo(f"Marks saved: {imported.saved:,}. Answers still to mark: {imported.unmarked:,}.")
    click.echo("grades.csv, the feedback and the report are up to date.")
    for note in imported.notes:
        say(note)
    if imported.action:
        click.echo(f"`triage undo {imported.action}` takes this import back.")
