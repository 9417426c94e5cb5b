"""Doubts grouped by cause, and staff's decisions on them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.errors import InputError
from autograder.gradebook import causes, settlements, store
from autograder.gradebook.causes import cause_id
from autograder.model.grade import Decision
from autograder.model.result import Doubt
from autograder.model.submission import Student
from tests.gradebook.office import Reader, attempt, doubtful, notebook
from tests.publish.classroom import COURSE, hand_in, open_book, result

PACKAGE, NETWORK = "The grader lacks the package absent.", "The sandbox has no network."
KEEP, AWARD = Decision.KEEP, Decision.AWARD


def settle(office, cause, decision, *keys, reason=""):
    with office.open() as book:
        settlements.settle(book, cause_id(cause), decision, by="ta", reason=reason, keys=keys)


def undo(office, cause, *keys):
    with office.open() as book:
        settlements.undo(book, cause_id(cause), by="lead", keys=keys)


def override(office, target, points):
    with office.open() as book:
        book.override("ada", target, Fraction(points), "Looked.", "ta")


def waiting(office):
    with office.open() as book:
        return {c.text: [each.student.key for each in c.open] for c in book.causes() if c.open}


def lapsed(office):
    with office.open() as book:
        return settlements.take_lapsed_awards(book)


@pytest.fixture
def pair(office):
    office.run(*(attempt(key, doubtful(PACKAGE, remark=key)) for key in ("ada", "bo")))
    return office


def test_one_cause_across_eighty_students_is_one_entry_settled_by_one_action(office):
    keys = [f"s{number:02}" for number in range(80)]
    office.run(*(attempt(k, doubtful(PACKAGE, remark=k)) for k in keys), attempt("w", notebook(1)))
    assert waiting(office) == {PACKAGE: keys}

    settle(office, PACKAGE, AWARD)

    assert waiting(office) == {}
    assert office.scores() == dict.fromkeys(keys, 4) | {"w": 1}


@pytest.mark.parametrize(("decision", "score"), [(KEEP, 1), (AWARD, 4)])
def test_undo_is_exact_and_both_steps_are_logged(pair, decision, score):
    before = pair.student_grade("ada")

    settle(pair, PACKAGE, decision, reason="Checked.")
    settled = pair.student_grade("ada")
    undo(pair, PACKAGE)

    assert (settled.autograded, settled.needs_a_person) == (score, False)
    assert pair.student_grade("ada") == before
    with pair.open() as book:
        first, second = book.log("ada")
    assert (first.by, second.by) == ("ta", "lead")
    assert "Checked." in first.text and "Undid" in second.text


def test_an_exception_for_one_student_outlasts_the_decision_for_the_rest(pair):
    settle(pair, PACKAGE, KEEP, "bo")
    assert waiting(pair) == {PACKAGE: ["ada"]}

    settle(pair, PACKAGE, AWARD)
    assert pair.scores() == {"ada": 4, "bo": 1}

    undo(pair, PACKAGE, "ada")
    assert waiting(pair) == {PACKAGE: ["ada"]}


def test_a_request_that_cannot_be_met_changes_nothing(pair):
    pair.run(attempt("cy", notebook(1)))
    with pytest.raises(InputError, match="not listed"):
        settle(pair, PACKAGE, AWARD, "ada", "cy")
    with pytest.raises(InputError, match="No current result"):
        settle(pair, NETWORK, AWARD)
    with pytest.raises(InputError, match="no settlement"):
        undo(pair, PACKAGE)
    settle(pair, PACKAGE, KEEP)
    with pytest.raises(InputError, match="already settled"):
        settle(pair, PACKAGE, AWARD)

    assert set(pair.scores().values()) == {1}


def test_a_settlement_survives_a_regrade_but_covers_no_new_work_and_no_newcomer(pair):
    settle(pair, PACKAGE, AWARD)
    pair.change_tests()

    pair.run(attempt("bo", doubtful(PACKAGE, remark="new")), attempt("cy", doubtful(PACKAGE)))

    assert pair.scores() == {"ada": 4, "bo": 1, "cy": 1}
    assert waiting(pair) == {PACKAGE: ["bo", "cy"]}
    assert lapsed(pair) == ["bo"]


def test_staff_are_told_once_when_a_mended_cause_ends_an_award(pair):
    settle(pair, PACKAGE, AWARD, "ada")
    assert lapsed(pair) == []
    pair.change_tests()

    pair.run(executor=Reader(mended=True))

    assert (pair.scores(), waiting(pair)) == ({"ada": 1, "bo": 1}, {})
    assert (lapsed(pair), lapsed(pair)) == (["ada"], [])


def test_each_cause_of_a_question_is_settled_by_itself(office):
    office.run(attempt("ada", doubtful(PACKAGE, NETWORK)))

    settle(office, PACKAGE, KEEP)

    assert waiting(office) == {NETWORK: ["ada"]}
    assert office.student_grade("ada").provisional == ("double",)


@pytest.mark.parametrize(
    ("target", "stays"), [("penalty", True), ("why", True), ("double", False), ("total", False)]
)
def test_only_an_override_of_its_own_question_or_the_total_ends_a_doubt(pair, target, stays):
    override(pair, target, 2)

    assert pair.student_grade("ada").needs_a_person is stays
    assert ("ada" in waiting(pair)[PACKAGE]) is stays


def test_an_override_wins_over_an_award(pair):
    settle(pair, PACKAGE, AWARD)

    override(pair, "double", 2)

    assert (pair.scores()["ada"], pair.student_grade("ada").awards) == (2, {})


def test_an_award_covers_every_question_of_its_cause_and_no_other(tmp_path):
    names = ("double", "triple", "halve")
    course = replace(COURSE, questions=tuple(replace(COURSE.questions[0], name=n) for n in names))
    (wrong,) = result(False, False).questions
    judged = replace(
        result(),
        questions=tuple(replace(wrong, name=name) for name in names),
        staff_doubts=(Doubt("double", PACKAGE), Doubt("triple", PACKAGE)),
    )
    with open_book(tmp_path, course) as book:
        hand_in(book, "ada", judged)

        settlements.settle(book, cause_id(PACKAGE), AWARD, by="ta")

        assert [book.student_grade("ada").scores[name] for name in names] == [4, 4, 0]


def test_a_settlement_follows_a_file_that_is_given_its_students_name(office, tmp_path):
    folder, roster = tmp_path / "download", [Student("ada")]
    folder.mkdir()
    (folder / "Untitled.ipynb").write_bytes(doubtful(PACKAGE))
    office.run_folder(folder, roster)
    settle(office, PACKAGE, AWARD)

    (folder / "Untitled.ipynb").rename(folder / "ada.ipynb")
    office.run_folder(folder, roster)

    assert office.scores() == {"ada": 4}


def test_an_id_that_two_causes_share_settles_neither(office, monkeypatch):
    monkeypatch.setattr(causes, "ID_LENGTH", 0)
    office.run(attempt("ada", doubtful(PACKAGE, NETWORK)))

    with office.open() as book:
        with pytest.raises(InputError, match="Several causes"):
            settlements.settle(book, "", KEEP, by="ta")
        settlements.settle(book, book.causes()[0].id, KEEP, by="ta")

    assert len(waiting(office)) == 1


@pytest.fixture
def upgrade(office, monkeypatch):
    """After it, every notebook is read into a `Work` with another digest."""
    choose = store.choose_work

    def choose_with_more(*arguments):
        submission = choose(*arguments)
        return replace(submission, work=replace(submission.work, files={"more": b""}))

    def upgrade():
        monkeypatch.setattr(store, "choose_work", choose_with_more)
        office.change_tests()

    return upgrade


@pytest.mark.parametrize("handed_in_again", [False, True])
def test_decisions_hold_when_a_new_edition_reads_the_same_file_differently(
    pair, upgrade, handed_in_again
):
    settle(pair, PACKAGE, AWARD)
    override(pair, "why", 5)
    with pair.open() as book:
        before = book.facts("ada").basis
    upgrade()

    again = attempt("ada", {"renamed.ipynb": doubtful(PACKAGE, remark="ada")})
    pair.run(*[again] * handed_in_again)

    grade = pair.student_grade("ada")
    assert grade.staff_doubts[0].basis != before
    assert (grade.total, grade.needs_a_person, lapsed(pair)) == (9, False, [])


def test_work_that_changes_across_an_upgrade_is_still_flagged(pair, upgrade):
    override(pair, "why", 5)
    upgrade()

    pair.run(attempt("ada", notebook()))

    assert "work changed" in pair.student_grade("ada").needs[0]
