"""The quick reading of a stored result agrees with the full one."""

from hypothesis import given
from hypothesis import strategies as st

from autograder.gradebook.points import points_in
from autograder.model.result import CaseResult, QuestionResult, Result
from autograder.model.storage import dump

POINTS = st.fractions(0, 10, max_denominator=7)
CASES = st.builds(CaseResult, title=st.just("case"), worth=POINTS, credit=POINTS)


@given(st.lists(CASES, max_size=4), st.booleans())
def test_a_questions_points_are_those_of_its_result(cases, all_or_nothing):
    question = QuestionResult("q", tuple(cases), all_or_nothing)

    assert points_in(dump(Result((question,)))) == {"q": question.earned}
