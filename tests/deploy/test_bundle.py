"""The Gradescope bundle and its results.json, as far as they can be tested with no container."""

import zipfile
from dataclasses import replace
from fractions import Fraction
from importlib.metadata import version

import pytest

from autograder.authoring.build import build
from autograder.config import load_config
from autograder.model.course import Build, Course
from autograder.model.result import CaseResult, CodeError, Doubt, QuestionResult, Result, Verdict
from autograder.model.storage import load
from autograder.publish.gradescope import graded
from autograder.workers import environment
from tests.support import write


def bundle(course):
    return zipfile.ZipFile(course / "dist" / "gradescope.zip")


def test_the_bundle_is_the_same_at_every_build(tiny_course, course_copy):
    (course_copy / "dist" / "gradescope.zip").unlink()

    build(load_config(course_copy))

    first, second = (each / "dist" / "gradescope.zip" for each in (tiny_course, course_copy))
    assert first.read_bytes() == second.read_bytes()


def test_the_scripts_are_at_the_root_and_can_be_run(tiny_course):
    with bundle(tiny_course) as files:
        for name in ("setup.sh", "run_autograder"):
            assert files.read(name).startswith(b"#!/bin/bash\n")
            assert files.getinfo(name).external_attr >> 16 & 0o111


def test_the_limits_fit_what_gradescope_gives(tiny_course, course_copy):
    with (course_copy / "grading_config.yaml").open("a") as config:
        config.write("gradescope: {minutes: 20, memory_mb: 6000}\n")
    build(load_config(course_copy))

    for course, memory_mb, seconds in [(tiny_course, 448, 555), (course_copy, 2048, 1155)]:
        with bundle(course) as files:
            assert load(files.read("grader/course.json"), Course).limits.memory_mb == memory_mb
            assert f"TIME_LIMIT={seconds}\n" in files.read("settings.sh").decode()


def test_installed_examples_are_not_shipped(tmp_path, monkeypatch):
    files = {"judge/a.py": "code", "examples/spam/solutions/b.py": "answer"}
    monkeypatch.setattr(environment, "PACKAGE", write(tmp_path / "autograder", files))

    assert environment.package_files() == {"autograder/judge/a.py": b"code"}


def test_an_image_gets_this_machines_versions_and_nothing_for_building():
    lines = environment.image_needs().decode().splitlines()

    assert f"numpy=={version('numpy')}" in lines
    assert not any("otter" in line for line in lines)


def outcome(public, hidden, **fields):
    cases = (
        CaseResult("Shown", False, public, Fraction(1)),
        CaseResult("Secret", True, hidden, Fraction(3)),
    )
    return Result(
        (QuestionResult("mean", cases, **fields),), early=(QuestionResult("mean", cases[:1]),)
    )


@pytest.fixture
def course(tiny_course):
    return Build.open(tiny_course / "dist" / "grader").course


def seen_at_once(results):
    return results["output"], [test for test in results["tests"] if test["visibility"] == "visible"]


@pytest.mark.parametrize("all_or_nothing", [False, True])
def test_nothing_shown_before_publication_depends_on_a_hidden_case(course, all_or_nothing):
    right = outcome(Verdict.PASSED, Verdict.PASSED, all_or_nothing=all_or_nothing)
    wrong = outcome(
        Verdict.PASSED,
        Verdict.RAISED,
        all_or_nothing=all_or_nothing,
        hint="It grows.",
        error=CodeError("KeyError"),
        stood_in=("total",),
        notes=("An earlier definition counted.",),
    )

    results = graded(replace(wrong, staff_doubts=(Doubt("mean", "Look."),)), course)

    assert seen_at_once(results) == seen_at_once(graded(right, course))
    assert [test["visibility"] for test in results["tests"]] == ["visible", "after_published"]
    assert "Look." not in str(results)
    assert "It grows." in results["tests"][1]["output"]


@pytest.mark.parametrize(
    ("public", "hidden", "all_or_nothing", "score"),
    [
        (Verdict.PASSED, Verdict.WRONG, False, 1),
        (Verdict.WRONG, Verdict.PASSED, False, 3),
        (Verdict.WRONG, Verdict.PASSED, True, 0),
        (Verdict.PASSED, Verdict.PASSED, True, 4),
    ],
)
def test_the_tests_add_up_to_the_score(course, public, hidden, all_or_nothing, score):
    results = graded(outcome(public, hidden, all_or_nothing=all_or_nothing), course)

    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == score
    assert sum(test.get("max_score", 0) for test in results["tests"]) == 4


def test_points_that_the_reference_wins_back_wait_for_publication(course):
    early = outcome(Verdict.WRONG, Verdict.WRONG)
    helped = replace(outcome(Verdict.PASSED, Verdict.PASSED), early=early.early)

    results = graded(helped, course)

    assert seen_at_once(results) == seen_at_once(graded(early, course))
    assert [test["score"] for test in results["tests"]] == [0, 4]


def test_a_failure_of_ours_says_so_and_keeps_its_cause_for_staff(course):
    results = graded(Result(staff_failure="A test is broken."), course)

    told, cause = results["tests"]
    assert "not your score" in results["output"] and "on our side" in told["output"]
    assert (cause["output"], cause["visibility"]) == ("A test is broken.", "hidden")
