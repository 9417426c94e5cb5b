"""Give each student one row, in whatever order the downloads and the roster arrive.

A row takes its key from the first download that has the student's work. Until there is one, it
takes the roster's key. The roster is stored, and everyone is matched against it on each run.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import reduce

from autograder.config.names import TERM_FILE
from autograder.gradebook.book import AUTOMATIC, Gradebook
from autograder.gradebook.members import term_roster
from autograder.gradebook.policy import kindest
from autograder.gradebook.strays import is_set_aside
from autograder.gradebook.students import Enrolment
from autograder.intake.matching import Matching, match_roster, same_person
from autograder.model.submission import Student

Row = tuple[Student, Enrolment]

_KEPT = ("attempts", "arrivals", "overrides", "settlements", "credits", "extensions", "marks")


def enrol(book: Gradebook, arrivals: Iterable[Student] = (), source: str = "") -> dict[str, str]:
    """Give everyone a row. Returns the row's key for each key in the download at `source`."""
    with book.transaction():
        roster = next(book.history.rosters(), ())
        rows = book.students.everyone()
        aliases = dict(book.db.execute("SELECT name, student FROM aliases"))
        senders = {key: row.own for key, row in rows.items() if row.own}
        holders = {label: key for key, sender in senders.items() for label in sender.ids}
        keys, moved = {}, {}
        for student in arrivals:
            key = aliases.get(student.key, student.key)
            if key not in senders and (known := _same_number(student, holders, senders)):
                key = aliases[student.key] = moved[student.key] = known
            keys[student.key] = key
            senders[key] = _updated(senders.get(key, student), student)
            holders |= dict.fromkeys(student.ids, key)

        matching = match_roster(senders.values(), roster)
        twins = _twins(book, matching, senders, roster, source, set(keys.values()))
        if twins:
            matching = match_roster([s for s in senders.values() if s.key not in twins], roster)
        _save(book, rows, _with_worksheet(book, _rows(matching, senders, roster)), bool(roster))
        for name, key in twins.items():
            _alias(book, name, key, "the roster")
        for name, key in moved.items():
            _alias(book, name, key, "the student number")
    return {name: twins.get(key, key) for name, key in keys.items()}


def follow_roster(book: Gradebook) -> list[str]:
    """Take in the term's roster if it has changed. Returns what staff should be told."""
    roster = term_roster(book.policy)
    if not roster or book.history.is_latest_from_term(roster):
        return []
    with book.transaction():
        news = set_roster(book, roster, TERM_FILE)
        enrol(book)
    return news


def set_roster(book: Gradebook, roster: Sequence[Student], source: str = "") -> list[str]:
    """Store a roster, and name whoever it drops. Call `enrol` afterwards."""
    before = next(book.history.rosters(), ())
    book.history.record_roster(roster, source)
    gone = [each.name or each.key for each in match_roster(roster, before).absent]
    more = f" and {len(gone) - 10:,} more" if gone[10:] else ""
    return [f"No longer on the roster: {'; '.join(gone[:10])}{more}."] if gone else []


def forget_senders(book: Gradebook, keys: Iterable[str]) -> None:
    """Forget what an undone download said of these students. Call `enrol` afterwards."""
    rows = book.students.everyone()
    for key in keys:
        named = [
            student
            for attempt in book.store.attempts(key)
            for student in attempt.receipt.students
            if not attempt.by and book.students.row_of(student.key) == key
        ]
        aliases = book.db.execute("SELECT name FROM aliases WHERE student = ?", (key,)).fetchall()
        unused = {name for (name,) in aliases} - {student.key for student in named}
        book.db.executemany("DELETE FROM aliases WHERE name = ?", [(name,) for name in unused])
        own = reduce(_updated, named, Student(key)) if named else None
        entries = rows[key].entries if len(rows[key].entries) == 1 else ()  # not a group's
        if own != rows[key].own:
            book.students.save(own or book.facts(key).student, Enrolment(own, entries))


def follow_renames(book: Gradebook, source: str, present: set[str]) -> None:
    """When staff rename an unmatched file after a student, merge its row into that student's."""
    with book.transaction():
        rows = book.students.everyone()
        for key, row in rows.items():
            if not (row.unlisted and row.own == Student(key)):
                continue
            counting = book.store.counting(key)
            if _sources(book, key, source, present) or (counting and is_set_aside(counting)):
                continue
            heirs = book.db.execute(
                "SELECT DISTINCT new.student FROM attempts old JOIN attempts new USING (work)"
                " WHERE old.student = ?1 AND new.student != ?1 AND new.turn > old.turn",
                (key,),
            ).fetchall()
            if len(heirs) == 1 and rows[heirs[0][0]].entries:
                _fold(book, key, heirs[0][0])


def _updated(known: Student, seen: Student) -> Student:
    ids = tuple(dict.fromkeys((*known.ids, *seen.ids)))
    return Student(known.key, seen.name or known.name, seen.email or known.email, ids)


def _same_number(student: Student, holders: dict[str, str], senders: dict[str, Student]) -> str:
    """The row of someone who is keyed by their email address, and has changed it."""
    if not student.email:
        return ""
    keys = (holders[label] for label in student.ids if label in holders)
    return next((key for key in keys if same_person(student, senders[key])), "")


