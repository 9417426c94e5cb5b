"""Problems that staff can fix. A student's mistake is never one of these: it is a result."""


class TriageError(Exception):
    """Stops a command with a place, a problem and a remedy, and no traceback."""

    def __init__(self, where: str, problem: str, remedy: str) -> None:
        super().__init__(where, problem, remedy)
        self.where = where
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.where}: {self.problem} {self.remedy}"


class CourseError(TriageError):
    """Something in the course folder is wrong."""


class InputError(TriageError):
    """A download, roster, sheet or argument cannot be used."""


class ConfinementError(TriageError):
    """This machine cannot keep other people's code in."""
