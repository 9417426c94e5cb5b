"""Pairs of students whose texts are unusually alike. It informs a person and changes no score.

A text is the set of its runs of tokens. In code every name is the same token and comments are
dropped, so renaming and reformatting hide nothing. Runs that the course gave out, or that much of
the class has, are no evidence. Only students who share a rare run are ever compared.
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
COMMON_SHARE = 0.02  # a run is common when more than this share of the class has it
COMMON_BETWEEN = (3, 40)  # the least and the most that this limit can be, in students
PARTNERS = 2  # listed for each student, so ten who share a text do not make 45 pairs

_KEPT_NAMES = frozenset([*keyword.kwlist, *dir(builtins)])


@dataclass(frozen=True, slots=True)
class Language:
    pattern: re.Pattern[str]  # its first group is a token
    run: int  # tokens in a run
    fewest: int  # rare runs that a pair must share
    share: float  # how much of the shorter text they must share, rare or not
    is_code: bool


PROSE = Language(re.compile(r"([\u3040-\u9fff]|[^\W_]+)"), 4, 10, 0.4, is_code=False)
CODE = Language(
    re.compile(
        r'''\#.*|"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)'''
        r"""|("[^"\n]*"?|'[^'\n]*'?|\.?\w+|[^\s\w])"""
    ),
    run=10,
    fewest=80,
    share=0.65,
    is_code=True,
)


@dataclass(frozen=True, slots=True)
class Match:
    first: int  # positions among the texts
    second: int
    share: float  # of the shorter text's own runs
    shared: Runs


def runs_of(texts: Iterable[str], language: Language) -> Runs:
    """The distinct runs in one student's cells. No run spans two cells, so order is ignored."""
    found = [_runs(text, language) for text in _within_limit(texts)]
    return np.unique(np.concatenate([np.empty(0, np.uint64), *found]))


def matches(texts: Sequence[Runs], given: Runs, language: Language) -> list[Match]:
    """Most alike first."""
    own = [runs[~np.isin(runs, given, assume_unique=True)] for runs in texts]
    if len(own) < 2:
        return []
    index = _RareIndex(own)
    found: dict[tuple[int, int], Match] = {}
    for one, runs in enumerate(own):
        counts = np.bincount(index.holders(index.rare(runs)), minlength=len(own))
        counts[one] = 0
        suspects = np.flatnonzero(counts >= language.fewest)
        for other in suspects[np.argsort(-counts[suspects], kind="stable")][:PARTNERS]:
            both = np.intersect1d(runs, own[other], assume_unique=True)
            share = len(both) / min(len(runs), len(own[other]))
            if share >= language.share:
                first, second = sorted((one, int(other)))
                found[first, second] = Match(first, second, share, index.rare(both))
    return sorted(found.values(), key=lambda match: (-match.share, -len(match.shared)))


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


class _RareIndex:
    """Who holds each run that several students have, but not many."""

    def __init__(self, texts: Sequence[Runs]) -> None:
        runs = np.concatenate(texts)
        order = np.argsort(runs)
        self._holders = np.repeat(np.arange(len(texts), dtype=np.int32), [*map(len, texts)])[order]
        values, starts, counts = np.unique(runs[order], return_index=True, return_counts=True)
        keep = (counts > 1) & (counts <= np.clip(COMMON_SHARE * len(texts), *COMMON_BETWEEN))
        self._runs, self._starts, self._counts = values[keep], starts[keep], counts[keep]

    def rare(self, runs: Runs) -> Runs:
        if not len(self._runs):
            return runs[:0]
        nearest = np.searchsorted(self._runs, runs).clip(max=len(self._runs) - 1)
        found: Runs = runs[self._runs[nearest] == runs]
        return found

    def holders(self, rare: Runs) -> NDArray[np.int32]:
        at = np.searchsorted(self._runs, rare)
        counts = self._counts[at]
        # The concatenation of range(start, start + count) for each run.
        shifts = np.repeat(self._starts[at] - (np.cumsum(counts) - counts), counts)
        holders: NDArray[np.int32] = self._holders[shifts + np.arange(counts.sum())]
        return holders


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
