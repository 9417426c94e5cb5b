"""Running the cases on one candidate after another, in a notebook that has run once.

Candidates share this process, so a pass here only makes one worth judging properly.
"""

import json
import linecache
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial
from types import CodeType, ModuleType
from typing import Any

from autograder.feedback.inside.messages import Pattern, Setup
from autograder.feedback.inside.patterns import Call, find_pattern
from autograder.feedback.inside.samples import Namespace, Sample, Samples, same
from autograder.feedback.inside.steps import FAILED, Meter
from autograder.judge.doctests import examples, satisfies
from autograder.judge.outputs import of_value
from autograder.model.course import Case
from autograder.model.storage import dump, load
from autograder.notebook.cases import last_line, run_case, run_cell, run_example
from autograder.notebook.seeds import seed_everything, seed_like_otter
from autograder.sandbox.faults import CELL_PREFIX

_MOST_STEPS = 300_000  # in one case, for the reference and the student's own code
_PROBE_STEPS = 500  # spent on failed cases in the hope that a candidate mends one
_ESTIMATED_ON = 30  # samples
_CLUES = 3  # samples that the student gets wrong, which every candidate is tried on
_NEARER = 0.75  # of the distance before

Verdict = tuple[
    list[int], int
]  # the failed cases, and how far its results on the samples are from right


