"""Mistakes by which otter would show a hidden case, lose one or miscount its points."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from autograder.authoring.master.markers import comments, resembles
from autograder.authoring.master.outline import Part, read_settings
from autograder.config import suggestion
from autograder.errors import CourseError

HEADER = re.compile(
    r'(?is)(?:.\s*=\s*)?"{1,3}\s*#\s*BEGIN\s*TEST\s*CONFIG[^\n]*\n'
    r'(.*?)\n"{1,3}\s*#\s*END\s*TEST\s*CONFIG'
)
HEADER_MARKERS = ("BEGIN TEST CONFIG", "END TEST CONFIG")
HIDDEN_MARKERS = ("HIDDEN", "HIDE", "HIDDEN TEST", "HIDDEN CASE", "BEGIN HIDDEN TESTS")
CASE_KEYS = ["points", "hidden", "success_message", "failure_message", "name"]
QUESTION_KEYS = ["name", "manual", "points", "check_cell", "export", "all_or_nothing"]
SWITCHES = ("hidden", "manual", "check_cell", "export", "all_or_nothing")
COLUMNS = ("student", "status", "autograded", "total")  # of grades.csv
TEST_FILE_NAMES = ("name", "points", "all_or_nothing", "test_case", "OK_FORMAT")


@dataclass(frozen=True, slots=True)
class Outlined:
    """A question as the master writes it."""

    start: Part
    tests: tuple[Part, ...]

    @property
    def name(self) -> str:
        return self.start.question


def questions_of(parts: Sequence[Part]) -> list[Outlined]:
    found: list[tuple[Part, list[Part]]] = []
    for part in parts:
        if part.marker == "begin question":
            found.append((part, []))
        elif part.block == "tests" and not part.marker:
            found[-1][1].append(part)
    return [Outlined(start, tuple(tests)) for start, tests in found]


_read_header = lru_cache(maxsize=1024)(read_settings)  # several checks ask for each


def header_of(test: Part) -> Mapping[str, Any]:
    header = HEADER.match(test.source)
    return _read_header(header[1], test.where) if header else {}


def is_hidden(test: Part) -> bool:
    return bool(header_of(test).get("hidden", re.match(r"(?i)[ \t]*#.*\bhidden\b", test.source)))


def case_lint_errors(
    parts: Sequence[Part], doctests: bool, staff_modules: Collection[str]
) -> Iterator[CourseError]:
    yield from _stray_tests(parts)
    names = set(COLUMNS)
    for question in questions_of(parts):
        if question.name.lower() in names:
            yield question.start.error(
                f"The name {question.name} is taken, by a question or a column of grades.csv.",
                "Rename this question.",
            )
        names.add(question.name.lower())
        yield from _question_settings(question)
        functions: set[str] = set()
        for test in question.tests:
            try:
                body = _statements(test)
            except CourseError as lint_error:
                yield lint_error
                continue
            yield from _header_lint_errors(test, doctests)
            yield from _hiding_lint_errors(test)
            if not doctests:
                yield from _function_lint_errors(test, body, functions, staff_modules)


def uncalled_tests(parts: Sequence[Part]) -> Iterator[CourseError]:
    """Test functions in a master that names no format. otter then takes them for doctests."""
    tests = [test for question in questions_of(parts) for test in question.tests]
    code = "\n".join(test.source for test in tests)
    for test in tests:
        for name in re.findall(r"(?m)^def (test\w*)\(", test.source):
            if not re.search(rf"(?<!def )\b{name}\b", code):
                yield test.error(
                    f"otter takes this for a doctest, in which nothing calls {name}.",
                    "Add `tests: {ok_format: false}` to the raw cell `# ASSIGNMENT CONFIG`.",
                )
                return


def _stray_tests(parts: Sequence[Part]) -> Iterator[CourseError]:
    for part in parts:
        if part.kind != "code" or part.block == "tests":
            continue
        for comment, alone in comments(part.source):
            hides = alone and comment.isupper() and resembles(comment, HIDDEN_MARKERS)
            if hides or resembles(comment, HEADER_MARKERS):
                yield part.leak(
                    f"`{comment}` is outside a tests block, so students would see this cell.",
                    "Put it between raw cells `# BEGIN TESTS` and `# END TESTS`.",
                )
                break


def _statements(test: Part) -> list[ast.stmt]:
    if test.kind != "code":
        raise test.error("A tests block holds only code cells.", "Move this cell out of it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(test.source).body
    except SyntaxError as error:
        problem = f"Line {error.lineno} of this test is not Python: {error.msg}."
        raise test.error(problem, "Correct it; a test cannot use magics.") from None
    body = body[1:] if HEADER.match(test.source) else body
    if not body:
        raise test.error("This test is empty, so anything would pass it.", "Delete the cell.")
    return body


def _question_settings(question: Outlined) -> Iterator[CourseError]:
    settings = question.start.settings()
    # Real masters carry keys of their own here, which do no harm.
    known = {
        key: value
        for key, value in settings.items()
        if get_close_matches(key.lower(), QUESTION_KEYS, cutoff=0.75)
    }
    points = known.pop("points", None)
    yield from _setting_lint_errors(question.start, known, QUESTION_KEYS)
    if question.tests and isinstance(points, dict):
        points = points.get("each", 1)
    for each in points if question.tests and isinstance(points, list) else [points]:
        yield from _setting_lint_errors(question.start, {"points": each}, QUESTION_KEYS)


def _setting_lint_errors(
    part: Part, settings: Mapping[str, Any], keys: list[str]
) -> Iterator[CourseError]:
    for key, value in settings.items():
        if key not in keys:
            lint_error = part.leak if "`hidden`" in suggestion(key, keys) else part.error
            yield lint_error(f"otter ignores the setting `{key}`.", suggestion(key, keys))
        elif key in SWITCHES and not isinstance(value, bool):
            yield part.error(f"`{key}` is `{value}`.", "Write true or false, with no quotes.")
        elif key == "points" and value is not None and not _is_points(value):
            yield part.error(f"`points` is `{value}`.", "Write a number from 0 up, such as 1.5.")


def _is_points(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e9


def _header_lint_errors(test: Part, doctests: bool) -> Iterator[CourseError]:
    header = HEADER.match(test.source)
    rest = test.source[header.end() :] if header else test.source
    if any(resembles(comment, HEADER_MARKERS) for comment, _ in comments(rest)):
        yield test.leak(
            "otter does not see this test's settings, so its points and `hidden` would be lost.",
            'Make `""" # BEGIN TEST CONFIG` the first line, and end them with '
            '`""" # END TEST CONFIG`.',
        )
    settings = header_of(test)
    yield from _setting_lint_errors(test, settings, CASE_KEYS)
    for key in settings:
        if header and len(re.findall(rf"(?m)^{re.escape(key)}\s*:", header[1])) > 1:
            yield test.error(f"`{key}` is set twice, and otter keeps the last.", "Keep one.")
    for key in ("success_message", "failure_message"):
        # otter pastes the text between double quotes in a Python file.
        if not doctests and not re.fullmatch(r'([^"\\\n]|\\.)*', str(settings.get(key, ""))):
            yield test.error(
                f"`{key}` holds a double quote or a line break, which breaks otter's test file.",
                "Use single quotes, on one line.",
            )


