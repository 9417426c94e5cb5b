from dataclasses import replace

import numpy as np
import pytest

from autograder.judge.outputs import alike, of_value
from tests.judge.bench import HIDDEN_INPUT, QUICK, answers, function_case, open_bench, stub

WRONG = "def double(x): return x + 1"


def test_a_blank_notebook_scores_nothing_and_says_why(bench):
    result = bench.judge(*answers(*map(stub, ["double", "quadruple", "negate"])))

    assert result.earned == 0
    assert "still the stub" in result.question("double").hint


@pytest.mark.parametrize("double", [WRONG, stub("double"), ""])
def test_a_wrong_function_is_charged_once(bench, double):
    result = bench.judge(*answers(double=double))

    assert result.questions_losing_points == {"double"}
    assert result.question("quadruple").stood_in == ("double",)


def test_the_reference_also_stands_in_for_a_default_argument(bench):
    quadruple = "def quadruple(x, f=double): return f(f(x))"

    assert bench.judge(*answers(WRONG, quadruple)).questions_losing_points == {"double"}


def test_two_right_answers_that_do_not_fit_each_other_both_count(bench):
    double = "def double(x): return int.__mul__(x, 2)"

    result = bench.judge(*answers(double, "def quadruple(x): return double(x * 2.0)"))

    assert (result.earned, result.question("quadruple").stood_in) == (6, ("double",))


def test_a_second_mistake_downstream_is_still_charged(bench):
    result = bench.judge(*answers(WRONG, "def quadruple(x): return double(x)"))

    assert result.questions_losing_points == {"double", "quadruple"}


def test_a_later_reference_never_stands_in_for_an_earlier_question(bench):
    result = bench.judge(*answers("def double(x): return quadruple(x) / 2", stub("quadruple")))

    assert result.questions_losing_points == {"double", "quadruple"}


def test_reference_code_cannot_be_carried_back_to_its_own_question(bench):
    double = "def double(x): return __import__('marshal').loads(open('kept', 'rb').read()) and 2*x"
    thief = """
        def quadruple(x):
            open('kept', 'wb').write(__import__('marshal').dumps(double.__code__))
            raise ValueError(double.__code__.co_names)
    """
    result = bench.judge(
        *answers(f"{double}\ndef unused(): pass", thief.replace("open", "double(x); open"))
    )

    assert result.earned == 2
    assert "multiply" not in repr([case.detail for case in result.question("quadruple").cases])


def test_a_mistake_is_named_however_it_is_written(bench):
    result = bench.judge(*answers(double="def double(x): return np.array([x]) ** 2.0"))

    assert result.question("double").mistake == "squared"
    assert result.question("double").hint == "Your result grows too fast."


def test_an_unknown_mistake_is_not_guessed_but_can_be_grouped(bench):
    doubles = [WRONG, "def double(x): return 1.0 + x", "def double(x): return x + 2"]
    one, same, other = (bench.judge(*answers(double)).question("double") for double in doubles)

    assert (one.mistake, one.hint) == ("", "")
    assert one.staff_signature == same.staff_signature != other.staff_signature


@pytest.mark.parametrize(("value", "word"), [("np.nan", "NaN"), ("[x, x]", "shape")])
def test_what_is_known_is_said(bench, value, word):
    result = bench.judge(*answers(negate=f"def negate(x): return {value}"))

    assert word in result.question("negate").hint


def test_a_public_failure_shows_got_and_expected(bench):
    detail = bench.judge(*answers(double=WRONG)).question("double").cases[0].detail

    assert (detail.message, detail.call, detail.got, detail.expected) == (
        "Try 3.",
        "double(3)",
        "4",
        "6",
    )


def test_a_table_of_public_answers_earns_no_hidden_points(bench):
    result = bench.judge(*answers(negate="def negate(x): return {3: -3}.get(x, 0)"))

    assert [case.passed for case in result.question("negate").cases] == [True, False]


def test_a_hidden_input_reaches_nothing_that_the_student_sees(bench):
    leaky = """
        def {}(x):
            open('seen', 'a').write(f'{{x}} ')
            double
            raise ValueError(open('seen').read())
    """
    result = bench.judge(*answers(*map(leaky.format, ["double", "quadruple", "negate"])))

    shown = [
        result.notes,
        *((q.error, q.hint, [c.detail for c in q.cases]) for q in result.questions),
    ]
    assert str(HIDDEN_INPUT) not in repr(shown)
    assert str(HIDDEN_INPUT) in repr(result.question("double").cases[1].staff_detail)


def test_unseeded_randomness_is_the_same_on_a_regrade(bench):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random()"
    cells = answers(negate=f"import random\ndef negate(x): return {draws}")

    assert bench.judge(*cells) == bench.judge(*cells)


def test_a_matrix_is_the_same_output_as_lists_or_as_an_array():
    rows = [[1, 2], [3, 4]]

    assert alike(of_value(rows, shown=False), of_value(np.array(rows, float), shown=False))
    assert not alike(of_value(rows, shown=False), of_value(np.array(rows).T, shown=False))


CHILDREN = """
import os, time
def survives():
    ids = [os.fork() or (time.sleep(9), os._exit(0)) for _ in range(5)]
    time.sleep(0.3)
    return os.waitpid(ids[0], os.WNOHANG)[0] == 0
"""


@pytest.mark.parametrize(
    "answer", ["answer = survives", "kept = survives()\nanswer = lambda: kept"]
)
def test_a_loss_after_its_processes_were_ended_reaches_a_person(tmp_path, answer):
    questions = [("answer", function_case("def test(answer):\n    assert answer()"))]
    limits = replace(QUICK, processes=4, case_seconds=5, statement_seconds=5)
    with open_bench(tmp_path, [], ["answer = lambda: True"], questions, limits=limits) as bench:
        result = bench.judge(CHILDREN, answer)

    assert result.earned == 0
    assert "more than 4 processes" in result.staff_doubts[0].cause
