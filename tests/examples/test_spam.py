import csv
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import pairwise_distances
from sklearn.naive_bayes import MultinomialNB

from examples.spam.data import generate

SPAM = Path(generate.__file__).parents[1]
SAMPLE = SPAM / "data" / "sample"


def read(data):
    with (data / "public" / "messages.csv").open(encoding="utf-8") as file:
        records = list(csv.DictReader(file))
    return [r["text"] for r in records], np.array([int(r["spam"]) for r in records])


TEXTS, LABELS = read(SAMPLE)


def characters(vectorizer, low=1, high=2):
    return vectorizer(analyzer="char", ngram_range=(low, high), lowercase=False)


@pytest.fixture(scope="module")
def reference():
    names = {"np": np}
    for cell in nbformat.read(SPAM / "solutions" / "spam.ipynb", 4).cells:
        if cell.cell_type == "code" and "# BEGIN SOLUTION" in cell.source:
            exec(cell.source, names)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def counts():
    """32 training rows and 288 test rows, which have unseen terms and real errors."""
    matrix = characters(CountVectorizer).fit(TEXTS[:32]).transform(TEXTS).toarray()
    return matrix[:32], matrix[32:]


@pytest.mark.parametrize("lengths", [(1, 1), (1, 2), (2, 5)])
def test_ngrams_equal_scikit_learns(reference, lengths):
    analyse = characters(CountVectorizer, *lengths).build_analyzer()
    for text in [*TEXTS, "", "哈", "VIP 7折"]:
        assert reference.char_ngrams(text, *lengths) == analyse(text)


def test_the_bag_of_words_equals_scikit_learns(reference, counts):
    vocabulary = list(characters(CountVectorizer).fit(TEXTS[:32]).get_feature_names_out())
    docs = [reference.char_ngrams(text) for text in TEXTS[32:]]
    np.testing.assert_array_equal(reference.bag_of_words(docs, vocabulary), counts[1])


def test_tfidf_equals_scikit_learns(reference, counts):
    train, test = counts
    expected = characters(TfidfVectorizer).fit(TEXTS[:32]).transform([*TEXTS[32:], ""]).toarray()
    with_empty_row = np.vstack([test, 0 * test[0]])
    np.testing.assert_allclose(reference.tfidf(with_empty_row, train), expected)


@pytest.mark.parametrize("alpha", [0.01, 1, 30])
@pytest.mark.parametrize("weighted", [False, True])
def test_naive_bayes_equals_scikit_learns(reference, counts, alpha, weighted):
    train, test = (reference.tfidf(X, counts[0]) if weighted else X for X in counts)
    expected = MultinomialNB(alpha=alpha).fit(train, LABELS[:32]).predict(test)
    np.testing.assert_array_equal(reference.nb_predict(train, LABELS[:32], test, alpha), expected)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_overlap_equals_scikit_learns_jaccard(reference, n):
    has = characters(CountVectorizer, n, n).fit_transform(TEXTS).toarray() > 0
    expected = 1 - pairwise_distances(has[256:], has[:256], metric="jaccard").min(axis=1)
    np.testing.assert_allclose(reference.overlap(TEXTS[:256], TEXTS[256:], n), expected)


def test_the_bundled_messages_are_what_the_script_writes(tmp_path):
    generate.write(tmp_path, 0)
    for name in ("public/messages.csv", "hidden/messages.csv", "about.txt"):
        assert (tmp_path / name).read_text("utf-8") == (SAMPLE / name).read_text("utf-8")


@pytest.mark.parametrize("seed", range(5))
def test_the_filter_looks_perfect_whatever_the_seed(seed, tmp_path):
    generate.write(tmp_path, seed)
    texts, labels = read(tmp_path)
    for kind in (CountVectorizer, TfidfVectorizer):
        X = characters(kind).fit(texts[:256]).transform(texts)
        assert MultinomialNB().fit(X[:256], labels[:256]).score(X[256:], labels[256:]) == 1
