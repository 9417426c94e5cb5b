"""An author's slips are gathered, so that one build shows them all."""

from collections.abc import Iterable, Sequence

from autograder.errors import CourseError

SHOWN = 20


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
