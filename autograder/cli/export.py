"""`triage export`"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import click

from autograder.cli import course_option, out_option
from autograder.cli.terminal import say
lazy from autograder.commands.export import Request, export_course
lazy from autograder.commands.term_export import export_term
lazy from autograder.config.names import TERM_FILE
lazy from autograder.config.term import load_term
lazy from autograder.publish.view import count, label, printable

_FILE = click.Path(dir_okay=False, path_type=Path)
_SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace", "gradescope")


@click.command("export")
@click.option(
    "--to",
    "lms",
    required=True,
    type=click.Choice(_SYSTEMS, case_sensitive=False),
    help="The LMS that the template came from.",
)
@click.option(
    "--template", required=True, type=_FILE, help="The LMS's grade sheet, freshly downloaded."
)
@click.option("--file", required=True, type=_FILE, help="Where to write the filled sheet.")
@click.option("--column", default="", help="The assignment's title or id in the sheet.")
@click.option("--autograded", is_flag=True, help="Autograded points alone, not the total.")
@click.option(
    "--scale/--no-scale",
    default=None,
    help="When the sheet's maximum is not ours: convert the points, or write them as they are.",
)
@click.option("--replace", is_flag=True, help="Write over grades that the sheet already has.")
@click.option("--feedback", type=_FILE, help="Also write the feedback pages to this zip.")
@course_option
@out_option
def command(course: Path, out: Path | None, **options: Any) -> None:
    """Fill the LMS's own grade sheet, ready to upload.

    In a term's folder, it fills a column for each assignment.
    """

    request = Request(**options)
    if not (course / TERM_FILE).is_file():
        done = export_course(course, out, request)
    elif out:
        raise click.UsageError("--out is for one assignment, not a term.")
    else:
        done = export_term(load_term(course), request)
    if done.grades:
        grades, plural = count(done.grades, "grade"), "s" * (len(done.columns) > 1)
        columns = ", ".join(f"`{printable(column)}`" for column in done.columns)
        files = ", ".join(map(str, done.files))
        click.echo(f"Wrote {grades} to {files}, in the column{plural} {columns}.")
    else:
        click.echo(f"There is no grade to export, so {request.file} was not written.")
    if len(done.files) > 1:
        click.echo(
            f"Upload all {len(done.files)} files. One would have had cells with no grade of ours, "
            "and those could change grades in the LMS."
        )
    if done.unchanged:
        click.echo(f"The template already has {count(done.unchanged, 'grade')} of ours.")
    if request.feedback:
        click.echo(f"Wrote {count(done.pages, 'feedback page')} to {request.feedback}.")
    for note in done.notes:
        say(note)
    if done.waiting:
        click.echo("\nNeeds a person")
    for matter in done.waiting:
        say(f"  {matter}")

    by_reason = defaultdict(list)
    for each in sorted(done.left_out, key=lambda each: not each.needs_a_person):
        by_reason[each.reason].append(label(each.student))
    if by_reason:
        click.echo(f"\nLeft out, with their grades in the LMS untouched: {len(done.left_out)}")
    for reason, names in by_reason.items():
        click.echo(f"  {printable(reason)}")
        shown = names if done.grades else names[:5]  # with no sheet, the reason is what matters
        for name in shown:
            click.echo(f"    {printable(name)}")
        if len(shown) < len(names):
            click.echo(f"    and {len(names) - len(shown):,} more")
    if done.needs_a_person:
        raise SystemExit(1)
