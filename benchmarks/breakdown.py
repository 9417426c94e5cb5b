"""Where a warm judge's CPU time goes, for notebooks with full marks and for the others."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

from autograder.intake.notebook import read_cells
from autograder.model.course import Build
from autograder.model.submission import Work
from autograder.model.task import Task
from autograder.workers.pool import Pool
from benchmarks.harness import table

PARTS = ("the judge and its tests", "the sandboxes", "the kernel")


def spent(judge: psutil.Process) -> np.ndarray:
    """Seconds so far, by PARTS. A sandbox that has ended counts towards its warm parent."""
    own, others = judge.cpu_times(), [each.cpu_times() for each in judge.children(recursive=True)]
    sandboxes = sum(each.user + each.children_user for each in others)
    kernel = sum(each.system + each.children_system for each in [own, *others])
    return np.array([own.user, sandboxes, kernel])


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
        ["ms of CPU", "notebooks", *PARTS],
        *(
            [kind, len(each), *(f"{ms:.0f}" for ms in 1000 * np.mean(each, axis=0))]
            for kind, each in sorted(costs.items())
        ),
    )
