"""Wrong answers grouped by cause: one comment, one credit or one known mistake for them all."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from autograder.commands import batch
from autograder.commands.mistakes import example_answer, savable_function, save_mistake
from autograder.errors import InputError
from autograder.gradebook import groups
from autograder.gradebook.groups import Group
from autograder.publish.view import count
from autograder.web.context import (
    book,
    explain,
    marker,
    paged,
    review_state,
    typed_number,
    typed_text,
)

pages = Blueprint("groups", __name__)


@pages.get("/wrong")
def listing() -> ResponseReturnValue:
    every, question = groups.groups(book()), request.args.get("question", "")
    shown = [group for group in every if question in ("", group.question.name)]
    lost = {group.question.name for group in every}
    return render_template(
        "groups.html",
        groups=paged(shown),
        total=len(shown),
        questions=[each.name for each in book().course.questions if each.name in lost],
        question=question,
    )


@pages.get("/group")
def group() -> ResponseReturnValue:
    return _page(_asked_group())


@pages.post("/group")
def decide() -> ResponseReturnValue:
    try:
        with book().transaction():
            done = _decide(_asked_group())
    except InputError as error:
        return _page(_asked_group(), explain(error)), 409
    review_state().publisher.request(book())
    flash(done)
    return redirect(url_for(".group", id=request.args["id"]), 303)


@pages.post("/group/mistake")
def save() -> ResponseReturnValue:
    found, state = _asked_group(), review_state()
    try:
        _check_seen(found)
        path = save_mistake(state.config, book(), found, typed_text("name"), typed_text("hint"))
    except InputError as error:
        return _page(found, explain(error)), 409
    state.refresh()
    with state.open() as rebuilt:
        batch.grade(rebuilt, state.executor())
        state.publisher.request(rebuilt)
    flash(f"Saved in {path.parent.name}/{path.name}.")
    return redirect(url_for(".listing", question=found.question.name), 303)


def _asked_group() -> Group:
    try:
        return groups.find_group(book(), request.args["id"])
    except InputError as error:
        abort(404, explain(error))


def _decide(found: Group) -> str:
    _check_seen(found)
    keys = set(request.form.getlist("key"))
    if request.form.get("action") == "undo":
        taken = groups.take_back(book(), found, keys, by=marker())
        return f"Taken back from {count(taken, 'student')}."
    points = typed_number("points") if typed_text("points") else None
    given = groups.give_credit(book(), found, keys, points, typed_text("comment"), by=marker())
    return f"Given to {count(given, 'student')}."


def _check_seen(found: Group) -> None:
    """A button decides only on the students, the work and the credits that its page showed."""
    if request.form.get("seen") != found.version:
        problem = "This group changed while your page was open."
        raise InputError(found.id, problem, "Nothing was changed. Look again, then decide.")


def _page(found: Group, problem: str = "") -> str:
    answer = example_answer(book(), found)
    return render_template(
        "group.html",
        group=found,
        code="\n\n".join(answer.as_solution().parts) if answer else "",
        can_save=bool(savable_function(answer, found)),
        problem=problem,
    )
