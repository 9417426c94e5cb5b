"""Building a question's rubric while marking it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from secrets import token_hex

from flask import Blueprint, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.errors import InputError
from autograder.gradebook.rubric import LONGEST_ITEM, Rubric, save_rubric
from autograder.model.course import RubricItem, WrittenQuestion
from autograder.model.storage import show_points
from autograder.web.context import (
    asked_rubric,
    book,
    explain,
    marker,
    review_state,
    typed_number,
    typed_text,
)
from autograder.web.queue import Queue

pages = Blueprint("rubrics", __name__)


@pages.get("/rubric")
def rubric() -> ResponseReturnValue:
    return _page()


@pages.post("/rubric")
def change() -> ResponseReturnValue:
    """Save every edited field and any new item, then do what the pressed button says."""
    action, _, key = request.form.get("action", "").partition(":")
    try:
        with book().transaction():
            edited = _edited(asked_rubric())
            added = _new_item()
            changed = _arranged(_with(edited, added) if added else edited, action, key)
            save_rubric(book().db, _given(changed), changed, marker())
    except InputError as error:
        return _page(explain(error)), 409
    review_state().publisher.request(book())
    flash("The rubric is saved, and every mark follows it.")
    answer = request.args.get("answer", type=int)
    if action == "tick" and added:
        session["added_item"] = added.key
    elif action:
        return redirect(url_for(".rubric", question=changed.name, answer=answer), 303)
    if answer:
        return redirect(url_for("marking.answer", number=answer), 303)
    return redirect(url_for("marking.next_answer", question=changed.name), 303)


def _given(rubric: Rubric) -> WrittenQuestion:
    return next(each for each in book().course.written if each.name == rubric.name)


def _edited(rubric: Rubric) -> Rubric:
    items = tuple(
        RubricItem(
            item.key,
            _field(f"text:{item.key}", item.text, item.text, typed_text),
            _field(f"points:{item.key}", item.points, show_points(item.points), typed_number),
        )
        for item in rubric.items
    )
    counts = "down" if rubric.counts_down else "up"
    counts_down = _field("counts", counts, counts, typed_text) == "down"
    return replace(rubric, items=items, counts_down=counts_down)


def _field[T](name: str, value: T, as_text: str, read: Callable[[str], T]) -> T:
    """Only an edited field is taken from the form, so a stale page undoes nobody's change."""
    typed, shown = request.form.get(name), request.form.get(f"shown:{name}")
    if typed == shown:
        return value
    if as_text.split() not in ((shown or "").split(), (typed or "").split()):
        problem = f"Someone changed “{shown}” to “{as_text}” while your page was open."
        raise InputError(name, problem, "Nothing is saved yet. Save again to replace theirs.")
    return read(name)


def _new_item() -> RubricItem | None:
    if not (typed_text("new_text") or typed_text("new_points")):
        return None
    return RubricItem(token_hex(4), typed_text("new_text"), typed_number("new_points"))


def _with(rubric: Rubric, added: RubricItem) -> Rubric:
    """A rubric that begins with a deduction has only the full points to take it from."""
    is_first = not (rubric.items or rubric.removed)
    counts_down = rubric.counts_down or (is_first and added.points < 0)
    return replace(rubric, items=(*rubric.items, added), counts_down=counts_down)


def _arranged(rubric: Rubric, action: str, key: str) -> Rubric:
    items, removed = list(rubric.items), list(rubric.removed)
    source = removed if action == "restore" else items
    at = next((at for at, item in enumerate(source) if item.key == key), None)
    if at is None:
        return rubric
    if action == "restore":
        items.append(removed.pop(at))
    elif action == "remove":
        removed.append(items.pop(at))
    elif action in ("up", "down"):
        items.insert(max(at - 1, 0) if action == "up" else at + 1, items.pop(at))
    return replace(rubric, items=tuple(items), removed=tuple(removed))


def _page(problem: str = "") -> str:
    queue = Queue.of(book(), asked_rubric())
    # After a refusal the page keeps what was typed, but shows others' changes to the other fields.
    typed = {
        name: value
        for name, value in request.form.items()
        if value != request.form.get(f"shown:{name}")
    }
    return render_template(
        "rubric.html",
        queue=queue,
        given={item.key: item for item in _given(queue.question).rubric},
        uses=Counter(key for slot in queue.marked for key in slot.items),
        typed=typed,
        longest=LONGEST_ITEM,
        problem=problem,
    )
