"""Which statements some names seem to depend on, going by the text alone."""

from collections.abc import Iterable, Sequence

from autograder.model.course import Question
from autograder.model.submission import Cell, CellKind
from autograder.notebook.statements import ANYTHING, Statement, parse_cell


def used_by(statements: Sequence[Statement], names: Iterable[str]) -> set[str]:
    """These names, and every name that is used to define or change them."""
    reads: dict[str, list[frozenset[str]]] = {}
    modules = imported_names(statements)
    for each in statements:
        for name in each.binds | (each.alters - modules):
            reads.setdefault(name, []).append(each.reads)
    used, pending = set[str](), [*names]
    while pending:
        used.add(name := pending.pop())
        pending += (read for each in reads.pop(name, []) for read in each)
    return used


def imported_names(statements: Iterable[Statement]) -> set[str]:
    return {name for each in statements if each.is_import for name in each.binds}


def changed_by(statement: Statement, modules: set[str]) -> frozenset[str]:
    """np.random.seed(0) changes its module. np.save(file, X) is taken not to."""
    alters = statement.alters if statement.reads <= modules else statement.alters - modules
    return statement.binds | alters


def names_shared(question: Question, notebook: Sequence[Statement]) -> set[str]:
    """Names that a test cell sets and that the functions it calls look up.

    A sealed cell would set them in the judge, where those functions cannot see them.
    """
    own = [each for case in question.cases if case.is_cell for each in parse_cell(case.source)]
    if not own:
        return set()
    modules = imported_names([*notebook, *own])
    changed = {
        n for each in own if not each.is_import for n in each.binds | (each.alters - modules)
    }
    used = used_by(notebook, question.reads)
    functions = (each for each in notebook if each.binds & used)
    return changed & {name for each in functions for name in each.reads - each.reads_now}


def needed(
    statements: Sequence[Statement], names: Iterable[str], without: Iterable[str] = ()
) -> list[int]:
    """The positions of the statements that give `names` their values, and so on back."""
    banned = frozenset(without)
    modules = imported_names(statements)
    givers: dict[str, list[int]] = {}
    for index, each in enumerate(statements):
        if not (each.error or each.check or each.binds & banned):
            for name in changed_by(each, modules):
                givers.setdefault(name, []).append(index)
    chosen: set[int] = set()
    pending, seen = [*names], set()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            for index in givers.get(name) or givers.get(ANYTHING, []):
                chosen.add(index)
                pending += statements[index].reads
    return sorted(chosen)


def needed_source(source: str, names: Iterable[str], *, without: Iterable[str] = ()) -> str:
    """As much of a Python file as defining `names` needs."""
    statements = parse_cell(source)
    return _joined(statements, needed(statements, names, without))


def reference_source(cells: Iterable[Cell], names: Iterable[str]) -> str:
    """As much of a notebook as defining `names` needs."""
    statements = [
        statement
        for cell in cells
        if cell.kind is CellKind.CODE and not cell.ignored
        for statement in parse_cell(cell.source)
        if "get_ipython" not in statement.reads
    ]
    return _joined(statements, needed(statements, names))


def _joined(statements: Sequence[Statement], chosen: list[int]) -> str:
    future = [index for index, each in enumerate(statements) if "__future__" in each.imports]
    order = dict.fromkeys(future + chosen)
    return "\n\n".join(statements[index].source for index in order) + "\n"
