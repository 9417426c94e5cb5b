"""The pages for marking one question across the class."""

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook.answers import origin_of
from autograder.gradebook.comments import comments_on
from autograder.gradebook.marks_entry import LONGEST_COMMENT, Judgement, Marks, Written
from autograder.gradebook.rubric import Rubric
from autograder.intake.answers import DOUBTS, find_answers
from autograder.intake.displays import SavedNotebook
from autograder.intake.table import read_number
from autograder.model.storage import show_points
from autograder.web.cells import definitions
from autograder.web.context import (
    asked_rubric,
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
    return _move_on(asked_rubric(), request.args.get("after", type=int))


@pages.get("/answer/<int:number>")
def answer(number: int) -> ResponseReturnValue:
    written = _current(number)
    return _answer_page(written, written.judgement or Judgement())


@pages.get("/answer/<int:number>/notebook")
def whole_notebook(number: int) -> ResponseReturnValue:
    """A piece of a page, addressed by the answer's number so that the marker sees no name."""
    return render_template("notebook.html", notebook=_notebook(_current(number)))


@pages.post("/answer/<int:number>")
def save(number: int) -> ResponseReturnValue:
    typed = typed_text("points")
    draft = Judgement(
        tuple(request.form.getlist("item")), read_number(typed), typed_text("comment")
    )
    with book().transaction():
        marks, written = Marks(book()), _current(number)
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
    return _untouched_page(asked_rubric())


@pages.post("/untouched")
def confirm_untouched() -> ResponseReturnValue:
    question, seen = asked_rubric(), set(request.form["answers"].split())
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
    marks, queue = Marks(book()), _queue(asked_rubric())
    item = request.args.get("item")
    slots = [slot for slot in queue.slots if item is None or item in slot.items]
    return render_template(
        "answers.html",
        queue=queue,
        rows=[(slot, marks.answer(slot.id)) for slot in paged(slots)],
        item=next((each for each in queue.question.items if each.key == item), None),
        doubts=DOUBTS,
        total=len(slots),
    )


def _current(number: int) -> Written:
    written = Marks(book()).answer(number) if number.bit_length() < 64 else None
    return written or abort(404, "That answer is no longer in the gradebook.")


def _notebook(written: Written) -> SavedNotebook:
    origin = origin_of(book().db, written.student) or abort(404, "That answer has no file.")
    return origin.open(book().db, book().course, review_state().course_file)


def _queue(question: Rubric) -> Queue:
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
    if request.form["rubric"] != marks.questions[written.question].version:
        problem = "The rubric changed while you were reading. Your mark is not saved yet."
        raise InputError("", problem, "Check the items and the points, then save again.")
    if typed_text("points"):
        typed_number("points")
    elif not draft.items:  # or a stray Enter would save a zero
        remedy = "Tick an item, or press 0 for no credit or F for full credit."
        raise InputError("", "Nothing is ticked.", remedy)
    marks.check(written.question, draft)


def _move_on(question: Rubric, after: int | None) -> ResponseReturnValue:
    with book().transaction():
        queue = _queue(question)
        number = _claims().next(queue, after)
    if number is not None:
        return redirect(url_for(".answer", number=number), 303)
    if queue.untouched:
        return redirect(url_for(".untouched", question=question.name), 303)
    left = {slot.notebook for slot in queue.to_read}
    holders = {who for held, who in _claims().others(question.name).items() if held in left}
    rest = (
        f"the rest are open with {', '.join(sorted(holders))}" if left else "every answer is marked"
    )
    flash(f"In {question.name}, {rest}.")
    return redirect(url_for(".overview"), 303)


def _answer_page(written: Written, draft: Judgement, problem: str = "") -> str:
    marks = Marks(book())
    question = marks.questions[written.question]
    with book().transaction():
        holder = _claims().open(written)
    trail = list(dict.fromkeys(number for _, number in session.get("trail", []) if number))
    earlier = trail[: trail.index(written.id)] if written.id in trail else trail
    notebook = _notebook(written)
    found = find_answers(notebook.cells, book().course)[written.question]
    return render_template(
        "answer.html",
        shown=notebook.shown(found.parts),
        elsewhere=notebook.shown(found.other_parts),
        definitions=definitions(notebook.cells),
        reference=review_state().references.of(question.name),
        added=session.pop("added_item", None),
        queue=Queue.of(book(), question),
        written=written,
        judgement=draft,
        problem=problem,
        holder=holder,
        doubt=DOUBTS.get(written.answer.place),
        sharing=len(marks.sharing(written)),
        lapsed=None if written.saved else marks.lapsed(written),
        overrides=book().student_grade(written.student).overrides,
        comments=comments_on(book().db, question.name),
        longest_comment=LONGEST_COMMENT,
        previous=earlier[-1] if earlier else None,
    )


def _untouched_page(question: Rubric, problem: str = "") -> str:
    given = [each.cell for each in book().course.handout if each.question == question.name]
    return render_template("untouched.html", queue=_queue(question), given=given, problem=problem)
