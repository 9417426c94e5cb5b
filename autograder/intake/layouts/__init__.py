"""How each LMS lays out its bulk download. docs/lms.md says where each fact comes from."""

from collections.abc import Sequence

from autograder.intake.attempt import Download, gather
from autograder.intake.entries import FileEntry
from autograder.intake.layouts import blackboard, brightspace, canvas, gradescope, moodle
from autograder.intake.names import is_checkpoint, is_notebook, is_script, is_zip

_LAYOUTS = {
    "Gradescope": gradescope.claims,
    "Moodle": moodle.claims,
    "Blackboard": blackboard.claims,
    "Brightspace": brightspace.claims,
    "Canvas": canvas.claims,  # last, as other names can look like Canvas's
}
_INDEXES = ("index.html", gradescope.METADATA)


def read_lms(entries: Sequence[FileEntry]) -> Download | None:
    """The download of the LMS that named most of the work here, if there is one."""
    entries = [entry for entry in entries if not is_checkpoint(entry.top)]
    work = {e.top for e in entries if is_notebook(e.path) or is_script(e.path) or is_zip(e.path)}
    for kind, claims in _LAYOUTS.items():
        claimed = claims(entries)
        if len(claimed) <= len(work - claimed.keys()):
            continue
        reason = f"It is not named as {kind} names a hand-in, so it is not known whose it is."
        strays = {entry.top for entry in entries} - claimed.keys() - set(_INDEXES)
        unmatched = tuple((name, reason) for name in sorted(strays))
        return Download(kind, gather(entries, claimed), unmatched)
    return None
