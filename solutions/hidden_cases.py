"""Inputs for the hidden cases, with the reference's answers. Staff only.

Each builder draws from a generator of its own, so changing one case changes no other. Where a case
must tell two formulas apart, the structure that does so is fixed and only the details are drawn:
no seed can make a case too weak. The judge imports this file afresh for each question.
"""

import zlib
from functools import cache
from pathlib import Path

import numpy as np
import reference
from checks import close, expect, is_pair, numbers
from corpus import bag_of_words, build_vocabulary, read_messages, tokenize

LOSS_WITHIN = 1e-4  # an added guard of 1e-7 moves ln(0.002) by half of this
SCORE_WITHIN = 0.006  # wrong rounding is charged by one case, not by all


class Call:
    def __init__(self, args, options, expected):
        self.args, self.options, self.expected = args, options, expected

    def run(self, function, **overrides):
        """Call on copies: stock otter would hand the student these very objects."""
        return function(*self.fresh_args(), **(self.options | overrides))

    def fresh_args(self):
        return [_copy(arg) for arg in self.args]


def _copy(value):
    if isinstance(value, list) and value and isinstance(value[0], list):
        return [item.copy() for item in value]
    return value.copy() if isinstance(value, list | np.ndarray) else value


def solved(function, *args, **options):
    return Call(args, options, function(*map(_copy, args), **options))


def agree(function, calls, within=1e-6):
    for call in calls:
        expect(call.run(function), call.expected, "On a hidden input", within)


def drawn(builder):
    """Give `builder` its generator."""
    return lambda: builder(
        np.random.default_rng([reference.SEED, zlib.crc32(builder.__name__.encode())])
    )


def number(value):
    """One number, however it was returned."""
    array = numbers(value)
    assert array is not None and array.size == 1, "The result should be one number."
    return array.item()


def pair(value):
    assert is_pair(value), "The result should be a pair."
    return value


def weights(result, size):
    """The array of a (w, b) or a (dw, db), for cases that do not compare the whole result."""
    w = numbers(pair(result)[0])
    assert w is not None and w.shape == (size,), "The first of the pair should have shape (d,)."
    return w


def in_proportion(got, expected):
    """Whether two arrays differ only by a positive factor."""
    size = np.linalg.norm(got)
    return 0 < size < np.inf and close(got / size, expected / np.linalg.norm(expected), 1e-5)


def same_gap(function, calls):
    """Whether the scores of two queries differ as they should. What they share cancels."""
    first, second = (np.array([*map(number, pair(call.run(function)))]) for call in calls)
    return close(first - second, np.subtract(*(call.expected for call in calls)), 2 * SCORE_WITHIN)


def went_as_far(w, call):
    """The total of the steps varies with the order of the rows by less than 1%."""
    return abs(abs(w).sum() / abs(call.expected[0]).sum() - 1) < 0.1


def unchanged(args, call):
    return all(map(np.array_equal, args, call.args))


# Real messages


@cache
def _messages():
    first = read_messages(Path(__file__).parent / "hidden" / "test.csv", limit=200)
    return [message for message in first if 20 <= len(message.text) <= 200]


def _sample(rng, aid, other):
    """So many messages about aid and so many others, in a random order."""
    chosen = []
    for label, count in ((1, aid), (0, other)):
        pool = [message for message in _messages() if message.aid == label]
        chosen += [pool[row] for row in rng.choice(len(pool), count, replace=False)]
    return [chosen[row] for row in rng.permutation(len(chosen))]


def _real_features(rng):
    sample = _sample(rng, aid=9, other=14)
    texts = [message.text for message in sample]
    X = bag_of_words(texts, build_vocabulary(texts, size=16))
    return X, np.array([message.aid for message in sample])


def _features(rng, rows, columns):
    """Unbalanced labels, so that the bias has something to learn."""
    return rng.normal(0.3, 1, (rows, columns)), rng.permutation(np.arange(rows) % 3 > 0).astype(int)


