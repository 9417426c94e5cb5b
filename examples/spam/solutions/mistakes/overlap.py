from reference import char_ngrams


def _sets(texts, n):
    return [set(char_ngrams(text, n, n)) for text in texts]


def _jaccard(a, b):
    return len(a & b) / max(len(a | b), 1)


def _nearest(known, new, similarity=_jaccard):
    return [max((similarity(a, b) for b in known), default=0) for a in new]


def exact_copies_only(train, test, n=2):
    """You find exact copies and nothing else. A near copy should score between 0 and 1."""
    return [float(text in train) for text in test]


def one_for_each_training_message(train, test, n=2):
    """You give one number for each training message. Which messages are we asking about?"""
    return _nearest(_sets(test, n), _sets(train, n))


def averages(train, test, n=2):
    """Even an exact copy scores low. One close training message is enough to leak the answer."""
    known = _sets(train, n)
    return [sum(_jaccard(a, b) for b in known) / max(len(known), 1) for a in _sets(test, n)]


def divides_by_own_size(train, test, n=2):
    """A fragment of a training message scores 1. Both messages belong in the denominator."""
    return _nearest(_sets(train, n), _sets(test, n), lambda a, b: len(a & b) / max(len(a), 1))


def counts_shared_twice(train, test, n=2):
    """An exact copy scores only a half. How often does your denominator count a shared n-gram?"""
    return _nearest(
        _sets(train, n), _sets(test, n), lambda a, b: len(a & b) / max(len(a) + len(b), 1)
    )


def n_ignored(train, test, n=2):
    """You compare pairs of characters whatever length is asked for."""
    return _nearest(_sets(train, 2), _sets(test, 2))


def shorter_ngrams_too(train, test, n=2):
    """Shorter n-grams are in your sets as well. Look at the lengths that you ask for."""
    known, new = ([set(char_ngrams(text, 1, n)) for text in texts] for texts in (train, test))
    return _nearest(known, new)


def divides_by_zero(train, test, n=2):
    """Two messages too short for any n-gram stop your function. What is the size of their union?"""
    return _nearest(_sets(train, n), _sets(test, n), lambda a, b: len(a & b) / len(a | b))
