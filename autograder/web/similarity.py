"""Rings of students whose texts are unusually alike. It informs a person and changes no score.

A text is the set of its runs of tokens. In code every name is the same token and comments are
dropped, so renaming and reformatting hide nothing. A student's circle is everyone who has much of
their text. The evidence is the runs that hardly anyone outside that circle has, so a ring of any
size stands out, and the usual way to solve a task does not.
"""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Runs = NDArray[np.uint64]

LONGEST_TEXT = 100_000  # characters; only so much of a student's text is compared
OUTSIDERS = 0.01  # the share of those outside a circle who may have a run that counts as evidence

_KEPT_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])


@dataclass(frozen=True, slots=True)
class Language:
    pattern: re.Pattern[str]  # its first group is a token
    run: int  # tokens in a run
    share: float  # how much of a student's text each member of their circle has
    fewest: int  # runs of evidence that two students must share
    is_code: bool


PROSE = Language(re.compile(r"([\u3040-\u9fff]|[^\W_]+)"), 2, 0.4, 10, is_code=False)
CODE = Language(
    re.compile(
        r'''\#.*|"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
        r"""|("[^"\n]*"?|'[^'\n]*'?|\.?\w+|[^\s\w])"""
    ),
    run=10,
    share=0.7,
    fewest=40,
    is_code=True,
)


@dataclass(frozen=True, slots=True)
class Ring:
    members: tuple[int, ...]  # positions among the texts
    share: float  # the most of one member's runs that another has
    shared: Runs  # the evidence


def runs_of(texts: Iterable[str], language: Language) -> Runs:
    """The distinct runs in one student's cells. No run spans two cells, so order is ignored."""
    found = [_runs(text, language) for text in _within_limit(texts)]
    return np.unique(np.concatenate([np.empty(0, np.uint64), *found]))


def rings(texts: Sequence[Runs], given: Runs, language: Language) -> list[Ring]:
    """Runs that the course gave out do not count. Circles that overlap are one ring."""
    own = [runs[~np.isin(runs, given, assume_unique=True)] for runs in texts]
    if len(own) < 2:
        return []
    index = _Index(own)
    circles = [c for runs in own if (c := _circle(runs, index, language))]
    label = np.arange(len(own))
    for circle in circles:
        label[np.isin(label, label[circle.members])] = label[circle.members[0]]
    joined: dict[int, list[_Circle]] = {}
    for circle in circles:
        joined.setdefault(label[circle.members[0]], []).append(circle)
    return [
        Ring(
            tuple(np.flatnonzero(label == name).tolist()),
            max(circle.share for circle in each),
            np.unique(np.concatenate([circle.evidence for circle in each])),
        )
        for name, each in joined.items()
    ]


def highlighted(text: str, shared: Runs, language: Language) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is part of a shared run."""
    text = text[:LONGEST_TEXT]
    spans = [token.span() for token in language.pattern.finditer(text) if token[1]]
    marked = np.zeros(len(text), bool)
    for start in np.flatnonzero(np.isin(_runs(text, language), shared)):
        marked[spans[start][0] : spans[start + language.run - 1][1]] = True
    at = 0
    for is_shared, characters in groupby(marked.tolist()):
        length = len(list(characters))
        yield text[at : at + length], is_shared
        at += length


class _Index:
    """Who has each run that several students have, as one bit for each student."""

    def __init__(self, texts: Sequence[Runs]) -> None:
        runs, counts = np.unique(np.concatenate(texts), return_counts=True)
        self._runs, self._students = runs[counts > 1], len(texts)
        self._bits = np.zeros((len(self._runs), (len(texts) + 7) // 8), np.uint8)
        for student, own in enumerate(texts):
            self._bits[self._rows(own), student // 8] |= 128 >> student % 8

    def holders(self, runs: Runs) -> tuple[Runs, NDArray[np.uint8]]:
        """Those of these runs that are shared, and a row of ones and zeros for each."""
        rows = self._rows(runs)
        return self._runs[rows], np.unpackbits(self._bits[rows], axis=1, count=self._students)

    def _rows(self, runs: Runs) -> NDArray[np.intp]:
        starts = np.searchsorted(self._runs, runs)
        rows: NDArray[np.intp] = starts[np.searchsorted(self._runs, runs, "right") > starts]
        return rows


@dataclass(frozen=True, slots=True)
class _Circle:
    members: NDArray[np.intp]  # those who have enough of the evidence, its own student among them
    share: float
    evidence: Runs


def _circle(runs: Runs, index: _Index, language: Language) -> _Circle | None:
    shared, held = index.holders(runs)
    overlaps = held.sum(axis=0, dtype=np.uint32)
    inside = np.flatnonzero(overlaps >= max(language.share * len(runs), language.fewest))
    if len(inside) < 2:
        return None
    held_inside = held[:, inside]
    outsiders = held.sum(axis=1, dtype=np.uint32) - held_inside.sum(axis=1, dtype=np.uint32)
    is_evidence = outsiders <= max(OUTSIDERS * (held.shape[1] - len(inside)), 1)
    members = inside[held_inside[is_evidence].sum(axis=0) >= language.fewest]
    if len(members) < 2:
        return None
    return _Circle(members, np.sort(overlaps[members])[-2] / len(runs), shared[is_evidence])


def _within_limit(texts: Iterable[str]) -> Iterator[str]:
    room = LONGEST_TEXT
    for text in texts:
        if room > 0:
            yield text[:room]
        room -= len(text)


@lru_cache(maxsize=256)
def _runs(text: str, language: Language) -> Runs:
    """A hash for each run, in order."""
    tokens = filter(None, language.pattern.findall(text))
    numbers = np.array([_number(token, language.is_code) for token in tokens], np.uint64)
    hashes = np.zeros(max(len(numbers) - language.run + 1, 0), np.uint64)
    for offset in range(language.run):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + numbers[offset : offset + len(hashes)]
    return hashes


@lru_cache(maxsize=50_000)
def _number(token: str, is_code: bool) -> int:
    if is_code and token[0] in "'\"":
        token = '"'
    elif is_code and token.isidentifier() and token not in _KEPT_NAMES:
        token = "name"
    return crc32(token.casefold().encode())
