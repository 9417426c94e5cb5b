"""Where a warm judge's CPU time goes, for notebooks with full marks and for the others."""

import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

from autograder.intake.notebook import read_cells
from autograder.model.course import Build
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool
from benchmarks.harness import run, table

PARTS = ("the judge and its tests", "the sandboxes", "the kernel")
BARE_FORK = """
import os, time
from autograder.notebook.kernel import start_shell

start_shell()
started = time.perf_counter()
for _ in range(500):
    os.waitpid(os.fork() or os._exit(0), 0)
print((time.perf_counter() - started) / 500)
"""


def processes_started() -> int:
    """On the whole machine, so it should be quiet."""
    return int(re.findall(r"processes (\d+)", Path("/proc/stat").read_text())[0])


def spent(judge: psutil.Process) -> np.ndarray:
    """Processes so far, and then ms by PARTS. An ended sandbox counts towards its warm parent."""
    own, others = judge.cpu_times(), [each.cpu_times() for each in judge.children(recursive=True)]
    sandboxes = sum(each.user + each.children_user for each in others)
    kernel = sum(each.system + each.children_system for each in [own, *others])
    return np.array([processes_started(), 1000 * own.user, 1000 * sandboxes, 1000 * kernel])


def breakdown(build: Build, notebooks: list[Path]) -> None:
    tasks = [Task(Work(read_cells(path.read_bytes(), path.name))) for path in notebooks]
    costs, before = defaultdict(list), {*psutil.Process().children()}
    with Pool(build, jobs=1) as pool:
        pool.judge(tasks[0])
        (judge,) = {*psutil.Process().children()} - before
        for task in tasks:
            start = spent(judge)
            kind = "loses points" if pool.judge(task).questions_losing_points else "full marks"
            costs[kind].append(spent(judge) - start)
    table(
        ["ms of CPU", "notebooks", "processes", *PARTS],
        *(
            [kind, len(each), *(f"{mean:.0f}" for mean in np.mean(each, axis=0))]
            for kind, each in sorted(costs.items())
        ),
    )
    seconds = float(run(sys.executable, "-c", BARE_FORK, cores=1)[1])
    print(f"A fork of IPython and NumPy that ends at once: {1000 * seconds:.1f} ms\n")
