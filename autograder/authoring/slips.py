"""An author's slips are gathered, so that one build shows them all."""

from collections.abc import Iterable, Sequence

from autograder.config import Config
from autograder.errors import CourseError

SHOWN = 20


class Leak(CourseError):
    """A slip by which students would get a solution, a hidden case or a staff file."""

    question = ""

    @classmethod
    def of(cls, slip: CourseError, question: str = "") -> "Leak":
        leak = cls(slip.where, slip.problem, slip.remedy)
        leak.question = question
        return leak


class Slips(CourseError):
    """Reads as its first slip, and prints as all of them."""

    def __init__(self, slips: Sequence[CourseError]) -> None:
        super().__init__(slips[0].where, slips[0].problem, slips[0].remedy)
        self.slips = slips

    def __str__(self) -> str:
        if len(self.slips) == 1:
            return super().__str__()
        lines = [f"- {slip}" for slip in self.slips[:SHOWN]]
        more = [f"and {len(self.slips) - SHOWN} more"] if len(self.slips) > SHOWN else []
        return "\n".join([f"{len(self.slips)} things need fixing.", *lines, *more])


def stop_at(slips: Iterable[CourseError]) -> None:
    if found := list(slips):
        raise Slips(found)


def tolerated(config: Config, slips: Iterable[CourseError]) -> tuple[CourseError, ...]:
    """An adopted course has lived with its slips, and its class still has to be graded."""
    found = tuple(slips)
    if not config.adopted:
        stop_at(found)
    return found


def as_notes(slips: Iterable[CourseError]) -> list[str]:
    """One note for each problem, however many cells have it. Leaks are told separately."""
    places: dict[str, list[str]] = {}
    for slip in slips:
        if not isinstance(slip, Leak):
            places.setdefault(slip.problem, []).append(slip.where)
    return [
        f"{first}{f' and {len(rest)} more' if rest else ''}: {problem}"
        for problem, (first, *rest) in places.items()
    ]
