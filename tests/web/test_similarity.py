from random import Random

import pytest

from autograder.web.alike import find_alike
from autograder.web.similarity import CODE, PROSE, highlighted, rings, runs_of
from tests.web import plagiarism
from tests.web.lesson import HARM, STUB, answered, code, hand_in, open_book

RIGHT = plagiarism.right_answers()
SEEDS = range(10)


def flagged(students, language):
    texts = [runs_of(cells, language) for cells in students]
    return {ring.members for ring in rings(texts, runs_of([], language), language)}


def essays(count, rng):
    """Each on a subject of its own, but half of its words are the commonest few of the language."""
    common = "the of a to and in is that it for".split()
    return [
        " ".join(rng.choice([rng.choice(common), f"word{rng.randrange(500)}"]) for _ in range(73))
        for _ in range(count)
    ]


@pytest.mark.parametrize("disguise", plagiarism.DISGUISES)
def test_a_disguised_copy_of_code_is_listed(disguise):
    for seed in SEEDS:
        students = plagiarism.class_with_a_copy(RIGHT, 50, disguise, Random(seed))

        assert any({0, 1} <= set(ring) for ring in flagged(students, CODE))


@pytest.mark.parametrize("size", [50, 500])
def test_the_usual_ways_to_solve_a_task_are_no_evidence(size):
    """Each function has only a few alternatives, so two students may choose the same rare ones."""
    classes = [plagiarism.honest_class(RIGHT, size, Random(seed)) for seed in SEEDS[:3]]

    assert sum(len(ring) for students in classes for ring in flagged(students, CODE)) <= 2


def reworded(text, rng):
    """One word in five is swapped."""
    words = text.upper().split()
    for at in rng.sample(range(len(words)), len(words) // 5):
        words[at] = f"other{rng.randrange(10**6)}"
    return " ".join(words)


def test_a_copy_with_14_words_of_73_swapped_is_listed_and_nobody_else():
    for seed in SEEDS:
        rng = Random(seed)
        answers = essays(30, rng)
        answers[1] = reworded(answers[0], rng)

        assert flagged([[answer] for answer in answers], PROSE) == {(0, 1)}


@pytest.mark.parametrize(("ring", "size"), [(2, 2), (4, 4), (4, 30), (25, 30), (60, 200)])
def test_a_ring_of_any_size_is_listed_whole(ring, size):
    rng = Random(0)
    answers = essays(size, rng)
    answers[1:ring] = [reworded(answers[0], rng) for _ in range(1, ring)]
    students = plagiarism.class_with_a_copy(RIGHT, size, plagiarism.renamed, rng)
    students[2:ring] = [[plagiarism.renamed(s, rng) for s in students[0]] for _ in range(2, ring)]

    assert any({*range(ring)} <= {*each} for each in flagged([[a] for a in answers], PROSE))
    assert tuple(range(ring)) in flagged(students, CODE)


def test_only_the_shared_passage_is_highlighted():
    shared = runs_of(["so the long road is closed"], PROSE)

    pieces = list(highlighted("Mine. The long road is CLOSED, I say.", shared, PROSE))

    assert pieces == [("Mine. ", False), ("The long road is CLOSED", True), (", I say.", False)]


def test_a_team_and_the_handout_are_discounted(tmp_path):
    copied, teamwork = essays(2, Random(0))
    with open_book(tmp_path / "results") as book:
        for key in ("ann", "bob"):
            hand_in(book, answered(copied, key), key)
        hand_in(book, answered(teamwork), "cat", "dan")
        for key in ("eve", "fay"):
            hand_in(book, answered(f"You ask: {HARM} Well, {key}.", key), key)

        found = find_alike(book)

    assert [(each.question, each.students) for each in found] == [("harm", ("ann", "bob"))]


def test_identical_work_is_listed_however_short_it_is(tmp_path):
    cells = answered("Nobody.")
    cells[STUB] = code("def double(number):\n    return 2 * number")
    with open_book(tmp_path / "results") as book:
        for key in "abcd":
            hand_in(book, cells, key)

        found = find_alike(book)

    assert [(each.question, each.students, each.identical) for each in found] == [
        (question, tuple("abcd"), True) for question in ("", "harm", "cut")
    ]
