"""The `triage` command: arguments and printing. Only this package prints or exits.

Exit status: 0 done; 1 done, but something needs a person; 2 could not start.
"""

import atexit
import gc
import io
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from autograder import __version__
from autograder.cli.terminal import show_log
from autograder.errors import TriageError

# Each is `command` in the module of that name. Those modules import the other packages
# lazily, so that `triage --help` and each command pay only for what they use.
COMMANDS = (
    "demo",
    "init",
    "data",
    "build",
    "verify",
    "check",
    "grade",
    "review",
    "serve",
    "links",
    "marks",
    "settle",
    "choose",
    "assign",
    "override",
    "extend",
    "undo",
    "export",
    "sheet",
)

course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=".",
    help="The course folder.  [default: the current folder]",
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The results folder.  [default: results/ in the course folder]",
)


def _worded(error: Exception) -> str:
    """Word an operating system error as ours are worded: a place, a problem and a remedy."""
    if isinstance(error, OSError) and error.filename:
        remedy = "Check the path, its permissions and the disk."
        return f"{error.filename2 or error.filename}: {error.strerror}. {remedy}"
    return str(error)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"autograder.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this
        except (TriageError, OSError) as error:
            click.echo(f"Error: {_worded(error)}", err=True)
            ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="triage")
def main() -> None:
    """Build, grade and return notebook assignments."""
    gc.set_threshold(50_000)  # collecting while the libraries load slows a short command
    atexit.register(gc.freeze)  # and so does collecting them at the end
    show_log()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name the terminal lacks must not stop a run
