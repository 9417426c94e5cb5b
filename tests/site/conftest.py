from contextlib import closing

import pytest

from autograder.web import background
from autograder.web.site.app import create_site_app
from autograder.web.site.state import Site
from tests.site.course import Visitor, link, write_term


@pytest.fixture
def term(tiny_course, tmp_path):
    return write_term(tmp_path / "term", tiny_course)


@pytest.fixture
def site(term, monkeypatch):
    """It has no threads. A test does each chore itself, and starts the queue if it needs one."""
    monkeypatch.setattr(background, "_elsewhere", background._on_gradebook)
    with closing(Site(term, threads=2)) as site:
        site.catch_up()
        assert not site.problems
        yield site


@pytest.fixture
def app(site):
    return create_site_app(site)


@pytest.fixture
def visit(app, term):
    return lambda who: Visitor(app, link(term, who))
