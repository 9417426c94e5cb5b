"""A course from an nbgrader assignment. Its source notebooks stay the course's source."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.authoring.adopt import adoption
from autograder.authoring.adopt.adoption import HOME, SOUNDS_SECRET, Adoption
from autograder.authoring.adopt.mentions import listed, named_by, shown_by
from autograder.authoring.adopt.packages import declared_around, folders_around
from autograder.authoring.master.outline import read_notebook
from autograder.authoring.nbgrader.autotests import has_autotests
from autograder.authoring.nbgrader.cells import HIDDEN, SOLUTION, SourceCell, is_graded
from autograder.config import Nbgrader
from autograder.errors import CourseError, InputError
from autograder.model.files import Files, notebook_bytes
from autograder.otter_adapter import Node

_WHAT_TO_GIVE = "Give a source notebook, or an assignment's folder such as source/ps1."
_NBGRADERS_OWN = re.compile(
    r"autotests\.yml|nbgrader_config\.py|timestamp\.txt|gradebook\.db|feedback/.*|.*\.pyc"
    r"|requirements\.txt|environment\.ya?ml"
)
_SETTINGS = {  # nbgrader's names, with its spelling, and ours
    "ClearSolutions.code_stub": "code_stub",
    "ClearSolutions.text_stub": "text_stub",
    "ClearSolutions.begin_solution_delimeter": "begin_solution",
    "ClearSolutions.end_solution_delimeter": "end_solution",
    "ClearHiddenTests.begin_test_delimeter": "begin_hidden_tests",
    "ClearHiddenTests.end_test_delimeter": "end_hidden_tests",
    "ClearMarkScheme.begin_mark_scheme_delimeter": "begin_mark_scheme",
    "ClearMarkScheme.end_mark_scheme_delimeter": "end_mark_scheme",
}


def from_nbgrader(source: Path) -> Adoption:
    folder = _assignment_in(source) if source.is_dir() else source.parent
    paths = sorted(folder.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    notebooks = {path: _read(path) for path in paths}
    graded = {path: notebook for path, notebook in notebooks.items() if is_graded(notebook)}
    if not graded:
        raise InputError(str(source), "No cell here is marked for nbgrader.", _WHAT_TO_GIVE)
    config_file = _nearest(folder, "nbgrader_config.py")
    configured = dict(_configured(config_file)) if config_file else {}
    section = {ours: configured[key] for key, ours in _SETTINGS.items() if key in configured}
    given = Nbgrader(notebooks=(), **section)
    files: Files = {}
    for path, notebook in graded.items():
        framed = config_file and _framed(notebook, configured, config_file.parent)
        files[f"{HOME}/{path.name}"] = notebook_bytes(notebook) if framed else path.read_bytes()
    section = {"notebooks": [*files], "assignment": folder.name, **section}
    cells = [SourceCell(c, path.name, given) for path, nb in graded.items() for c in nb.cells]
    code = [cell.node.source for cell in cells if cell.is_code]
    if any(map(has_autotests, code)) and (templates := _nearest(folder, "autotests.yml")):
        section["autotests"] = f"{HOME}/{templates.name}"
        files[section["autotests"]] = templates.read_bytes()

    notes: list[str] = []
    plain = {p.name for p, nb in notebooks.items() if p not in graded and _is_plain(nb, given)}
    near = {
        name: path
        for name, path in adoption.listing(
            folder, None if source.is_dir() else _text(cells)
        ).items()
        if not _NBGRADERS_OWN.fullmatch(name) and (name in plain or not name.endswith(".ipynb"))
    }
    public, staff = _share(near, cells, is_whole_folder=source.is_dir())
    if source.is_dir() and (unused := near.keys() - public - staff):
        notes.append(
            f"Left out, as no notebook names them and they sound secret: {listed(unused)}."
        )
    if staff:
        notes.append(f"Only tests can read {listed(staff)}. They are in {HOME}/staff_files.")
    for key, names in (("files", public), ("staff_files", staff)):
        if names:
            section[key] = f"{HOME}/{key}"
            files |= adoption.copies({f"{key}/{name}": near[name] for name in names})
    used = {name: near[name] for name in public | staff}
    requirements, remarks = adoption.packages_for(code, used, declared_around(folder))
    name = folder.name if source.is_dir() else source.stem
    return Adoption(
        {"name": name, "nbgrader": section, "requirements": requirements},
        files,
        (*notes, *remarks, *adoption.out_of_reach(code)),
    )


def _assignment_in(folder: Path) -> Path:
    """The folder itself, or the only assignment under a course's source/."""
    source = folder / "source" if (folder / "source").is_dir() else folder
    inner = sorted({path.parent for path in source.glob("[!.]*/[!.]*.ipynb")})
    if not inner or any(is_graded(_read(path)) for path in folder.glob("[!.]*.ipynb")):
        return folder
    if inner[1:]:
        problem = f"It has several assignments: {listed(path.name for path in inner)}."
        raise InputError(str(source), problem, "Give one of them; each is a course folder.")
    return inner[0]


