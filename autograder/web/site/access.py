"""Who may use each route. A route that has no rule here is refused to everyone."""

from collections.abc import Callable

from flask import abort, g, request, session

from autograder.site.people import Person
from autograder.web.app import MARKING_PAGES
from autograder.web.site.context import site

Rule = Callable[[Person], bool]

OPEN_TO_ALL = {"sign_in.enter", "sign_in.start", "sign_in.finish"}


def _anyone(person: Person) -> bool:
    return True


def _student(person: Person) -> bool:
    return not person.role


def _staff(person: Person) -> bool:
    return bool(person.role)


def _instructor(person: Person) -> bool:
    return person.is_instructor


def _owner_or_staff(person: Person) -> bool:
    hand_in = site().hand_ins.find((request.view_args or {})["receipt"])
    return _staff(person) or bool(hand_in and hand_in.student == person.key)


# By endpoint, or else by blueprint.
_RULES: dict[str | None, Rule] = {
    "home": _anyone,
    "sign_in.leave": _anyone,
    "student": _student,
    "student.handout": _anyone,
    "student.notebook": _anyone,
    "receipts": _owner_or_staff,
    "sheet": _staff,
    "staff": _staff,
    "staff.withdraw": _instructor,
    **{pages.name: _staff for pages in MARKING_PAGES},
    "groups.save": _instructor,  # it copies a student's code into the course
    "preference": _staff,
    "published": _staff,
}


def identify() -> None:
    """Someone who has been taken off the roster or the staff is nobody."""
    g.person = site().people.get(site().sign_ins.signed_in(session.get("sign_in", "")))


def check_access() -> None:
    if request.endpoint in OPEN_TO_ALL:
        return
    if g.person is None:
        abort(401)
    rule = _RULES.get(request.endpoint) or _RULES.get(request.blueprint)
    if not (rule and rule(g.person)):
        abort(403, f"{g.person.name} may not use this page.")
