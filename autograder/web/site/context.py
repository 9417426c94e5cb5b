"""What a page of the site needs from the request: who is asking, and about which assignment."""

from datetime import datetime

from flask import abort, current_app, g

from autograder.config.term import Assignment
from autograder.gradebook.policy import show_time
from autograder.site.people import Person
from autograder.web.site.served import Served
from autograder.web.site.state import Site


def site() -> Site:
    shared: Site = current_app.extensions["site"]
    return shared


def person() -> Person:
    signed_in: Person = g.person
    return signed_in


def assignment() -> Assignment:
    """The one in the address. To a student, one that has not opened does not exist."""
    found = site().assignment(g.assignment)
    if not found or not (person().role or found.is_open(g.arrived)):
        abort(404, "There is no such assignment.")
    return found


def served() -> Served:
    found = site().served.get(assignment().name)
    return found or abort(503, "This assignment cannot be used just now. The staff can see why.")


def on_clock(time: datetime, of: Assignment) -> str:
    return show_time(time.astimezone(of.late.timezone or site().term.timezone))
