import csv
import json
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.config import load_config
from autograder.web import background
from autograder.web.app import create_app
from autograder.web.state import ReviewState
from autograder.workers.executors import WorkerOptions
from tests.support import markdown, run_triage, solved_notebook
from tests.web.browsing import Marker
from tests.web.keyboard import go

ANSWERS = {
    "ann": "When an *extreme* value pulls $\\bar{x}$ away. Use the median.",
    "bob": "When one value is extreme.",
    "cat": "It is always fine.",
}


class Classroom:
    """The tiny course, with a folder of hand-ins."""

    def __init__(self, root):
        self.root = root

    def notebook(self, answer=None, more=()):
        saved = json.loads((self.root / "assignment" / "tiny.ipynb").read_bytes())
        solved = solved_notebook(load_config(self.root))
        codes = iter(cell for cell in solved["cells"] if cell["cell_type"] == "code")
        cells = [next(codes) if cell["cell_type"] == "code" else cell for cell in saved["cells"]]
        at = next(at for at, cell in enumerate(cells) if "Type your" in "".join(cell["source"]))
        if answer:
            cells[at] = markdown(answer)
        cells[at + 1 : at + 1] = more
        return saved | {"cells": cells}

    def hand_in(self, name, notebook):
        path = self.root / "handed-in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook if isinstance(notebook, str) else json.dumps(notebook), "utf-8")

    def run(self, *arguments):
        done = run_triage(*arguments, cwd=self.root)
        assert done.returncode in (0, 1), done.stderr

    def grade(self):
        self.run("grade", "handed-in", "--no-hints")

    def column(self, name, file="results/grades.csv", key="student"):
        with (self.root / file).open(encoding="utf-8-sig", newline="") as opened:
            return {row[key]: row[name] for row in csv.DictReader(opened)}

    @contextmanager
    def served(self):
        """The address of a real `triage review`, which is stopped as a user would stop it."""
        command = [sys.executable, "-m", "autograder", "review"]
        with subprocess.Popen(command, cwd=self.root, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield server.stdout.readline().split()[1]
            finally:
                server.send_signal(signal.SIGTERM)
            assert server.wait() == 0


@pytest.fixture(scope="session")
def graded(tiny_course, tmp_path_factory):
    room = Classroom(shutil.copytree(tiny_course, tmp_path_factory.mktemp("graded") / "course"))
    for key, answer in ANSWERS.items():
        room.hand_in(f"{key}.ipynb", room.notebook(answer))
    room.hand_in("dan.ipynb", room.notebook())
    room.hand_in("eve.ipynb", room.notebook())
    room.hand_in("fay.ipynb", json.dumps(room.notebook("Cut short."))[:-99])
    room.hand_in("gus/first.ipynb", room.notebook("My first thought."))
    room.hand_in("gus/second.ipynb", room.notebook("My second thought."))
    room.grade()
    return room


@pytest.fixture
def room(graded, tmp_path):
    return Classroom(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def state(room, monkeypatch):
    """It publishes without a process of its own, which only `Classroom.served` starts."""
    monkeypatch.setattr(background, "_elsewhere", background._on_gradebook)
    state = ReviewState(
        load_config(room.root), room.root / "results", WorkerOptions(jobs=1).make_executor
    )
    yield state
    state.publisher.close()


@pytest.fixture
def app(state):
    return create_app(state, "secret")


@pytest.fixture
def ta(app):
    return Marker(app, "First")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )


@pytest.fixture
def sit_down(browser, stack):
    """Gives a marker a browser of their own, at the first page."""
    errors = []

    def sit_down(address, name):
        page = stack.enter_context(browser.new_context()).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security" in line.text and errors.append(line))
        page.goto(address)
        expect(page.locator("#name")).to_be_focused()
        page.keyboard.type(name)
        go(page, "Enter")
        return page

    yield sit_down
    assert not errors


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack
