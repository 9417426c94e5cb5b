import shutil

import pytest

from autograder.authoring.build import ensure_built
from autograder.authoring.catalogue import read_key
from autograder.config import load_config
from autograder.model.task import Task
from autograder.workers.pool import Pool
from tests.support import ROOT, run_triage

pytestmark = pytest.mark.slow


@pytest.fixture
def spam(tmp_path):
    generated = shutil.ignore_patterns("assignment", "dist", "prepared", "results")
    return shutil.copytree(ROOT / "examples" / "spam", tmp_path / "spam", ignore=generated)


def test_an_answer_may_use_what_a_demonstration_imports(course_named):
    config = load_config(course_named("spam"))
    answer = """def char_ngrams(text, low=1, high=2):
        options = SETTINGS | {"ngram_range": (low, high)}
        return CountVectorizer(**options).build_analyzer()(text)"""

    with Pool(ensure_built(config), jobs=1, own_code=True) as pool:
        result = pool.judge(Task(read_key(config).solved.work({"char_ngrams": answer})))

    assert result.question("char_ngrams").cases[0].passed


def test_every_question_is_sealed_and_the_points_make_100(course_named):
    course = ensure_built(load_config(course_named("spam"))).course
    assert [question.sealed for question in course.questions] == [True] * 5
    assert course.points == 100


def test_verify_passes_on_both_data_sets(spam):
    assert run_triage("data", cwd=spam).returncode == 0
    done = run_triage("verify", cwd=spam)
    assert done.returncode == 0, done.stdout + done.stderr
