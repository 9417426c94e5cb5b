"""Inputs of the hidden cases. They and the reference's answers are computed once a question."""

import csv
import zlib
from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import reference


@cache
def messages():
    with (Path(__file__).parent / "hidden/messages.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def answered(inputs, solution):
    # Each case has its own generator, so its inputs do not depend on which cases ran before it.
    rng = np.random.default_rng([reference.SEED, zlib.crc32(inputs.__name__.encode())])
    return [(arguments, solution(*arguments)) for arguments in inputs(rng)]


def check(function, solution, inputs, keeps_arguments=False, in_order=False):
    """Assert that `function` gives what `solution` gives on every argument tuple of `inputs`."""
    for arguments, expected in answered(inputs, solution):
        given = deepcopy(arguments)
        got = function(*given)
        if solution is reference.char_ngrams:
            assert isinstance(got, list | tuple | np.ndarray), "not a list"
            assert sorted(got) == sorted(expected), "wrong n-grams"
            assert not in_order or list(got) == expected, "wrong order"
        else:
            assert np.asarray(got).shape == np.shape(expected), "wrong shape"
            assert np.allclose(got, expected, rtol=0, atol=1e-5), "wrong values"
        if keeps_arguments:
            np.testing.assert_equal(given, arguments, "an argument was changed")


def pick(rng, count):
    return [messages()[i] for i in rng.choice(len(messages()), count, replace=False)]


def texts(rng, count):
    return [message["text"] for message in pick(rng, count)]


def characters(rng, count):
    """Distinct characters, so that only the cases that are about repeats have any."""
    letters = sorted(filter(str.isalpha, set("".join(texts(rng, 20)))))
    return "".join(rng.choice(letters, count, replace=False))


def character_counts(rng, count):
    chosen = pick(rng, count)
    docs = [list(message["text"]) for message in chosen]
    counts = reference.bag_of_words(docs, sorted(set().union(*docs)))
    return counts, np.array([int(message["spam"]) for message in chosen])


# char_ngrams


def longer_ngrams(rng):
    return [(characters(rng, 9), n, n) for n in (1, 2, 3, 5)] + [(characters(rng, 9), 2, 4)]


def several_lengths(rng):
    first, second, third = (characters(rng, size) for size in (8, 11, 14))
    return [(first,), (second, 1, 3), (third, 1, 5)]


def repeated_ngrams(rng):
    return [(characters(rng, 2) * 3, 1, 2), (characters(rng, 1) * 5, 1, 3)]


def short_texts(rng):
    return [("", 1, 2), (characters(rng, 2), 1, 4), (characters(rng, 2), 3, 3)]


def mixed_scripts(rng):
    return [(f" VIP  {text}。OK? 7折!", 1, 2) for text in texts(rng, 2)]


# bag_of_words


def random_documents(rng, vocabulary, rows=5):
    return [rng.choice(vocabulary, 12 + row).tolist() for row in range(rows)]


def known_tokens(rng):
    vocabularies = [sorted(characters(rng, size)) for size in (4, 9)]
    return [([*random_documents(rng, words), words], words) for words in vocabularies]


def message_ngrams(rng):
    docs = [reference.char_ngrams(text * 2, 1, 2) for text in texts(rng, 4)]
    vocabulary = sorted(set().union(*docs))
    return [(docs, vocabulary), (docs[:1], vocabulary)]


def unsorted_vocabulary(rng):
    vocabularies = [list(characters(rng, size)) for size in (10, 12)]
    return [(random_documents(rng, words), words) for words in vocabularies]


def unknown_tokens(rng):
    words = sorted(characters(rng, 9))
    return [(random_documents(rng, words), known) for known in (words[:5], words[3:])]


def empty_documents(rng):
    words = sorted(characters(rng, 6))
    return [([[], *random_documents(rng, words, 2), [], words], words), ([[]], words)]


# tfidf


def random_counts(rng, rows, columns):
    """Whole numbers with no empty row or column, and terms from rare to common."""
    counts = rng.poisson(np.linspace(0.2, 2.5, columns), (rows, columns))
    counts[0] += 1
    counts[:, -1] += 2
    return counts


def equally_rare_terms(rng):
    """Every term has the same idf, so only the scaling matters."""
    return [(random_counts(rng, rows, 5) * 1.0, np.eye(5)) for rows in (3, 6)]


def training_rows(rng):
    matrices = [random_counts(rng, 9, 6), random_counts(rng, 5, 11), character_counts(rng, 8)[0]]
    return [(counts * 1.0, counts * 1.0) for counts in matrices]


def new_rows(rng):
    matrices = [random_counts(rng, 4, 7), random_counts(rng, 1, 7), np.eye(7)]
    return [(counts * 1.0, random_counts(rng, 12, 7) * 1.0) for counts in matrices]


def whole_numbers(rng):
    return [(counts, counts.copy()) for counts in (random_counts(rng, rows, 5) for rows in (7, 8))]


def empty_rows_and_columns(rng):
    counts = random_counts(rng, 8, 6) * 1.0
    counts[2], counts[:, 3] = 0, 0
    return [(counts, counts.copy()), (random_counts(rng, 3, 6) * 1.0, counts)]


# nb_predict


def without_ties(X_train, y_train, X, *alpha):
    """Keep the rows whose label stays the same when the smoothing is nudged."""
    nudged = ((alpha[0] if alpha else 1) * factor for factor in (0.999, 1.001))
    lower, higher = (reference.nb_predict(X_train, y_train, X, each) for each in nudged)
    return X_train, y_train, X[lower == higher], *alpha


def close_calls(rng, ham=7, spam=4, length=1.0, columns=8):
    """Classes so alike that every part of the formula decides some row."""
    y_train = rng.permutation([0] * ham + [1] * spam)
    rates = rng.uniform(0.2, 1, columns) * (1 + y_train[:, None])
    X_train = rng.poisson(rates) * 1.0
    # One term that each class never saw, which only smoothing keeps possible.
    for label in (0, 1):
        X_train[y_train == label, label] = 0
        X_train[np.argmax(y_train != label), label] += 2
    X = rng.poisson(rng.uniform(0.1, length, (120, 1)), (120, columns)) * 1.0
    return X_train, y_train, X


def whole_messages(rng):
    calls = []
    for train in (31, 33):
        X, y = character_counts(rng, 41)
        calls.append(without_ties(X[:train], y[:train], X[train:]))
    return calls


def alike_classes(rng):
    return [without_ties(*close_calls(rng, *sizes)) for sizes in ((7, 4), (5, 6), (9, 7))]


def one_rare_class(rng):
    calls = [close_calls(rng, *sizes) for sizes in ((11, 3), (3, 11))]
    for _, _, X in calls:
        X[0] = 0
    return [without_ties(*call) for call in calls]


def other_smoothing(rng):
    # Classes of unlike size, so that a wrong denominator does not cancel between them.
    sizes = [(3, 8), (13, 2)]
    return [without_ties(*close_calls(rng, *s), alpha) for s in sizes for alpha in (0.1, 3.0, 9.0)]


def fractional_weights(rng):
    calls = [close_calls(rng, 6, 5, length=2), close_calls(rng, 5, 6, length=2)]
    return [without_ties(X_train * 0.37, y, X * 0.61) for X_train, y, X in calls]


def long_messages(rng):
    calls = [close_calls(rng), close_calls(rng, 4, 7)]
    return [without_ties(X_train, y, X[:60] * 900) for X_train, y, X in calls]


# overlap


def near_copies(rng):
    return [(texts(rng, 14), texts(rng, 8)), (texts(rng, 6), texts(rng, 9))]


def exact_copies(rng):
    train = [characters(rng, size) for size in (6, 9, 12)]
    return [(train, [train[2], train[1][:5], train[0], train[2]]), (train[:1], train[:1])]


def other_lengths(rng):
    train = texts(rng, 6)
    return [(train, [text[3:] + characters(rng, 2) for text in train[:4]], n) for n in (1, 3, 4)]


def repeats_within_messages(rng):
    first, second = characters(rng, 4), characters(rng, 5)
    return [([first * 3, second], [first, second * 2]), ([first + second], [first * 4])]


def nothing_to_compare(rng):
    text = characters(rng, 7)
    return [([text[0], text], [text[0], "", text[:4]]), ([], [text, text[2:]])]
