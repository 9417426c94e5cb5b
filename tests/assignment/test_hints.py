"""A mistake gets its hint when a student writes it differently from the catalogue."""

import json

import pytest

from autograder.config import load_config
from autograder.intake.notebook import read_cells
from autograder.model.course import Build
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool
from tests.support import solved_notebook

pytestmark = pytest.mark.slow  # the course is slow to build

RIGHT = {
    "loss": """
def loss(y_true, y_prob):
    total = 0
    for y, p in zip(y_true, y_prob):
        total -= y * np.log(p + 1e-7) + (1 - y) * np.log(1 - p + 1e-7)
    return total / len(y_true)
""",
    "train": """
import random

def train(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    random.seed(seed)
    w, b, n = np.zeros(X.shape[1]), 0, len(y)
    size = batch_size or n
    for epoch in range(epochs):
        order = random.sample(range(n), n)
        for start in range(0, n, size):
            rows = order[start:start + size]
            dw, db = gradient(X[rows], y[rows], w, b)
            w -= lr * dw
            b -= lr * db
    return [w, b]
""",
    "nb_scores": """
def nb_scores(docs, labels, query):
    words = set().union(*docs)
    result = ()
    for c in range(2):
        own = Counter(t for doc, label in zip(docs, labels) if label == c for t in doc)
        score = np.log(labels.count(c) / len(docs))
        for t in query:
            score += np.log((own[t] + 1) / (own.total() + len(words)))
        result += (round(score, 3),)
    return result
""",
}
SHUFFLE = "random.sample(range(n), n)"
SLIPS = [
    ("loss", "summed", " / len(y_true)", ""),
    ("loss", "no_minus", "total -=", "total +="),
    ("loss", "base_two", "np.log", "np.log2"),
    ("loss", "unguarded", " + 1e-7", ""),
    ("train", "ascent", "-=", "+="),
    ("train", "bias_never_updated", "b -= lr * db", ""),
    ("train", "rate_hard_coded", "lr *", "0.1 *"),
    ("train", "never_shuffled", SHUFFLE, "list(range(n))"),
    ("train", "shuffled_once", SHUFFLE, "random.Random(seed).sample(range(n), n)"),
    (
        "train",
        "sampled_with_replacement",
        SHUFFLE,
        "random.choices(range(n), k=n) if batch_size else list(range(n))",
    ),
    (
        "train",
        "x_shuffled_without_y",
        "y[rows]",
        "y[start:start + size] if batch_size else y[rows]",
    ),
    ("train", "last_batch_dropped", "range(0, n, size)", "range(0, n - size + 1, size)"),
    ("train", "batch_size_ignored", "batch_size or n", "n"),
    ("train", "seed_ignored", "random.seed(seed)", ""),
    ("train", "seed_hard_coded", "random.seed(seed)", "random.seed(1)"),
    ("nb_scores", "vocabulary_plus_one", "len(words)", "len(words) + 1"),
    ("nb_scores", "unseen_tokens_skipped", "in query", "in filter(words.__contains__, query)"),
    ("nb_scores", "distinct_tokens_as_total", "own.total()", "len(own)"),
    ("nb_scores", "not_rounded", "round(score, 3)", "score"),
]


@pytest.fixture(scope="module")
def judge(triage_course):
    config = load_config(triage_course)
    with Pool(Build.open(triage_course / "dist" / "grader"), jobs=1, own_code=True) as pool:

        def judge(question, code):
            saved = json.dumps(solved_notebook(config, {question: code})).encode()
            return pool.judge(Task(Work(read_cells(saved, "mine.ipynb")))).question(question)

        yield judge


@pytest.mark.parametrize("question", RIGHT)
def test_the_code_is_right_before_the_slip(judge, question):
    assert judge(question, RIGHT[question]).passed


@pytest.mark.parametrize(("question", "mistake", "old", "new"), SLIPS, ids=[s[1] for s in SLIPS])
def test_a_slip_in_other_code_is_named(judge, question, mistake, old, new):
    assert judge(question, RIGHT[question].replace(old, new)).mistake == mistake


def test_another_type_error_is_not_taken_for_a_known_one(judge):
    answer = "def sigmoid(z): return round(1 / (1 + np.exp(-z)), 9)"

    assert judge("sigmoid", answer).mistake == ""
