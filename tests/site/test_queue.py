"""The queue, with judges that end only when a test lets them or the queue stops them."""

import threading
import time
from contextlib import closing

import pytest

from autograder.site import queue as queues
from autograder.site.queue import Job, Queue
from tests.site.course import until


class FakeExecutor:
    def __init__(self):
        self.ended = threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.ended.set()

    def map(self, tasks):
        for key, can_end in tasks:
            until(lambda: can_end.is_set() or self.ended.is_set())  # noqa: B023
            yield key, "result"


class Office:
    def __init__(self, queue):
        self.queue, self.started, self.done = queue, [], []

    def add(self, student, name, turn=0, loops=False):
        can_end = threading.Event()
        if not loops:
            can_end.set()

        def run(judge):
            self.started.append(name)
            judge(FakeExecutor, can_end)
            self.done.append(name)

        self.queue.add(Job(name, student, "check", run, turn))
        return can_end


@pytest.fixture
def office():
    with closing(Queue(2)) as queue:
        yield Office(queue)


def test_one_student_holds_one_thread_however_much_they_send(office, monkeypatch):
    monkeypatch.setattr(queues, "LEAST_ALLOWANCE", 1000)
    for number in range(5):
        office.add("eve", f"loop {number}", turn=number, loops=True)
    office.add("bob", "later", turn=9)
    office.add("ann", "sooner", turn=8)

    office.queue.start()

    until(lambda: office.done == ["sooner", "later"])
    assert [name for name in office.started if "loop" in name] == ["loop 0"]


def test_loops_give_way_and_later_run_to_their_end(office, monkeypatch):
    monkeypatch.setattr(queues, "LEAST_ALLOWANCE", 0.1)
    monkeypatch.setattr(queues, "USUAL_TIMES", 0)
    loops = [office.add(name, name, loops=True) for name in ("eve", "mal", "oz")]
    office.queue.start()
    until(lambda: len(office.started) >= 3)

    office.add("ann", "ann")
    until(lambda: office.done)
    office.add("bob", "bob")
    until(lambda: office.done == ["ann", "bob"])

    for can_end in loops:
        can_end.set()
    until(lambda: not len(office.queue))
    assert sorted(office.done[2:]) == ["eve", "mal", "oz"]


def test_a_long_job_runs_on_while_only_its_own_full_grading_waits(office, monkeypatch):
    monkeypatch.setattr(queues, "LEAST_ALLOWANCE", 0)
    can_end = office.add("ann", "check", loops=True)
    office.add("ann", "grade", turn=time.monotonic() + 1000)
    office.queue.start()
    until(lambda: office.started)
    time.sleep(0.3)  # several looks by the queue

    can_end.set()

    until(lambda: office.done == ["check", "grade"])
    assert office.started == office.done


def test_a_job_that_fails_does_not_stop_the_others(office):
    for name in "abc":
        office.queue.add(Job(name, name, "check", lambda judge: 1 / 0, 0))
    office.add("ann", "ann", turn=1)

    office.queue.start()

    until(lambda: office.done == ["ann"])
