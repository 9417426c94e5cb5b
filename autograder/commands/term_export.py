"""`triage export` in a term's folder: every graded assignment, in as few sheets as are safe."""

from dataclasses import replace
from pathlib import Path

from autograder.commands.export import (
    Exported,
    Request,
    check_destinations,
    fill_column,
    open_template,
    sheet_notes,
    waiting_in,
    write_block,
)
from autograder.commands.opening import open_gradebook, with_gradebooks
from autograder.config.names import TERM_FILE
from autograder.config.term import Term
from autograder.errors import InputError
from autograder.publish.lms.fill import Filled, LeftOut, in_blocks, only_changes
from autograder.publish.lms.sheets import Column

_ONE_ASSIGNMENT = "Give an assignment's folder with --course."


def export_term(term: Term, request: Request) -> Exported:
    if request.lms in ("moodle", "gradescope"):
        problem = f"A sheet from {request.lms.title()} holds one assignment."
        raise InputError(str(request.template), problem, _ONE_ASSIGNMENT)
    if request.column or request.feedback:
        option = "--column" if request.column else "--feedback"
        raise InputError(option, "This is for one assignment, not a term.", _ONE_ASSIGNMENT)
    results = [each.results for each in term.assignments]
    sheet = open_template(request, results, term.roster)
    filled: list[Filled] = []
    owners: dict[Column, str] = {}
    left_out: list[LeftOut] = []
    notes: list[str] = []
    waiting: list[str] = []
    for assignment in with_gradebooks(term):
        name = assignment.name
        with open_gradebook(assignment.folder, None) as book:
            if not (column := sheet.find(book.course, assignment.column)):
                waiting.append(
                    f"{name} is not exported: no one column is known to be its. Set its `column` "
                    f"in {TERM_FILE} to one of: {sheet.headers(sheet.columns)}"
                )
                continue
            if owners.setdefault(column, name) != name:
                problem = f"{owners[column]} and {name} both match the column {column.title}."
                raise InputError(sheet.table.where, problem, f"Set their `column` in {TERM_FILE}.")
            filled.append(each := fill_column(book, sheet, column, request))
            left_out += [replace(one, reason=f"{name}: {one.reason}") for one in each.left_out]
            notes += [f"{name}: {note}" for note in each.notes]
            waiting += [f"{name}: {matter}" for matter in waiting_in(book)]
    used = [changes for each in filled if (changes := only_changes(sheet, each)).points]
    blocks = in_blocks(used)
    files = _file_names(request.file, len(blocks))
    check_destinations(files, [request.template, term.roster], results)
    for block, path in zip(blocks, files, strict=True):
        write_block(sheet, block, path)
    grades = sum(len(each.points) for each in used)
    return Exported(
        columns=tuple(sheet.headers([each.column]) for each in used),
        grades=grades,
        pages=0,
        left_out=tuple(left_out),
        notes=(*sheet_notes(sheet, used, request), *notes),
        waiting=tuple(waiting),
        files=files,
        unchanged=sum(len(each.points) for each in filled) - grades,
    )


def _file_names(first: Path, count: int) -> tuple[Path, ...]:
    """The count is in each name, so that a file left from another export stands out."""
    others = (first.with_stem(f"{first.stem}-{n}-of-{count}") for n in range(2, count + 1))
    return (first, *others) if count else ()