def _read(path: Path) -> Node:
    try:
        return read_notebook(path)
    except CourseError as error:
        raise InputError(str(path), error.problem, _WHAT_TO_GIVE) from None


def _nearest(folder: Path, name: str) -> Path | None:
    places = (up / name for up in folders_around(folder))
    return next((path for path in places if path.is_file()), None)


def _configured(path: Path) -> Iterator[tuple[str, Any]]:
    """The plain values in nbgrader_config.py. It is read, never run."""
    try:
        statements = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        raise InputError(str(path), f"This is not Python: {error}.", "Correct it.") from None
    for statement in statements:
        if isinstance(statement, ast.Assign):
            with suppress(ValueError, KeyError, TypeError):
                value = statement.value
                if isinstance(value, ast.Call) and ast.unparse(value.func) == "dict":
                    value = {each.arg: each.value for each in value.keywords}["python"]
                found = ast.literal_eval(value)
                text = found["python"] if isinstance(found, dict) else found
                if isinstance(text, str):
                    yield ast.unparse(statement.targets[0]).removeprefix("c."), text


def _framed(notebook: Node, configured: dict[str, Any], root: Path) -> bool:
    """Add the course's header and footer, if it has any."""

    def cells_of(end: str) -> list[Node]:
        path = root / configured.get(f"IncludeHeaderFooter.{end}", "")
        return [*_read(path).cells] if path.is_file() else []

    header, footer = cells_of("header"), cells_of("footer")
    notebook.cells = [*header, *notebook.cells, *footer]
    return bool(header or footer)


def _is_plain(notebook: Node, given: Nbgrader) -> bool:
    """Whether it can be handed out as it is."""
    markers = (given.begin_solution, given.begin_hidden_tests, given.begin_mark_scheme)
    return not any(marker in cell.source for cell in notebook.cells for marker in markers)


def _text(cells: list[SourceCell]) -> str:
    return "\n".join(cell.node.source for cell in cells)


def _share(
    near: dict[str, Path], cells: list[SourceCell], *, is_whole_folder: bool
) -> tuple[set[str], set[str]]:
    """The files for students, and those for the tests alone. nbgrader hands out everything."""
    code, prose = ([cell for cell in cells if cell.is_code is kind] for kind in (True, False))
    released = "\n".join(cell.released() for cell in cells)
    public = named_by((cell.text("", SOLUTION) for cell in code), near)
    public |= shown_by((cell.released() for cell in prose), near)
    staff = named_by((cell.text(HIDDEN) for cell in code), near) - public
    staff |= shown_by((cell.node.source for cell in prose), near) - public  # in a model answer
    for name in near.keys() - staff:
        if Path(name).name in released or (is_whole_folder and not SOUNDS_SECRET.search(name)):
            public.add(name)
    return public, staff
