"""Which of the handout's unchanged demonstration cells run after all."""

from collections.abc import Collection, Iterable

from autograder.notebook.dependencies import changed_by, imported_names
from autograder.notebook.statements import ANYTHING, Statement

Cells = dict[int, list[Statement]]  # by cell number

_LOOKUPS = {
    "globals",
    "vars",
    "eval",
    "exec",
}  # with these, code can use a name that it never spells


def needed_demonstrations(
    cells: Cells, demonstrations: Collection[int], tested: Iterable[str]
) -> tuple[set[int], list[Statement]]:
    """Those that first define a name that other code uses, and so on back.

    Where that is an import, only the import is needed. Those are returned apart.
    """
    first: dict[str, tuple[int, Statement]] = {}
    for number, statements in cells.items():
        for statement in statements:
            for name in statement.binds - first.keys():
                first[name] = number, statement
    pending = {*tested, ANYTHING, *_read_in(cells, cells.keys() - demonstrations)}
    needed, imports = set[int](), []
    while pending:
        if (name := pending.pop()) not in first:
            continue
        number, statement = first.pop(name)
        if number in demonstrations and number not in needed:
            if statement.is_import:
                imports.append((number, statement.line, statement))
            else:
                needed.add(number)
                pending |= _read_in(cells, [number])
    return needed, [statement for *_, statement in sorted(imports, key=lambda each: each[:2])]


def related_demonstrations(
    cells: Cells, demonstrations: Collection[int], tested: Iterable[str]
) -> set[int]:
    """Those that define or change a name that other code uses, and so on back."""
    modules = imported_names(each for statements in cells.values() for each in statements)
    changes = {
        number: {name for s in cells[number] if not s.is_import for name in changed_by(s, modules)}
        for number in demonstrations
    }
    used = {*tested, ANYTHING, *_read_in(cells, cells.keys() - demonstrations)}
    if used & _LOOKUPS:
        return set(demonstrations)
    related: set[int] = set()
    while more := {number for number in changes.keys() - related if changes[number] & used}:
        related |= more
        used |= _read_in(cells, more) - modules
    return related


def _read_in(cells: Cells, numbers: Iterable[int]) -> set[str]:
    return {name for number in numbers for each in cells[number] for name in each.reads}
