"""A student's pages: the assignments, handing in, the released grade and asking for a regrade."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.config.term import Assignment
from autograder.errors import InputError, TriageError
from autograder.gradebook.slip_days import Balance, balance
from autograder.intake.entries import plain_name
from autograder.model.grade import Extension, StudentGrade
from autograder.model.submission import Upload
from autograder.publish.grade_view import grade_view
from autograder.publish.view import printable
from autograder.site.hand_ins import ORIGIN, HandIn, TooFast, attempts_used
from autograder.site.regrades import LONGEST_TEXT
from autograder.web.context import explain, typed_text
from autograder.web.files import attachment
from autograder.web.site.context import assignment, person, served, site

pages = Blueprint("student", __name__, url_prefix="/assignment/<assignment>")

MOST_FILES = 50
LONGEST_FILE_NAME = 200


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one student is with one assignment."""

    assignment: Assignment
    hand_ins: list[HandIn]
    elsewhere: list[datetime | None]  # the times of attempts that did not come through the site
    counting: str  # the origin of the attempt that counts, once the gradebook has them all
    extension: Extension | None
    lateness: str
    is_released: bool
    grade: StudentGrade | None  # only once it is released, so no page can show it too early

    @property
    def due(self) -> datetime | None:
        due = self.assignment.late.due
        return max(due, self.extension.until) if due and self.extension else due

    @property
    def attempts_left(self) -> int | None:
        most = self.assignment.attempts
        return most and max(most - attempts_used(self.hand_ins), 0)


def home() -> str:
    opened = (each for each in site().term.assignments if each.is_open(g.arrived))
    standings = [_standing(each, with_grade=False) for each in opened if each.name in site().served]
    return render_template("site/home.html", standings=standings, slip=_slip_days())


@pages.get("")
def page() -> ResponseReturnValue:
    return _page()


@pages.post("")
def hand_in() -> ResponseReturnValue:
    asked, state = assignment(), served()
    try:
        # Until the release, a receipt does not wait for the gradebook.
        if site().releases.is_released(asked.name) and _standing(asked).is_released:
            problem = "The grades are released, so this assignment takes no more work."
            raise InputError(asked.name, problem, "Please speak to the course staff.")
        kept = site().hand_ins.add(asked.name, person().key, _uploads(), g.arrived, asked.attempts)
    except InputError as error:
        return _page(explain(error)), 429 if isinstance(error, TooFast) else 409
    state.queue_check(kept)
    return redirect(url_for("receipts.page", receipt=kept.receipt), 303)


@pages.post("/regrade")
def regrade() -> ResponseReturnValue:
    asked, question = served().name, request.form["question"]
    grade = _standing(assignment()).grade
    if grade is None or question not in grade.scores:
        abort(409, "There is no released grade for that question.")
    try:
        site().regrades.ask(asked, person().key, question, typed_text("reason"))
    except InputError as error:
        return _page(explain(error)), 409
    flash("Your request is sent. The answer will be on this page.")
    return redirect(url_for(".page"), 303)


@pages.get("/handout")
def handout() -> ResponseReturnValue:
    return attachment(f"{assignment().name}.zip", _handout().read_bytes())


@pages.get("/notebook")
def notebook() -> ResponseReturnValue:
    name = served().edition.build.course.notebook
    with ZipFile(_handout()) as archive:
        return attachment(name, archive.read(name))


def _handout() -> Path:
    path = served().handout
    return path if path.exists() else abort(404, "The staff give out this handout themselves.")


def _page(problem: str = "") -> str:
    asked, course = assignment(), served().edition.build.course
    standing = _standing(asked)
    grade = standing.grade
    return render_template(
        "site/assignment.html",
        standing=standing,
        course=course,
        has_handout=served().handout.exists(),
        slip=_slip_days(),
        view=grade and grade_view(grade, course),
        chosen=printable(grade.chosen) if grade else "",
        regrades=site().regrades.of_student(person().key, asked.name),
        longest=LONGEST_TEXT,
        problem=problem,
    )


def _standing(asked: Assignment, *, with_grade: bool = True) -> Standing:
    """A late grade reads every earlier gradebook, so a list of assignments goes without."""
    grade, extension, receipts = None, None, []
    # A mistake in the term's files, of which staff are told, must not keep work from coming in.
    with suppress(TriageError), site().served[asked.name].open() as book:
        if key := book.members.row_of(person().key):
            grade = book.student_grade(key) if with_grade else None
            extension = book.facts(key).extension
            receipts = [each.receipt for each in book.store.attempts(key) if not each.by]
    hand_ins = site().hand_ins.of_student(person().key, asked.name)
    filed = {each.origin for each in receipts}
    is_filed = all(each.problem or each.origin in filed for each in hand_ins)
    # Someone who may still hand in must not see the hidden results.
    grace = timedelta(minutes=asked.late.grace_minutes)
    has_time = extension is not None and g.arrived <= extension.until + grace
    is_released = site().releases.is_released(asked.name) and not has_time
    return Standing(
        assignment=asked,
        hand_ins=hand_ins,
        elsewhere=[each.time for each in receipts if not each.origin.startswith(ORIGIN)],
        counting=grade.receipt.origin if grade and grade.receipt and is_filed else "",
        extension=extension,
        lateness=grade.lateness if grade and is_filed else "",
        is_released=is_released,
        grade=grade if is_released else None,
    )


def _slip_days() -> Balance | None:
    with suppress(TriageError):
        return balance(site().term, person().key) if site().term.slip_days else None
    return None


def _uploads() -> list[Upload]:
    files = [file for file in request.files.getlist("files") if file.filename]
    if not 0 < len(files) <= MOST_FILES:
        problem = f"Choose from 1 to {MOST_FILES} files. More can go in a zip."
        raise InputError("files", problem, "Nothing was handed in.")
    return [Upload(_file_name(file.filename or ""), file.read()) for file in files]


def _file_name(sent: str) -> str:
    name = PurePosixPath(sent.replace("\\", "/")).name
    name = "".join(filter(str.isprintable, plain_name(name)))[-LONGEST_FILE_NAME:]
    return name if name.strip(".") else "upload"
