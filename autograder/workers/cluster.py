"""Judging on Dask workers, which share no files with us and may come and go.

Each task is tied to a worker that has passed its checks, so Dask never places one anywhere else.
When a worker is lost, its unfinished tasks go back in the queue.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from typing import Any

from autograder.errors import InputError, TriageError
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.model.task import Task
from autograder.workers.cluster_worker import Judges, exchange, unfitness, versions
from autograder.workers.connection import RUN_AGAIN, Refused
from autograder.workers.protocol import CourseBundle, Reply, Request

_LOOK_SECONDS = 0.5
_FETCH_SECONDS = 30  # Dask would wait for ever to fetch a result from a worker that has just died
_MOST_FAULTS = 3


@dataclass(slots=True, eq=False)
class _Worker:
    address: str
    jobs: int
    judges: Any  # the future of its Judges
    ready: bool = False
    requests: dict[str, bytes] = field(default_factory=dict)  # unanswered, by key
    futures: set[Any] = field(default_factory=set)


class Cluster:
    """An Executor."""

    def __init__(self, scheduler: str, bundle: CourseBundle, tell: Callable[[str], None]) -> None:
        self._scheduler, self._bundle, self._tell = scheduler, bundle, tell
        self._workers: dict[str, _Worker] = {}
        self._unfit: dict[str, str] = {}
        self._faults: Counter[str] = Counter()
        self._queue: deque[tuple[str, bytes]] = deque()
        self._finished: SimpleQueue[tuple[_Worker, Any]] = SimpleQueue()
        self._next_look, self._waiting, self._has_graded = 0.0, False, False

    def __enter__(self) -> "Cluster":
        try:
            import dask
            from distributed import Client
        except ImportError as error:
            remedy = 'Install Triage with its extra: `pip install ".[cluster]"`.'
            raise TriageError("--scheduler", "Dask is not installed.", remedy) from error
        # Dask would advise scattering the course, but scattered data can be spilled to disk.
        large = {"distributed.admin.large-graph-warning-threshold": "1TB"}
        with ExitStack() as stack:
            stack.enter_context(dask.config.set(large))
            try:
                client = Client(self._scheduler, set_as_default=False)  # type: ignore[no-untyped-call]
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                remedy = "Give the address that the scheduler printed, such as tls://head:8786."
                problem = f"No Dask scheduler answers there ({error})."
                raise InputError(self._scheduler, problem, remedy) from error
            self._client = stack.enter_context(client)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def map(self, tasks: Iterable[tuple[str, Task]]) -> Iterator[tuple[str, Result]]:
        try:
            yield from self._run((key, dump(Request(key, task))) for key, task in tasks)
        except Exception as error:  # a client with no scheduler fails in many ways
            if self._client.status == "running" and not isinstance(error, ConnectionError):
                raise
            raise TriageError(self._scheduler, "The scheduler has gone.", RUN_AGAIN) from error

    def _run(self, requests: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, Result]]:
        while self._has_queued(requests) or any(each.requests for each in self._workers.values()):
            self._look_at_workers()
            for worker in self._workers.values():
                while worker.ready and len(worker.requests) < 2 * worker.jobs:
                    if not self._has_queued(requests):
                        break
                    self._give(worker, *self._queue.popleft())
            with suppress(Empty):
                yield from self._collect(*self._finished.get(timeout=_LOOK_SECONDS))

    def _has_queued(self, requests: Iterator[tuple[str, bytes]]) -> bool:
        if not self._queue and (request := next(requests, None)):
            self._queue.append(request)
        return bool(self._queue)

    def _look_at_workers(self) -> None:
        if time.monotonic() < self._next_look:
            return
        present = self._threads_by_worker()
        for address in self._workers.keys() - present.keys():
            self._tell(f"Worker {address} has gone. Its work goes to the others.")
            self._drop(self._workers[address])
        for address in sorted(present.keys() - self._workers.keys() - self._unfit.keys()):
            self._admit(address, min(present[address], self._bundle.jobs or present[address]))
        # Once any worker has graded, more like it may be on their way.
        if present and present.keys() <= self._unfit.keys() and not self._has_graded:
            raise TriageError(
                self._scheduler,
                f"No worker can grade. {self._unfit[min(present)]}",
                "Start the workers on Linux, with the same Triage and Python as this machine has.",
            )
        if not self._workers and not self._waiting:
            self._tell("Waiting for a worker to join.")
        self._next_look, self._waiting = time.monotonic() + _LOOK_SECONDS, not self._workers

    def _threads_by_worker(self) -> dict[str, int]:
        with suppress(OSError):
            if self._client.status == "running":
                return dict(self._client.nthreads())
        raise ConnectionError

    def _admit(self, address: str, jobs: int) -> None:
        wanted = versions(is_locked=bool(self._bundle.course.versions))
        answers = self._client.run(unfitness, wanted, workers=[address], on_error="return")
        answer = answers.get(address, ConnectionError("no answer"))
        if isinstance(answer, Exception):
            self._fault(address, f"It cannot run Triage: {answer!r}.")
        elif answer:
            self._refuse(address, answer)
        else:
            judges = self._submit(address, Judges, replace(self._bundle, jobs=jobs))
            self._workers[address] = _Worker(address, jobs, judges)
            self._watch(self._workers[address], judges)

    def _give(self, worker: _Worker, key: str, request: bytes) -> None:
        worker.requests[key] = request
        self._watch(worker, self._submit(worker.address, exchange, worker.judges, request))

    def _submit(self, address: str, function: Callable[..., object], *arguments: object) -> Any:
        return self._client.submit(function, *arguments, workers=[address], pure=False)

    def _watch(self, worker: _Worker, future: Any) -> None:
        worker.futures.add(future)
        future.add_done_callback(lambda _: self._finished.put((worker, future)))

    def _collect(self, worker: _Worker, future: Any) -> Iterator[tuple[str, Result]]:
        if self._workers.get(worker.address) is not worker:
            return
        try:
            if future is worker.judges and future.status != "error":
                worker.ready = True
                return
            reply = load(future.result(_FETCH_SECONDS), Reply)
            del worker.requests[reply.key]
        except Refused as error:
            self._drop(worker)
            self._refuse(worker.address, error.problem)
        except Exception as error:  # whatever a worker raised, or Dask's word that it was lost
            self._drop(worker)
            self._fault(worker.address, f"Its judges keep failing: {error}")
        else:
            self._has_graded = True
            worker.futures.remove(future)
            yield reply.key, reply.result

    def _drop(self, worker: _Worker) -> None:
        del self._workers[worker.address]
        self._queue.extend(worker.requests.items())
        for future in worker.futures:
            future.release()

    def _fault(self, address: str, why: str) -> None:
        self._faults[address] += 1
        if self._faults[address] >= _MOST_FAULTS:
            self._refuse(address, why)

    def _refuse(self, address: str, why: str) -> None:
        self._unfit[address] = why
        self._tell(f"Worker {address} is left out. {why}")
