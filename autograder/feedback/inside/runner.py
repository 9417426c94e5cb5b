"""What the judge can ask of the sandbox: how an answer fails, and whether candidates fail less.

Candidates share this process, so a pass here only makes one worth judging properly.
"""

import json
import time
import warnings
from functools import partial
from typing import Any

from autograder.feedback.inside.bench import MOST_STEPS, Bench, Coverage, file_of
from autograder.feedback.inside.messages import Failures, Pattern, Setup
from autograder.feedback.inside.patterns import Call, find_pattern
from autograder.feedback.inside.samples import Namespace, Sample, Samples, same
from autograder.feedback.inside.steps import FAILED, Meter
from autograder.judge.outputs import of_value
from autograder.model.storage import dump, load

_PROBE_STEPS = 500  # spent on failed cases in the hope that a candidate mends one
_CLUES = 3  # samples that the student gets wrong, which every candidate is tried on
_NEARER = 0.75  # of the distance before


class Runner:
    def __init__(self, namespace: Namespace, packed: bytes) -> None:
        warnings.simplefilter("ignore")
        self._setup, self._meter = load(packed, Setup), Meter()
        self._bench = Bench(namespace, self._setup, self._meter)
        self._samples, self._reference = Samples(self._meter, namespace), Namespace()
        self._order = [*self._bench.steps]  # the cases that can be run here, likely failures first
        self._clues: list[tuple[Sample, int]] | None = None  # each with the student's distance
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
        """The first look is at the student's own code, and sets the limits for its candidates."""
        bench, is_first = self._bench, self._clues is None
        failed, most, slowest = {}, MOST_STEPS * is_first, 0.0
        in_cells = Coverage()
        is_loaded = bench.load(sources, in_cells)
        for case in self._order:
            lines, began = set(in_cells), time.process_time()
            if not (bench.passes(case, most, lines) and is_loaded):
                files = map(file_of, range(len(sources)))
                failed[case] = [[n - 1 for file, n in lines if file == own] for own in files]
            if self._meter.ran_out:
                most = 0  # an endless loop is not given that long twice
            elif is_first:
                slowest = max(slowest, time.process_time() - began)
                bench.steps[case] = max(bench.steps[case], self._meter.last // 4)
        distances = self._samples.distances()
        if is_first:
            self._meter.seconds = 0.05 + 20 * slowest
            wrong = [(sample, distance) for sample, distance in distances.items() if distance]
            self._clues = wrong[:: len(wrong) // _CLUES + 1]
        return failed, sum(distances.values())

    def attempt(
        self, candidates: list[tuple[list[str], list[int]]], cases: list[int], distance: int
    ) -> list[Failures | None]:
        before = Failures(tuple(cases), distance)
        return [self._attempt(sources, mendable, before) for sources, mendable in candidates]

    def passes(self, sources: list[str]) -> bool:
        return self._attempt(sources, [], Failures((), 1)) == Failures()

    def patterns(self, sources: list[str]) -> list[Pattern]:
        """There are none unless each failed case makes a call that is known to be wrong."""
        self._bench.load(sources)
        failed = {case for case in self._order if not self._bench.passes(case)}
        self._bench.load(sources)
        calls = {each: self._call(each, each.case in failed) for each in self._samples.all}
        # A variable's sample has no case, and stands for them all.
        blamed = [
            each
            for each, call in calls.items()
            if call.is_wrong and (each.case in failed or each.packed is None)
        ]
        if not (failed <= (cases := {each.case for each in blamed}) or None in cases):
            return []
        found = []
        for name in dict.fromkeys(each.name for each in blamed):
            own = [call for each, call in calls.items() if each.name == name]
            reference = partial(self._samples.call, self._reference, name, most=MOST_STEPS)
            if pattern := find_pattern(own, reference):
                found.append(pattern._replace(name=name))
        return found

    def alike(self, sources: list[str], mistake: list[str]) -> bool:
        """Whether both give the same results on every sample, and some of those are wrong."""
        theirs, shares_a_wrong_one = self._bench.apart(mistake), False
        self._bench.load(sources)
        for sample in self._samples.all:
            one, other = self._samples.result(sample), self._samples.result(sample, theirs)
            if one is not FAILED or other is not FAILED:
                if not same(one, other):
                    return False
                shares_a_wrong_one |= not same(one, sample.right)
        return shares_a_wrong_one

    def _call(self, sample: Sample, is_in_failed_case: bool) -> Call:
        """A case can be stricter than `same`, so any difference counts in one that has failed."""
        got, right = self._samples.result(sample), sample.right
        is_wrong = not same(got, right) or (
            is_in_failed_case and of_value(got, False) != of_value(right, False)
        )
        return Call(sample.arguments, got, right, is_wrong)

    def _learn_from_right_answers(self) -> None:
        setup, bench = self._setup, self._bench
        others = [*map(bench.apart, setup.classmates)]
        if not (trusted := [*map(bench.apart, setup.solutions)] or others[:1]):
            return
        self._reference = trusted[0]
        right = {name: self._reference.get(name) for name in (*setup.functions, *setup.variables)}
        recording = {name: self._samples.recording(name, value) for name, value in right.items()}
        passes = {}
        for names in (recording, right):  # the first run also imports the tests' modules
            bench.reset()
            bench.namespace.update(names)
            for case in self._order:
                self._samples.case = case
                passes[case] = bench.passes(case, MOST_STEPS)
                bench.steps[case] = self._meter.last
        if any(passes.values()):
            # A case that the reference fails here needs something that only the judge has.
            self._order = sorted(filter(passes.get, self._order), key=bench.steps.__getitem__)
            self._samples.complete(setup.variables, trusted, others)
        else:  # the reference cannot run beside this notebook, so it shows nothing
            self._samples.all.clear()
        self._meter.total = 0

    def _attempt(
        self, sources: list[str], mendable: list[int], before: Failures
    ) -> Failures | None:
        """None as soon as it is plain that the candidate fails no less than `before`."""
        bench, meter = self._bench, self._meter
        if not bench.load(sources):
            return None
        failed, spent, waiting = [], 0, [*self._order]
        for case in sorted(mendable, key=bench.steps.__getitem__):
            waiting.remove(case)
            if bench.passes(case):
                break
            if meter.ran_out:
                return None
            failed.append(case)
            spent += meter.last
            if len(failed) == len(mendable) or (spent > _PROBE_STEPS and len(failed) > 1):
                return self._nearer(before)
        for case in waiting:
            if not bench.passes(case):
                failed.append(case)
                if meter.ran_out or len(failed) >= len(before.cases):
                    self._order.remove(case)
                    self._order.insert(0, case)
                    return None
        if failed:
            return Failures(tuple(sorted(failed)), sum(self._samples.distances().values()))
        wrong = self._samples.count_wrong(None if before.cases else before.distance)
        return Failures((), wrong) if before.cases or wrong < before.distance else None

    def _nearer(self, before: Failures) -> Failures | None:
        """Half a repair may mend no case, and show only in the samples."""
        if not any(self._samples.distance(sample) < own for sample, own in self._clues or ()):
            return None
        distance = sum(self._samples.distances().values())
        return Failures(before.cases, distance) if distance < _NEARER * before.distance else None
