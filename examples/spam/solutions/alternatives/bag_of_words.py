from collections import Counter

import numpy as np


def counters(docs, vocabulary):
    return np.array([[tally[term] for term in vocabulary] for tally in map(Counter, docs)])


def nested_lists(docs, vocabulary):
    return [[doc.count(term) for term in vocabulary] for doc in docs]


def floats_by_index(docs, vocabulary):
    matrix = np.zeros((len(docs), len(vocabulary)))
    for row, doc in zip(matrix, docs, strict=True):
        np.add.at(row, [vocabulary.index(token) for token in doc if token in vocabulary], 1)
    return matrix
