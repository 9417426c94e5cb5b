"""The other end of remote.py: a course and tasks on standard input, results on standard output."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.errors import TriageError
from autograder.model.course import Build
from autograder.model.files import write_files
from autograder.model.result import Result
from autograder.model.storage import dump, load
from autograder.workers.pool import Pool
from autograder.workers.remote import Delivery, Greeting, Order, Parcel


class _Outbox:
    def __init__(self) -> None:
        self._lock, self._open = threading.Lock(), True

    def put(self, message: Greeting | Delivery) -> None:
        with self._lock, suppress(BrokenPipeError):
            if self._open:
                sys.stdout.buffer.write(dump(message) + b"\n")
                sys.stdout.buffer.flush()

    def close(self) -> None:
        self._open = False


def serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    lines = (line for line in sys.stdin.buffer if line.endswith(b"\n"))
    outbox = _Outbox()
    with ExitStack() as stack:
        if not (parcel := next(lines, None)):
            return
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="triage-course-")))
        pool = _unpack(load(parcel, Parcel), folder)
        threads = ThreadPoolExecutor(pool.jobs)
        stack.callback(threads.shutdown, cancel_futures=True)
        try:
            stack.enter_context(pool)
        except TriageError as error:
            outbox.put(Greeting(refusal=error.problem))
            return
        stack.callback(outbox.close)  # first, so that work cut short is not given as a result
        outbox.put(Greeting(pool.jobs))
        for line in lines:  # never waits for a judge, so that it sees the input close
            threads.submit(_judge, pool, load(line, Order), outbox)


def _unpack(parcel: Parcel, folder: Path) -> Pool:
    build = Build(parcel.course, folder / "public", folder / "staff")
    write_files(folder / "public", parcel.public)
    write_files(folder / "staff", parcel.staff)
    return Pool(build, jobs=parcel.jobs, private=[*map(Path, parcel.private)])


def _judge(pool: Pool, order: Order, outbox: _Outbox) -> None:
    try:
        result = pool.judge(order.task)
    except Exception as error:  # a thread would swallow it, and the other end would wait for ever
        result = Result(staff_failure=f"The grader raised {error!r}.")
    outbox.put(Delivery(order.key, result))


if __name__ == "__main__":
    serve()
