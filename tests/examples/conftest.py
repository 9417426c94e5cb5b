from functools import cache

import pytest

from autograder.commands.examples import TRIAGE, copy_example


@pytest.fixture(scope="session")
def course_named(request, tmp_path_factory):
    """The folder of a course that comes with Triage. Tests share it, and its build."""

    @cache
    def course_named(name):
        if name == TRIAGE:
            return request.getfixturevalue("triage_course")
        copy_example(name, folder := tmp_path_factory.mktemp(name))
        return folder

    return course_named