def _hiding_lint_errors(test: Part) -> Iterator[CourseError]:
    first = test.source.partition("\n")[0].strip()
    if re.match(r"(?i)#.*\b(not|non)\W+hidden\b", first):
        yield test.error(
            f"otter hides this case, because it starts `{first}`.", "Reword that line."
        )
    if is_hidden(test):
        return
    for comment, alone in comments(test.source):
        if (alone or comment.isupper()) and resembles(comment, HIDDEN_MARKERS):
            yield test.leak(
                f"`{comment}` does not hide this case, so students would see it.",
                "Make `# HIDDEN` the first line, or put `hidden: true` in its TEST CONFIG.",
            )
            return


def _function_lint_errors(
    test: Part, body: list[ast.stmt], seen: set[str], staff_modules: Collection[str]
) -> Iterator[CourseError]:
    function, *rest = body
    if not isinstance(function, ast.FunctionDef) or not _only_calls(rest, function.name):
        yield test.error(
            "otter takes a cell's first statement for the test and runs nothing else in it.",
            "Keep one `def test_...` and at most a call to it; move helpers and imports inside.",
        )
        return
    if function.name in seen or function.name in TEST_FILE_NAMES:
        yield test.error(
            f"The name {function.name} is already used in this question's tests, "
            "so only one of the two would count.",
            "Rename this test.",
        )
    seen.add(function.name)
    for parameter in function.args.args:
        if parameter.arg in staff_modules:
            yield test.error(
                f"Parameters come from the student's notebook, so `{parameter.arg}` would be None.",
                f"Write `import {parameter.arg}` inside the test.",
            )


def _only_calls(statements: list[ast.stmt], function: str) -> bool:
    match statements:
        case []:
            return True
        case [ast.Expr(ast.Call(ast.Name(called)))]:
            return called == function or called.startswith("test")
    return False
