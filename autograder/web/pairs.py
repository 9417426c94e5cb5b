"""Similarity over a gradebook: each written question, and the students' own code."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from autograder.gradebook import Gradebook
from autograder.model.submission import CellKind
from autograder.web.similarity import CODE, PROSE, Language, Runs, matches, runs_of

_WORKS = """SELECT s.key, a.work FROM students s JOIN attempts a ON a.id = s.attempt
    WHERE a.work NOT NULL ORDER BY s.key"""


@dataclass(frozen=True, slots=True)
class Pair:
    question: str  # empty for code
    students: tuple[str, str]
    share: float
    shared: Runs

    @property
    def id(self) -> str:
        """An id for the pair's URL that does not give the students' names away."""
        return sha256(repr((self.question, self.students)).encode()).hexdigest()[:12]

    @property
    def language(self) -> Language:
        return CODE if not self.question else PROSE


def texts_version(book: Gradebook) -> str:
    """A value that changes whenever any student's work changes."""
    works = book.db.execute("SELECT count(*), total(attempt) FROM students").fetchone()
    return f"{book.store.reader_edition}:{works}"


def find_pairs(book: Gradebook) -> list[Pair]:
    keys = _one_of_each_group(book)
    given = [given.cell.source for given in book.course.handout]
    pairs = []
    for question in ("", *(question.name for question in book.course.written)):
        language = PROSE if question else CODE
        texts = [runs_of(own_texts(book, key, question), language) for key in keys]
        pairs += [
            Pair(question, (keys[match.first], keys[match.second]), match.share, match.shared)
            for match in matches(texts, runs_of(given, language), language)
        ]
    return sorted(pairs, key=lambda pair: -pair.share)


def own_texts(book: Gradebook, key: str, question: str) -> list[str]:
    """The answer to a written question, or else the code that is not as it was handed out."""
    if question:
        query = "SELECT text FROM answers WHERE student = ? AND question = ?"
        return [text for (text,) in book.db.execute(query, (key, question)).fetchall()]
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
