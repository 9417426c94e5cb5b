from dataclasses import replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from autograder.commands import batch
from autograder.config import LatePolicy
from autograder.gradebook.marks_entry import Judgement, Marks
from autograder.intake.download import Download
from autograder.model.result import CodeError, Detail, Result, Verdict
from autograder.model.submission import Student
from autograder.publish import publish
from autograder.publish.tally import Scores
from tests.publish.classroom import COURSE, hand_in, open_book, result

SCRIPT = "<script>alert(1)</script>"


def report(book, folder, course=COURSE):
    publish(book, course, folder)
    return BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def page(folder):
    with open_book(folder) as book:
        stray = (f"stray{SCRIPT}.txt", "It names no student.")
        batch.take_in(book, Download("test", (), (stray,)), "download")
        hand_in(book, "right", result())
        for key in ("named-1", "named #2"):
            hand_in(book, key, result(hidden=False, mistake="squares_it"))
        for key, signature in (("twin-1", "same"), ("twin-2", "same"), ("loner", "own")):
            hand_in(book, key, result(False, False, staff_signature=signature))
        hand_in(book, "damaged", data=b'{"cells": [', name=SCRIPT)
        hand_in(book, "failed", Result(staff_failure="The worker died."))
        book.students.save(Student("absent"))
        return report(book, folder)


def test_who_needs_a_person_comes_first_with_the_reason(page):
    needs = words(page.section)

    assert needs.startswith("Who needs a person grader failed The worker died. failed")
    assert "nothing handed in absent" in needs
    assert f"stray{SCRIPT}.txt It names no student." in needs
    assert "why (6)" in needs
    assert "right" not in [words(link) for link in page.section.select("a")]


def test_unknown_scores_stay_out_of_the_statistics(page):
    scores = page.select_one("#scores")

    assert "Mean 1, median 0.5, lowest 0. Full marks for 1 of 6 students." in words(scores)
    assert [words(label) for label in scores.select("svg .count")] == ["3", "2", "1"]


def test_each_case_has_its_pass_rate_and_staff_see_hidden_detail(page):
    public, hidden = map(words, page.select("#questions .cases > li"))

    assert public.startswith("Doubles two 50%")
    assert hidden.startswith("Doubles a large number hidden 16%")
    assert "Got 5143328089 Expected 143434" in hidden
    assert "assert double(71717) == 143434" in hidden


def test_a_named_mistake_comes_with_its_hint_and_its_students(page):
    assert words(page.select("#mistakes li")[1]) == (
        "double squares it 2 students 6 Two is the only input that hides this. named #2 named-1"
    )


def failing(verdict, error=None, detail=None):
    (question,) = result(False, False, error=error).questions
    cases = (replace(case, verdict=verdict, staff_detail=detail) for case in question.cases)
    return Result((replace(question, cases=tuple(cases)),))


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    folder, due = tmp_path_factory.mktemp("troubled"), datetime(2031, 1, 1, tzinfo=UTC)
    policy = LatePolicy(due=due, penalty_per_day=Fraction(1, 10))
    with open_book(folder, policy=policy) as book:
        for number in range(12):
            name = "IndentationError" if number else "SyntaxError"
            error = CodeError(f"{name}: expected ':'", 3, number + 1, "def double(x)")
            hand_in(book, f"typo{number:02}", failing(Verdict.UNDEFINED, error))
        raised = Detail(error=CodeError("KeyError: 'x'"))
        hand_in(book, "raises", failing(Verdict.RAISED, detail=raised))
        hand_in(book, "loops", failing(Verdict.TIMED_OUT))
        hand_in(book, "half", result(hidden=False))
        hand_in(book, "late", result(), time=due + timedelta(hours=1))
        hand_in(book, "overruled", result())
        book.override("overruled", "double", Fraction(1), "Copied.", "ta")
        marks = Marks(book)
        given = [(each, Judgement(points=Fraction(5))) for each in marks.to_question("why")]
        marks.save(given, "ta")
        lost = sum(COURSE.points - grade.total for grade in book.student_grades())
        return report(book, folder), lost


def test_every_lost_point_is_counted_once_under_its_cause(troubled):
    page, lost = troubled

    assert [words(line) for line in page.select("#mistakes summary.line")] == [
        "double a syntax error 12 students 48",
        "why marked 5, with no rubric item 17 students 17",
        "double timed out 1 student 4",
        "double raised KeyError 1 student 4",
        "double wrong, and no known mistake 1 student 3",
        "double an override by staff 1 student 3",
        "the total the late penalty 1 student 0.9",
    ]
    assert lost == Fraction("79.9") and "has lost 79.9 points" in words(page)
    assert "typo00 Cell 3, line 1: SyntaxError: expected ':'" in words(page.select_one("#mistakes"))


def test_each_question_and_case_lists_everyone_who_failed_it(troubled):
    question = troubled[0].select_one("#questions .question")
    public, hidden = question.select(".cases > li")
    broken = {"raises", "loops", *(f"typo{number:02}" for number in range(12))}

    def listed(element):
        return sorted(words(link) for link in element.select("a"))

    assert listed(public) == sorted(broken)
    assert listed(hidden) == sorted({*broken, "half"})
    assert listed(question.select_one(".lost")) == sorted({*broken, "half", "overruled"})
    assert words(public.b) == "a syntax error"


def test_students_with_the_same_unnamed_outputs_form_a_group(page):
    (group,) = page.select("#alike li")

    assert [words(link) for link in group.select("a")] == ["twin-1", "twin-2"]
    assert "5143328089" in words(group)


def test_every_link_opens_a_page_and_nothing_is_loaded(page, folder):
    links = [link["href"] for link in page.select("a")]

    assert links
    assert all((folder / unquote(link.partition("#")[0])).is_file() for link in links)
    assert not page.select("script, link, [src]")


def test_an_unsealed_question_is_named_with_its_cause_and_the_remedy(tmp_path):
    question = replace(COURSE.questions[0], sealed=False, why_unsealed="It reads a DataFrame.")
    course = replace(COURSE, questions=(question,))
    with open_book(tmp_path, course) as book:
        sealing = words(report(book, tmp_path, course).select_one("#sealing"))

    assert "double It reads a DataFrame. To seal one" in sealing


@pytest.mark.parametrize("points", [0, Fraction(1, 2), 4, 10, 85, 100, 101, 2500])
def test_the_histogram_counts_everyone_once_and_full_marks_apart(points):
    scores = Scores(Fraction(points))
    for hundredth in range(101):
        scores.add(Fraction(points * hundredth, 100))

    bins = scores.histogram()

    assert len(bins) <= 11
    assert sum(size for _, size in bins) == 101
    assert bins[-1] == (points, 1 if points else 101)
