"""Courses from otter and nbgrader, each served from its own folder."""

import json
from contextlib import closing
from io import BytesIO

import pytest

from autograder.commands.links import make_links
from autograder.web.site.app import create_site_app
from autograder.web.site.state import Site
from tests.adopt import courses as otter
from tests.nbgrader import sources as nbgrader
from tests.site.course import ROSTER, Visitor
from tests.support import write

pytestmark = pytest.mark.slow


def first_results(course, files):
    roster = write(course.parent, {"roster.csv": ROSTER}) / "roster.csv"
    (link,) = make_links(course, "http://localhost", roster=roster, only=["ann"])
    with closing(Site(course, 2)) as site:
        site.start()
        ann = Visitor(create_site_app(site), link.address)
        sent = [(BytesIO(text.encode()), name) for name, text in files.items()]
        ann.open(ann.page.select_one("h2 a")["href"]).send("form[enctype]", files=sent)
        return ann.results()


def test_an_assignment_of_two_notebooks(tmp_path):
    sources = {"one_ipynb": nbgrader.FIRST, "two_ipynb": nbgrader.SECOND}
    course = nbgrader.adopted(tmp_path, **{k: nbgrader.saved(v) for k, v in sources.items()})[0]
    files = {n: json.dumps(nbgrader.answered(course, n)) for n in ("one.ipynb", "two.ipynb")}

    page = first_results(course, files)

    assert "public cases passed" in page and "✗" not in page
    assert str(nbgrader.HIDDEN_INPUT) not in page


@pytest.mark.parametrize("has_handout", [True, False])
def test_a_file_that_only_the_grader_has_cannot_be_read_out(tmp_path, has_handout):
    files = {"tests/q1.py": otter.doctests("q1", ">>> answer\n1")}
    files |= {"given/open.txt": "for-all", "kept/key.txt": "for-grader"}
    places = {"tests": "tests", "files": "given", "grading_files": "kept"}
    if has_handout:
        files["lab.ipynb"] = otter.saved([otter.code("answer = ..."), otter.check("q1")])
        places["notebook"] = "lab.ipynb"
    handout = {key: f"source/{place}" for key, place in places.items()}
    config = json.dumps({"name": "lab", "seed": 1, "handout": handout})
    course = write(tmp_path / "course", {"grading_config.yaml": config})
    write(course / "source", files)
    reading = "import glob\nanswer = [open(name).read() for name in glob.glob('*.txt')]"

    page = first_results(
        course, {"lab.ipynb": otter.saved([otter.code(reading), otter.check("q1")])}
    )

    assert "for-all" in page and "for-grader" not in page
