"""What students and staff read about a loss that may be our fault."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from autograder.gradebook import settlements
from autograder.gradebook.causes import cause_id
from autograder.model.grade import Decision
from autograder.model.result import CodeError, Detail, Doubt
from autograder.publish import publish
from autograder.publish.text import check_lines, question_text
from autograder.publish.view import check_view, question_view
from tests.publish.classroom import COURSE, hand_in, open_book, result

CAUSE = "The file <b>`secret`</b>\n\x1b[2J is missing."
ADVICE = ("question hint", "case hint", "assertion's sentence", "a note", "in place of yours")


def doubted():
    judged = result(
        False,
        False,
        detail=Detail("assertion's sentence"),
        error=CodeError("OSError: no file", 1, 2, "open(name)"),
        mistake="squares_it",
        hint="question hint",
        notes=("a note",),
        stood_in=("add",),
        in_doubt=True,
    )
    (question,) = judged.questions
    cases = tuple(replace(case, hint="case hint") for case in question.cases)
    doubt = Doubt("double", CAUSE, CodeError("OSError", 4, 2, "open('<i>here</i>')"))
    return replace(judged, questions=(replace(question, cases=cases),), staff_doubts=(doubt,))


@pytest.fixture
def book(tmp_path):
    with open_book(tmp_path) as book:
        for number in range(12):
            hand_in(book, f"s{number}", doubted())
        yield book


def published(book, name):
    publish(book, COURSE, book.folder)
    return BeautifulSoup((book.folder / name).read_text("utf-8"), "html.parser").main


def words(element):
    return " ".join(element.get_text(" ").split())


def test_a_student_hears_that_staff_will_look_and_is_not_blamed(book):
    page = words(published(book, "feedback/s0.html"))

    for told in (page, question_text(question_view(doubted().questions[0]))):
        assert "provisional" in told and "on our side" in told and "staff will look" in told
        assert "OSError: no file" in told
        assert not [text for text in (*ADVICE, "secret", "wrong)") if text in told]


def test_a_students_own_check_points_to_the_sandbox_and_promises_no_listing():
    told = "\n".join(line.text for line in check_lines(check_view(doubted(), COURSE)))

    assert "checker's sandbox" in told and "tell the course staff" in told
    assert not [text for text in (*ADVICE, "secret", "will look") if text in told]


def test_a_kept_score_gets_the_ordinary_feedback(book):
    settlements.settle(book, cause_id(CAUSE), Decision.KEEP, by="ta", reason="Between us.")

    page = words(published(book, "feedback/s0.html"))

    assert all(text in page for text in ADVICE)
    assert not [text for text in ("provisional", "secret", "Between us.") if text in page]


def test_an_award_is_shown_as_an_adjustment_with_its_reason(book):
    settlements.settle(book, cause_id(CAUSE), Decision.AWARD, by="ta", reason="We lost a file.")

    page = words(published(book, "feedback/s0.html"))

    assert "double 4 / 4 Adjusted" in page and "We lost a file." in page
    assert not [text for text in (*ADVICE, "provisional", "secret") if text in page]


def test_the_report_lists_a_cause_once_as_text_with_everyones_place(book):
    report = published(book, "report.html")

    needs = words(report.select_one("#needs"))
    assert needs.count("The file <b>`secret`</b> \\x1b[2J is missing.") == 1
    assert cause_id(CAUSE) in needs and "12 students waiting, on double" in needs
    assert needs.count("Cell 4, line 2: open('<i>here</i>')") == 12
    assert "1 to look into" in words(report)
    assert "squares it" not in words(report)


def test_the_report_moves_a_settled_cause_out_of_the_way(book):
    settlements.settle(book, cause_id(CAUSE), Decision.KEEP, by="ta")

    report = published(book, "report.html")

    assert "secret" not in words(report.select_one("#needs"))
    assert "Scores kept for 12 students" in words(report.select_one("#settled"))


def test_the_reference_is_named_for_variables_and_functions_alike():
    (question,) = result(False, stood_in=("rate", "weights", "step")).questions

    assert "solution's rate, weights and step in place of" in question_text(question_view(question))
