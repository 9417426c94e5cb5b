import numpy as np
from reference import char_ngrams


def running_best(train, test, n=2):
    scores = []
    for text in test:
        best = 0
        for other in train:
            a, b = set(char_ngrams(text, n, n)), set(char_ngrams(other, n, n))
            if a and b:
                best = max(best, len(a.intersection(b)) / len(a.union(b)))
        scores.append(best)
    return scores


def own_slices_and_a_guard(train, test, n=2):
    def pieces(text):
        return {text[end - n : end] for end in range(n, len(text) + 1)}

    def similarity(a, b):
        return len(a & b) / (len(a) + len(b) - len(a & b) + 1e-7)

    return tuple(max([0] + [similarity(pieces(a), pieces(b)) for b in train]) for a in test)


def matrix_product(train, test, n=2):
    docs = [set(char_ngrams(text, n, n)) for text in [*train, *test]]
    terms = sorted(set().union(*docs))
    has = np.array([[term in doc for term in terms] for doc in docs], dtype=float)
    known, new = has[: len(train)], has[len(train) :]
    shared = new @ known.T
    either = new.sum(axis=1)[:, None] + known.sum(axis=1) - shared
    return (shared / np.maximum(either, 1)).max(axis=1, initial=0)
