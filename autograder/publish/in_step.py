"""Keeps a term's published files in step.

Slip days spent on one assignment change grades in later ones, so writing one assignment's files can
outdate another's. Each results folder holds a stamp of what its files took from the term.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.config.late import TermPolicy
from autograder.config.term import load_term
from autograder.errors import TriageError
from autograder.gradebook import Gradebook
from autograder.gradebook.attempts import digest_of
from autograder.gradebook.enrol import follow_roster
from autograder.gradebook.members import term_roster
from autograder.model.storage import dump
from autograder.publish import GRADES

STAMP = ".term"  # two lines: a digest of the settings, and one of who is how late

_log = logging.getLogger(__name__)


@contextmanager
def others_in_step(book: Gradebook, write: Callable[[Gradebook], None]) -> Iterator[None]:
    """Wrap the writing of this book's files. `write` is then given each book that this outdates."""
    if not (policy := _in_term(book)):
        yield
        return
    follow_roster(book)
    stamp = _stamp(book, policy)  # first, so that a change during the writing is not taken as shown
    yield
    if stamp == _saved(book):
        return
    others = (each for each in load_term(policy.term).assignments if each.name != book.course.name)
    followed = [_follow(each.folder, write) for each in others if (each.results / GRADES).exists()]
    if all(followed):
        _save(book, stamp)


def settings_changed(book: Gradebook) -> bool:
    """Whether the term was edited after this book's files were written."""
    policy, written = _in_term(book), (book.folder / GRADES).exists()
    return bool(policy and written and _saved(book)[:1] != [_settings(policy)])


def _follow(folder: Path, write: Callable[[Gradebook], None]) -> bool:
    """A fault in another assignment must not fail this one. False makes the next write retry."""
    try:
        config = load_config(folder)
        with Gradebook.open(config.results, ensure_built(config).course, config.late) as book:
            follow_roster(book)
            if (policy := _in_term(book)) and (stamp := _stamp(book, policy)) != _saved(book):
                write(book)
                _save(book, stamp)
    except TriageError as error:
        _log.warning("The results in %s may be out of date. %s", folder.name, error)
        return False
    return True


def _in_term(book: Gradebook) -> TermPolicy | None:
    policy = book.policy
    return policy if isinstance(policy, TermPolicy) and policy.counts(book.folder) else None


def _stamp(book: Gradebook, policy: TermPolicy) -> list[str]:
    late = book.late_students() if policy.slip_days else {}
    return [_settings(policy), digest_of(dump(late))]


def _settings(policy: TermPolicy) -> str:
    term = load_term(policy.term)
    # Paths are left out, so that moving the term's folder changes nothing.
    deadlines = [
        [each.slip_days, *(v for v in vars(each.late).values() if not isinstance(v, Path))]
        for each in term.assignments
    ]
    return digest_of(dump((deadlines, term_roster(policy))))


def _saved(book: Gradebook) -> list[str]:
    path = book.folder / STAMP
    return path.read_text(encoding="utf-8").split() if path.exists() else []


def _save(book: Gradebook, stamp: list[str]) -> None:
    (book.folder / STAMP).write_text("\n".join(stamp), encoding="utf-8")
