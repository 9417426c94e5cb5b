"""A small term, and people who use its site as a browser without scripts would."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from io import BytesIO

import requests
from bs4 import BeautifulSoup
from werkzeug.test import Client

from autograder.commands.links import make_links
from autograder.config import load_config
from tests.support import solved_notebook, write
from tests.web.browsing import Marker

TERM = """\
title: Statistics
timezone: Europe/London
roster: roster.csv
slip_days: 2
staff:
  - {name: Ines Okafor, username: ines, role: instructor}
  - {name: Tom Reyes, email: tom@example.edu, role: ta}
assignments:
  - {folder: tiny%s}
"""
ROSTER = "id,name,email\nann,Ann Lee,ann@example.edu\nbob,Bob Ng,bob@example.edu\n"
PASSES_ONLY_PUBLIC = {"mean": "def mean(values):\n    return sum(values) / 3"}
LOOPS = {"mean": "def mean(values):\n    while True:\n        pass"}


def write_term(folder, tiny_course):
    shutil.copytree(tiny_course, folder / "tiny")
    return write(folder, {"term.yaml": TERM % "", "roster.csv": ROSTER})


def notebook(term, answers=None):
    return json.dumps(solved_notebook(load_config(term / "tiny"), answers)).encode()


def link(term, who, url="http://localhost"):
    return make_links(term, url, only=[who])[0].address


def until(condition, seconds=90):
    """The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Visitor(Marker):
    def __init__(self, app, address="/"):
        self.client = Client(app)
        self.open(address)

    @property
    def status(self):
        return self.response.status_code

    def hand_in(self, data, name="tiny.ipynb"):
        return self.open("/assignment/tiny").send("form[enctype]", files=(BytesIO(data), name))

    def results(self):
        until(lambda: not self.open(self.path).page.select("[data-ready]"))
        return self.text


@contextmanager
def serving(folder, port=0):
    """A real `triage serve`, with its `address`. All that it logs goes to serve.log."""
    command = [sys.executable, "-m", "autograder", "serve", "--port", str(port), "--jobs", "2"]
    with (
        (folder / "serve.log").open("a") as log,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True) as run,
    ):
        try:
            announced = run.stdout.readline()
            assert announced, (folder / "serve.log").read_text()
            run.address = announced.split()[1].rstrip("/")
            yield run
        finally:
            run.terminate()
            run.communicate()


def send_form(session, page, selector, files=None, **fields):
    """Send one of the forms of a response from `requests`."""
    form = BeautifulSoup(page.text, "html.parser").select_one(selector)
    given = {each["name"]: each.get("value", "") for each in form.select("[type=hidden]")}
    address = requests.compat.urljoin(page.url, form.get("action", ""))
    return session.post(address, data=given | fields, files=files)
