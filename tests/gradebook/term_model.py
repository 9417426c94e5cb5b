"""The right grades for a term, worked out afresh from a list of events by the rules of docs/ta.md.

It shares no code with the gradebook.
"""

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil


@dataclass(frozen=True)
class Work:
    serial: int  # it grows with each hand-in
    points: int
    answer: str
    hours_late: int | None  # None for a file that did not come through the LMS


@dataclass(frozen=True)
class Event:
    action: int
    student: str
    kind: str  # "lms", "loose" or "staff"
    work: Work
    base: Work | None = None  # what staff's choice was made from


@dataclass
class Model:
    lms: str
    events: list = field(default_factory=list)
    rosters: list = field(default_factory=list)  # (action, students)
    marks: list = field(default_factory=list)  # (action, student, answer, points)
    overrides: dict = field(default_factory=dict)  # (student, target): (points, serial of the work)
    extensions: dict = field(default_factory=dict)  # in hours
    harsh: bool = False

    def undo(self, action):
        self.events = [event for event in self.events if event.action != action]
        self.rosters = [row for row in self.rosters if row[0] != action]
        self.marks = [row for row in self.marks if row[0] != action]

    def rests_on(self, action):
        """Whether staff chose work that would not be there without this action."""
        left = set()
        for event in (event for event in self.events if event.action != action):
            if event.base and (event.student, event.base) not in left:
                return True
            left.add((event.student, event.work))
        return False

    @property
    def roster(self):
        return self.rosters[-1][1] if self.rosters else None

    def counting(self, student):
        """The work that counts, or several where a person has to choose."""
        running, seen, actions, active = [], [], set(), None
        for event in (event for event in self.events if event.student == student):
            work = event.work
            if event.action in actions:
                continue
            actions.add(event.action)
            if event.kind != "lms":
                running = [work]
                continue
            if all(work.serial > other.serial for other in seen):
                loose = any(other.hours_late is None for other in running)
                running = [*running, work] if loose and self.lms == "canvas" else [work]
            elif self.lms == "gradescope" and work != active and work not in running:
                running = [*running, work]
            seen.append(work)
            active = work
        return running

    def penalty(self, student, work):
        """The share that is taken off, and whether a person has to decide on it."""
        if (student, "penalty") in self.overrides:
            return Fraction(self.overrides[student, "penalty"][0], 100), False
        theirs = [e.work for e in self.events if (e.student, e.kind) == (student, "lms")]
        works = theirs if work.hours_late is None else [work]
        hours = max((each.hours_late for each in works), default=0)
        if self.lms == "canvas":
            return 0, hours > 0 and student not in self.extensions
        share = min(1, Fraction(max(0, ceil((hours - self.extensions.get(student, 0)) / 24)), 10))
        return share, bool(share) and work.hours_late is None

    def grade(self, student):
        """The total, or None while it is unknown, and whether it needs a person."""
        running = self.counting(student)
        work = running[0] if running else None
        theirs = {target: row for (who, target), row in self.overrides.items() if who == student}
        needs = any(serial != (work and work.serial) for _, serial in theirs.values())
        needs |= bool(work and self.roster and student not in self.roster)
        if "total" in theirs:
            return theirs["total"][0], needs
        code = written = None
        share = Fraction(theirs.get("penalty", [0])[0], 100)
        if work:
            code = work.points % 3 if self.harsh else work.points
            given = [row[3] for row in self.marks if row[1:3] == (student, work.answer)]
            written = given[-1] if given else None
            share, undecided = self.penalty(student, work)
            needs |= undecided
        code, written = theirs.get("code", [code])[0], theirs.get("written", [written])[0]
        return None if None in (code, written) else (code + written) * (1 - share), needs
