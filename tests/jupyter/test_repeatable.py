"""One notebook gets one score, even when its answer is right only by luck."""

import pytest

from tests.jupyter.courses import function, open_course, variable, write_master
from tests.support import code

DRAWS = """\
import random

import reference

rng = random.Random(reference.SEED)
"""


def verdicts(result):
    return tuple(case.passed for question in result.questions for case in question.cases)


def test_a_staff_modules_random_numbers_start_afresh_for_each_submission(tmp_path):
    drawn = "import draws\nx = draws.rng.uniform(-9, 9)\nassert size(x) == abs(x)"
    cells = function("size", "return max(x, -x)", "assert size(2) == 2", hidden=[drawn] * 8)
    write_master(tmp_path, cells, staff_files={"draws.py": DRAWS})

    with open_course(tmp_path) as course:
        copies = [course.judge(size="def size(x):\n    return x") for _ in range(8)]

    assert len({*map(verdicts, copies)}) == 1
    assert not all(verdicts(copies[0]))


@pytest.mark.heavy
@pytest.mark.parametrize("given", ["import torch", "layers = 1"], ids=["handout's", "student's"])
def test_unseeded_pytorch_gets_the_same_score_every_time(tmp_path, given):
    cells = [
        code(given),
        *variable("weights", "[1.0] * 12", *(f"assert weights[{n}] > 0" for n in range(12))),
        *function("train", "return x + 1.0", *(f"assert train({n}) > {n}" for n in range(12))),
    ]
    answers = {
        "weights": "import torch\nweights = torch.nn.Linear(12, 1).weight[0].tolist()",
        "train": "def train(x):\n    return x + torch.randn(1).item()",
    }
    write_master(tmp_path, cells)

    results = []
    for copies in (2, 1):
        with open_course(tmp_path) as course:
            results += [course.judge(**answers) for _ in range(copies)]

    assert len({*map(verdicts, results)}) == 1
    assert 0 < results[0].question("weights").earned < 12
