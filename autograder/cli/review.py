import signal
from pathlib import Path

import click

from autograder.cli import course_option, out_option
lazy from autograder.web.server import serve
lazy from autograder.workers.executors import WorkerOptions


def stop_on_signals() -> None:
    """As on Ctrl-C, because a closed terminal must not leave grades.csv behind."""
    for name in ("SIGTERM", "SIGHUP"):
        # A signal that is ignored, as under nohup, stays ignored.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


@click.command("review")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    help="The port to listen on, on this machine only.  [default: any free one]",
)
@click.option("--container", is_flag=True, help="Regrade under Docker or Podman, as `grade` can.")
@course_option
@out_option
def command(port: int, container: bool, course: Path, out: Path | None) -> None:
    """Mark written answers in the browser."""

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        click.echo("The address is secret: it gives access to every grade. Press Ctrl-C to stop.")

    stop_on_signals()
    serve(course, out, port, WorkerOptions(1, container, tell=click.echo).make_executor, announce)
    click.echo("grades.csv, the feedback and the report are up to date.")
