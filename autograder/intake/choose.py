"""Which file of a hand-in is the work. Where that is in doubt, a person decides."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.intake.helpers import helper_files, is_course_file, named_in_imports
from autograder.intake.names import is_checkpoint, is_document, is_notebook, is_script, is_zip
from autograder.intake.notebook import MAX_SOURCE_MB, Unreadable, read_cells
from autograder.intake.recognise import Effort, handout_of
from autograder.intake.script import split_at
from autograder.model.course import Course
from autograder.model.submission import Cell, CellKind, Status, Submission, Upload, Work

MAX_READ_MB = 20  # of code and text, over all the files that could be the work

_CELL_COST = 16  # characters: empty cells take time too
_LOOKS_LIKE_WORK = re.compile(rb'"cell_type"|"nbformat"|^def \w+\(', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class _Candidate:
    path: str
    cells: tuple[Cell, ...]
    script: bool

    @property
    def content(self) -> tuple[tuple[CellKind, str], ...]:
        return tuple((cell.kind, cell.source.strip()) for cell in self.cells if cell.source.strip())


@dataclass(frozen=True, slots=True)
class Reading:
    """The files of a hand-in that could be the work, likeliest first. Each is parsed once."""

    readable: list[_Candidate]
    problems: dict[str, Unreadable]  # by path

    def only(self, paths: Container[str]) -> Reading:
        readable = [each for each in self.readable if each.path in paths]
        return Reading(readable, {p: problem for p, problem in self.problems.items() if p in paths})


def choose(uploads: Sequence[Upload], course: Course, prefer: str = "") -> Submission:
    """`prefer` is the path of an upload that a person chose. It is graded whatever it holds."""
    preferred = [upload for upload in uploads if upload.path == prefer]
    reading = read(preferred or uploads, course, prefer)
    if not preferred:
        reading = _without_siblings(reading, uploads, course)
    return choose_among(reading, uploads, course, prefer)


def choose_among(
    reading: Reading, uploads: Sequence[Upload], course: Course, prefer: str
) -> Submission:
    is_chosen = any(upload.path == prefer for upload in uploads)
    reading = reading.only({prefer}) if is_chosen else reading
    readable, problems = reading.readable, reading.problems
    ours = [each for each in readable if is_chosen or handout_of(course).recognises(each.cells)]
    submission = _decide(ours, problems | _strangers(readable, ours, course), course)
    if submission.work and (lost := _lost(uploads, problems)):
        refusal = _refusal(lost)
        reason = (
            f"{refusal.reason} {submission.chosen} may be an older draft, so it was not graded."
        )
        submission = replace(refusal, reason=reason)
    if submission.work is None:
        return replace(submission, candidates=tuple(each.path for each in readable))
    files, notes = helper_files(uploads, submission.chosen, course)
    return replace(
        submission, work=Work(submission.work.cells, files), notes=submission.notes + notes
    )


def _possible(uploads: Sequence[Upload], course: Course, prefer: str) -> list[Upload]:
    """The uploads that could be meant as the work, likeliest first."""
    meant = [u for u in uploads if u.path == prefer or not _is_for_reading(u, course)] or uploads
    own = [u for u in meant if u.path == prefer or not is_course_file(u.path, course)]
    possible = [
        upload
        for upload in own
        if is_notebook(upload.path)
        or is_script(upload.path)
        or is_document(upload.path)
        or _LOOKS_LIKE_WORK.search(upload.data, 0, 8192)
    ]
    return sorted(
        possible or own,
        key=lambda upload: (
            upload.path != prefer,
            is_checkpoint(upload.path),
            not is_notebook(upload.path),
            len(upload.path),
            upload.path,
        ),
    )


def _is_for_reading(upload: Upload, course: Course) -> bool:
    """Whether it is a notebook that was handed out beside the assignment, such as a tutorial."""
    return is_notebook(upload.path) and any(
        f"/{upload.path}".endswith(f"/{name}") for name in course.files
    )


def _without_siblings(reading: Reading, uploads: Sequence[Upload], course: Course) -> Reading:
    """nbgrader collects a whole folder, of which a course may be just one notebook."""
    ours = {each.cell.grade_id for each in course.handout} - {""}
    if not ours or course.notebook not in (PurePosixPath(upload.path).name for upload in uploads):
        return reading

    def is_sibling(each: _Candidate) -> bool:
        if not is_notebook(each.path) or each.path.endswith(course.notebook):
            return False
        theirs = {cell.grade_id for cell in each.cells} - {""}
        return 2 * len(theirs & ours) < len(theirs)

    return replace(reading, readable=[each for each in reading.readable if not is_sibling(each)])


def read(uploads: Sequence[Upload], course: Course, prefer: str) -> Reading:
    readable, problems = [], {}
    room = MAX_READ_MB * 2**20
    for upload in _possible(uploads, course, prefer):
        if room <= 0:
            problems[upload.path] = Unreadable(
                Status.TOO_LARGE,
                f"{upload.path} was not read: the hand-in has more than {MAX_READ_MB} MB of code "
                f"and text. Hand in your {course.notebook} alone.",
            )
            continue
        try:
            cells = read_cells(upload.data, upload.path)
        except Unreadable as problem:
            problems[upload.path] = problem
            if problem.status is Status.TOO_LARGE:
                room -= min(len(upload.data), MAX_SOURCE_MB * 2**20)
            continue
        room -= sum(len(cell.source) + _CELL_COST for cell in cells)
        script = is_script(upload.path) or not (
            is_notebook(upload.path) or b'"cells"' in upload.data
        )
        if script:
            cells = split_at(cells, (each.cell.source for each in course.handout))
        readable.append(_Candidate(upload.path, cells, script))
    return Reading(readable, problems)


def _lost(uploads: Sequence[Upload], problems: dict[str, Unreadable]) -> dict[str, Unreadable]:
    """The notebooks and zips that cannot be read, any of which may be the finished work."""
    broken = (Status.DAMAGED, Status.CONFLICTED, Status.TOO_LARGE)
    return {
        path: problem
        for upload in uploads
        if (problem := problems.get(path := upload.path))
        if (is_notebook(path) or is_zip(path)) and not is_checkpoint(path)
        if problem.status in broken or not upload.data
    }


def _strangers(
    readable: list[_Candidate], ours: list[_Candidate], course: Course
) -> dict[str, Unreadable]:
    recognised = {each.path for each in ours}
    return {
        each.path: Unreadable(
            Status.OTHER_ASSIGNMENT,
            f"{each.path} does not look like {course.title}: it has neither the handout's "
            f"questions nor answers to them. Hand in your {course.notebook}.",
        )
        for each in readable
        if each.path not in recognised
    }


def _decide(ours: list[_Candidate], problems: dict[str, Unreadable], course: Course) -> Submission:
    if not ours:
        if not problems:
            return Submission(None, Status.EMPTY, f"The hand-in holds no {course.notebook}.")
        return _refusal(problems)
    if len(ours) == 1 and not problems:
        return Submission(Work(ours[0].cells), chosen=ours[0].path)

    efforts = _efforts(ours, course)
    saved = [each for each in ours if not is_checkpoint(each.path)]
    best = _best(saved or ours, efforts)
    answered = efforts[best[0].path] is Effort.ANSWERED
    # A script that cannot be the work is a helper, so its problems do not block a notebook.
    doubts = {
        path: problem
        for path, problem in problems.items()
        if not is_checkpoint(path)
        and not (is_script(path) and problem.status in (Status.EMPTY, Status.OTHER_ASSIGNMENT))
    }
    if doubts and not (saved and answered):
        return _refusal(doubts)  # grading a blank or a backup would hide that the work was lost
    if not answered:
        best += [each for each in ours if efforts[each.path] is Effort.ANSWERED]
    if len({each.content for each in best}) > 1:
        return Submission(
            None,
            Status.AMBIGUOUS,
            f"There are different versions of the work: {_listed([each.path for each in best])}. "
            "Tell the course staff which one to grade.",
        )
    chosen = best[0]
    passed_over = [each.path for each in saved if each is not chosen] + list(doubts)
    notes = (f"{chosen.path} was graded, not {_listed(passed_over)}.",) if passed_over else ()
    return Submission(Work(chosen.cells), chosen=chosen.path, notes=notes)


def _efforts(ours: list[_Candidate], course: Course) -> dict[str, Effort]:
    """A notebook that imports its answers from a script gets the credit for them."""
    efforts = {each.path: handout_of(course).effort(each.cells) for each in ours}
    scripts = {
        path.rpartition("/")[2].removesuffix(".py"): effort
        for path, effort in efforts.items()
        if is_script(path)
    }
    for each in ours:
        if scripts and efforts[each.path] is Effort.TOUCHED:
            used = (scripts[name] for name in named_in_imports(each.cells) & scripts.keys())
            efforts[each.path] = max([Effort.TOUCHED, *used])
    return efforts


def _best(candidates: list[_Candidate], efforts: dict[str, Effort]) -> list[_Candidate]:
    def rank(each: _Candidate) -> tuple[bool, bool, Effort]:
        return efforts[each.path] is Effort.ANSWERED, not each.script, efforts[each.path]

    top = max(map(rank, candidates))
    return [each for each in candidates if rank(each) == top]


def _refusal(problems: dict[str, Unreadable]) -> Submission:
    path = min(problems, key=lambda path: (is_checkpoint(path), not is_notebook(path)))
    return Submission(None, problems[path].status, problems[path].reason)


def _listed(paths: list[str]) -> str:
    more = f" and {len(paths) - 5} more" if len(paths) > 5 else ""
    return ", ".join(paths[:5]) + more
