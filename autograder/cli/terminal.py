"""What several commands do with the terminal."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
lazy import logging

import click
lazy from rich import progress
lazy from rich.console import Console

lazy from autograder.commands.batch import Progress, quietly

INTERRUPTED = 130


def say(text: str) -> None:
    """Print a line without control characters, so a student's text cannot drive the terminal."""
    click.echo("".join(letter if letter.isprintable() else " " for letter in text))


def show_log() -> None:
    """Print the package's log, through which a long step of a build says what it is doing."""

    class Echo(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            click.echo(record.getMessage(), err=True)

    log = logging.getLogger("autograder")
    log.handlers, log.propagate = [Echo()], False
    log.setLevel(logging.INFO)


@contextmanager
def resumable() -> Iterator[None]:
    """Turn Ctrl-C and `kill` into an exception, so that the sandboxes are cleaned up."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Stopped. What was finished is saved: run the same command to go on.", err=True)
        raise SystemExit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield quietly
        return

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: int, total: int) -> None:
            if step != bar.tasks[0].description:
                bar.reset(task, description=step)
            bar.update(task, completed=done, total=total)

        yield show
