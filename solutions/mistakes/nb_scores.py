"""Known mistakes in `nb_scores`. Each docstring is the hint that a student reads."""

import numpy as np


def _tokens(docs, labels):
    """A list of all the tokens of each class."""
    return [
        [token for doc, label in zip(docs, labels, strict=True) if label == c for token in doc]
        for c in (0, 1)
    ]


def _distinct(docs):
    return len({token for doc in docs for token in doc})


def _priors(labels):
    return np.bincount(labels) / len(labels)


def _likelihoods(docs, labels, query, extra=None):
    """A row for each class. `extra` stands for V in the denominator."""
    tokens = _tokens(docs, labels)
    counts = np.array([[own.count(token) for token in query] for own in tokens])
    totals = np.array([len(own) for own in tokens]) + (_distinct(docs) if extra is None else extra)
    return (counts + 1) / totals[:, None]


def _scores(priors, likelihoods, decimals=3):
    return np.round(np.log(priors) + np.log(likelihoods).sum(axis=1), decimals).tolist()


def no_prior(docs, labels, query):
    """Your scores ignore how common each class is. What should an empty query score?"""
    return _scores(1, _likelihoods(docs, labels, query))


def prior_from_tokens(docs, labels, query):
    """Your prior favours the class with the longer documents. It is a share of what?"""
    sizes = np.array([len(own) for own in _tokens(docs, labels)])
    return _scores(sizes / sizes.sum(), _likelihoods(docs, labels, query))


def prior_not_logged(docs, labels, query):
    """You add a plain probability to a sum of logarithms. Every term must be on the same scale."""
    return _scores(np.exp(_priors(labels)), _likelihoods(docs, labels, query))


def vocabulary_per_class(docs, labels, query):
    """Your two classes smooth over different vocabularies. Which documents does V count?"""
    sizes = np.array([len(set(own)) for own in _tokens(docs, labels)])
    return _scores(_priors(labels), _likelihoods(docs, labels, query, extra=sizes))


def vocabulary_plus_one(docs, labels, query):
    """Your denominators are too large by one. Some books keep a slot for unknown words; how does
    this question define V?"""
    return _scores(_priors(labels), _likelihoods(docs, labels, query, extra=_distinct(docs) + 1))


def query_joins_vocabulary(docs, labels, query):
    """Your V grows when the query holds a new token. Should asking a question change the model?
    Mind that reading a `defaultdict` adds the key."""
    return _scores(_priors(labels), _likelihoods(docs, labels, query, _distinct([*docs, query])))


def denominator_not_smoothed(docs, labels, query):
    """Your probabilities for a class add up to more than 1. If every count grows by one, what
    happens to their total?"""
    return _scores(_priors(labels), _likelihoods(docs, labels, query, extra=0))


def distinct_tokens_as_total(docs, labels, query):
    """Your denominator counts each of a class's words once, however often it occurs. Should it
    count different words, or occurrences?"""
    repeats = np.array([len(own) - len(set(own)) for own in _tokens(docs, labels)])
    return _scores(_priors(labels), _likelihoods(docs, labels, query, _distinct(docs) - repeats))


def query_repeats_counted_once(docs, labels, query):
    """Repeating a token in the query does not change your scores. What does the sum run over?"""
    return _scores(_priors(labels), _likelihoods(docs, labels, set(query)))


def document_repeats_counted_once(docs, labels, query):
    """You count the documents that hold a token. What should a token add when it occurs twice in
    one document?"""
    return _scores(_priors(labels), _likelihoods([set(doc) for doc in docs], labels, query))


def unseen_tokens_skipped(docs, labels, query):
    """Tokens that are in no document leave your scores unchanged. What probability does smoothing
    give to a count of 0?"""
    seen = {token for doc in docs for token in doc}
    return _scores(_priors(labels), _likelihoods(docs, labels, [t for t in query if t in seen]))


def product_underflows(docs, labels, query):
    """Short queries are right, but a long one has no finite score. What happens to a product of
    hundreds of small numbers before you take its logarithm?"""
    return _scores(_priors(labels), _likelihoods(docs, labels, query).prod(axis=1, keepdims=True))


def classes_swapped(docs, labels, query):
    """Both of your scores are right, but each is in the other's place. Which class comes
    first?"""
    return _scores(_priors(labels), _likelihoods(docs, labels, query))[::-1]


def not_rounded(docs, labels, query):
    """Your scores are right but carry more digits than the question asks for."""
    return _scores(_priors(labels), _likelihoods(docs, labels, query), decimals=12)
