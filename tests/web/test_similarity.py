import csv
from pathlib import Path
from random import Random

import pytest

from autograder.web.pairs import find_pairs
from autograder.web.similarity import CODE, PROSE, highlighted, matches, runs_of
from tests.web import plagiarism
from tests.web.lesson import HARM, answered, hand_in, open_book

RIGHT = plagiarism.right_answers()
SEEDS = range(10)


def flagged(students, language):
    texts = [runs_of(cells, language) for cells in students]
    return {(m.first, m.second) for m in matches(texts, runs_of([], language), language)}


def essays(count, rng):
    """Eight of the bundled messages each: one vocabulary, and some sentences shared."""
    path = Path(__file__).parents[2] / "data" / "sample" / "public" / "train.csv"
    with path.open(encoding="utf-8", newline="") as file:
        sentences = [row["message"] for row in csv.DictReader(file) if len(row["message"]) < 150]
    return [" ".join(rng.sample(sentences, 8)) for _ in range(count)]


@pytest.mark.parametrize("disguise", plagiarism.DISGUISES)
def test_a_disguised_copy_of_code_is_listed(disguise):
    for seed in SEEDS:
        students = plagiarism.class_with_a_copy(RIGHT, 50, disguise, Random(seed))

        assert (0, 1) in flagged(students, CODE)


@pytest.mark.parametrize("size", [50, 500])
def test_students_who_each_chose_among_the_right_alternatives_are_not_listed(size):
    classes = [plagiarism.honest_class(RIGHT, size, Random(seed)) for seed in SEEDS[:3]]

    assert [flagged(students, CODE) for students in classes] == [set()] * 3


def test_no_two_right_alternatives_look_like_copies():
    for ways in RIGHT:
        assert not flagged([[way] for way in ways], CODE)


def test_a_reworded_copy_of_an_answer_is_listed_and_nobody_else():
    for seed in SEEDS:
        rng = Random(seed)
        answers = essays(50, rng)
        words = answers[0].upper().split()
        words[::8] = ["thing"] * len(words[::8])
        answers[1] = " ".join(words[40:] + words[:40])

        assert flagged([[answer] for answer in answers], PROSE) == {(0, 1)}


def test_every_member_of_a_ring_in_a_class_of_5000_is_listed():
    rng = Random(0)
    students = plagiarism.class_with_a_copy(RIGHT, 5000, plagiarism.renamed, rng)
    students[2:10] = [[plagiarism.everything(s, rng) for s in students[0]] for _ in range(8)]

    assert {student for pair in flagged(students, CODE) for student in pair} == set(range(10))


def test_only_the_shared_passage_is_highlighted():
    shared = runs_of(["so the long road is closed"], PROSE)

    pieces = list(highlighted("Mine. The long road is CLOSED, I say.", shared, PROSE))

    assert pieces == [("Mine. ", False), ("The long road is CLOSED", True), (", I say.", False)]


def test_groups_the_handout_and_common_text_are_discounted(tmp_path):
    copied, teamwork, lecture = essays(3, Random(0))
    with open_book(tmp_path / "results") as book:
        for key in ("ann", "bob"):
            hand_in(book, answered(copied), key)
        hand_in(book, answered(teamwork), "cat", "dan")
        for key in ("eve", "fay"):
            hand_in(book, answered(f"You ask: {HARM} Well, {key}."), key)
        for number in range(6):
            hand_in(book, answered(lecture), f"student{number}")

        pairs = find_pairs(book)

    assert [(pair.question, pair.students) for pair in pairs] == [("harm", ("ann", "bob"))]
