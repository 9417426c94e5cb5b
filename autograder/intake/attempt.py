"""What a download holds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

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
    loose: dict[str, tuple[FileEntry, ...]] = field(
        default_factory=dict
    )  # the files at those paths


@dataclass(frozen=True, slots=True)
class Claim:
    """Says which hand-in a file or folder at the top of a download belongs to."""

    receipt: Receipt
    name: str | None  # what the student called it; empty for the LMS's folder, None for its receipt
    also: str = ""  # a second name for a file, when the LMS may have changed the first


def loose_files(
    entries: Iterable[FileEntry], unmatched: Iterable[tuple[str, str]]
) -> dict[str, tuple[FileEntry, ...]]:
    """The files at each unmatched path, so that staff can still give them to a student."""
    paths = {path.rstrip("/"): path for path, _ in unmatched}
    found = defaultdict(list)
    for entry in entries:
        if entry.top in paths and not entry.is_folder:
            found[paths[entry.top]].append(entry)
    return {path: tuple(files) for path, files in found.items()}


def gather(entries: Iterable[FileEntry], claims: Mapping[str, Claim]) -> tuple[Attempt, ...]:
    files: dict[Receipt, list[FileEntry]] = {claim.receipt: [] for claim in claims.values()}
    for entry in entries:
        claim = claims.get(entry.top)
        if claim and claim.name is not None and not entry.is_folder:
            path = (claim.name + entry.path.removeprefix(entry.top)).lstrip("/")
            files[claim.receipt].append(entry.at(path or entry.path))
            if claim.also and entry.path == entry.top:
                files[claim.receipt].append(entry.at(claim.also))
    attempts = (Attempt(receipt, tuple(own)) for receipt, own in files.items())
    return tuple(sorted(attempts, key=lambda attempt: attempt.receipt.origin))
