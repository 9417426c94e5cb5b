"""Hidden cases trust the reference, so it answers to the worked numbers and to other oracles."""

import numpy as np
import pytest
from pytest import approx
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import (
    accuracy_score,
    log_loss,
    pairwise_distances,
    precision_recall_fscore_support,
)
from sklearn.naive_bayes import MultinomialNB

pytestmark = pytest.mark.slow  # the course is slow to build

ROW, ONE, ZERO = np.array([[3.0, 2.0]]), np.array([1]), np.array([0])


@pytest.fixture
def noisy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 4))
    return X, (X @ [1, -2, 0.5, 0] + 0.7 + rng.logistic(size=60) > 0).astype(int)


def test_sigmoid_gives_the_worked_numbers(reference):
    z = np.dot([3, 2, 1, 3, 0, 4.19], [2.5, -5, -1.2, 0.5, 2, 0.7]) + 0.1

    assert z == approx(0.833)
    assert reference.sigmoid(np.array([z, z + 2, 0, 2, 4])) == approx(
        [0.70, 0.94, 0.5, 0.88, 0.98], abs=0.005
    )


@pytest.mark.filterwarnings("error")
def test_sigmoid_is_quiet_and_right_at_the_extremes(reference):
    assert reference.sigmoid(np.array([-1000.0, 1000.0])).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("label", "probability", "cost"),
    [(1, 0.7, 0.36), (0, 0.7, 1.20), (1, 0.9, 0.11), (1, 0.1, 2.30), (1, 0.01, 4.61)],
)
def test_loss_gives_the_worked_numbers(reference, label, probability, cost):
    assert reference.loss(np.array([label]), np.array([probability])) == approx(cost, abs=0.005)


def test_loss_agrees_with_scikit_learn(reference, noisy):
    _, y = noisy
    p = np.random.default_rng(1).uniform(size=len(y))

    assert reference.loss(y, p) == approx(log_loss(y, p))


def test_gradient_gives_the_worked_numbers(reference):
    dw, db = reference.gradient(ROW, ONE, np.zeros(2), 0.0)

    assert [*dw, db] == approx([-1.5, -1.0, -0.5])


def test_gradient_agrees_with_finite_differences(reference, noisy):
    X, y = noisy
    point = np.array([0.3, -0.8, 1.1, 0.2, -0.4])

    def height(parameters):
        return reference.loss(y, reference.sigmoid(X @ parameters[:-1] + parameters[-1]))

    slopes = [(height(point + step) - height(point - step)) / 2e-6 for step in 1e-6 * np.eye(5)]
    dw, db = reference.gradient(X, y, point[:-1], point[-1])

    assert [*dw, db] == approx(slopes, abs=1e-8)


def test_one_step_gives_the_worked_numbers(reference):
    w, b = reference.train(ROW, ONE, lr=0.1, epochs=1)
    p = reference.sigmoid(ROW @ w + b)

    assert [*w, b] == approx([0.15, 0.10, 0.05])
    assert [p[0], reference.loss(ONE, p)] == approx([0.67, 0.40], abs=0.005)
    assert reference.train(ROW, ZERO, lr=0.1, epochs=1)[0][0] == approx(-0.15)


@pytest.mark.parametrize(
    ("options", "within"),
    [({"lr": 1, "epochs": 1500}, 1e-5), ({"lr": 0.1, "epochs": 2000, "batch_size": 20}, 0.02)],
)
def test_training_reaches_the_optimum_that_scikit_learn_finds(reference, noisy, options, within):
    oracle = LogisticRegression(C=1e12, tol=1e-10).fit(*noisy)

    w, b = reference.train(*noisy, **options)

    assert [*w, b] == approx([*oracle.coef_[0], *oracle.intercept_], abs=within)


def test_stochastic_descent_takes_the_steps_that_scikit_learn_takes(reference, noisy):
    X, y = noisy
    oracle = SGDClassifier("log_loss", penalty=None, learning_rate="constant", eta0=0.1)
    rng = np.random.default_rng(5)
    for row in [*rng.permutation(len(y)), *rng.permutation(len(y))]:
        oracle.partial_fit(X[[row]], y[[row]], classes=[0, 1])

    w, b = reference.train(X, y, epochs=2, batch_size=1, seed=5)

    assert [*w, b] == approx([*oracle.coef_[0], *oracle.intercept_])


def test_an_unseen_token_gets_the_worked_probability(reference):
    docs = ["abcdefghijkl", "mnop"]  # 12 tokens in class 0, and V = 16

    score = reference.nb_scores(docs, [0, 1], "z")[0]

    assert np.exp(score) / 0.5 == approx(0.036, abs=0.0005)


def test_nb_scores_agree_with_scikit_learn_on_seen_words(reference, corpus, solution):
    messages = corpus.read_messages(solution / "data" / "train.csv")[:200]
    texts, labels = [m.text for m in messages], [m.aid for m in messages]
    docs = [corpus.tokenize(text) for text in texts]
    words = {word: column for column, word in enumerate(sorted(set().union(*docs)))}
    X = corpus.bag_of_words(texts, words)

    expected = MultinomialNB().fit(X, labels).predict_joint_log_proba(X[:20])

    got = [reference.nb_scores(docs, labels, query) for query in docs[:20]]
    assert np.array(got) == approx(expected, abs=0.00051)


def test_evaluate_gives_the_worked_numbers(reference):
    scores = reference.evaluate([1] * 16 + [0] * 2, [1] * 8 + [0] * 8 + [1] * 2)
    lazy = reference.evaluate(np.arange(10**6) < 100, np.zeros(10**6, int))

    assert [scores["precision"], scores["recall"], scores["f1"]] == approx(
        [0.8, 0.5, 0.62], abs=0.005
    )
    assert [lazy["accuracy"], lazy["recall"]] == approx([0.9999, 0])


@pytest.mark.parametrize(
    ("average", "classes"), [("binary", [0, 1]), ("macro", [0, 1, 4, 9]), ("micro", [0, 1, 4, 9])]
)
@pytest.mark.filterwarnings("ignore:A single label")
def test_evaluate_agrees_with_scikit_learn(reference, average, classes):
    rng = np.random.default_rng(2)
    for size in [1, 2, 3, 5, 30] * 8:  # the short ones lack classes and have empty denominators
        y_true, y_pred = rng.choice(classes, (2, size))
        p, r, f1, _ = precision_recall_fscore_support(
            y_true, y_pred, average=average, zero_division=0
        )

        assert reference.evaluate(y_true, y_pred, average) == approx(
            {"accuracy": accuracy_score(y_true, y_pred), "precision": p, "recall": r, "f1": f1}
        )


def test_the_nearest_messages_are_those_that_scikit_learn_finds(corpus, solution):
    train, dev = (
        [m.text for m in corpus.read_messages(solution / "data" / name)]
        for name in ("train.csv", "dev.csv")
    )
    has = CountVectorizer(analyzer=corpus.tokenize).fit_transform(dev + train).toarray() > 0
    expected = 1 - pairwise_distances(has[: len(dev)], has[len(dev) :], metric="jaccard")

    rows, similarities = corpus.nearest(dev, train)

    assert similarities == approx(expected.max(axis=1))
    assert similarities == approx(expected[np.arange(len(dev)), rows])
