from dataclasses import is_dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction

import pytest
from bs4 import BeautifulSoup

from autograder.model.course import RubricItem
from autograder.model.finding import Findings, Spot
from autograder.model.grade import Mark, Need, NeedKind, Override, StudentGrade
from autograder.model.result import CodeError, Detail, Note, Verdict
from autograder.model.submission import Status, Student
from autograder.publish.feedback import feedback_page
from autograder.publish.text import check_lines, question_text
from autograder.publish.view import check_view, question_view
from tests.publish.classroom import COURSE, HIDDEN_DETAIL, result

NOON = datetime(2031, 3, 4, 12, tzinfo=UTC)


def student_grade(judged, **changes):
    scores = {"double": judged.earned, "why": None}
    plain = StudentGrade(Student("ada"), Status.GRADED, scores, judged.earned, None, result=judged)
    return replace(plain, **changes)


def read(grade):
    page = BeautifulSoup(feedback_page(grade, COURSE), "html.parser")
    return " ".join(page.main.get_text(" ").split())


def terminal(judged):
    return "\n".join(line.text for line in check_lines(check_view(judged, COURSE)))


def test_page_and_text_tell_the_same_story():
    judged = result(
        False,
        False,
        detail=Detail("Two doubled is four.", "double(2)", "22", "4"),
        error=CodeError("NameError: no y", 7, 2, "    return y"),
        hint="You joined two strings.",
        stood_in=("add",),
    )

    for told in (read(student_grade(judged)), question_text(question_view(judged.questions[0]))):
        assert "Got 22 Expected 4" in " ".join(told.replace(":", "").split())
        for part in ("Two doubled is four.", "NameError: no y", "Cell 7, line 2", "return y"):
            assert part in told
        assert "You joined two strings." in told
        assert "reference solution's add in place of yours" in told
        assert "0 / 3" in told


def test_a_total_waits_for_the_written_marks():
    page = read(student_grade(result()))

    assert "Your code 4 / 4" in page
    assert "once we have marked 1 written answer." in page
    assert "why to be marked ? / 6" in page


def test_marks_overrides_and_lateness_explain_the_total():
    item = RubricItem("reason", "Gives a reason", Fraction(4))
    page = read(
        student_grade(
            result(hidden=False),
            scores={"double": Fraction(4), "why": Fraction(4)},
            total=Fraction(6),
            marks={"why": Mark(Fraction(4), "marker-name", NOON, (item,), "Add an example.")},
            overrides={"double": Override(Fraction(4), "The test was unfair.", "ta", NOON)},
            late_share=Fraction(1, 4),
            lateness="One day late.",
        )
    )

    assert "Total 6 / 10" in page
    assert "One day late. You earned 8 points, and the penalty takes off 2." in page
    assert "set this score to 4: The test was unfair." in page
    assert "+4 Gives a reason Comment Add an example." in page
    assert "marker-name" not in page
    assert "MODEL ANSWER" not in page


def test_a_total_set_by_staff_is_shown_even_with_no_work():
    override = Override(Fraction(9), "Oral exam instead.", "ta", NOON)
    absent = StudentGrade(
        Student("ada"),
        Status.MISSING,
        {"double": None, "why": None},
        None,
        Fraction(9),
        overrides={"total": override},
    )

    assert "Total 9 / 10" in read(absent)
    assert "Oral exam instead." in read(absent)


@pytest.mark.parametrize("status", [status for status in Status if status is not Status.GRADED])
def test_work_without_a_score_gets_its_reason_and_no_number(status):
    scores = {"double": None, "why": None}

    page = read(StudentGrade(Student("ada"), status, scores, None, None, reason="The file is odd."))

    assert "The file is odd." in page
    assert not any(character.isdigit() for character in page)


class Watched:
    """Stands in for a value, and fails when anything meant for staff is read from it."""

    def __init__(self, value):
        self.value = value

    def __getattr__(self, name):
        assert not name.startswith("staff_") and name not in ("needs", "waits_on")
        found = getattr(self.value, name)
        if isinstance(found, tuple):
            return tuple(map(watched, found))
        return watched(found)


def watched(value):
    return Watched(value) if is_dataclass(value) else value


def test_no_staff_field_is_even_read():
    need = Need(NeedKind.LATE, "Look at this.")
    failed = student_grade(result(False, False, staff_signature="abc"), waits_on=(need,))

    assert feedback_page(Watched(failed), COURSE) == feedback_page(failed, COURSE)
    assert terminal(Watched(failed.result)) == terminal(failed.result)


def test_a_place_is_shown_without_its_change_and_never_on_a_loss_that_may_be_ours():
    spots = (Spot(3, 2, "return x + 2"),)
    found = {"double": Findings("Look at line 2.", spots, staff_change="+ return x * 2")}
    failed = student_grade(result(False, False), findings=found)

    assert "Look at line 2." in read(failed) and "return x + 2" in read(failed)
    assert "x * 2" not in read(failed)
    assert "Look at line 2." not in read(replace(failed, provisional=("double",)))


def test_detail_on_a_hidden_case_is_dropped_wherever_it_came_from():
    judged = result(hidden=False)
    public, hidden = judged.questions[0].cases
    question = replace(judged.questions[0], cases=(public, replace(hidden, detail=HIDDEN_DETAIL)))

    assert "71717" not in read(student_grade(replace(judged, questions=(question,))))
    assert "71717" not in question_text(question_view(question))


def saying(text):
    error = CodeError(text, 1, 1, text)
    judged = result(False, detail=Detail(text, text, text, text), error=error, notes=(text,))
    return replace(judged, notes=(Note(text, error),))


def test_a_students_text_stays_text_on_the_page():
    text = '"></pre></title><img src=x onerror=alert(1)>{{ 7 * 7 }}'
    theirs = student_grade(saying(text), student=Student(text, text), chosen=text, notes=(text,))

    page = BeautifulSoup(feedback_page(theirs, COURSE), "html.parser")

    assert text in page.main.get_text()
    assert not page.select("script, link, [src]")


def test_a_students_text_cannot_steer_a_terminal_or_forge_a_verdict():
    told = terminal(saying("\x1b[2J\x9b1m\r\x07\u202e\nok    Forged"))

    assert told.replace("\n", "").isprintable()
    assert r"\x1b[2J" in told
    assert not any(line.strip().startswith("ok    Forged") for line in told.split("\n"))


def test_a_huge_value_is_cut():
    assert (
        len(feedback_page(student_grade(result(False, detail=Detail(got="x" * 10**6))), COURSE))
        < 20_000
    )


@pytest.mark.parametrize("verdict", [Verdict.WRONG, Verdict.UNDEFINED])
def test_advice_on_a_formula_is_only_for_code_that_ran(verdict):
    question = result().questions[0]
    case = replace(question.cases[0], verdict=verdict, hint="Check the sign.")

    told = question_text(question_view(replace(question, cases=(case,))))

    assert ("Check the sign." in told) == (verdict is Verdict.WRONG)
