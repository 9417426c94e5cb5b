"""`triage sheet`"""

from pathlib import Path

import click

from autograder.cli.terminal import say
lazy from autograder.commands.term_sheet import save_sheet
lazy from autograder.config.term import load_term
lazy from autograder.publish.view import count


@click.command("sheet", short_help="Write a term's grades as one sheet.")
@click.option(
    "--file",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="CSV",
    help="Where to write it.",
)
@click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The term's folder, or that of one of its courses.  [default: the current folder]",
)
def command(file: Path, course: Path) -> None:
    """Write a term's grades, with a column for each assignment and the slip days left."""

    term = load_term(load_term(course).root)
    done = save_sheet(term, file)
    columns = count(len(term.assignments), "assignment")
    say(f"Wrote {file}: {count(done.students, 'student')}, {columns}.")
    if done.ungraded:
        say(f"Not graded yet: {', '.join(done.ungraded)}.")
    if done.provisional:
        students = count(done.provisional, "student")
        say(f"A grade needs a person for {students}: see the column `provisional`.")
        raise SystemExit(1)
