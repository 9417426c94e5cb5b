"""`triage verify`"""

from pathlib import Path

import click
lazy from rich import box
lazy from rich.console import Console
lazy from rich.table import Table

from autograder.cli import course_option
lazy from autograder.authoring.trial import why_unsealed
lazy from autograder.authoring.verify.report import Report
lazy from autograder.authoring.verify.run import verify
lazy from autograder.config import load_config
lazy from autograder.model.storage import show_points

CHANGES_SHOWN = 4  # for each line of the reference
SEALED = (
    "A sealed question's cases run outside the sandbox, where a student's code cannot read them or "
    "change how they compare. It can still give the answers to public cases from a table."
)
UNSEALED = (
    "These run inside it: the code is still confined, but a notebook written to fool them could. "
    "To seal one, change what its reason names, so that its cases only call and compare."
)
BY_REFERENCE = (
    "These ask an object in the notebook about itself, and a fake could give whatever answers its "
    "author can guess. Let a hidden case check a value that only the real work gives"
)


@click.command("verify", short_help="Test the tests against right and wrong answers.")
@course_option
@click.option(
    "--seeds", type=click.IntRange(1, 1000), default=3, show_default=True, help="How many to try."
)
def command(course: Path, seeds: int) -> None:
    """Test the tests against right answers, mistakes, cheats and mutations."""

    with Console(stderr=True).status("Verifying") as status:
        report = verify(
            load_config(course), seeds, lambda step: status.update(f"Verifying: {step}")
        )
    Console(markup=False, highlight=False).print(_table(report))
    if report.solved:
        click.echo(f"The reference earns full marks. Tried: {', '.join(report.settings)}.")
    _print_sealing(report)
    _print_survivors(report)
    for note in report.notes:
        click.echo(f"\nNote: {note}")
    if report.problems:
        click.echo("\nTo fix:\n" + "\n".join(f"- {problem}" for problem in report.problems))
        raise SystemExit(1)
    click.echo("\nVerified.")


def _table(report: Report) -> Table:

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    table.add_column("question", overflow="fold")
    for heading in ("points", "sealed", "alternatives\npass", "mistakes\nnamed"):
        table.add_column(heading, justify="right")
    for heading in ("cheats\nstopped", "mutants\ncaught"):
        table.add_column(heading, justify="right")
    for row in report.rows:
        question, tallies = row.question, (row.alternatives, row.mistakes, row.cheats, row.mutants)
        sealed = "yes" if question.sealed else "no"
        table.add_row(question.name, show_points(question.points), sealed, *map(str, tallies))
    return table


def _print_sealing(report: Report) -> None:

    unsealed = [row.question for row in report.rows if not row.question.sealed]
    click.echo(f"\n{SEALED}")
    if asking := [row.question.name for row in report.rows if row.question.asks_objects]:
        click.echo(f"{BY_REFERENCE}: {', '.join(asking)}.")
    if unsealed:
        click.echo("Not sealed:")
        for question in unsealed:
            click.echo(f"- {question.name}: {why_unsealed(question)}.")
        click.echo(UNSEALED)


def _print_survivors(report: Report) -> None:
    changes: dict[tuple[str, str], list[str]] = {}
    for row in report.rows:
        for mutant in row.survivors:
            changes.setdefault((row.question.name, mutant.before), []).append(mutant.after)
    if changes:
        click.echo("\nThese changes to the reference lose no points. If one is wrong, add a case.")
    for (question, before), afters in changes.items():
        click.echo(f"{question}\n  - {before}")
        for after in afters[:CHANGES_SHOWN]:
            click.echo(f"  + {after}")
        if len(afters) > CHANGES_SHOWN:
            click.echo(f"  and {len(afters) - CHANGES_SHOWN} more changes to this line")
