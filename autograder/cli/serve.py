from pathlib import Path

import click

from autograder.cli import course_option
from autograder.cli.review import stop_on_signals
lazy from autograder.web.site.server import serve


@click.command("serve", short_help="Serve the site where students hand in and staff mark.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 is any."
)
@click.option(
    "--jobs", type=click.IntRange(2), help="Notebooks judged at once.  [default: one a core]"
)
@course_option
def command(host: str, port: int, jobs: int | None, course: Path) -> None:
    """Serve the site where students hand in and staff mark, for a term or one course."""

    def announce(address: str) -> None:
        click.echo(f"Serving {address}")
        click.echo("`triage links` makes the links that sign people in. Press Ctrl-C to stop.")

    stop_on_signals()
    serve(course, host, port, jobs, announce)
    click.echo("Stopped. Whatever is not graded yet will be at the next start.")
