"""Which row of a gradebook is whose on the term's roster.

A row is keyed as its first download named the student, so one person may have a different key in
each assignment. The roster's key is the same all term.
"""

import sqlite3
from collections import defaultdict
from functools import lru_cache

from autograder.config import LatePolicy
from autograder.config.late import TermPolicy
from autograder.gradebook.database import state_of
from autograder.gradebook.history import History
from autograder.gradebook.students import Students
from autograder.intake.matching import match_roster
from autograder.intake.roster import Roster, current_roster


def term_roster(policy: LatePolicy) -> Roster:
    path = policy.roster if isinstance(policy, TermPolicy) else None
    return current_roster(path) if path else Roster()


class Members:
    def __init__(self, db: sqlite3.Connection, policy: LatePolicy) -> None:
        self._db = db
        self._policy = policy
        self._students = Students(db)
        self._matched_at = lru_cache(maxsize=1)(self._match)

    def row_of(self, member: str) -> str | None:
        """The key of the row for the person with this key on the roster."""
        if matched := self._matched():
            return matched[0].get(member)
        rows = {key: self._students.entries(key) for key in self._students.labelled(member)}
        listed = (key for key, entries in rows.items() if member in (e.key for e in entries))
        return next(listed, member if rows.get(member) == () else None)

    def on_roster(self, key: str) -> tuple[str, ...]:
        """The roster's keys for a row: several for a group, and its own if it is on no roster."""
        matched = self._matched()
        members = matched[1].get(key) if matched else [e.key for e in self._students.entries(key)]
        if members:
            return tuple(members)
        # An LMS's number for a stranger can be the student number of someone on the roster.
        is_taken = any(entry.key == key for entry in term_roster(self._policy))
        return (f"{key} (not on the roster)" if is_taken else key,)

    def _matched(self) -> tuple[dict[str, str], dict[str, list[str]]] | None:
        return self._matched_at(state_of(self._db))

    def _match(self, state: object) -> tuple[dict[str, str], dict[str, list[str]]] | None:
        """The row of each member and the reverse, unless the stored matches already say so.

        They do not when the assignment has a roster of its own, or has not yet seen the term's.
        """
        roster = term_roster(self._policy)
        if not roster or History(self._db).is_in_force(roster):
            return None
        people = {
            person.key: (person, key)
            for key, row in self._students.everyone().items()
            for person in row.entries or filter(None, [row.own])
        }
        listed = match_roster((person for person, _ in people.values()), roster).listed
        rows = {entry.key: people[name][1] for name, found in listed.items() for entry in found}
        members = defaultdict(list)
        for member, key in rows.items():
            members[key].append(member)
        return rows, members