class Runner:
    def __init__(self, namespace: Namespace, setup: bytes) -> None:
        warnings.simplefilter("ignore")
        self._namespace, self._start = namespace, dict(namespace)
        self._setup, self._meter = load(setup, Setup), Meter()
        self._samples, self._reference = Samples(self._meter), Namespace()
        # The cases that can be run here, with the steps that each takes. Likely failures go first.
        self._steps = dict.fromkeys(range(len(self._setup.cases)), 0)
        self._order = [*self._steps]
        self._has_looked = False
        self._clues: list[tuple[Sample, int]] = []  # with the distance of the student's result
        began = time.process_time()
        self._learn_from_right_answers()
        self._meter.seconds = 1 + 10 * (time.process_time() - began)

    def answer(self, packed: Any) -> tuple[int, str]:
        """Run one of the public methods. Returns the steps taken since last time, and its JSON."""
        method, *arguments = json.loads(bytes(packed))
        answer = getattr(self, method)(*arguments)
        steps, self._meter.total = self._meter.total, 0
        return steps, dump(answer).decode()

    def look(self, sources: list[str]) -> tuple[dict[int, list[list[int]]], int]:
        failed, most, slowest = {}, _MOST_STEPS, 0.0
        in_cells: set[tuple[str, int]] = set()
        is_loaded = self._load(sources, in_cells)
        for index in self._order:
            lines, began = set(in_cells), time.process_time()
            limit = max(most, self._limit(index)) if not self._has_looked else self._limit(index)
            if not (self._passes(index, limit, lines) and is_loaded):
                files = map(_file, range(len(sources)))
                failed[index] = [[n - 1 for file, n in lines if file == own] for own in files]
            if self._meter.ran_out:
                most = 0  # an endless loop is not given that long twice
            else:
                slowest = max(slowest, time.process_time() - began)
                self._steps[index] = max(self._steps[index], self._meter.last // 4)
        distances = self._distances()
        if not self._has_looked:
            self._has_looked, self._meter.seconds = True, 0.05 + 20 * slowest
            wrong = [(sample, distance) for sample, distance in distances.items() if distance]
            self._clues = wrong[:: len(wrong) // _CLUES + 1]
        return failed, sum(distances.values())

    def attempt(
        self, candidates: list[tuple[list[str], list[int]]], failed: list[int], samples: int
    ) -> list[Verdict | None]:
        return [self._attempt(*candidate, failed, samples) for candidate in candidates]

    def passes(self, sources: list[str]) -> bool:
        return self._attempt(sources, [], [], 1) == ([], 0)

    def patterns(self, sources: list[str]) -> list[Pattern]:
        """None unless each failed case makes a call whose result is known to be wrong."""
        self._load(sources)
        failed = {index for index in self._order if not self._passes(index)}
        self._load(sources)
        samples = self._samples
        calls = {each: self._call(each, each.case in failed) for each in samples.all}
        shown = {each.case for each, call in calls.items() if call.is_wrong and not each.parent}
        if not (failed <= shown or None in shown):
            return []
        found = []
        for name in (*self._setup.functions, *self._setup.variables):
            own = [call for each, call in calls.items() if each.name == name]
            is_failing = any(
                each.name == name and not each.parent and each.case in {*failed, None}
                for each, call in calls.items()
                if call.is_wrong
            )
            reference = partial(samples.call, self._reference, name, most=_MOST_STEPS)
            if is_failing and (pattern := find_pattern(own, reference)):
                found.append(pattern._replace(name=name))
        return found

    def _call(self, sample: Sample, is_in_failed_case: bool) -> Call:
        """A case can be stricter than `same`, so any difference counts in one that has failed."""
        got, right = self._samples.result(sample, self._namespace), sample.right
        is_wrong = not same(got, right) or (
            is_in_failed_case and of_value(got, False) != of_value(right, False)
        )
        return Call(sample.arguments, got, right, is_wrong)

    def alike(self, sources: list[str], mistake: list[str]) -> bool:
        """Whether both give the same results on every sample, and some of those are wrong."""
        theirs, shares_a_wrong_one = self._defined(mistake), False
        self._load(sources)
        for sample in self._samples.all:
            one, other = (self._samples.result(sample, each) for each in (self._namespace, theirs))
            if one is not FAILED or other is not FAILED:
                if not same(one, other):
                    return False
                shares_a_wrong_one |= not same(one, sample.right)
        return shares_a_wrong_one

    def _learn_from_right_answers(self) -> None:
        setup = self._setup
        trusted, others = (
            [*map(self._defined, each)] for each in (setup.solutions, setup.classmates)
        )
        if not (trusted := trusted or others[:1]):
            return
        self._reference = trusted[0]
        for is_recording in (True, False):  # the first run also imports the tests' modules
            self._reset()
            for name in (*setup.functions, *setup.variables):
                value = self._reference.get(name)
                self._namespace[name] = (
                    self._samples.recording(name, value) if is_recording else value
                )
            passes = {}
            for index in self._order:
                self._samples.case = index
                passes[index] = self._passes(index, _MOST_STEPS)
                self._steps[index] = self._meter.last
        if not any(passes.values()):  # it depends on something that this notebook lacks
            self._samples.all.clear()
            return
        self._order = sorted(filter(passes.get, self._order), key=self._steps.__getitem__)
        self._samples.complete(setup.variables, trusted, others)
        self._meter.total = 0

    def _defined(self, sources: Sequence[str]) -> Namespace:
        """A right answer, run in a namespace of its own."""
        namespace = dict(self._start)
        for source in sources:
            self._run(_compiled(source, f"{CELL_PREFIX}right>"), namespace, _MOST_STEPS)
        return namespace

    def _reset(self) -> None:
        self._namespace.clear()
        self._namespace.update(self._start)
        seed_everything()
        if self._setup.seed is not None:
            seed_like_otter(self._setup.seed)

    def _load(self, sources: list[str], lines: set[tuple[str, int]] | None = None) -> bool:
        self._reset()
        self._meter.total += 100 + max(map(len, sources))  # about what compiling costs
        for index, source in enumerate(sources):
            file = _file(index)
            linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
            if not self._run(_compiled(source, file), self._namespace, _MOST_STEPS, lines):
                return False
        return True

    def _run(
        self,
        code: CodeType | None,
        namespace: Namespace,
        most: int,
        lines: set[tuple[str, int]] | None = None,
    ) -> bool:
        if code is None:
            return False
        for name in code.co_names:  # a cell may change the notebook's data in place
            value = namespace.get(name)
            if value is not None and not (callable(value) or isinstance(value, ModuleType)):
                with suppress(Exception):
                    namespace[name] = deepcopy(value)
        return self._meter.run(partial(exec, code, namespace), most, lines) is not FAILED

    def _limit(self, index: int) -> int:
        """Loops in Python take many more steps than the reference's array operations."""
        return 1000 + 16 * self._steps[index]

    def _passes(self, index: int, most: int = 0, lines: set[tuple[str, int]] | None = None) -> bool:
        self._meter.total += 30
        check = partial(_check, self._setup.cases[index], self._namespace)
        return self._meter.run(check, most or self._limit(index), lines) is True

    def _attempt(
        self, sources: list[str], mendable: list[int], before: list[int], samples: int
    ) -> Verdict | None:
        """None as soon as it is plain that the candidate fails no less than its start does."""
        if not self._load(sources):
            return None
        failed, spent, waiting = [], 0, [*self._order]
        for index in sorted(mendable, key=self._steps.__getitem__):
            waiting.remove(index)
            if self._passes(index):
                break
            failed.append(index)
            spent += self._meter.last
            is_enough = spent > _PROBE_STEPS and len(failed) > 1
            if self._meter.ran_out:
                return None
            if is_enough or len(failed) == len(mendable):
                return self._nearer((before, samples))
        for index in waiting:
            if not self._passes(index):
                failed.append(index)
                if self._meter.ran_out or len(failed) >= len(before):
                    self._order.insert(0, self._order.pop(self._order.index(index)))
                    return None
        if failed:
            return sorted(failed), sum(self._distances().values())
        wrong = self._count_wrong(_ESTIMATED_ON if before else samples)
        return None if not before and wrong >= samples else ([], wrong)

    def _nearer(self, before: Verdict) -> Verdict | None:
        """Half a repair may mend no case, and show only in the samples."""
        if not any(self._distance(sample) < own for sample, own in self._clues):
            return None
        distance = sum(self._distances().values())
        return (before[0], distance) if distance < _NEARER * before[1] else None

    def _count_wrong(self, most: int) -> int:
        """For code that passes the cases, which allow their own calls' results and the like."""
        wrong: list[Sample] = []
        allowed: set[Sample | None] = set()
        for sample in self._samples.all:
            if sample.parent not in allowed and self._distance(sample):
                if sample.case is None:
                    wrong.append(sample)
                else:
                    allowed.add(sample)
            if len(wrong) >= most:
                break
        return len(wrong)

    def _distance(self, sample: Sample) -> int:
        """A wrong result is nearer to the right one than an error is."""
        got = self._samples.result(sample, self._namespace)
        return 2 if got is FAILED else int(not same(got, sample.right))

    def _distances(self) -> dict[Sample, int]:
        """On a few of the samples, which is enough to tell which of two failures is nearer."""
        every = self._samples.all
        found = dict.fromkeys(every[:: len(every) // _ESTIMATED_ON + 1], 2)
        for sample in found:
            found[sample] = self._distance(sample)
            if self._meter.ran_out:
                break
        return found


def _file(part: int) -> str:
    return f"{CELL_PREFIX}part-{part}>"


@lru_cache(maxsize=32)
def _compiled(source: str, file: str) -> CodeType | None:
    try:
        return compile(source, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None


def _check(case: Case, namespace: Namespace) -> bool:
    if case.is_cell:
        before = dict(namespace)  # a test cell may delete a name
        try:
            score = run_cell(case.source, namespace)
        finally:
            namespace.update(before)
        return score is None or not 0 <= score < case.worth - 1e-9
    if case.function:
        run_case(case.source, case.function, namespace)
        return True
    own = dict(namespace)
    for example in examples(case.source):
        printed, error = run_example(example.source, own)
        if error and example.exc_msg is None:
            return False
        if not satisfies(example, printed, last_line(error) if error else None):
            return False
    return True
