"""Our own failures cost time, never points."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from autograder.model.result import Verdict
from autograder.workers.pool import Pool
from tests.judge.bench import Bench, answers, arithmetic, build_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def descendants(depth):
    """Our own processes at that depth: judges, warm parents, notebooks, questions."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if fields[0] != "Z":
            parents[int(stat.parent.name)] = int(fields[1])
    level = {os.getpid()}
    for _ in range(depth):
        level = {pid for pid, parent in parents.items() if parent in level}
    return level


@pytest.mark.parametrize("depth", [1, 2, 3], ids=["judge", "warm parent", "sandbox"])
def test_a_killed_process_changes_no_score_and_leaves_nothing(tmp_path, monkeypatch, depth):
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o711)
        monkeypatch.setattr(tempfile, "tempdir", temporary)
        others, killed = [descendants(level) for level in range(4)], []

        def kill():
            for _ in range(500):
                if descendants(3) - others[3]:
                    killed.extend(descendants(depth) - others[depth])
                    for pid in killed:
                        os.kill(pid, signal.SIGKILL)
                    return
                time.sleep(0.005)

        with arithmetic(tmp_path) as bench:
            killer = threading.Thread(target=kill)
            killer.start()
            result = bench.judge("import time", *["time.sleep(0.1)"] * 4, *answers())
            killer.join()

        assert killed
        assert (result.earned, [note for note in result.notes if note.error]) == (6, [])
        assert os.listdir(temporary) == []


def test_judges_killed_before_the_batch_starts_are_replaced(tmp_path):
    with arithmetic(tmp_path) as bench:
        build = build_of(bench, tmp_path)
    pool, others = Pool(build, jobs=1), descendants(1)
    pool.require_packages()
    (judge,) = descendants(1) - others
    os.kill(judge, signal.SIGKILL)

    with pool:
        assert Bench(pool, bench.course).judge(*answers()).earned == 6


def test_a_judge_whose_pool_died_before_speaking_removes_its_folder(tmp_path):
    home = tmp_path / "home"
    home.mkdir()

    subprocess.run(
        [sys.executable, "-m", "autograder.workers.judge_process", home], input=b"", check=False
    )

    assert not home.exists()


def test_time_spent_waiting_for_a_core_is_not_charged(tmp_path):
    busy = "def negate(x):\n    end = time.process_time() + 0.1\n"
    busy += "    while time.process_time() < end: pass\n    return -x"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spinners = []
    try:
        with arithmetic(tmp_path) as bench:
            spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 9: pass"]
            spinners = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]
            assert bench.judge("import time", *answers(negate=busy)).earned == 6
    finally:
        os.sched_setaffinity(0, cores)
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


@pytest.mark.slow
def test_a_host_that_cannot_fork_gives_the_same_verdicts(tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAGE_CONFINEMENT", "portable")
    cells = answers(
        "def double(x): return x * x",
        negate="def negate(x):\n    while x == 3: pass\n    return -x",
    )

    with arithmetic(tmp_path) as bench:
        result = bench.judge(*cells)

    assert result.questions_losing_points == {"double", "negate"}
    assert result.question("double").mistake == "squared"
    assert [c.verdict for c in result.question("negate").cases] == [
        Verdict.TIMED_OUT,
        Verdict.PASSED,
    ]


def test_a_judge_stuck_in_one_long_call_is_ended():
    stuck = """
from autograder.judge import alarm
alarm.JUDGE_SECONDS = 0.1
with alarm.alarm():
    sum(range(10**12))
"""
    ended = subprocess.run([sys.executable, "-c", stuck], timeout=60, check=False)

    assert ended.returncode == -signal.SIGPROF
