"""Each question's points, read from a stored result without building the rest of it."""

from fractions import Fraction
from functools import lru_cache

import msgspec

from autograder.model.result import CaseResult, QuestionResult, Verdict
from autograder.model.storage import load


# Only the fields that decide the points. A class has few different sets of verdicts on a question.
class _Case(msgspec.Struct, frozen=True):
    verdict: str
    worth: str
    credit: str = "0"


class _Question(msgspec.Struct, frozen=True):
    name: str
    cases: tuple[_Case, ...]
    all_or_nothing: bool = False


class _Result(msgspec.Struct):
    questions: list[_Question]


def points_in(stored: bytes) -> dict[str, Fraction]:
    return {question.name: _earned(question) for question in load(stored, _Result).questions}


@lru_cache(maxsize=4096)
def _earned(question: _Question) -> Fraction:
    cases = (
        CaseResult("", False, Verdict(c.verdict), Fraction(c.worth), credit=Fraction(c.credit))
        for c in question.cases
    )
    return QuestionResult(question.name, tuple(cases), question.all_or_nothing).earned
