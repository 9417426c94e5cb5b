"""The pages for marking one question across the class."""

from collections import Counter
from fractions import Fraction

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook.marks_entry import LONGEST_COMMENT, Judgement, Marks, Written
from autograder.intake.answers import DOUBTS
from autograder.intake.table import read_number
from autograder.model.course import WrittenQuestion
from autograder.model.storage import show_points
from autograder.web.context import (
    book,
    explain,
    marker,
    paged,
    review_state,
    typed_number,
    typed_text,
)
from autograder.web.queue import Claims, Queue

LONGEST_TRAIL = 40  # saves that can be undone; the trail lives in a cookie
COMMENTS_OFFERED = 200

pages = Blueprint("marking", __name__)


@pages.get("/")
def overview() -> ResponseReturnValue:
    queues = [Queue.of(book(), question) for question in Marks(book()).questions.values()]
    _claims().release()
    return render_template(
        "overview.html", course=book().course, queues=queues, stale=book().store.unread()
    )


@pages.get("/next")
def next_answer() -> ResponseReturnValue:
    return _move_on(_question(), request.args.get("after", type=int))


@pages.get("/answer/<int:number>")
def answer(number: int) -> ResponseReturnValue:
    written = current(number)
    return _answer_page(written, written.judgement or Judgement())


@pages.post("/answer/<int:number>")
def save(number: int) -> ResponseReturnValue:
    typed = typed_text("points")
    draft = Judgement(
        tuple(request.form.getlist("item")), read_number(typed), typed_text("comment")
    )
    with book().transaction():
        marks, written = Marks(book()), current(number)
        try:
            _check(marks, written, draft)
        except InputError as error:
            return _answer_page(written, draft, explain(error)), 409
        question = marks.questions[written.question]
        if draft != written.judgement:
            action = marks.save([(each, draft) for each in marks.sharing(written)], marker())
            _remember(action, number)
            flash(f"Saved {show_points(draft.worth(question))} of {show_points(question.points)}.")
        onward = _move_on(question, number)
    review_state().publisher.request(book())
    return onward


@pages.post("/undo")
def undo() -> ResponseReturnValue:
    if not session.get("trail"):
        abort(409, "There is nothing to undo.")
    *earlier, (action, number) = session["trail"]
    Marks(book()).undo(action)
    session["trail"] = earlier
    review_state().publisher.request(book())
    flash("Undone.")
    return redirect(url_for(".answer", number=number) if number else url_for(".overview"), 303)


@pages.get("/untouched")
def untouched() -> ResponseReturnValue:
    return _untouched_page(_question())


@pages.post("/untouched")
def confirm_untouched() -> ResponseReturnValue:
    question, seen = _question(), set(request.form["answers"].split())
    try:
        judgement = Judgement((), typed_number("points"), typed_text("comment"))
        with book().transaction():
            marks = Marks(book())
            slots = [slot for slot in Queue.of(book(), question).untouched if str(slot.id) in seen]
            blanks = filter(None, (marks.answer(slot.id) for slot in slots))
            action = marks.save([(blank, judgement) for blank in blanks], marker())
    except InputError as error:
        return _untouched_page(question, explain(error)), 409
    if slots:
        _remember(action, 0)
    review_state().publisher.request(book())
    flash(f"Marked {len(slots):,} untouched in {question.name}.")
    return redirect(url_for(".overview"), 303)


@pages.get("/answers")
def listing() -> ResponseReturnValue:
    marks, queue = Marks(book()), _queue(_question())
    item = request.args.get("item")
    slots = [slot for slot in queue.slots if item is None or item in slot.items]
    return render_template(
        "answers.html",
        queue=queue,
        rows=[(slot, marks.answer(slot.id)) for slot in paged(slots)],
        item=next((each for each in queue.question.rubric if each.key == item), None),
        doubts=DOUBTS,
        total=len(slots),
    )


@pages.get("/rubric")
def rubric() -> ResponseReturnValue:
    return _rubric_page(_question())


