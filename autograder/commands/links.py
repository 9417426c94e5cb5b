"""`triage links`: personal sign-in links for the site."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from autograder.authoring.build import ensure_built
from autograder.config import load_config
from autograder.config.site import checked_url
from autograder.config.term import Term, load_term
from autograder.errors import InputError
from autograder.gradebook import Gradebook
from autograder.gradebook.enrol import enrol, set_roster
from autograder.intake.roster import read_roster
from autograder.intake.table import as_text
from autograder.publish.files import replacing
from autograder.site.database import Database
from autograder.site.people import People, Person
from autograder.site.sign_ins import SignIns

DAYS = 200


@dataclass(frozen=True, slots=True)
class Link:
    person: Person
    address: str


def make_links(
    folder: Path,
    url: str,
    *,
    staff: bool = False,
    only: Sequence[str] = (),
    roster: Path | None = None,
    days: int = DAYS,
) -> list[Link]:
    """For the students, or the staff, or `only` these people. Earlier links keep working."""
    try:
        url = checked_url(url)
    except ValueError as error:
        raise InputError("--url", str(error), "No link was made.") from error
    term = load_term(folder)
    if roster and not term.roster:
        _store_roster(term, roster)
    people = People(term)
    chosen = people.staff if staff else people.students
    if roster and term.roster and not staff:
        chosen = [_on_term_roster(people, each.key) for each in read_roster(roster)]
    if only:
        chosen = [_find(people, label) for label in only]
    if not chosen:
        remedy = "Fill in the term's roster." if term.roster else "Give one with --roster."
        raise InputError(str(term.root), "No roster lists any student.", remedy)
    db = Database(term.results)
    sign_ins, lasts = SignIns(db), timedelta(days=days)
    with db.transaction():
        return [Link(person, url + sign_ins.new_link(person.id, lasts)) for person in chosen]


def write_links(links: Sequence[Link], path: Path) -> None:
    with replacing(path) as file:
        Path(file.name).chmod(0o600)
        sheet = csv.writer(file)
        sheet.writerow(["student", "name", "email", "role", "link"])
        for link in links:
            who = link.person
            texts = map(as_text, (who.key, who.name, who.email))
            sheet.writerow([*texts, who.role or "student", link.address])


def revoke(folder: Path, labels: Sequence[str]) -> list[Person]:
    """End these people's links and sign-ins."""
    term = load_term(folder)
    people, db = People(term), Database(term.results)
    found = [_find(people, label) for label in labels]
    with db.transaction():
        for person in found:
            SignIns(db).revoke(person.id)
    return found


def _find(people: People, label: str) -> Person:
    keyed = people.get(f"staff:{label}") or people.get(f"student:{label}")
    found = [keyed] if keyed else people.known_as(label)
    if len(found) != 1:
        problem = "This fits several people." if found else "Nobody in the course is known so."
        raise InputError(label, problem, "Give a key or an email address from the roster or staff.")
    return found[0]


def _on_term_roster(people: People, key: str) -> Person:
    if person := people.get(f"student:{key}"):
        return person
    raise InputError(key, "This student is not on the term's roster.", "Add them there first.")


def _store_roster(term: Term, path: Path) -> None:
    """As `triage grade --roster` does, since the gradebook must know whose work it is given."""
    roster = read_roster(path)
    for each in term.assignments:
        config = load_config(each.folder)
        course = ensure_built(config).course
        with (
            Gradebook.open(each.results, course, config.late, create=True) as book,
            book.transaction(),
        ):
            set_roster(book, roster)
            enrol(book)