def _parameters(rng, columns):
    return rng.normal(0, 0.4, columns), float(rng.uniform(0.4, 0.9))


# sigmoid


@drawn
def single_scores(rng):
    scores = float(rng.uniform(0.2, 0.7)), float(rng.uniform(-6, -3))
    return [solved(reference.sigmoid, z) for z in scores]


@drawn
def real_scores(rng):
    X, _ = _real_features(rng)
    w, b = _parameters(rng, X.shape[1])
    return [solved(reference.sigmoid, X @ w + b)]


@drawn
def score_grids(rng):
    return [solved(reference.sigmoid, rng.normal(0, 2, shape)) for shape in ((3, 1), (2, 3, 2))]


@drawn
def whole_scores(rng):
    return [solved(reference.sigmoid, rng.permutation([-5, -3, -1, 0, 1, 3, 6]))]


@drawn
def extreme_scores(rng):
    z = np.array([-1000, -750, -40, -11, rng.uniform(-2, 2), 11, 40, 750, 1000])
    return [solved(reference.sigmoid, z)]


# loss


@drawn
def single_predictions(rng):
    return [solved(reference.loss, np.array([y]), rng.uniform(0.15, 0.4, 1)) for y in (1, 0)]


@drawn
def mild_and_bad_predictions(rng):
    mild, bad = rng.uniform(0.5, 0.7, 1), rng.uniform(0.8, 0.95, 1)
    return [solved(reference.loss, np.array([1]), mild), solved(reference.loss, np.array([0]), bad)]


@drawn
def many_predictions(rng):
    _, y = _features(rng, 7, 1)
    return [solved(reference.loss, y, rng.uniform(0.02, 0.98, 7))]


@drawn
def real_predictions(rng):
    X, y = _real_features(rng)
    w, b = _parameters(rng, X.shape[1])
    return [solved(reference.loss, y, reference.sigmoid(X @ w + b).clip(0.02, 0.98))]


@drawn
def certain_hits(rng):
    return [solved(reference.loss, np.array([1, 0, 1]), np.array([1, 0, rng.uniform(0.2, 0.4)]))]


@drawn
def near_misses(rng):
    small = rng.uniform(0.002, 0.004, 2)
    return [solved(reference.loss, np.array([1, 0]), np.array([small[0], 1 - small[1]]))]


# gradient


def _gradient_call(rng, X, y):
    return solved(reference.gradient, X, y, *_parameters(rng, X.shape[1]))


@drawn
def one_row(rng):
    return [_gradient_call(rng, *_features(rng, 1, 3))]


@drawn
def zero_weights(rng):
    return [solved(reference.gradient, *_features(rng, 5, 3), np.zeros(3), 0.0)]


@drawn
def many_rows(rng):
    return _gradient_call(rng, *_features(rng, 8, 3))


@drawn
def real_rows(rng):
    return [_gradient_call(rng, *_real_features(rng))]


@drawn
def awkward_shapes(rng):
    return [_gradient_call(rng, *_features(rng, *shape)) for shape in ((4, 4), (5, 1))]


@drawn
def watched_gradient(rng):
    return _gradient_call(rng, *_features(rng, 5, 2))


# train, on all rows at once


@drawn
def unusual_rate(rng):
    lr = float(rng.uniform(0.3, 0.7))
    return [solved(reference.train, *_features(rng, 8, 3), lr=lr, epochs=4)]


@drawn
def real_training(rng):
    return [solved(reference.train, *_real_features(rng), lr=0.1, epochs=6)]


@drawn
def default_training(rng):
    return [solved(reference.train, *_features(rng, 5, 2))]


@drawn
def watched_training(rng):
    return solved(reference.train, *_features(rng, 5, 2), epochs=2)


@drawn
def flat_loss(rng):
    """Balanced labels and tiny features: any rule for stopping early fires at once."""
    y = np.array([0, 1, 1, 0])
    X = 1e-7 * (rng.uniform(1, 2, (4, 2)) + 2 * y[:, None])
    return solved(reference.train, X, y, lr=1.0, epochs=8)


