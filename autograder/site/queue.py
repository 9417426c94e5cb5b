"""The order in which the site judges, so that nobody waits behind someone else's endless loop.

1. Jobs start in order of their turn. A student's first results have theirs at once. Full grading,
   which nobody is watching, has its turn a little later.
2. A student has one job running at a time, apart from a slow one.
3. A job that takes several times as long as usual is stopped if another one is waiting.
4. It gets a much later turn, and then runs to its end under the course's own limits, so no grade
   depends on the queue. Such slow jobs never hold more than half of the threads.

The queue is kept in memory only. What is still to be done follows from what is stored.
"""

import logging
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import median_low

from autograder.model.result import Result
from autograder.model.task import Task
from autograder.site.judges import Judges, MakeExecutor, Stopped

LEAST_ALLOWANCE = 1.5  # seconds
USUAL_TIMES = 5
SLOW_DELAY = 300  # seconds
_SAMPLES = 21
_TICK = 0.05

Judge = Callable[[MakeExecutor, Task], Result]

_log = logging.getLogger(__name__)


@dataclass(eq=False, slots=True)
class Job:
    key: Hashable  # a job is not added while another with its key is waiting
    student: str
    kind: Hashable  # jobs of one kind usually take about as long as each other
    run: Callable[[Judge], None]
    turn: float  # by `time.monotonic`
    is_slow: bool = False
    started: float | None = None  # when it reached a judge that was ready


class Queue:
    def __init__(self, threads: int) -> None:
        self._judges = [Judges() for _ in range(max(threads, 2))]
        self._changed = threading.Condition()
        self._waiting: dict[Hashable, Job] = {}
        self._running: dict[Judges, Job] = {}
        self._seconds: dict[Hashable, dict[str, float]] = defaultdict(dict)  # by kind and student
        self._closed = False
        self._threads = [threading.Thread(target=self._work, args=(j,)) for j in self._judges]
        self._threads.append(threading.Thread(target=self._watch))

    def __len__(self) -> int:
        with self._changed:
            return len(self._waiting) + len(self._running)

    def warm(self, make: MakeExecutor) -> None:
        """Before `start`, get each thread's judge ready."""
        with ThreadPoolExecutor(len(self._judges)) as starters:
            list(starters.map(lambda judges: judges.start(make), self._judges))

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def add(self, job: Job) -> None:
        with self._changed:
            self._waiting.setdefault(job.key, job)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()
        for judges in self._judges:
            judges.close()

    def _busy(self) -> set[str]:
        """A slow job is left out, so that its student can hand in a repair and hear of it."""
        return {job.student for job in self._running.values() if not job.is_slow}

    def _next(self) -> Job | None:
        busy, keys = self._busy(), {job.key for job in self._running.values()}
        slow = [job.student for job in self._running.values() if job.is_slow]

        def may_start(job: Job) -> bool:
            if job.is_slow and (job.student in slow or len(slow) >= len(self._judges) // 2):
                return False
            return job.student not in busy and job.key not in keys

        return min(filter(may_start, self._waiting.values()), key=lambda j: j.turn, default=None)

    def _work(self, judges: Judges) -> None:
        while True:
            with self._changed:
                while not (self._closed or (job := self._next())):
                    self._changed.wait()
                if self._closed or not job:
                    return
                self._running[judges] = self._waiting.pop(job.key)
            was_stopped = not self._run(job, judges)
            with self._changed:
                del self._running[judges]
                self._note_time(job)
                if was_stopped and not job.is_slow:
                    self._put_back(job)
                self._changed.notify_all()

    def _put_back(self, job: Job) -> None:
        """The student's full grading would only be stopped too, so it follows the job."""
        now, job.started = time.monotonic(), None
        self._waiting[job.key] = job
        later = [j for j in self._waiting.values() if j.student == job.student and j.turn > now]
        for place, each in enumerate([job, *later]):
            if not each.is_slow:
                each.is_slow, each.turn = True, now + SLOW_DELAY + place

    def _run(self, job: Job, judges: Judges) -> bool:
        """False if it was stopped."""

        def started() -> None:
            job.started = time.monotonic()

        try:
            job.run(lambda make, task: judges.judge(make, task, started))
        except Stopped:
            return False
        except Exception:  # the job is found again among what is stored
            _log.error("Judging failed, and will be tried again.\n%s", traceback.format_exc())
        return True

    def _note_time(self, job: Job) -> None:
        """Stopped jobs count too, so the allowance grows for a course whose notebooks are slow."""
        if job.started is not None:
            seconds = self._seconds[job.kind]
            seconds.pop(job.student, None)
            seconds[job.student] = time.monotonic() - job.started
            if len(seconds) > _SAMPLES:
                del seconds[next(iter(seconds))]

    def _is_overdue(self, job: Job) -> bool:
        if job.is_slow or job.started is None:
            return False
        # With the two zeros, the first students to hand in cannot set the allowance by looping.
        usual = median_low([0, 0, *self._seconds[job.kind].values()])
        return time.monotonic() - job.started > max(LEAST_ALLOWANCE, USUAL_TIMES * usual)

    def _watch(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._waiting)
                if self._closed and not self._running:
                    return
                to_stop = [*self._running] if self._closed else self._in_the_way()
            for judges in to_stop:
                judges.stop()
            time.sleep(_TICK)

    def _in_the_way(self) -> list[Judges]:
        overdue = {judges: job for judges, job in self._running.items() if self._is_overdue(job)}
        return [judges for judges, job in overdue.items() if self._holds_up(job)]

    def _holds_up(self, job: Job) -> bool:
        """Whether stopping it would let another student's job start, or a newer hand-in's."""
        now, busy = time.monotonic(), self._busy()
        return any(
            other.turn <= now if other.student == job.student else other.student not in busy
            for other in self._waiting.values()
            if not other.is_slow and other.key != job.key
        )
