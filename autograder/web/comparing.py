"""The similarity pages."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from autograder.web.context import book, paged, review_state
from autograder.web.pairs import own_texts
from autograder.web.similarity import highlighted

pages = Blueprint("comparing", __name__)


@pages.get("/similarity")
def listing() -> ResponseReturnValue:
    pairs = review_state().comparer.pairs(book())
    return render_template(
        "pairs.html", working=pairs is None, pairs=paged(pairs or []), total=len(pairs or [])
    )


@pages.get("/similarity/<name>")
def pair(name: str) -> ResponseReturnValue:
    pairs = review_state().comparer.pairs(book())
    if pairs is None:
        return redirect(url_for(".listing"))
    at = next((at for at, each in enumerate(pairs) if each.id == name), None)
    if at is None:
        abort(404, "That pair is no longer listed.")
    found = pairs[at]
    sides = [
        [highlighted(text, found.shared, found.language) for text in texts]
        for texts in (own_texts(book(), key, found.question) for key in found.students)
    ]
    return render_template("pair.html", pair=found, sides=sides, pairs=pairs, at=at)
