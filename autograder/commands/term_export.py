"""`triage export` in a term's folder: every graded assignment into one sheet."""

from dataclasses import replace

from autograder.commands.export import (
    Exported,
    Request,
    fill_column,
    open_template,
    sheet_notes,
    waiting_in,
    write_filled,
)
from autograder.commands.opening import open_gradebook, with_gradebooks
from autograder.config.names import TERM_FILE
from autograder.config.term import Term
from autograder.errors import InputError
from autograder.publish.lms.fill import Filled, LeftOut
from autograder.publish.lms.sheets import Column

_ONE_ASSIGNMENT = "Give an assignment's folder with --course."


def export_term(term: Term, request: Request) -> Exported:
    if request.lms in ("moodle", "gradescope"):
        problem = f"A sheet from {request.lms.title()} holds one assignment."
        raise InputError(str(request.template), problem, _ONE_ASSIGNMENT)
    if request.column or request.feedback:
        option = "--column" if request.column else "--feedback"
        raise InputError(option, "This is for one assignment, not a term.", _ONE_ASSIGNMENT)
    sheet = open_template(request, [each.results for each in term.assignments], term.roster)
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
    used = write_filled(sheet, filled, request.file)
    return Exported(
        columns=tuple(sheet.headers([each.column]) for each in used),
        grades=sum(len(each.points) for each in used),
        pages=0,
        left_out=tuple(left_out),
        notes=(*sheet_notes(sheet, used, request), *notes),
        waiting=tuple(waiting),
    )