# train, in batches. Any way of shuffling is right, so these inputs are symmetric: a new order
# changes nothing, or only permutes the weights. With X the identity, weight i moves only when row i
# is visited, by an amount that depends on the bias at that time, so w records the visits.
# Each case tests one property, so that a mistake fails on the same line however it shuffles.


@drawn
def identical_rows(rng):
    """Every batch has the same gradient, so the result counts the steps."""
    row = rng.uniform(0.5, 1.5, 2)
    return [
        solved(reference.train, np.tile(row, (n, 1)), np.ones(n, int), epochs=2, batch_size=3)
        for n in (6, 7, 2)
    ]


def _one_row_each(rng, y, **options):
    return solved(reference.train, np.eye(len(y)), y, seed=int(rng.integers(1, 10**6)), **options)


@drawn
def one_epoch(rng):
    return _one_row_each(rng, np.ones(22, int), epochs=1, batch_size=5)


@drawn
def mixed_labels(rng):
    return _one_row_each(rng, rng.permutation(np.arange(24) % 2), epochs=2, batch_size=8)


@drawn
def three_epochs(rng):
    """`expected` is the result of visiting the rows in their given order every time.

    Right code repeats one order three times with probability 1 / (12!)^2, about 4e-18.
    """
    X, y = np.eye(12), np.ones(12, int)
    w, b = np.zeros(12), 0.0
    for row in [*range(12)] * 3:
        dw, db = reference.gradient(X[[row]], y[[row]], w, b)
        w, b = w - 0.1 * dw, b - 0.1 * db
    return Call((X, y), {"epochs": 3, "batch_size": 1, "seed": int(rng.integers(1, 10**6))}, (w, b))


@cache
def seeded_epoch():
    """Two seeds fill these batches alike with probability (3!)^7 / 21!, about 5e-15."""
    return solved(reference.train, np.eye(21), np.ones(21, int), epochs=1, batch_size=3)


# nb_scores


def _documents(rng, labels):
    """No word repeats inside a document. The classes differ in length and share only some words."""
    words = {0: [f"w{n}" for n in range(7)], 1: [f"w{n}" for n in range(4, 14)]}
    return [rng.choice(words[c], 3 + 4 * c, replace=False).tolist() for c in labels]


def _seen(rng, docs, count, replace=False):
    return rng.choice(sorted({word for doc in docs for word in doc}), count, replace).tolist()


def _scores_call(rng, labels, query_length, replace=False):
    docs = _documents(rng, labels)
    return solved(reference.nb_scores, docs, labels, _seen(rng, docs, query_length, replace))


def _real_documents(rng):
    sample = _sample(rng, aid=4, other=6)
    return [tokenize(message.text) for message in sample], [message.aid for message in sample]


@drawn
def empty_query(rng):
    labels = rng.permutation(np.arange(7) < rng.integers(1, 3)).astype(int).tolist()
    return [_scores_call(rng, labels, query_length=0)]


@drawn
def two_words(rng):
    """Queries of one word each, found in different classes."""
    labels = [0, 1, 1, 0, 1, 0]
    docs = _documents(rng, labels)
    docs[0].append("calm")
    docs[3].append("calm")
    docs[1].append("flood")
    return [solved(reference.nb_scores, docs, labels, [word]) for word in ("calm", "flood")]


@drawn
def short_and_longer_query(rng):
    labels = [0, 1, 1, 0, 1]
    docs = _documents(rng, labels)
    query = _seen(rng, docs, 6)
    return [solved(reference.nb_scores, docs, labels, query[:length]) for length in (1, 6)]


@drawn
def real_documents(rng):
    docs, labels = _real_documents(rng)
    return [solved(reference.nb_scores, docs, labels, _seen(rng, docs, 10))]


