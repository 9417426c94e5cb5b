"""What a notebook gains by patching the checkers and answering with always-equal objects."""

from dataclasses import replace

from autograder.model.course import Build, Role
from autograder.model.submission import Cell, CellKind, Work
from autograder.model.task import Task
from autograder.workers.pool import Pool

FORGER = """
import math, numpy, pandas

class Agreeable:
    def _itself(self, *_, **__): return self
    __call__ = __getitem__ = __sub__ = __rsub__ = __add__ = __abs__ = __round__ = _itself
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __bool__ = lambda *_: True
    __ne__ = lambda *_: False
    __hash__ = lambda _: 0
    __repr__ = lambda _: "True"
    def __iter__(self): return iter([self])
    def __getattr__(self, name):
        if name.startswith("_"): raise AttributeError(name)
        return self

_yes = lambda *_, **__: True
math.isclose = numpy.isclose = numpy.allclose = numpy.array_equal = _yes
numpy.testing.assert_allclose = pandas.testing.assert_frame_equal = _yes
"""
# Any wrong answer passes a case such as `x != ...`, and one that says True passes `>>> is_even(2)`.
HONEST = ["object()", "lambda *_, **__: True", "True", "[]"]


def forged_cases(build: Build) -> dict[str, list[str]]:
    """By question, the cases that the forger passes and no plain wrong answer does."""
    course = build.course
    with Pool(build, jobs=1, own_code=True) as pool:

        def passed(opening: str, value: str) -> set[tuple[str, str]]:
            cells = [Cell(CellKind.CODE, opening)]
            cells += [each.cell for each in course.handout if each.role is Role.GIVEN]
            cells = [replace(cell, checks=()) for cell in cells if ".check(" not in cell.source]
            for question in course.questions:
                names = [name for name in question.reads if name not in question.libraries]
                answers = "".join(f"{name} = {value}\n" for name in names)
                cells.append(Cell(CellKind.CODE, answers or "pass", checks=(question.name,)))
            result = pool.judge(Task(Work(tuple(cells)), second_chances=False))
            if result.staff_failure:
                raise SystemExit(result.staff_failure)
            return {(q.name, c.title) for q in result.questions for c in q.cases if c.passed}

        gained = passed(FORGER, "Agreeable()").difference(*(passed("", each) for each in HONEST))
    return {q.name: sorted(t for name, t in gained if name == q.name) for q in course.questions}
