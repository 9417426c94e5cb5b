"""A course from what otter generated: tests, files, and a handout or solved notebook if any."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder import otter_adapter
from autograder.authoring.adopt import adoption, layout, notebooks
from autograder.authoring.adopt.adoption import HOME, SOUNDS_SECRET, Adoption, listing
from autograder.authoring.adopt.finding import Found
from autograder.authoring.adopt.handout import beside, cleared, public_file
from autograder.authoring.adopt.mentions import listed, named_by, shown_by
from autograder.authoring.adopt.packages import Declared, declared_around, declared_in_folder
from autograder.authoring.master.outline import read_notebook, read_settings
from autograder.authoring.master.settings import NOT_APPLIED
from autograder.errors import CourseError
from autograder.model.course import Question
from autograder.model.files import Files, notebook_bytes
from autograder.otter_adapter import SOLUTION_TAG, Node

_OTTERS_OWN = re.compile(
    r"tests/[^/]+\.py|.*\.(ipynb|otter)|[^/]*(autograder[^/]*\.zip|-(sol|template)\.pdf)"
    r"|(dist|autograder|student)/.*|otter_config\.json|environment\.ya?ml|requirements\.txt"
    r"|run_autograder|run_otter\.py|setup\.sh"
)
_UNFINISHED = re.compile(
    rb"(?im)(^ +|= |return )\.\.\.\s*$|NotImplementedError|your code here|(:|\"\"\")\s+pass\s+def "
)


@dataclass(frozen=True, slots=True)
class _Shares:
    """The files, sorted by who may read them. Under otter, a graded notebook can read all."""

    files: dict[str, Path]  # students get them
    grading_files: dict[str, Path]  # a notebook being graded can read them
    staff_files: dict[str, Path]  # only tests can


def from_parts(found: Found) -> Adoption:
    solved = read_notebook(found.solved) if found.solved else None
    handout = cleared(read_notebook(found.handout)) if found.handout else _handout_of(solved)
    cells = [cell for each in (handout, solved) if each for cell in each.cells]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    prose = [cell.source for cell in handout.cells if cell.cell_type != "code"] if handout else []
    available = _available(found, [*code, *found.tests.values()], prose)
    questions, helpers, notes = _load(found, available)
    shares = _share(found, available, questions, code, prose)
    settings = _grading_settings(found)

    section: dict[str, Any] = {"tests": f"{HOME}/tests"}
    files: Files = {f"{HOME}/tests/{q.name}.py": found.tests[q.name].encode() for q in questions}
    for key, notebook in (("notebook", handout), ("solved", solved)):
        if notebook:
            section[key] = f"{HOME}/{'solved/' if key == 'solved' else ''}{found.name}.ipynb"
            files[section[key]] = notebook_bytes(notebook)
    if handout and not (found.is_vouched_for or _is_from_a_master(found, solved)):
        section["hand_out"] = "if_blank"
    for key in ("files", "grading_files", "staff_files"):
        own = adoption.copies({f"{key}/{n}": path for n, path in getattr(shares, key).items()})
        if key == "staff_files":
            own |= {f"{HOME}/{key}/tests/{name}.py": found.tests[name].encode() for name in helpers}
        if own:
            section[key], files = f"{HOME}/{key}", files | own
    if starters := [name for name, path in shares.files.items() if _is_starter(found, name, path)]:
        section["student_files"] = starters
        notes.append(f"Students are taken to complete and hand in {listed(starters)}.")
    if settings.get("seed") is not None:
        section |= {"cell_seed": settings["seed"], "seed_variable": settings.get("seed_variable")}
    laid = handout or solved
    written = layout.written_questions(laid.cells, (), found.tests.keys()) if laid else ()
    section["written"] = {question.name: float(question.points) for question in written}

    tested = [case.source for question in questions for case in question.cases]
    requirements, remarks = adoption.packages_for([*code, *tested], available, _declared(found))
    notes += [*found.notes, *adoption.not_carried(settings), *remarks, *_share_notes(shares)]
    notes += [note for key, note in NOT_APPLIED.items() if settings.get(key)]
    if not laid:
        notes.append("No notebook was found. With --notebook, grading is faster and fairer.")
    section = {key: value for key, value in section.items() if value not in (None, {})}
    return Adoption(
        {"name": found.name, "handout": section, "requirements": requirements},
        files,
        (*notes, *adoption.out_of_reach(code)),
    )


def _is_from_a_master(found: Found, solved: Node | None) -> bool:
    """Whether the handout is otter's own, or is made from the staff's copy as otter made it."""
    if found.handout:
        dist = found.handout.parent.parent
        return found.handout.parent == found.students and (dist / "autograder").is_dir()
    tagged = solved and any(notebooks.has_tag(cell, SOLUTION_TAG) for cell in solved.cells)
    return bool(tagged or (found.solved and found.solved.parent.name == "autograder"))


def _handout_of(solved: Node | None) -> Node | None:
    try:
        return (
            cleared(notebooks.without_solutions(solved))
            if solved and notebooks.is_solved(solved)
            else None
        )
    except ValueError:
        return None  # its markers do not pair up, so what is secret in it cannot be told


def _own_files(folder: Path | None, text: str | None = None) -> dict[str, Path]:
    files = listing(folder, text) if folder and folder.is_dir() else {}
    return {name: path for name, path in files.items() if not _OTTERS_OWN.fullmatch(name)}


def _available(found: Found, code: Sequence[str], prose: Sequence[str]) -> dict[str, Path]:
    """The files as otter's grader had them, and any others that the notebook uses."""
    near: dict[str, Path] = {}
    for notebook in filter(None, (found.solved, found.handout)):
        near |= _own_files(notebook.parent, "".join([*code, *prose]))
    used = {name: near[name] for name in named_by(code, near) | shown_by(prose, near)}
    graders = found.bundle / "files" if found.bundle else found.folder
    return used | _own_files(found.students) | _own_files(graders)


