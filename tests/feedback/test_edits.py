"""Reading code as lines, editing it, and saying where an edit is."""

import ast
import inspect
import shlex
import textwrap

import pytest

from autograder.feedback.search.answer import Part
from autograder.feedback.search.borrowing import Borrower
from autograder.feedback.search.edits import general_edits
from autograder.feedback.search.lines import source_of
from autograder.feedback.search.place import as_place, could_be_place
from autograder.model.finding import Findings
from autograder.model.task import Solution
from autograder.notebook.steps import CodeCell

AWKWARD = '''
@cache
def größe(a, *rest, key="é"):
    """Two
    lines"""
    if a: return 1; pass
    elif rest: pass
    else:
        if key: return f"{a!r:>{key}}"
    try:
        with open(a) as file: yield from file
    except (OSError, ValueError) as error: raise
    else: del a
    finally: print(*rest)
    while (a := a - 1): continue
    else: match = lambda x=1: x[1:2, ::3]
    match a:
        case [1, *_] if key: return
'''


def part_of(source):
    (node,) = ast.parse(source).body
    return Part(node.name, CodeCell(7, source, source), (node,))


def place_of(wrong, right, lenders=()):
    """The place of the first edit that turns one into the other."""
    part, wanted = part_of(wrong), ast.dump(ast.parse(right))
    borrower = Borrower(part, [Solution("", (source,)) for source in lenders])
    for edit in [*general_edits(part, part.lines, ()), *borrower.edits(part.lines)]:
        lines = edit.applied(part.lines, 1)
        try:
            is_wanted = ast.dump(ast.parse(source_of(lines))) == wanted
        except SyntaxError:
            continue
        if is_wanted:
            found = could_be_place([part], (lines,)) and as_place([part], (lines,), Findings())
            return found.place.removeprefix("One change ").split(" of cell 7")[0] if found else None
    raise AssertionError("No edit makes this change.")


@pytest.mark.parametrize("source", [AWKWARD, inspect.getsource(shlex.shlex.read_token)], ids=len)
def test_code_means_the_same_as_lines(source):
    source = textwrap.dedent(source)

    assert ast.dump(ast.parse(source_of(part_of(source).lines))) == ast.dump(ast.parse(source))


def test_any_statement_can_be_edited_and_placed():
    part = part_of(AWKWARD)
    borrowed = Borrower(part, [Solution("", (AWKWARD,))]).edits(part.lines)
    edited = [e.applied(part.lines, 1) for e in (*general_edits(part, part.lines, ()), *borrowed)]

    places = [as_place([part], (lines,), Findings()) for lines in edited[::7]]

    assert {spot.line for place in places if place for spot in place.spots} >= {6, 9, 11, 15}


def test_a_statement_over_several_lines_is_placed_on_the_one_that_changes():
    wrong = "def f(a, b):\n    c = a\n    return {\n        'x': a,\n        'y': a - b,\n    }"

    assert place_of(wrong, wrong.replace("-", "+")) == "on line 5"


def test_in_a_one_line_function_only_a_small_piece_is_a_place():
    wrong = "def f(z):\n    return 1 / (1 + exp(z))"

    assert place_of(wrong, wrong.replace("exp(z)", "exp(z + 1)")) == "on line 2 (in `exp(z)`)"
    assert place_of(wrong, wrong.replace("/", "*")) is None


def test_a_chain_of_calls_is_placed_on_the_call_that_changes():
    wrong = "def f(t):\n    return (t.groupby('a')\n        .mean()\n        .head(3))"

    assert place_of(wrong, wrong.replace("mean", "sum")) == "on line 3 (in `mean()`)"


def test_a_borrowed_statement_takes_the_students_names():
    lender = "def f(x, seq):\n if not seq:\n  return x\n t = 0\n for s in seq:\n  t += s\n return t"
    wrong = "def f(a, items):\n\tn = 0\n\tfor i in items:\n\t\tn += i\n\treturn n"
    right = wrong.replace("\tn = 0", "\tif not items:\n\t\treturn a\n\tn = 0")

    assert place_of(wrong, right, [lender]) == "just before line 2"
