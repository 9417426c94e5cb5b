import numpy as np


def presence_only(docs, vocabulary):
    """No entry is ever above 1. What should a token that occurs three times give?"""
    return np.array([[int(term in doc) for term in vocabulary] for doc in docs])


def transposed(docs, vocabulary):
    """Your matrix is on its side. What does one row stand for?"""
    return np.array([[doc.count(term) for doc in docs] for term in vocabulary])


def sorts_the_vocabulary(docs, vocabulary):
    """Your columns are in sorted order, which need not be the order that you were given."""
    return np.array([[doc.count(term) for term in sorted(vocabulary)] for doc in docs])


def fails_on_unknown_tokens(docs, vocabulary):
    """A token outside the vocabulary stops your function. New messages are full of them."""
    column = {term: j for j, term in enumerate(vocabulary)}
    counts = np.zeros((len(docs), len(vocabulary)))
    for i, doc in enumerate(docs):
        for token in doc:
            counts[i, column[token]] += 1
    return counts


def unknown_tokens_in_first_column(docs, vocabulary):
    """The first column is too large. Where do tokens outside the vocabulary end up?"""
    column = {term: j for j, term in enumerate(vocabulary)}
    counts = np.zeros((len(docs), len(vocabulary)))
    for i, doc in enumerate(docs):
        for token in doc:
            counts[i, column.get(token, 0)] += 1
    return counts


def one_shared_row(docs, vocabulary):
    """All your rows are equal. Multiplying a list of lists repeats one list; it makes no copies."""
    counts = [[0] * len(vocabulary)] * len(docs)
    for i, doc in enumerate(docs):
        for j, term in enumerate(vocabulary):
            counts[i][j] += doc.count(term)
    return np.array(counts)


def skips_empty_documents(docs, vocabulary):
    """A document with no tokens has no row, so later rows no longer line up with their labels."""
    return np.array([[doc.count(term) for term in vocabulary] for doc in docs if doc])
