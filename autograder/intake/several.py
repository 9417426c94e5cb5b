"""A hand-in for an assignment of several notebooks. They are graded as one, under headings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.intake.choose import Reading, choose, choose_among, read
from autograder.intake.helpers import helper_files
from autograder.intake.names import is_checkpoint, is_notebook
from autograder.model.course import Course, HandoutCell, heading
from autograder.model.submission import Cell, Status, Submission, Upload, Work
from autograder.notebook.locked import notebook_spans

NOT_HANDED_IN = "was not handed in, so its questions count as unanswered."


def choose_work(uploads: Sequence[Upload], course: Course, prefer: str = "") -> Submission:
    """`prefer` is the path of an upload that a person chose. It is graded whatever it holds."""
    if not course.notebooks:
        return choose(uploads, course, prefer)
    handouts = handouts_of(course)
    reading = read([upload for upload in uploads if is_notebook(upload.path)], course, prefer)
    found = dict.fromkeys(reading.problems, ()) | {c.path: c.cells for c in reading.readable}
    marks = {name: _marks([each.cell for each in handout]) for name, handout in handouts.items()}
    owners = {u.path: _owner(u.path, found[u.path], marks) for u in uploads if u.path in found}
    cells: list[Cell] = []
    parts, notes, starts = [], [], []
    for name, handout in handouts.items():
        own = [upload for upload in uploads if owners.get(upload.path) == name]
        cells.append(heading(name))
        starts.append(f"{name} starts at cell {len(cells) + 1}")
        if not own:
            cells += [each.cell for each in handout]
            parts.append("")
            notes.append(f"{name} {NOT_HANDED_IN}")
            continue
        asked = {each.question for each in handout}
        questions = tuple(question for question in course.questions if question.name in asked)
        alone = replace(course, notebook=name, title=name, handout=handout, questions=questions)
        submission = choose_among(reading.only({u.path for u in own}), own, alone, prefer)
        if submission.work is None:
            return submission
        cells += submission.work.cells
        parts.append(submission.chosen)
        notes += submission.notes
    strays = [path for path, name in owners.items() if not name and not is_checkpoint(path)]
    if not any(parts) or (strays and not all(parts)):  # a stray may be the missing work
        return _refusal(reading, strays, course)
    chosen = next(filter(None, parts))
    files, on_files = helper_files(uploads, chosen, course)
    notes += [f"Cells are numbered on through the notebooks: {', '.join(starts)}.", *on_files]
    return Submission(
        Work(tuple(cells), files), chosen=chosen, notes=tuple(notes), parts=tuple(parts)
    )


def handouts_of(course: Course) -> dict[str, tuple[HandoutCell, ...]]:
    spans = notebook_spans([each.cell for each in course.handout])
    return {
        name: course.handout[span.start : span.stop]
        for name, span in zip(course.notebooks, spans, strict=True)
    }


def _owner(path: str, cells: Sequence[Cell], every: dict[str, set[str]]) -> str:
    """The notebook that shares most of its cells with this one, or else the one of its name."""
    own = _marks(cells)
    common = set.intersection(*every.values())  # such as a header
    stem = PurePosixPath(path).stem.casefold().removesuffix("-checkpoint")

    def likeness(name: str) -> tuple[int, bool]:
        return len(own & every[name] - common), PurePosixPath(name).stem.casefold() == stem

    best = max(every, key=likeness)
    shared, has_its_name = likeness(best)
    return best if has_its_name or 4 * shared > len(every[best] - common) else ""


def _marks(cells: Sequence[Cell]) -> set[str]:
    return {mark for cell in cells for mark in (cell.grade_id, cell.source.strip())} - {""}


def _refusal(reading: Reading, strays: Sequence[str], course: Course) -> Submission:
    wanted = f"Hand in {', '.join(course.notebooks)}."
    if not strays:
        return Submission(None, Status.EMPTY, f"The hand-in holds no notebook. {wanted}")
    if problem := reading.problems.get(strays[0]):
        return Submission(None, problem.status, problem.reason)
    reason = f"{strays[0]} is none of the notebooks of {course.title}. {wanted}"
    return Submission(None, Status.OTHER_ASSIGNMENT, reason)
