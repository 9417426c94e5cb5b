"""Which answers are still to be searched for hints, and storing what a search found."""

from collections.abc import Iterator

from autograder.gradebook.book import Gradebook
from autograder.model.finding import Findings
from autograder.model.grade import StudentGrade
from autograder.model.result import Result
from autograder.model.storage import dump, load


def may_be_ours(question: str, grade: StudentGrade) -> bool:
    """Whether the loss may be our fault, so that a hint could blame the student wrongly."""
    return question in grade.provisional or question in grade.awards


def unsearched(book: Gradebook) -> list[tuple[str, str]]:
    """The digest of each piece of work that counts, with each question that it lost points on."""
    full, waiting = str(book.course.autograded_points), []
    for work, earned in _judged(book):
        if earned != full and (result := book.store.result(work)):
            lost = result.questions_losing_points - book.store.findings(work).keys()
            waiting += [(work, question) for question in sorted(lost)]
    return waiting


def passed(book: Gradebook, question: str) -> Iterator[str]:
    """The work that passes this question, in an order that owes nothing to when it was graded."""
    for work, _ in _judged(book):
        if (result := book.store.result(work)) and result.question(question).passed:
            yield work


def record(book: Gradebook, work: str, question: str, findings: Findings) -> None:
    row = (work, book.store.judge_edition, question, dump(findings))
    book.db.execute("INSERT OR IGNORE INTO findings VALUES (?, ?, ?, ?)", row)


def carry_over(book: Gradebook, edition: str, question: str) -> None:
    """Keep what an edition found, where today's has only one more known mistake in `question`.

    The results that lose that question are left behind, since they may now name the mistake.
    """
    now = book.store.judge_edition
    with book.transaction():
        book.db.execute(
            "INSERT OR IGNORE INTO findings SELECT work, ?, question, findings FROM findings"
            " WHERE edition = ?",
            (now, edition),
        )
        query = "SELECT work, result FROM results WHERE edition = ? AND failure = ''"
        for work, stored in book.db.execute(query, (edition,)).fetchall():
            if (result := load(stored, Result)).question(question).passed:
                book.store.record(work, result)


def _judged(book: Gradebook) -> list[tuple[str, str]]:
    return book.db.execute(
        "SELECT DISTINCT r.work, r.earned FROM students s JOIN attempts a ON a.id = s.attempt"
        " JOIN results r ON r.work = a.work AND r.edition = ?"
        " WHERE r.failure = '' AND NOT s.tied ORDER BY r.work",
        (book.store.judge_edition,),
    ).fetchall()
