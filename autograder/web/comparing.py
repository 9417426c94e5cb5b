"""The similarity pages."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from autograder.web.alike import own_texts
from autograder.web.context import book, paged, review_state
from autograder.web.similarity import highlighted

pages = Blueprint("comparing", __name__)


@pages.get("/similarity")
def listing() -> ResponseReturnValue:
    found = review_state().comparer.found(book())
    return render_template("similarity.html", found=found, shown=paged(found or []))


@pages.get("/similarity/<name>")
def alike(name: str) -> ResponseReturnValue:
    found = review_state().comparer.found(book())
    if found is None:
        return redirect(url_for(".listing"))
    at = next((at for at, each in enumerate(found) if each.id == name), None)
    if at is None:
        abort(404, "Those students are no longer listed.")
    group = found[at]
    sides = {
        key: [
            highlighted(text, group.shared, group.language)
            for text in own_texts(book(), key, group.question)
        ]
        for key in paged(list(group.students))
    }
    return render_template("alike.html", group=group, sides=sides, found=found, at=at)
