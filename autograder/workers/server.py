"""A worker that runs a pool of judges, for a container or a Dask worker. See protocol.py."""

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
from autograder.workers.protocol import CourseBundle, Reply, Request


class _Replies:
    def __init__(self) -> None:
        self._lock, self._open = threading.Lock(), True

    def put(self, reply: Reply) -> None:
        with self._lock, suppress(BrokenPipeError):
            if self._open:
                sys.stdout.buffer.write(dump(reply) + b"\n")
                sys.stdout.buffer.flush()

    def close(self) -> None:
        self._open = False


def serve() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    lines = (line for line in sys.stdin.buffer if line.endswith(b"\n"))
    replies = _Replies()
    with ExitStack() as stack:
        if not (bundle := next(lines, None)):
            return
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="triage-course-")))
        try:
            pool = _unpack(load(bundle, CourseBundle), folder)
            threads = ThreadPoolExecutor(pool.jobs)
            stack.callback(threads.shutdown, cancel_futures=True)
            stack.enter_context(pool)
        except TriageError as error:
            replies.put(Reply(refusal=error.problem))
            return
        stack.callback(replies.close)  # first, so that work cut short is not given as a result
        for line in lines:  # never waits for a judge, so that it sees the input close
            threads.submit(_answer, pool, load(line, Request), replies)


def _unpack(bundle: CourseBundle, folder: Path) -> Pool:
    assert isinstance(bundle.public, dict) and isinstance(bundle.staff, dict)
    write_files(folder / "public", bundle.public)
    write_files(folder / "staff", bundle.staff)
    build = Build(bundle.course, folder / "public", folder / "staff")
    return Pool(build, jobs=bundle.jobs, private=[*map(Path, bundle.private)])


def _answer(pool: Pool, request: Request, replies: _Replies) -> None:
    try:
        result = pool.judge(request.task) if request.task else Result()
    except Exception as error:  # a thread would swallow it, and the other end would wait for ever
        result = Result(staff_failure=f"The grader raised {error!r}.")
    replies.put(Reply(request.key, result, jobs=pool.jobs))


if __name__ == "__main__":
    serve()
