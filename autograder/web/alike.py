"""Similarity over a gradebook: each written question, and the students' own code."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from autograder.gradebook import Gradebook
from autograder.intake.answers import PICTURE
from autograder.model.submission import CellKind
from autograder.web.similarity import CODE, PROSE, Language, Runs, rings, runs_of

_WORKS = """SELECT s.key, a.work FROM students s JOIN attempts a ON a.id = s.attempt
    WHERE a.work NOT NULL ORDER BY s.key"""


@dataclass(frozen=True, slots=True)
class Alike:
    """Students whose code, or whose answers to one question, are alike."""

    question: str  # empty for code
    students: tuple[str, ...]
    share: float
    shared: Runs  # the evidence; none if the texts are identical, but short or common
    identical: bool

    @property
    def id(self) -> str:
        """An id for the page's address that does not give the students' names away."""
        return sha256(repr((self.question, self.students)).encode()).hexdigest()[:12]

    @property
    def is_unusual(self) -> bool:
        return bool(len(self.shared))

    @property
    def language(self) -> Language:
        return PROSE if self.question else CODE


def texts_version(book: Gradebook) -> str:
    """A value that changes whenever any student's work changes."""
    return f"{book.store.reader_edition}:{hash(tuple(book.db.execute(_WORKS).fetchall()))}"


def find_alike(book: Gradebook) -> list[Alike]:
    """The most evidence first."""
    keys = _one_of_each_group(book)
    questions = ("", *(question.name for question in book.course.written))
    found = [alike for question in questions for alike in _compare(book, keys, question)]
    return sorted(found, key=lambda each: (-len(each.shared), -len(each.students)))


def _compare(book: Gradebook, keys: list[str], question: str) -> Iterator[Alike]:
    language = PROSE if question else CODE
    runs, same = [], defaultdict(list)
    for key in keys:
        texts = own_texts(book, key, question)
        runs.append(runs_of(texts, language))
        if words := "".join(sorted("".join(text.split()) for text in texts)):
            same[sha256(words.encode()).digest()].append(key)
    identical = {tuple(students) for students in same.values() if len(students) > 1}
    given = runs_of((each.cell.source for each in book.course.handout), language)
    listed = set[str]()
    for ring in rings(runs, given, language):
        students = tuple(keys[member] for member in ring.members)
        listed.update(students)
        yield Alike(question, students, ring.share, ring.shared, students in identical)
    for students in sorted(identical):
        if not listed.issuperset(students):
            yield Alike(question, students, 1, given[:0], identical=True)


def own_texts(book: Gradebook, key: str, question: str) -> list[str]:
    """The answer to a written question, or else the code that is not as it was handed out."""
    if question:
        query = "SELECT text, elsewhere, digest FROM answers WHERE student = ? AND question = ?"
        rows = book.db.execute(query, (key, question)).fetchall()
        # Every pasted picture has the same link, so the answer's digest tells them apart.
        return [PICTURE.sub(f"[picture{digest}]", text or other) for text, other, digest in rows]
    query = "SELECT work FROM attempts WHERE id = (SELECT attempt FROM students WHERE key = ?)"
    digest = book.db.execute(query, (key,)).fetchall()[0][0]
    if digest is None:
        return []
    work = book.store.work(digest)
    given = {given.cell.source for given in book.course.handout}
    code = [cell.source for cell in work.cells if cell.kind is CellKind.CODE]
    code += [
        data.decode(errors="replace") for path, data in work.files.items() if path.endswith(".py")
    ]
    return [source for source in code if source not in given]


def _one_of_each_group(book: Gradebook) -> list[str]:
    """A group hands in together, so its members are meant to be alike."""

    def groups() -> Iterator[tuple[object, str]]:
        for key, work in book.db.execute(_WORKS).fetchall():
            attempt = book.store.counting(key)
            members = attempt.receipt.students if attempt else ()
            yield (work, *sorted({key, *(member.key for member in members)})), key

    return list(dict(groups()).values())
