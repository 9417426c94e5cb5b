import pytest

from tests.judge.bench import arithmetic


@pytest.fixture(scope="package")
def bench(tmp_path_factory):
    with arithmetic(tmp_path_factory.mktemp("arithmetic")) as opened:
        yield opened
