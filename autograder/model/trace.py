"""How some code behaved on a case, in a form that can be compared with other code's."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Output:
    """One value that a case got from the code, or one error."""

    form: str  # its structure and text, without regard to the kind of container
    numbers: tuple[str, ...] = ()  # a sample; as text because JSON has no NaN
    shown: str = ""  # for people
    free: bool = False  # right answers differ here, as with a shuffle


@dataclass(frozen=True, slots=True)
class Watched:
    """What a sealed case was seen to do on the solution."""

    concerns: tuple[str, ...]  # why it would mean something else sealed; each follows "a case"
    references: tuple[str, ...]  # where it got the references that it used as objects
    uses_files: bool
    written_files: tuple[str, ...]  # by the solution


@dataclass(frozen=True, slots=True)
class Trace:
    outputs: tuple[Output, ...]
    failed_at: str = ""  # where in the test it failed; empty when it passed
    inexact: tuple[str, ...] = ()  # types that could not cross the boundary whole
    obstacles: tuple[str, ...] = ()  # causes of doubt that were met on the way
    watched: Watched | None = None
    seconds: float = field(default=0, compare=False)  # to a tenth
