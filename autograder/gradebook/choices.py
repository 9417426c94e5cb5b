"""Staff's word on what a student is graded on. It holds until they hand in something new.

Each decision is stored as one more attempt, so it can be undone like a download. Each function
returns the keys of the students whose work has changed and may need judging.
"""

import io
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath

from autograder.errors import InputError
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import Gradebook
from autograder.gradebook.history import Kind
from autograder.gradebook.scoring import is_draft
from autograder.gradebook.strays import Stray, is_set_aside
from autograder.intake.entries import FileEntry, plain_name, read_uploads
from autograder.intake.names import is_notebook
from autograder.intake.notebook import Unreadable
from autograder.intake.several import choose_work
from autograder.model.submission import Receipt, Status, Submission, Upload

_UNCHANGED = "Nothing was changed."
_LISTED = "Choose one of those listed."


def choose(
    book: Gradebook,
    key: str,
    *,
    by: str,
    attempt: int | None = None,
    prefer: str = "",
    seen: str | None = None,
) -> list[str]:
    """Grade the attempt with this id (by default the one that counts), and in it this file."""
    with book.transaction():
        book.check_seen(key, seen)
        base = _attempt(book, key, attempt)
        if prefer and prefer not in base.files:
            raise InputError(prefer, "That attempt has no such file.", _LISTED)
        choice = replace(base, prefer=prefer or base.prefer)
        submission = book.store.submission(choice)
        if submission.problem:
            raise InputError(prefer or base.receipt.origin, submission.reason, _UNCHANGED)
        text = f"Chose {submission.chosen} from {base.receipt.origin}"
        facts = book.facts(key)
        # A choice between files or attempts answers another question, and leaves a draft open.
        if is_draft(facts) and not (prefer or facts.tied):
            choice, text = replace(choice, draft_accepted=True), f"{text}, although it is a draft"
        return _for_group(book, key, base, choice, Kind.CHOICE, text, by)


def attach(
    book: Gradebook,
    key: str,
    file: Upload,
    *,
    by: str,
    attempt: int | None = None,
    seen: str | None = None,
) -> list[str]:
    """Grade this file, read as any hand-in is, with an attempt's time and helper files."""
    name = plain_name(PurePosixPath(file.path.replace("\\", "/")).name) or book.course.notebook
    try:
        uploads = read_uploads([FileEntry(name, len(file.data), partial(io.BytesIO, file.data))])
    except Unreadable as problem:
        raise InputError(name, problem.reason, _UNCHANGED) from problem
    submission = choose_work(uploads, book.course)
    if submission.problem:
        raise InputError(name, submission.reason, _UNCHANGED)
    with book.transaction():
        book.check_seen(key, seen)
        base = _attempt(book, key, attempt)
        # Beside the notebook that it replaces, so that it finds the same helper files.
        folder = PurePosixPath(base.prefer or next(filter(is_notebook, base.files), "")).parent
        placed = [replace(upload, path=str(folder / upload.path)) for upload in uploads]
        files = base.files | book.store.keep(base.receipt, placed).files
        prefer = str(folder / submission.chosen)
        choice = replace(base, files=files, prefer=prefer, refusal=None)
        return _for_group(book, key, base, choice, Kind.ATTACHMENT, f"Attached {name}", by)


def assign(book: Gradebook, wanted: str, key: str, *, by: str) -> list[str]:
    """Make a stray this student's work, with its time and any marks that it was given."""
    with book.transaction():
        book.facts(key)  # refuses an unknown student
        stray = _stray(book, wanted)
        if key == stray.key:
            raise InputError(key, "This work is already theirs.", "Add them to the roster.")
        if not stray.attempt.files:
            remedy = "Name it after the student, and give it to `triage grade`."
            raise InputError(stray.path, "The gradebook has no copy of it.", remedy)
        text = f"Gave {stray.path} to {key}"
        action = book.history.record(Kind.ASSIGNMENT, text, by, stray.id)
        if stray.key:
            _set_aside(book, stray, action, f"Staff gave this work to {key}.", text, by)
            _copy_marks(book, stray.key, key)
        receipt = stray.attempt.receipt
        # It keeps the ids that it came with, since they say which LMS it came through, if any.
        group = tuple(replace(s, key=key) if s.key == stray.key else s for s in receipt.students)
        given = replace(stray.attempt, receipt=replace(receipt, students=group))
        _decide(book, key, given, None, action, text, by)
    return [key]


