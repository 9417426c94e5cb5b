"""Reading the messages and turning them into numbers. You need not change this file."""

import csv
import re
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np


class Message(NamedTuple):
    text: str  # in English
    original: str  # as it was sent; may be empty
    genre: str  # direct, news or social
    aid: int  # 1 if it is about aid
    request: int  # 1 if it asks for something


def read_messages(path, limit=None):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [
            Message(
                text=row["message"],
                original=row["original"],
                genre=row["genre"],
                aid=int(row["aid_related"]),
                request=int(row["request"]),
            )
            for row in islice(csv.DictReader(file), limit)
        ]


def tokenize(text):
    """Runs of letters and digits, in lower case."""
    return re.findall(r"\w+", text.lower())


def build_vocabulary(texts, size, extra=()):
    """Number the `size` most widespread words that two or more texts use, and the `extra` ones."""
    spread = Counter(word for text in texts for word in set(tokenize(text)))
    ranked = sorted(spread, key=lambda word: (-spread[word], word))
    words = [word for word in ranked[:size] if spread[word] >= 2] + [word.lower() for word in extra]
    return {word: column for column, word in enumerate(dict.fromkeys(words))}


def known_words(text, vocabulary):
    return [word for word in tokenize(text) if word in vocabulary]


def bag_of_words(texts, vocabulary):
    """A matrix of counts, with a row for each text and a column for each word."""
    counts = np.zeros((len(texts), len(vocabulary)))
    for row, text in enumerate(texts):
        for word in known_words(text, vocabulary):
            counts[row, vocabulary[word]] += 1
    return counts


def mentions(texts, phrase):
    """For each text, whether it holds the words of `phrase`, side by side."""
    wanted = f" {' '.join(tokenize(phrase))} "
    return np.array([wanted in f" {' '.join(tokenize(text))} " for text in texts])


def nearest(texts, others):
    """For each text, the row of the most similar of `others`, and their similarity.

    That is the share of their distinct words that both have, so a copy scores 1.
    """
    rows_with, sizes = defaultdict(list), np.zeros(len(others))
    for row, other in enumerate(others):
        for word in set(tokenize(other)):
            rows_with[word].append(row)
            sizes[row] += 1
    rows_with = {word: np.array(rows) for word, rows in rows_with.items()}
    best, similarities = [], []
    for text in texts:
        words, shared = set(tokenize(text)), np.zeros(len(others))
        for word in words & rows_with.keys():
            shared[rows_with[word]] += 1
        shares = shared / np.maximum(len(words) + sizes - shared, 1)
        best.append(shares.argmax())
        similarities.append(shares.max())
    return np.array(best), np.array(similarities)
