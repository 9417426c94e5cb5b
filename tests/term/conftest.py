import pytest

from tests.term.school import School


@pytest.fixture
def school(tmp_path):
    return School(tmp_path / "term")
