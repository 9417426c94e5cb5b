"""What a download holds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.intake.entries import FileEntry, read_uploads
from autograder.model.submission import Receipt, Upload


@dataclass(frozen=True, slots=True)
class Attempt:
    receipt: Receipt
    entries: tuple[FileEntry, ...]  # under the names that the student gave them

    def read(self) -> tuple[Upload, ...]:
        """Read the files, which works only while the download is open. Raises Unreadable."""
        return read_uploads(self.entries)


@dataclass(frozen=True, slots=True)
class Download:
    kind: str  # such as "Canvas" or "plain folder"
    attempts: tuple[Attempt, ...]
    unmatched: tuple[tuple[str, str], ...] = ()  # paths that belong to nobody, and why


@dataclass(frozen=True, slots=True)
class Claim:
    """Says which hand-in a file or folder at the top of a download belongs to."""

    receipt: Receipt
    name: str | None  # what the student called it; empty for the LMS's folder, None for its receipt


def gather(entries: Iterable[FileEntry], claims: Mapping[str, Claim]) -> tuple[Attempt, ...]:
    files: dict[Receipt, list[FileEntry]] = {claim.receipt: [] for claim in claims.values()}
    for entry in entries:
        claim = claims.get(entry.top)
        if claim and claim.name is not None and not entry.is_folder:
            path = (claim.name + entry.path.removeprefix(entry.top)).lstrip("/")
            files[claim.receipt].append(entry.at(path or entry.path))
    attempts = (Attempt(receipt, tuple(own)) for receipt, own in files.items())
    return tuple(sorted(attempts, key=lambda attempt: attempt.receipt.origin))