@pages.post("/rubric")
def change_rubric() -> ResponseReturnValue:
    question = _question()
    try:
        with book().transaction():
            Marks(book()).set_points(question.name, _edited_points(question), marker())
    except InputError as error:
        return _rubric_page(question, explain(error)), 409
    review_state().publisher.request(book())
    flash("The rubric is saved, and every mark follows it.")
    return redirect(url_for(".next_answer", question=question.name), 303)


def current(number: int) -> Written:
    written = Marks(book()).answer(number) if number.bit_length() < 64 else None
    return written or abort(404, "That answer is no longer in the gradebook.")


def _question() -> WrittenQuestion:
    questions = Marks(book()).questions
    return questions.get(request.args["question"]) or abort(404, "There is no such question.")


def _queue(question: WrittenQuestion) -> Queue:
    return Queue.of(book(), question, by_name=session["by_name"])


def _claims() -> Claims:
    return Claims(book(), session["seat"], marker())


def _remember(action: int, number: int) -> None:
    session["trail"] = [*session.get("trail", []), (action, number)][-LONGEST_TRAIL:]


def _check(marks: Marks, written: Written, draft: Judgement) -> None:
    seen = request.form["version"]
    if not seen.startswith(f"{written.digest}-"):
        problem = "The student's answer changed while you were reading. Yours is not saved yet."
        raise InputError("", problem, "Read the new one below.")
    if seen != written.version and draft != written.judgement:
        who = written.saved.by if written.saved else "Someone"
        problem = f"{who} changed this mark while you were reading. Yours is not saved yet."
        raise InputError("", problem, "Save again to replace theirs, or skip to keep it.")
    if typed_text("points"):
        typed_number("points")
    elif not draft.items:  # or a stray Enter would save a zero
        raise InputError("", "Nothing is ticked.", "Tick an item, or press 0 for no credit.")
    marks.check(written.question, draft)


def _move_on(question: WrittenQuestion, after: int | None) -> ResponseReturnValue:
    with book().transaction():
        queue = _queue(question)
        number = _claims().next(queue, after)
    if number is not None:
        return redirect(url_for(".answer", number=number), 303)
    if queue.untouched:
        return redirect(url_for(".untouched", question=question.name), 303)
    rest = "other markers have the rest open" if queue.to_read else "every answer is marked"
    flash(f"In {question.name}, {rest}.")
    return redirect(url_for(".overview"), 303)


def _answer_page(written: Written, draft: Judgement, problem: str = "") -> str:
    marks = Marks(book())
    question = marks.questions[written.question]
    with book().transaction():
        holder = _claims().open(written)
    trail = list(dict.fromkeys(number for _, number in session.get("trail", []) if number))
    earlier = trail[: trail.index(written.id)] if written.id in trail else trail
    return render_template(
        "answer.html",
        queue=Queue.of(book(), question),
        written=written,
        draft=draft,
        problem=problem,
        holder=holder,
        doubt=DOUBTS.get(written.answer.place),
        sharing=len(marks.sharing(written)),
        lapsed=None if written.saved else marks.lapsed(written),
        overrides=book().student_grade(written.student).overrides,
        comments=marks.comments(question.name, COMMENTS_OFFERED, keyed=9),
        longest_comment=LONGEST_COMMENT,
        previous=earlier[-1] if earlier else None,
    )


def _untouched_page(question: WrittenQuestion, problem: str = "") -> str:
    given = book().course.handout[question.first_cell : question.end_cell]
    return render_template("untouched.html", queue=_queue(question), given=given, problem=problem)


def _rubric_page(question: WrittenQuestion, problem: str = "") -> str:
    queue = Queue.of(book(), question)
    given = next(each for each in book().course.written if each.name == question.name)
    uses = Counter(key for slot in queue.marked for key in slot.items)
    return render_template("rubric.html", queue=queue, given=given, uses=uses, problem=problem)


def _edited_points(question: WrittenQuestion) -> dict[str, Fraction]:
    """Only the fields that were edited, so a stale page undoes nobody's change."""
    return {
        item.key: typed_number(f"points:{item.key}")
        for item in question.rubric
        if request.form.get(f"points:{item.key}") != request.form.get(f"shown:{item.key}")
    }
