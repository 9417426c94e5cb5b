"""The templates, and the look that every page shares."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from autograder.model.storage import show_points
from autograder.publish import doubts
from autograder.publish.view import count, detail_facts, place_of

TEMPLATES = Path(__file__).with_name("templates")
LOOK = TEMPLATES / "look.css"
SIGNATURE = '<meta name="generator" content="Triage">'  # tells our pages from anyone else's
PAGE_GLOBALS = {"look": Markup(LOOK.read_text("utf-8")), "signature": Markup(SIGNATURE)}
DOUBT_FILTERS: dict[str, Callable[..., object]] = {
    "one_line": doubts.one_line,
    "questions_of": doubts.questions_of,
    "decisions_of": doubts.decisions_of,
    "places_of": doubts.places_of,
}


@cache
def template(name: str) -> Template:
    return _environment().get_template(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        points=show_points,
        count=count,
        detail_facts=detail_facts,
        place_of=place_of,
        code_marks=code_marks,
        number="{:,}".format,
        **DOUBT_FILTERS,
    )
    environment.globals.update(PAGE_GLOBALS)
    return environment


def code_marks(text: str) -> Markup:
    """Text in which `backticks` mark code, as staff write hints."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
