"""Right ways to write `nb_scores`. Each must earn full marks."""

import math
from collections import Counter

import numpy as np


def plain_dicts(docs, labels, query):
    counts, totals, seen = [{}, {}], [0, 0], set()
    for doc, label in zip(docs, labels, strict=True):
        for token in doc:
            counts[label][token] = counts[label].get(token, 0) + 1
            totals[label] += 1
            seen.add(token)
    result = [math.log(1 - sum(labels) / len(docs)), math.log(sum(labels) / len(docs))]
    for token in query:
        for c in range(2):
            result[c] += math.log(counts[c].get(token, 0) + 1) - math.log(totals[c] + len(seen))
    return [round(score, 3) for score in result]


def counters(docs, labels, query):
    size = len(set().union(*docs))

    def score(c):
        own = [doc for doc, label in zip(docs, labels, strict=True) if label == c]
        bag = sum(map(Counter, own), Counter())
        terms = [n * np.log((bag[t] + 1) / (bag.total() + size)) for t, n in Counter(query).items()]
        return round(np.log(len(own) / len(docs)) + sum(terms), 3)

    return score(0), score(1)


def count_matrix(docs, labels, query):
    columns = {token: j for j, token in enumerate(sorted({t for doc in docs for t in doc}))}
    table = np.zeros((2, len(columns) + 1))  # the last column is for unseen tokens
    for doc, label in zip(docs, labels, strict=True):
        np.add.at(table[label], [columns[token] for token in doc], 1)
    logs = np.log((table + 1) / (table.sum(axis=1, keepdims=True) + len(columns)))
    asked = logs[:, [columns.get(token, -1) for token in query]]
    return np.round(np.log(np.bincount(labels) / len(labels)) + asked.sum(axis=1), 3)


def recounts_for_every_token(docs, labels, query):
    result = []
    for c in range(2):
        value = math.log(labels.count(c) / len(docs))
        for token in query:
            own = [t for i in range(len(docs)) if labels[i] == c for t in docs[i]]
            size = len({t for doc in docs for t in doc})
            value += math.log((own.count(token) + 1) / (len(own) + size))
        result.append(float(f"{value:.3f}"))
    return result
