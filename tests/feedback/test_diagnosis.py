"""What is said from the judge's own record of outputs, with no search."""

import pytest

from autograder.feedback import symptoms
from autograder.feedback.diagnosis import name_mistake, symptom
from autograder.judge.outputs import CHANGED, of_value
from autograder.model.course import Mistake, Question
from autograder.model.result import Verdict
from autograder.model.trace import Output, Trace

RAISED = Output("raised IndexError")


def trace(value, remark="", failed_at="line 1"):
    return Trace((value if value is RAISED else of_value(value, False, remark),), failed_at)


def question(*right, mistakes=()):
    expected = tuple(trace(value, failed_at="") for value in right)
    return Question("f", (), sealed=True, functions=("f",), expected=expected, mistakes=mistakes)


@pytest.mark.parametrize(
    ("traces", "sentence"),
    [
        ([trace(None), trace(None)], symptoms.NO_RESULT),
        ([trace(None), trace(RAISED)], symptoms.SOMETIMES_NO_RESULT),
        ([trace(1, CHANGED), trace(2, CHANGED)], symptoms.CHANGES_ARGUMENTS),
        ([trace(5, CHANGED), trace(6, CHANGED)], ""),
    ],
)
def test_a_symptom_says_no_more_than_the_outputs_show(traces, sentence):
    verdicts = [Verdict.RAISED if RAISED in each.outputs else Verdict.WRONG for each in traces]

    assert symptom(question(1, 2), verdicts, traces) == sentence


def test_failing_the_same_case_with_the_right_output_names_no_mistake():
    asked = question(1, mistakes=(Mistake("slow", "A hint.", (trace(1),)),))

    assert name_mistake(asked, [trace(1)]) is None


def test_outputs_near_zero_are_told_apart():
    asked = question(4e-7, mistakes=(Mistake("early", "A hint.", (trace(5e-8),)),))

    assert name_mistake(asked, [trace(5e-8)]).name == "early"
    assert name_mistake(asked, [trace(9e-7)]) is None
