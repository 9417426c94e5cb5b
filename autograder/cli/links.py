from pathlib import Path

import click

from autograder.cli import course_option
from autograder.cli.terminal import say
lazy from autograder.commands import links
lazy from autograder.publish.view import count


@click.command("links")
@click.option("--url", help="The site's address, as people will type it.")
@click.option(
    "--file", type=click.Path(dir_okay=False, path_type=Path), help="The CSV file to write."
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list.  [default: the term's, or the last one given]",
)
@click.option("--staff", is_flag=True, help="Make the staff's links, and not the students'.")
@click.option("--only", multiple=True, metavar="WHO", help="Make a link for this person alone.")
@click.option("--revoke", multiple=True, metavar="WHO", help="End their links and sign-ins.")
@click.option(
    "--days", type=click.IntRange(1, 1000), default=200, show_default=True, help="A link's life."
)
@course_option
def command(
    url: str | None,
    file: Path | None,
    roster: Path | None,
    staff: bool,
    only: tuple[str, ...],
    revoke: tuple[str, ...],
    days: int,
    course: Path,
) -> None:
    """Make or revoke personal sign-in links for `triage serve`."""

    if not (url and file) and (url or file or not revoke):
        raise click.UsageError("Give --url and --file to make links, or --revoke to end some.")
    for person in links.revoke(course, revoke) if revoke else ():
        say(f"Ended the links and sign-ins of {person.name}.")
    if url and file:
        wanted = (*only, *revoke)
        made = links.make_links(course, url, staff=staff, only=wanted, roster=roster, days=days)
        links.write_links(made, file)
        say(f"Wrote {count(len(made), 'link')} to {file}.")
        say("A link signs in as its owner. Send each person only their own, then delete the file.")
