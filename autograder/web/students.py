"""The list of students, and the page with one student's work and staff's decisions on it."""

import unicodedata
from dataclasses import dataclass
from io import BytesIO
from pathlib import PurePosixPath

from flask import (
    Blueprint,
    Response,
    abort,
    flash,
    redirect,
    render_template,
    request,
    send_file,
    url_for,
)
from flask.typing import ResponseReturnValue

from autograder.commands.batch import choose_work
from autograder.errors import InputError
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.causes import cause_digest
from autograder.gradebook.marks_entry import Marks
from autograder.intake.names import is_notebook, is_script
from autograder.intake.notebook import Unreadable
from autograder.model.storage import load
from autograder.model.submission import Student, Upload
from autograder.publish.grade_view import grade_view
from autograder.web.context import (
    book,
    explain,
    marker,
    paged,
    review_state,
    typed_number,
    typed_text,
)
from autograder.web.marking import current
from autograder.web.notebook import notebook_page

MOST_FILES = 40  # listed for one attempt, notebooks first

# If the HTML cleaner misses something, the frame still has no script, origin or network.
_FRAME_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    "base-uri 'none'; frame-ancestors 'self'"
)
_OVERRIDDEN = "SELECT target FROM overrides WHERE student = ?"

pages = Blueprint("students", __name__)


@dataclass(frozen=True, slots=True)
class File:
    path: str
    readable: bool


@pages.get("/students")
def listing() -> ResponseReturnValue:
    wanted = request.args.get("find", "").strip()
    words = _plain(wanted).replace(",", " ").split()
    rows = book().db.execute("SELECT student FROM students ORDER BY key").fetchall()
    found = [
        student.key
        for student in (load(stored, Student) for (stored,) in rows)
        if _matches(student, words)
    ]
    if wanted and len(found) == 1:
        return redirect(url_for(".student", key=found[0]))
    return render_template(
        "students.html",
        grades=map(book().student_grade, paged(found)),
        wanted=wanted,
        total=len(found),
    )


@pages.get("/student")
def student() -> ResponseReturnValue:
    return _student_page(_key())


@pages.post("/override")
def override() -> ResponseReturnValue:
    key = _key()
    try:
        if target := request.form.get("remove"):
            book().remove_override(key, target, marker())
        else:
            points, reason = typed_number("points"), typed_text("reason")
            book().override(key, request.form["target"], points, reason, marker())
    except InputError as error:
        return _student_page(key, explain(error)), 409
    review_state().publisher.request(book())
    flash("The override is removed." if target else "The override is saved.")
    return redirect(url_for(".student", key=key), 303)


@pages.post("/choose")
def choose() -> ResponseReturnValue:
    key, file = _key(), request.files.get("repaired")
    try:
        choose_work(
            book(),
            review_state().executor(),
            key,
            by=marker(),
            attempt=request.form.get("attempt", type=int),
            prefer=request.form.get("path", ""),
            repaired=Upload(file.filename or "", file.read()) if file else None,
        )
    except InputError as error:
        return _student_page(key, explain(error)), 409
    finally:
        # The choice stands even if the grader could not start.
        review_state().publisher.request(book())
    flash("Regraded.")
    return redirect(url_for(".student", key=key), 303)


@pages.get("/file")
def file() -> ResponseReturnValue:
    upload = _upload(_attempt(_key()), request.args["path"])
    if "download" not in request.args:
        return _frame(upload)
    name = "".join(filter(str.isprintable, PurePosixPath(upload.path).name))
    return send_file(BytesIO(upload.data), "application/octet-stream", True, name, max_age=0)


@pages.get("/answer/<int:number>/notebook")
def notebook_of_answer(number: int) -> ResponseReturnValue:
    """The whole notebook, addressed by the answer's number so that the marker sees no name."""
    key = current(number).student
    attempt = book().store.counting(key) or abort(404)
    return _frame(_upload(attempt, book().student_grade(key).chosen))


def _matches(student: Student, words: list[str]) -> bool:
    """Match words in any order: one LMS writes "Lovelace, Ada" and the next "Ada Lovelace"."""
    known = _plain(" ".join((student.key, student.name, student.email, *student.ids)))
    return all(word in known for word in words)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _key() -> str:
    key = request.args["key"]
    return key if book().students.get(key) else abort(404, "There is no such student.")


def _attempt(key: str) -> Attempt:
    number = request.args.get("attempt", type=int)
    attempts = (attempt for attempt in book().store.attempts(key) if attempt.id == number)
    return next(attempts, None) or abort(404, "There is no such attempt.")


def _upload(attempt: Attempt, path: str) -> Upload:
    uploads = (upload for upload in book().store.uploads(attempt) if upload.path == path)
    return next(uploads, None) or abort(404, "That attempt has no such file.")


def _frame(upload: Upload) -> Response:
    try:
        page, kind = notebook_page(upload, book().course.handout), "text/html"
    except Unreadable as problem:
        start = upload.data[:20_000].decode(errors="replace")
        page, kind = f"{problem.reason}\n\nThe file begins:\n\n{start}", "text/plain"
    return Response(page, mimetype=kind, headers={"Content-Security-Policy": _FRAME_POLICY})


def _files(attempt: Attempt) -> list[File]:
    paths = sorted(attempt.files, key=lambda path: (not is_notebook(path), not is_script(path)))
    return [File(path, is_notebook(path) or is_script(path)) for path in paths[:MOST_FILES]]


def _student_page(key: str, problem: str = "") -> str:
    grade, counting = book().student_grade(key), book().store.counting(key)
    shown = _attempt(key) if "attempt" in request.args else counting
    files = [each.path for each in _files(shown)] if shown else []
    path = request.args.get("path") or grade.chosen
    results = grade.result.questions if grade.result else ()
    return render_template(
        "student.html",
        grade=grade,
        view=grade_view(grade, book().course),
        doubted=[(cause_digest(doubt.cause), doubt) for doubt in grade.staff_doubts],
        results={question.name: question for question in results},
        written={each.question: each for each in Marks(book()).of_student(key)},
        attempts=[(attempt, _files(attempt)) for attempt in reversed(book().store.attempts(key))],
        counting=counting,
        shown=shown,
        path=path if shown and path in shown.files else next(iter(files), ""),
        maxima=book().rules.maxima,
        overridden=[t for (t,) in book().db.execute(_OVERRIDDEN, (key,)).fetchall()],
        log=book().log(key),
        problem=problem,
    )
