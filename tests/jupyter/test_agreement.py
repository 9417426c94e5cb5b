"""Each notebook under notebooks/ gives Triage the value that it gives a real Jupyter kernel.

A topic's file opens with a description, and may name a `handout:` and `marks:` for all its
notebooks. `=== name [marks]` starts a notebook, and `---` starts its next cell.

| mark | the notebook |
|---|---|
| heavy | needs a package that `make test` does not install |
| raises | has a cell that raises in Jupyter too |
| namespaces | may reach a person instead of agreeing, where there are no user namespaces |
| differs:KIND | shows a documented difference, and may reach a person instead of agreeing |

<URL> and <OUTSIDE> stand for the fixtures `url` and `outside_file`, and <UNIQUE> for a new name.
"""

import re
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from tests.jupyter.courses import open_course
from tests.jupyter.oracle import Agreement, compare, run_in_jupyter, write_comparison_course

DIFFERENCES = {
    f"differs:{kind}"
    for kind in """
        failed-statement input pip network outside-files limits demonstrations seeds cpu-count
        modes
    """.split()
}


@dataclass(frozen=True)
class Example:
    name: str
    handout: str
    marks: frozenset[str]
    cells: tuple[str, ...]

    @property
    def question(self):
        return "answer" if any("def answer(" in cell for cell in self.cells) else "value"


def read_examples(path):
    opening, *notebooks = re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))
    shared = dict(re.findall(r"(?m)^(handout|marks): (.+)", opening))
    for text in notebooks:
        header, _, body = text.partition("\n")
        name, *marks = re.findall(r"[\w:-]+", f"{header} {shared.get('marks', '')}")
        cells = tuple(cell.strip("\n") for cell in re.split(r"(?m)^---$", body))
        yield Example(f"{path.stem}.{name}", shared.get("handout", "bare"), frozenset(marks), cells)


EXAMPLES = [
    example
    for path in sorted(Path(__file__).with_name("notebooks").glob("*.txt"))
    for example in read_examples(path)
]


@pytest.fixture(scope="session")
def jupyter(url, outside_file):
    """Runs an example once, however many confinement modes ask for it."""

    @cache
    def run(example):
        blanks = {"URL": url, "OUTSIDE": str(outside_file), "UNIQUE": uuid.uuid4().hex}
        pattern = re.compile(f"<({'|'.join(blanks)})>")
        cells = [pattern.sub(lambda found: blanks[found[1]], cell) for cell in example.cells]
        return run_in_jupyter(cells, example.question)

    return run


@pytest.fixture(scope="module", params=["default", "landlock"])
def confinement(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "default":
            patch.delenv("TRIAGE_CONFINEMENT", raising=False)
        else:
            patch.setenv("TRIAGE_CONFINEMENT", request.param)
        yield request.param


@pytest.fixture(scope="module")
def course_with(confinement, tmp_path_factory):
    """One course and one pool for all the notebooks that share a handout."""
    with ExitStack() as stack:

        @cache
        def opened(handout):
            folder = write_comparison_course(tmp_path_factory.mktemp(handout), handout)
            return stack.enter_context(open_course(folder))

        yield opened


def marked(example):
    mark = pytest.mark.heavy if "heavy" in example.marks else pytest.mark.jupyter
    return pytest.param(example, id=example.name, marks=mark)


@pytest.mark.parametrize("example", [marked(example) for example in EXAMPLES])
def test_what_runs_in_jupyter_gives_the_same_value(example, jupyter, course_with, confinement):
    run = jupyter(example)
    assert bool(run.errors) == ("raises" in example.marks), f"In Jupyter: {run.errors}"

    agreement, reasons = compare(course_with(example.handout), run)

    excuses = DIFFERENCES | ({"namespaces"} if confinement == "landlock" else set())
    allowed = {Agreement.SAME, *([Agreement.REACHES_A_PERSON] if example.marks & excuses else [])}
    assert agreement in allowed, f"{agreement}\n{reasons}"


@pytest.mark.jupyter
def test_the_comparison_notices_another_value(course_with):
    run = run_in_jupyter(["import os", "value = os.getpid()"])

    agreement, reasons = compare(course_with("bare"), run)

    assert agreement is Agreement.SILENT
    assert f"Jupyter has {run.value}" in reasons


def test_the_notebooks_cover_every_documented_difference():
    marks = {mark for example in EXAMPLES for mark in example.marks}

    assert marks == DIFFERENCES | {"heavy", "raises", "namespaces"}
    assert len({example.name for example in EXAMPLES}) == len(EXAMPLES) >= 160
