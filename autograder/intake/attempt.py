"""What a download holds."""

from dataclasses import dataclass

from autograder.intake.entries import Entry, read_uploads
from autograder.model.submission import Receipt, Upload


@dataclass(frozen=True, slots=True)
class Attempt:
    receipt: Receipt
    entries: tuple[Entry, ...]  # under the names that the student gave them

    def read(self) -> tuple[Upload, ...]:
        """Only while the download is open. Raises Unreadable."""
        return read_uploads(self.entries)


@dataclass(frozen=True, slots=True)
class Download:
    kind: str  # such as "Canvas" or "plain folder"
    attempts: tuple[Attempt, ...]
    unmatched: tuple[tuple[str, str], ...] = ()  # paths that belong to nobody, and why
