"""A known mistake that gets past the public cases must leave the lesson's results as they are."""

import json
import re

import numpy as np
import pytest

from autograder.authoring.catalogue import read_key
from tests.examples.student import FORGET, student_of

pytestmark = pytest.mark.slow

# The numbers that would be drawn are printed instead.
RECORD = """
import matplotlib.pyplot
def _record():
    import json, matplotlib.pyplot
    for axes in matplotlib.pyplot.gcf().axes:
        heights = [float(y) for line in axes.lines for y in line.get_ydata()]
        print(json.dumps(heights + [float(bar.get_width()) for bar in axes.patches]))
    matplotlib.pyplot.close("all")
matplotlib.pyplot.show = _record
"""
RESULTS = {
    "triage": "[*p_logistic, *p_bayes, *p_request, *p_places.values()]",
    "spam": "[*test_weights.ravel(), *nearest, *accuracy['counts'], *accuracy['TF-IDF']]",
}
SHUFFLING = 0.05  # right ways of shuffling give probabilities that differ by less than this


@pytest.fixture(scope="module", params=RESULTS)
def student(request, course_named, tmp_path_factory):
    with student_of(course_named(request.param), tmp_path_factory.mktemp("student")) as student:
        student.run(RECORD)
        yield student


def passes_its_check(student, entry):
    student.run(FORGET)
    cells = student.cells({entry.question: entry.code})
    student.run("\n".join(c for c in cells if not c.startswith(("%%demo", "grader.check"))))
    return "All test cases passed" in student.run(f'grader.check("{entry.question}")').text


def results(student, answers=None):
    text = "".join(cell.text for cell in student.run_all(answers))
    assert not re.search("stopped|scikit-learn: False", text)
    drawn = [number for line in re.findall(r"(?m)^\[.*\]$", text) for number in json.loads(line)]
    kept = student.run(f"print([float(x) for x in {RESULTS[student.course.name]}])").text
    return np.array(drawn), np.array(json.loads(kept))


def test_the_public_cases_catch_each_mistake_that_would_spoil_a_figure(student):
    right_drawn, right_kept = results(student)

    for entry in read_key(student.config).entries:
        if not entry.hint:
            assert passes_its_check(student, entry), entry.name
        elif passes_its_check(student, entry):
            drawn, kept = results(student, {entry.question: entry.code})
            assert abs(kept - right_kept).max() < SHUFFLING, entry.name
            assert abs(drawn - right_drawn).max() < 2 * SHUFFLING, entry.name
