"""What makes judging quick must leave every score as it was."""

from dataclasses import replace

import psutil
import pytest

from autograder.model.course import Course, HandoutCell, Role
from autograder.sandbox.modes import Mode, best_mode
from autograder.workers.packages import Packages
from tests.judge.bench import QUICK, cell, check, doctest_case, open_bench
from tests.support import write

needs_namespaces = pytest.mark.skipif(best_mode() is not Mode.NAMESPACES, reason="no head start")

SLOW = """
import os, random, time
time.sleep(0.6)
began, first_process = time.time_ns(), os.getpid()
random.seed(5)
"""
# An error costs nothing, and its message shows which run of the leading cells a notebook had.
TELL = "raise ValueError(began)"
DRAWN = "drawn = random.randrange(1000)"


def slow_course(folder, *leading):
    return open_bench(
        folder,
        [*leading, ("drawn = ...", Role.ANSWER), check("drawn")],
        [*leading, DRAWN, check("drawn")],
        [("drawn", doctest_case(">>> drawn\n637"))],
        limits=replace(QUICK, statement_seconds=5),
    )


def told(bench, *cells, **options):
    result = bench.judge(*cells, TELL, check("drawn"), **options)
    return result.earned, [note.error.message for note in result.notes if note.error]


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with slow_course(tmp_path_factory.mktemp("slow"), SLOW) as bench:
        for _ in range(3):
            bench.judge(SLOW, DRAWN, check("drawn"))
        yield bench


@needs_namespaces
def test_slow_leading_cells_run_once_and_keep_their_random_state(started):
    first, second = (told(started, SLOW, DRAWN) for _ in range(2))

    assert first == second
    assert first[0] == 1 and "ValueError" in first[1][0]


def test_an_answer_that_fails_after_the_head_start_is_judged_from_the_top(started):
    answer = "drawn = 637 if first_process == os.getpid() else 0"

    assert told(started, SLOW, answer)[0] == 1
    assert told(started, SLOW, "drawn = 0")[0] == 0


def test_a_notebook_that_starts_otherwise_runs_its_own_cells(started):
    assert told(started, SLOW.replace("seed(5)", "seed(6)"), DRAWN)[0] == 0
    assert told(started, SLOW, DRAWN, files={"mine.py": b""}) != told(started, SLOW, DRAWN)


@pytest.mark.slow
@needs_namespaces
def test_students_share_no_memory_through_the_leading_cells(tmp_path):
    shared = "import mmap\nboard = mmap.mmap(-1, 1)"
    cells = SLOW, shared, "drawn = 637 + board[0]\nboard[0] = 1"
    with slow_course(tmp_path, SLOW, shared) as bench:
        runs = [told(bench, *cells) for _ in range(5)]
        spy = told(bench, SLOW, shared, "drawn = 636 + board[0]")

    assert [earned for earned, _ in runs] == [1] * 5
    assert runs[-1] == runs[-2]  # the cell before it is still run only once
    assert spy[0] == 0


@pytest.fixture(scope="module")
def lists(tmp_path_factory):
    cells = ["items = [3, 1, 2]", check("emptied"), check("whole"), "items.append(0)"]
    emptied = doctest_case(">>> [items.pop() for _ in range(3)]\n[2, 1, 3]")
    whole = doctest_case(">>> sorted(items)\n[1, 2, 3]", hidden=True)
    questions = [("emptied", emptied), ("whole", whole)]
    with open_bench(tmp_path_factory.mktemp("lists"), cells, cells, questions) as bench:
        yield bench, cells[1:]


def test_each_question_has_its_own_copy_of_the_data_as_it_was_at_its_check(lists):
    bench, rest = lists

    assert bench.question("whole").reads_data
    assert bench.judge("items = [3, 1, 2]", *rest).earned == 2


def test_an_answer_that_is_not_plain_data_is_not_used_up_by_the_attempt_to_copy_it(lists):
    bench, _ = lists
    cells = "items = iter([3, 1, 2])", check("emptied"), "items = list(items)", check("whole")

    assert bench.judge(*cells).question("whole").passed


def test_a_shown_figure_is_drawn_and_a_captured_one_keeps_its_picture(tmp_path):
    cells = [
        "import matplotlib.pyplot as plt\nfigure, axes = plt.subplots()\ndrawn = []\n"
        "figure.canvas.mpl_connect('draw_event', drawn.append);",
        "%%capture kept\nplt.plot([1, 2])\nplt.show()",
        "seen = bool(drawn), 'image/png' in kept.outputs[0].data",
    ]
    questions = [("seen", doctest_case(">>> seen\n(True, True)"))]
    limits = replace(QUICK, statement_seconds=20, notebook_seconds=60)
    with open_bench(tmp_path, cells, None, questions, limits=limits) as bench:
        assert bench.judge(*cells).earned == 1


def test_a_figure_that_nothing_holds_is_not_drawn(tmp_path):
    cells = [
        "import matplotlib.pyplot as plt\ndrawn = []",
        "plt.figure().canvas.mpl_connect('draw_event', drawn.append);",
        "seen = len(drawn), plt.get_fignums()",
    ]
    questions = [("seen", doctest_case(">>> seen\n(0, [])"))]
    limits = replace(QUICK, statement_seconds=20, notebook_seconds=60)
    with open_bench(tmp_path, cells, None, questions, limits=limits) as bench:
        assert bench.judge(*cells).earned == 1


@pytest.mark.parametrize(("helper", "is_light"), [("numpy", True), ("plots", False)])
def test_libraries_are_loaded_ahead_only_for_the_course_modules_in_use(tmp_path, helper, is_light):
    files = {"tools.py": f"import {helper}, tools", "plots.py": "import matplotlib.pyplot"}
    handout = (HandoutCell(cell("import tools"), Role.GIVEN),)
    packages = Packages(Course("c", "", "", handout, (*files,), ()), write(tmp_path, files))

    assert ("matplotlib.pyplot" not in packages.usual) == is_light
    assert "tools" not in packages.usual and not packages.missing()


def test_what_is_loaded_ahead_for_a_notebook_owes_nothing_to_the_others(lists):
    bench, rest = lists
    tell = "import sys\nraise ValueError({'pandas', 'wave', 'this'} & {*sys.modules})"

    def loaded(unused_import):
        cells = tell, f"def unused():\n    import {unused_import}", "items = [3, 1, 2]"
        result = bench.judge(*cells, *rest)
        assert result.earned == 2
        return result.notes[0].error.message

    assert loaded("pandas") == "ValueError: {'pandas'}"
    assert loaded("wave, this, yaml") == "ValueError: set()"


@pytest.mark.slow
def test_a_judge_keeps_few_warm_parents_whatever_its_notebooks_import(tmp_path):
    questions = [("answer", doctest_case(">>> answer\n1"))]
    others = {*psutil.Process().children()}
    limits = replace(QUICK, statement_seconds=20)
    with open_bench(tmp_path, ["answer = 1"], None, questions, limits=limits) as bench:
        imports = "yaml", "pandas", "scipy.stats", "pandas, scipy.stats", "sklearn", "os", "pandas"
        earned = [bench.judge(f"import {names}\nanswer = 1").earned for names in imports]
        (judge,) = {*psutil.Process().children()} - others

        assert earned == [1] * len(imports)
        assert len(judge.children()) == 4