def _twins(
    book: Gradebook,
    matching: Matching,
    senders: dict[str, Student],
    roster: Sequence[Student],
    source: str,
    present: set[str],
) -> dict[str, str]:
    """Map each duplicate key to the student's main key, where the roster shows them to be one.

    For example, a late file `aquill.ipynb` may come from Canvas's user 4711. Keys are not merged
    when they occur in the same download, or when an LMS tells them apart: those may be two people.
    """
    if not roster:
        return {}
    by_sources = defaultdict(list)
    for key in matching.unmatched:
        by_sources[_sources(book, key, source, present)].append(senders[key])
    claimants = defaultdict(list)
    for each in (matching, *(match_roster(group, roster) for group in by_sources.values())):
        for key, entries in each.listed.items():
            claimants[entries].append(key)

    twins: dict[str, str] = {}
    for keys in (keys for keys in claimants.values() if len(keys) > 1):
        first, *others = sorted(keys, key=lambda key: senders[key] == Student(key))
        sources = [each for key in keys for each in _sources(book, key, source, present)]
        if len(set(sources)) == len(sources) and all(senders[k] == Student(k) for k in others):
            twins |= dict.fromkeys(others, first)
    return twins


def _sources(book: Gradebook, key: str, source: str, present: set[str]) -> frozenset[str]:
    """The downloads that, as far as we know, hold this student's work now."""
    earlier = {attempt.source for attempt in book.store.attempts(key)} - {source, ""}
    return frozenset(earlier | {source} if key in present else earlier)


def _rows(matching: Matching, senders: dict[str, Student], roster: Sequence[Student]) -> list[Row]:
    unlisted = matching.unmatched if roster else {}
    rows = [
        (student, Enrolment(senders[key], matching.listed.get(key, ()), unlisted.get(key, "")))
        for key, student in matching.students.items()
    ]
    taken = {entry.key for entries in matching.listed.values() for entry in entries}
    absent = (Enrolment(entries=(entry,)) for entry in roster if entry.key not in taken)
    return [*rows, *zip(matching.absent, absent, strict=True)]


def _with_worksheet(book: Gradebook, rows: list[Row]) -> list[Row]:
    """What Moodle said of the hand-ins still holds when a plain roster replaces its worksheet."""
    sheets = (each for each in book.history.rosters() if any(entry.worksheet for entry in each))
    listed = match_roster((student for student, _ in rows), next(sheets, ())).listed
    return [
        (student, replace(enrolment, worksheet=kindest(listed.get(student.key, ()))))
        for student, enrolment in rows
    ]


def _save(book: Gradebook, old: dict[str, Enrolment], new: list[Row], has_roster: bool) -> None:
    """Save the new rows. What staff decided on a row that no download names moves to its heir."""
    senders = {student.key for student, enrolment in new if enrolment.own}
    waiting = {
        key: row.entries[0] if row.entries else book.facts(key).student
        for key, row in old.items()
        if not row.own and (row.entries or key not in senders)
    }
    heirs = _heirs(waiting, new)
    for key, student in waiting.items():
        if key in heirs:
            book.students.save(*heirs[key])
            _fold(book, key, heirs[key][0].key)
        elif key in senders:
            continue
        elif _has_history(book, key):
            unlisted = Enrolment(unlisted="Not on the roster." if has_roster else "")
            book.students.save(replace(student, key=key), unlisted)
        else:
            book.db.execute("DELETE FROM log WHERE student = ?", (key,))
            book.db.execute("DELETE FROM students WHERE key = ?", (key,))
    for row in new:
        book.students.save(*row)


def _alias(book: Gradebook, name: str, key: str, evidence: str) -> None:
    _fold(book, name, key)
    book.db.execute("INSERT INTO aliases VALUES (?, ?)", (name, key))
    book.note(key, f"Filed the work handed in as {name} here, going by {evidence}", AUTOMATIC)


def _heirs(waiting: dict[str, Student], new: list[Row]) -> dict[str, Row]:
    """The new row for each student who is in no download, whose key may have changed."""
    homes = {row[0].key: row for row in new if not row[1].entries}
    homes |= {entry.key: row for row in new for entry in row[1].entries}
    people = [each for student, enrolment in new for each in enrolment.entries or (student,)]
    listed = {entry.key for _, enrolment in new for entry in enrolment.entries}
    heirs = {key: homes[entry.key] for key, entry in waiting.items() if entry.key in listed}
    lost = {entry.key: key for key, entry in waiting.items() if key not in heirs}
    found = match_roster((waiting[key] for key in lost.values()), people)
    return heirs | {lost[name]: homes[same[0].key] for name, same in found.listed.items()}


def _has_history(book: Gradebook, key: str) -> bool:
    """Whether the row holds any work, or anything that staff decided."""
    queries = (f"SELECT 1 FROM {table} WHERE student = ?" for table in _KEPT)
    return any(book.db.execute(query, (key,)).fetchone() for query in queries)


def _fold(book: Gradebook, old: str, new: str) -> None:
    """Move all that is stored under one key to another."""
    if old == new:
        return
    query = "SELECT until FROM extensions WHERE student IN (?, ?)"
    deadlines = [until for (until,) in book.db.execute(query, (old, new))]
    for table in (*_KEPT, "aliases", "log"):
        book.db.execute(f"UPDATE OR REPLACE {table} SET student = ? WHERE student = ?", (new, old))
    if deadlines:
        latest = max(deadlines, key=datetime.fromisoformat)
        book.db.execute("UPDATE extensions SET until = ? WHERE student = ?", (latest, new))
    book.db.execute("DELETE FROM students WHERE key = ?", (old,))
    if book.store.attempts(new):
        book.store.read_latest(new)