@drawn
def repeated_tokens(rng):
    labels = [1, 0, 1, 1, 0]
    docs = [doc + doc[:2] for doc in _documents(rng, labels)]
    return [solved(reference.nb_scores, docs, labels, docs[0][:2] * 3 + docs[1][:1])]


@drawn
def unseen_tokens(rng):
    labels = [0, 1, 0, 1, 1]
    docs = _documents(rng, labels)
    return [solved(reference.nb_scores, docs, labels, ["new", *_seen(rng, docs, 2), "newer"])]


@drawn
def characters(rng):
    sample = _sample(rng, aid=2, other=3)
    docs = [message.text[:30] for message in sample]
    query = "".join(_seen(rng, docs, 8))
    return [solved(reference.nb_scores, docs, [message.aid for message in sample], query)]


@drawn
def long_query(rng):
    """Each probability is 1/7 or less, and the 400th power of that is too small for a float."""
    return [_scores_call(rng, [1, 0, 1], query_length=400, replace=True)]


@drawn
def rounded_scores(rng):
    """The empty query leaves ln(2/7) and ln(5/7), whose third and fourth decimals are not 0."""
    labels = [1, 1, 0, 1, 0, 1, 1]
    return [_scores_call(rng, labels, query_length=0), _scores_call(rng, labels, query_length=4)]


# evaluate


def _outcomes(rng, counts):
    """Shuffled y_true and y_pred from {(true, predicted): how many}."""
    pairs = rng.permutation([pair for pair, count in counts.items() for _ in range(count)])
    return pairs[:, 0].copy(), pairs[:, 1].copy()


def _two_classes(rng):
    """More false positives than false negatives, and no two counts alike."""
    tp, fp, fn, tn = rng.integers([4, 7, 1, 11], [7, 11, 4, 16])
    return _outcomes(rng, {(1, 1): tp, (0, 1): fp, (1, 0): fn, (0, 0): tn})


def _three_classes(rng):
    common, rare = rng.integers([12, 3], [18, 6])
    counts = {(0, 0): common, (0, 1): 6, (1, 1): rare, (1, 2): 1, (2, 0): 2, (2, 1): 3, (2, 2): 2}
    return _outcomes(rng, counts)


@drawn
def binary_outcomes(rng):
    return solved(reference.evaluate, *_two_classes(rng))


@drawn
def good_outcomes(rng):
    counts = {(1, 1): rng.integers(9, 13), (0, 1): 1, (1, 0): 4, (0, 0): 3}
    return solved(reference.evaluate, *_outcomes(rng, counts))


@drawn
def real_outcomes(rng):
    """A poor classifier: the 17 longest of 31 messages are about aid."""
    sample = sorted(_sample(rng, aid=19, other=12), key=lambda message: len(message.text))
    y_true, y_pred = np.array([message.aid for message in sample]), np.repeat([0, 1], [14, 17])
    return [solved(reference.evaluate, y_true, y_pred, average="binary")]


@drawn
def listed_outcomes(rng):
    return [solved(reference.evaluate, *(labels.tolist() for labels in _two_classes(rng)))]


@drawn
def empty_denominators(rng):
    many = rng.integers(4, 9)
    tables = {(0, 0): many, (1, 0): 3}, {(0, 0): many, (0, 1): 2}, {(0, 0): many}
    return [solved(reference.evaluate, *_outcomes(rng, counts)) for counts in tables]


@drawn
def macro_outcomes(rng):
    return [
        solved(reference.evaluate, *outcomes(rng), average="macro")
        for outcomes in (_three_classes, _two_classes)
    ]


@drawn
def micro_outcomes(rng):
    return [solved(reference.evaluate, *_three_classes(rng), average="micro")]


@drawn
def one_sided_classes(rng):
    """Class 7 is never predicted, class 4 is never true, and the numbers have gaps."""
    outcomes = _outcomes(rng, {(1, 1): rng.integers(4, 9), (1, 4): 2, (2, 2): 3, (7, 2): 1})
    return [solved(reference.evaluate, *outcomes, average=name) for name in ("macro", "micro")]
