"""Mistakes by which otter would hand a solution to students, or lose one, and say nothing."""

import re
import tokenize
from collections.abc import Iterator, Sequence

from autograder.authoring.lint_errors import Leak
from autograder.authoring.master.markers import comments, resembles, tokens, without_markers
from autograder.authoring.master.outline import Part
from autograder.errors import CourseError
from autograder.notebook.statements import parse_cell
from autograder.otter_adapter import INCLUDE_TAG, students_version

RANGE_MARKERS = (
    "BEGIN SOLUTION",
    "BEGIN SOLUTION NO PROMPT",
    "END SOLUTION",
    "START SOLUTION",
    "BEGIN PROMPT",
    "END PROMPT",
)
LINE_MARKERS = ("SOLUTION", "SOLUTION NO PROMPT")
MARKED = re.compile(r"# ?SOLUTION")
USE_A_RANGE = "Put `# BEGIN SOLUTION` above the lines to hide and `# END SOLUTION` below them."
USE_A_BLOCK = "Put this cell between raw cells `# BEGIN SOLUTION` and `# END SOLUTION`."


def solution_lint_errors(parts: Sequence[Part], strips_every_cell: bool) -> Iterator[CourseError]:
    cells = [part for part in parts if not part.marker and part.block != "tests"]
    marked = {part.question for part in cells if re.search(r"# ?(BEGIN )?SOLUTION", part.source)}
    for part in cells:
        if part.kind == "code":
            stripped = part.block == "solution" or strips_every_cell
            lint_error = _code_error(part, stripped) or _unmarked(part, part.question in marked)
        else:
            lint_error = _prose_error(part)
        if lint_error:
            yield Leak.of(lint_error, part.question)


def broken_solutions(parts: Sequence[Part]) -> Iterator[CourseError]:
    """Syntax errors that leave a tested name undefined. Later steps would blame the tests."""
    code = [part for part in parts if part.kind == "code" and not part.marker]
    sources = [(part, without_markers(part.source)) for part in code if part.block != "tests"]
    sound = (each for _, source in sources for each in parse_cell(source) if not each.error)
    defined = {name for statement in sound for name in statement.binds}
    for part, source in sources:
        tests = (t.source for t in code if (t.question, t.block) == (part.question, "tests"))
        undefined = set(re.findall(r"\w+", " ".join(tests))) - defined
        for statement in parse_cell(source) if part.block == "solution" else ():
            if statement.error and statement.binds & undefined:
                line = source.split("\n")[: statement.line][-1].strip()
                yield part.error(
                    f"This solution is not Python at `{line}` ({statement.error}).", "Correct it."
                )


def _code_error(part: Part, stripped: bool) -> CourseError | None:
    try:
        left = students_version(part.source, solution=stripped)
    except ValueError as error:
        return _stray_marker(part, part.source, only_misspelt=True) or part.error(
            f"This cell has {error}.", "Give each BEGIN line one END line, in the same cell."
        )
    if not stripped and re.search(r"# ?(BEGIN )?(SOLUTION|PROMPT)\b", left):
        return part.error(
            "This cell has a solution marker outside a solution block, where otter ignores it, "
            "so students would see the solution.",
            USE_A_BLOCK,
        )
    return _stray_marker(part, left) or (_half_marked(part) if stripped else None)


def _stray_marker(part: Part, text: str, only_misspelt: bool = False) -> CourseError | None:
    for comment, alone in comments(text):
        # "# Solution" on a line of its own is a heading.
        meant = resembles(comment, RANGE_MARKERS if alone else RANGE_MARKERS + LINE_MARKERS)
        meant = meant.replace("START", "BEGIN")
        if meant and not (only_misspelt and (comment == f"# {meant}" or MARKED.match(comment))):
            place = "at the end of the line" if meant in LINE_MARKERS else "on a line of its own"
            return part.error(
                f"otter does not take `{comment}` here for a marker, so students would see it all.",
                f"Write `# {meant}` {place}, inside a solution block.",
            )
    return None


def _half_marked(part: Part) -> CourseError | None:
    """`# SOLUTION` hides its own line and no other."""
    source = re.sub(r"(?s)# BEGIN SOLUTION.*?# END SOLUTION", "", part.source)
    if any(alone and comment == "# SOLUTION" for comment, alone in comments(source)):
        return part.error("`# SOLUTION` on a line of its own hides nothing.", USE_A_RANGE)
    lines = source.split("\n")
    first = 0
    for token in tokens(source):
        if token.type == tokenize.NEWLINE:
            statement = [line.strip() for line in lines[max(first - 1, 0) : token.end[0]]]
            marks = [bool(MARKED.search(line)) for line in statement if line[:1] not in ("", "#")]
            if first and (marks[0] or marks[-1]) and not all(marks):
                return part.error(
                    f"`# SOLUTION` hides one line of the statement `{statement[0]}`, "
                    "and students would see the rest.",
                    USE_A_RANGE,
                )
            first = 0
        elif not first and token.type not in (tokenize.NL, tokenize.COMMENT):
            first = token.start[0]
    return None


def _unmarked(part: Part, others_marked: bool) -> CourseError | None:
    """Beside a marked cell, one that only uses or shows the answer is meant to be seen."""
    if part.block != "solution" or students_version(part.source, solution=True) != part.source:
        return None
    words = {token.string for token in tokens(part.source) if token.type != tokenize.COMMENT}
    has_code = any(word.strip() for word in words) and "..." not in words
    if has_code and (not others_marked or words & {"def", "class", "lambda"}):
        return part.error(
            "Nothing in this solution cell is marked, so students would get all of it.",
            f"{USE_A_RANGE} If it is for students, move it out of the solution block.",
        )
    return None


def _prose_error(part: Part) -> CourseError | None:
    if part.block == "solution" and part.kind == "raw":
        return part.error("otter never hides a raw cell.", "Make this a Markdown or code cell.")
    hidden = part.block == "solution" and INCLUDE_TAG not in part.cell.metadata.get("tags", ())
    if not hidden and re.search(r"(?m)^(\*\*|<strong>)?SOLUTION\b[:*<]+", part.source):
        return part.error("Students would see this model answer.", USE_A_BLOCK)
    return None
