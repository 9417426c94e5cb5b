"""The last look at the finished student files. It trusts no marker and no earlier step."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.authoring.code import DEFINITIONS, statements
from autograder.authoring.data import HIDDEN
from autograder.authoring.draft import REFERENCE, Draft
from autograder.authoring.entries import ALTERNATIVES, MISTAKES
from autograder.authoring.lint_errors import Leak
from autograder.authoring.rubrics import RUBRICS
from autograder.errors import CourseError
from autograder.model.course import PUBLIC_MANIFEST, Case, Role
from autograder.model.files import Files, read_files

SHORTEST_SECRET = 15  # characters; less than this turns up by chance
SHORTEST_ROW = 30
SHORTEST_SEED = 6  # digits
PROSE = {".ipynb", ".py", ".md", ".txt", ".html", ".tex", ".rst", ".yaml", ".yml", ".json", ""}
TAKE_OUT = "Take it out of what students get."


@dataclass(frozen=True, slots=True)
class Secret:
    """One line of an answer may well turn up elsewhere; most of them in one place is a leak."""

    question: str
    what: str
    pieces: frozenset[str]
    share: float

    def is_in(self, text: str) -> bool:
        found = sum(len(piece) for piece in self.pieces if piece in text)
        return found >= max(SHORTEST_SECRET, self.share * sum(map(len, self.pieces)))


def find_leaks(draft: Draft, student: Files) -> Iterator[CourseError]:
    secrets = [*_solutions(draft), *_model_answers(draft), *_hidden_cases(draft)]
    reported = set()
    for where, text in _texts(student):
        for secret in secrets:
            if secret.what not in reported and secret.is_in(text):
                reported.add(secret.what)
                lint_error = CourseError(
                    where, f"Students would find {secret.what} here.", TAKE_OUT
                )
                yield Leak.of(lint_error, secret.question)
    yield from map(Leak.of, _staff_files(draft, student))
    yield from map(Leak.of, _seed(draft.config.seed, student))


def _squeezed(text: str) -> str:
    """Without what reformatting changes: spacing, and the kind of quotes."""
    return "".join(text.split()).replace('"', "'")


def _secret(question: str, what: str, pieces: Iterable[str], known: str, share: float) -> Secret:
    """`known` is what students are meant to have, such as the stub."""
    known = _squeezed(known)
    return Secret(
        question, what, frozenset(p for p in map(_squeezed, pieces) if p not in known), share
    )


def _code_lines(code: str) -> list[str]:
    return [re.sub(r"^\s*(return|>>>|\.\.\.) |(^|\s)#.*", "", line) for line in code.split("\n")]


def _solutions(draft: Draft) -> Iterator[Secret]:
    solved = draft.key.solved
    if solved is None:
        return
    # An answer may be only a call of another, which that one's first line spells out.
    handout = "\n".join(each.cell.source for each in draft.course.handout)
    signatures = "".join(re.findall(r"(?m)^def .*:$\n", handout))
    for question in draft.course.questions:
        code, stub = solved.answer(question.name), draft.stub(question.name)
        what = f"the solution to {question.name}"
        yield _secret(question.name, what, _code_lines(code), stub + signatures, 0.8)
        # Each function by itself too, and as otter's test files would respell it.
        plain = "\n".join([stub, signatures, *map(ast.unparse, statements(stub))])
        for node in statements(code):
            if isinstance(node, DEFINITIONS):
                body = node.body[1:] if ast.get_docstring(node) else node.body
                lines = _code_lines("\n".join(map(ast.unparse, body)))
                yield _secret(question.name, what, lines, plain, 0.8)


def _model_answers(draft: Draft) -> Iterator[Secret]:
    for question in draft.course.written:
        text = re.sub(r"```\w*|\W*SOLUTION\W*", "\n", question.model_answer)
        sentences = [s for s in re.split(r"(?<=[.!?。])\s|\n", text) if len(s) >= SHORTEST_SECRET]
        share = 0.8 if question.model_answer.startswith("```") else 0.5
        what = f"the model answer to {question.name}"
        yield _secret(question.name, what, sentences, draft.stub(question.name), share)


def _hidden_cases(draft: Draft) -> Iterator[Secret]:
    cases = [(q.name, index, c) for q in draft.course.questions for index, c in enumerate(q.cases)]
    public = "\n".join(case.source for _, _, case in cases if not case.hidden)
    public += "\n".join(each.cell.source for each in draft.course.handout if each.role is Role.TEST)
    for question, index, case in cases:
        if case.hidden:
            what = f"the hidden case from {draft.sources.place(question, index)}"
            yield _secret(question, what, _code_lines(_checks(case)), public, 0.8)


def _checks(case: Case) -> str:
    if not case.function:
        return case.source
    function = [node for node in statements(case.source) if isinstance(node, ast.FunctionDef)][-1]
    return "\n".join(map(ast.unparse, function.body[1 if ast.get_docstring(function) else 0 :]))


def _texts(student: Files) -> Iterator[tuple[str, str]]:
    """Notebooks cell by cell, with their outputs and metadata, and every other text file."""
    for name in sorted(student, key=lambda name: (name == PUBLIC_MANIFEST, name)):
        if PurePosixPath(name).suffix.lower() not in PROSE:
            continue
        where, text = f"assignment/{name}", student[name].decode(errors="replace")
        try:
            document = json.loads(text)
        except ValueError, RecursionError:
            yield where, _squeezed(text)
            continue
        if name == PUBLIC_MANIFEST:  # it holds every cell, and lines from all over are no leak
            yield from ((where, _squeezed(string)) for string in _strings(document))
            continue
        cells = document.pop("cells", ()) if isinstance(document, dict) else ()
        for number, cell in enumerate(cells if isinstance(cells, list) else (), 1):
            yield f"{where}, cell {number}", _squeezed("".join(_strings(cell)))
        yield where, _squeezed("".join(_strings(document)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _staff_files(draft: Draft, student: Files) -> Iterator[CourseError]:
    """By content, whatever they are called: whole, or as rows inside another file."""
    private = {name: data for name, data in draft.staff.items() if name != REFERENCE}
    for name in (RUBRICS, MISTAKES, ALTERNATIVES):
        private |= read_files(draft.sources.home / name, name)
    given = {name: _rows(data) for name, data in student.items()}
    for name, data in private.items():
        rows = _rows(data)
        # Real data repeats itself a little. Other staff files may share more with public ones.
        share = 0.05 if name.startswith(f"{HIDDEN}/") else 0.5
        for other, its_rows in given.items():
            shared = len(rows & its_rows)
            if len(data) >= SHORTEST_SECRET and data == student[other]:
                problem = f"This is the staff file {name}."
                yield CourseError(f"assignment/{other}", problem, TAKE_OUT)
            elif shared > max(2, share * len(rows)):
                problem = f"This holds {shared} lines of the staff file {name}."
                yield CourseError(
                    f"assignment/{other}", problem, "Take them out of one of the two."
                )


def _rows(data: bytes) -> set[bytes]:
    return {row for row in map(bytes.strip, data.splitlines()) if len(row) >= SHORTEST_ROW}


def _seed(seed: int, student: Files) -> Iterator[CourseError]:
    if len(str(seed)) < SHORTEST_SEED:
        return  # 42 is everywhere, and was never a secret
    pattern = re.compile(rf"(?<![\d.]){seed}(?!\d)".encode())
    for name, data in student.items():
        if str(seed).encode() in data and pattern.search(data):
            yield CourseError(
                f"assignment/{name}",
                "Students would find the course's secret seed here.",
                "Take it out, or choose another `seed`.",
            )
            return