def dismiss(book: Gradebook, wanted: str, *, by: str) -> list[str]:
    """Say that a stray is nobody's work."""
    with book.transaction():
        stray = _stray(book, wanted)
        text = f"Dismissed {stray.path}"
        action = book.history.record(Kind.DISMISSAL, text, by, stray.id)
        if stray.key:
            _set_aside(book, stray, action, "Staff found this to be no student's work.", text, by)
    return [stray.key] if stray.key else []


def _attempt(book: Gradebook, key: str, number: int | None) -> Attempt:
    if number is None:
        return book.store.counting(key) or book.store.keep(Receipt((), "staff"), ())
    for attempt in book.store.attempts(key):
        if attempt.id == number:
            return attempt
    raise InputError(key, f"There is no attempt {number}.", _LISTED)


def _for_group(
    book: Gradebook, key: str, base: Attempt, choice: Attempt, kind: Kind, text: str, by: str
) -> list[str]:
    keys = sorted({key, *_partners(book, base)})
    action = book.history.record(kind, f"{text}, for {', '.join(keys)}", by)
    for member in keys:
        _decide(book, member, choice, base, action, text, by)
    return keys


def _partners(book: Gradebook, attempt: Attempt) -> Iterator[str]:
    """Members of the attempt's group who have not since handed in alone or with others."""
    for student in attempt.receipt.students:
        key = book.students.row_of(student.key)
        theirs = book.store.counting(key)
        together = theirs and theirs.receipt.students == attempt.receipt.students
        if theirs and together and not is_set_aside(theirs):
            yield key


def _decide(
    book: Gradebook,
    key: str,
    work: Attempt,
    base: Attempt | None,
    action: int,
    text: str,
    by: str,
) -> None:
    theirs = {attempt.digest for attempt in book.store.attempts(key)}
    decided = Attempt(
        work.receipt,
        work.files,
        datetime.now(UTC),
        refusal=work.refusal,
        by=by or "staff",  # an attempt with no `by` is a student's own
        prefer=work.prefer,
        draft_accepted=work.draft_accepted,
        based_on=base.digest if base and base.digest in theirs else "",
    )
    book.store.hand_in(key, [decided], action)
    book.note(key, text, by)


def _stray(book: Gradebook, wanted: str) -> Stray:
    """The stray with this id, path or key. With no roster, any row can turn out to be one."""
    strays = book.strays()
    found = [s for s in strays if wanted in (s.id, s.key or s.id, s.path, s.path.rstrip("/"))]
    if not found and book.students.get(wanted):
        facts = book.facts(wanted)
        if facts.attempt and not facts.enrolment.entries and not is_set_aside(facts.attempt):
            found = [Stray(facts.attempt.receipt.origin, "", facts.attempt, wanted)]
    if len(found) != 1:
        problem = "Several files have this name." if found else "No such file is waiting."
        raise InputError(wanted, problem, "`triage assign` lists them, each with its id.")
    return found[0]


def _set_aside(book: Gradebook, stray: Stray, action: int, reason: str, text: str, by: str) -> None:
    facts = book.facts(stray.key)
    if facts.overrides or book.extensions.own(stray.key):
        problem = "It has an override or an extension, which would stop counting."
        raise InputError(stray.key, problem, "Remove that first.")
    aside = replace(stray.attempt, files={}, refusal=Submission(None, Status.SET_ASIDE, reason))
    _decide(book, stray.key, aside, stray.attempt, action, text, by)


def _copy_marks(book: Gradebook, old: str, new: str) -> None:
    """A mark counts only for the answer that it was given to, so an undo need not remove these."""
    book.db.execute(
        """INSERT INTO marks (student, question, digest, items, points, comment, marker, at, action)
        SELECT ?2, question, digest, items, points, comment, marker, at, action FROM marks
        WHERE student = ?1 AND NOT undone AND (question, digest) NOT IN (
            SELECT question, digest FROM marks WHERE student = ?2 AND NOT undone
        ) ORDER BY id""",
        (old, new),
    )
