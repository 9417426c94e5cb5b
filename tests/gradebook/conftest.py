import pytest

from tests.gradebook.office import Office


@pytest.fixture
def office(tmp_path):
    return Office(tmp_path)
