"""Leaving out demonstrations, and experiments built on them, when no answer can depend on them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.notebook.statements import ANYTHING, Statement, used_by

Cells = dict[int, list[Statement]]  # by cell number
_Want = tuple[str, int, bool]  # a name, the cell that reads it, and whether it reads it at once


@dataclass(frozen=True, slots=True)
class Skipping:
    cells: Cells  # what is left to run, with every check
    demonstrations: int  # cells left out
    experiments: tuple[int, ...]  # cells of the student's with a statement left out
    missing: set[str]  # names that are read and that no cell defines


def skip(cells: Cells, optional: set[int], tested: set[str], only_functions: bool) -> Skipping:
    own = [(n, s) for n in cells if n not in optional for s in cells[n] if not s.check]
    answers = _self_contained([s for _, s in own], tested) if only_functions else None
    readers = own if answers is None else [(n, s) for n, s in own if s.binds & answers]
    wanted = [(name, max(cells, default=0), False) for name in sorted(tested)]
    skipped, imports, missing = _resolve(cells, optional, [*wanted, *_wants(readers)])
    kept = {
        number: [s for s in statements if number not in skipped or s.check or s in imports]
        for number, statements in cells.items()
    }
    experiments = _drop_experiments(cells, kept, answers) if answers is not None else ()
    return Skipping(kept, len(skipped), experiments, missing)


def _self_contained(statements: list[Statement], tested: set[str]) -> set[str] | None:
    """The names that the answers use, if nothing but plain definitions gives them their values."""
    used = used_by(statements, tested)
    modules = {name for each in statements if each.is_import for name in each.binds}
    for each in statements:
        if ANYTHING in each.binds or (each.alters - modules) & used:
            return None
        if each.binds & used and not each.is_definition:
            return None
    return used


def _wants(readers: Iterable[tuple[int, Statement]]) -> Iterator[_Want]:
    for number, statement in readers:
        yield from ((name, number, name in statement.reads_now) for name in sorted(statement.reads))


def _resolve(
    cells: Cells, optional: set[int], wanted: list[_Want]
) -> tuple[set[int], set[Statement], set[str]]:
    """The optional cells that stay skipped, the imports taken from them, and undefined names."""
    binders: dict[str, dict[int, Statement]] = {}
    for number, statements in cells.items():
        for statement in statements:
            for name in statement.binds:
                binders.setdefault(name, {})[number] = statement
    skipped, imports, missing = set(optional), set(), set()
    while wanted:
        name, reader, now = wanted.pop()
        usable = [number for number in binders.get(name, {}) if number <= reader or not now]
        if name not in binders:
            missing.add(name)
        elif usable and skipped.issuperset(usable):
            nearest = max((number for number in usable if number <= reader), default=usable[0])
            if binders[name][nearest].is_import:
                imports.add(binders[name][nearest])
            else:
                skipped.remove(nearest)
                wanted += _wants((nearest, s) for s in cells[nearest] if not s.check)
    return skipped, imports, missing


def _drop_experiments(cells: Cells, kept: Cells, answers: set[str]) -> tuple[int, ...]:
    """Take out of `kept` the statements that would only fail for want of a skipped cell."""
    absent = _bound(cells) - _bound(kept)
    numbers = []
    for number, statements in kept.items():
        kept[number] = []
        for each in statements:
            if each.reads & absent and not (each.binds & answers or each.check):
                absent |= each.binds
                numbers.append(number)
            else:
                absent -= each.binds
                kept[number].append(each)
    return tuple(dict.fromkeys(numbers))


def _bound(cells: Cells) -> set[str]:
    return {name for statements in cells.values() for each in statements for name in each.binds}