def _load(found: Found, files: dict[str, Path]) -> tuple[list[Question], list[str], list[str]]:
    """The questions, the modules in tests/ that are no tests, and notes on what is left out."""
    tests = {name: text for name, text in found.tests.items() if _looks_like_a_test(text)}
    helpers = sorted(found.tests.keys() - tests.keys())
    needed = adoption.copies({name: files[name] for name in named_by(tests.values(), files)})
    files_beside = {name.removeprefix(f"{HOME}/"): data for name, data in needed.items()}
    questions, problems = [], []
    with beside(
        files_beside | {f"tests/{name}.py": found.tests[name].encode() for name in helpers}
    ):
        for name, text in tests.items():
            try:
                questions.append(otter_adapter.load_question(name, text, f"tests/{name}.py"))
            except CourseError as error:
                problems.append(error)
    if not questions:
        none = CourseError(found.name, "No file in tests/ is an otter test.", "Check the path.")
        raise next(iter(problems), none)
    return questions, helpers, [f"{error.problem} It is left out." for error in problems]


def _looks_like_a_test(text: str) -> bool:
    return bool(re.search(r"(?m)^(OK_FORMAT|test)\s*=|^@.*test_case", text))


def _share(
    found: Found,
    available: dict[str, Path],
    questions: Sequence[Question],
    code: Sequence[str],
    prose: Sequence[str],
) -> _Shares:
    open_tests = [public_file(question, found.tests[question.name]) for question in questions]
    seen = named_by([*code, *open_tests], available) | shown_by(prose, available)
    tested = named_by(found.tests.values(), available)
    harmless = {n for n in available.keys() - tested if not SOUNDS_SECRET.search(n)}
    text = "\n".join([*code, *prose])
    seen |= {name for name in harmless if Path(name).name in text}  # "Load sales.csv."
    hides = any(case.hidden for question in questions for case in question.cases)
    if found.handout and not (found.bundle or found.solved or hides):  # students had this folder
        seen |= {name for name in harmless if _is_data(name)}
    public = _own_files(found.students) if found.students else {n: available[n] for n in seen}
    grading, staff = {}, {}
    for name, path in available.items():
        if name in public and public[name].read_bytes() == path.read_bytes():
            continue
        # With no notebook to go by, data that a hidden case reads may well be the students' too.
        private = name in tested and bool(code or name.endswith(".py"))
        if name in seen or name in public or not (private or SOUNDS_SECRET.search(name)):
            grading[name] = path
        else:
            staff[name] = path
    if not found.bundle:  # a folder can hold anything, such as last year's submissions
        grading = {n: p for n, p in grading.items() if n in public or n in seen or _is_data(n)}
        staff = {name: path for name, path in staff.items() if name in tested}
    return _Shares(public, grading, staff)


def _is_starter(found: Found, name: str, path: Path) -> bool:
    """Whether students edit this file. They cannot if otter's zip has it, since that wins."""
    if not name.endswith(".py") or (found.bundle and (found.bundle / "files" / name).exists()):
        return False
    return bool(_UNFINISHED.search(path.read_bytes()))


def _is_data(name: str) -> bool:
    kinds = (".py", ".pdf", ".html", ".md", ".zip")
    return not (name.endswith(kinds) or re.search("(?i)submission|grades", name))


def _share_notes(shares: _Shares) -> Iterator[str]:
    if shares.grading_files:
        yield (
            "Notebooks can read these while they are graded, but they are not handed out: "
            f"{listed(shares.grading_files)}. They are in {HOME}/grading_files."
        )
    if shares.staff_files:
        yield f"Only tests can read {listed(shares.staff_files)}. They are in {HOME}/staff_files."


def _grading_settings(found: Found) -> dict[str, Any]:
    path = (found.bundle or found.folder) / "otter_config.json"
    # JSON is YAML, but for its tabs.
    return read_settings(path.read_bytes().replace(b"\t", b" "), path.name) if path.exists() else {}


def _declared(found: Found) -> Iterator[Declared]:
    yield from declared_around(found.folder)
    if found.bundle:  # otter adds its own long list to the staff's
        for each in declared_in_folder(found.bundle):
            yield replace(each, only_if_used=True)
