"""Naming a mistake from its outputs. Where the outputs do not settle it, say only what is known."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.feedback import symptoms
from autograder.judge.outputs import CHANGED, NOTHING, alike, is_finite
from autograder.model.course import Mistake, Question
from autograder.model.result import Verdict
from autograder.model.trace import Output, Trace


def name_mistake(question: Question, traces: Sequence[Trace]) -> Mistake | None:
    """The judge sees no outputs of an unsealed question, so only the search can name its own."""
    fitting = [
        mistake
        for mistake in question.mistakes
        if question.sealed
        and not _contradicted(question, mistake, traces)
        and _shares_a_wrong_output(question, mistake, traces)
    ]
    failures = [trace.failed_at for trace in traces]
    matches = [m for m in fitting if [trace.failed_at for trace in m.traces] == failures]
    if not matches:
        # The same mistake, with a second slip or another shuffle, explains most of the failures.
        support = {m.name: _cases_explained(question, m, traces) for m in fitting}
        most = max(support.values(), default=0)
        matches = [m for m in fitting if support[m.name] == most > sum(map(bool, failures)) / 2]
    return matches[0] if len(matches) == 1 else None


def _comparable(
    expected: Trace, mistake: Trace, student: Trace
) -> Iterator[tuple[Output, Output, Output]]:
    if mistake.failed_at and student.failed_at:
        for outputs in zip(expected.outputs, mistake.outputs, student.outputs, strict=False):
            if not outputs[0].free:
                yield outputs


def _contradicted(question: Question, mistake: Mistake, traces: Sequence[Trace]) -> bool:
    for expected, theirs, ours in zip(question.expected, mistake.traces, traces, strict=True):
        if theirs.failed_at and not ours.failed_at and not any(o.free for o in expected.outputs):
            return True
        if any(not alike(a, b) for _, a, b in _comparable(expected, theirs, ours)):
            return True
    return False


def _shares_a_wrong_output(question: Question, mistake: Mistake, traces: Sequence[Trace]) -> bool:
    """Failing the same cases proves nothing. Where right answers differ, the assertion must do."""
    for expected, theirs, ours in zip(question.expected, mistake.traces, traces, strict=True):
        for right, wrong, own in _comparable(expected, theirs, ours):
            if not alike(right, wrong) or (_tiny_alike(wrong, own) and not _tiny_alike(right, own)):
                return True
        if theirs.failed_at == ours.failed_at != "" and any(o.free for o in expected.outputs):
            return True
    return False


def _tiny_alike(one: Output, other: Output) -> bool:
    """For outputs that are `alike`, which takes all numbers near zero for the same."""
    pairs = zip(one.numbers, other.numbers, strict=True)
    return all(a == b or math.isclose(float(a), float(b), rel_tol=1e-4) for a, b in pairs)


def _cases_explained(question: Question, mistake: Mistake, traces: Sequence[Trace]) -> int:
    """Cases with the same wrong numbers. The same NaN or the same exception proves too little."""
    return sum(
        any(
            wrong.numbers and is_finite(wrong) and not alike(right, wrong)
            for right, wrong, _ in _comparable(*case)
        )
        for case in zip(question.expected, mistake.traces, traces, strict=True)
    )


def symptom(question: Question, verdicts: Sequence[Verdict], traces: Sequence[Trace]) -> str:
    for verdict, sentence in symptoms.BY_VERDICT.items():
        if verdict in verdicts:
            return sentence
    pairs = [
        (right, got)
        for expected, trace in zip(question.expected, traces, strict=False)
        for right, got in zip(expected.outputs, trace.outputs, strict=False)
        if not got.form.startswith("raised")
    ]
    is_nothing = [got.form == NOTHING != right.form for right, got in pairs]
    if pairs and all(is_nothing) and all(verdict is Verdict.WRONG for verdict in verdicts):
        return symptoms.NO_RESULT if question.functions else symptoms.PLACEHOLDER
    if any(is_nothing) and question.functions:
        return symptoms.SOMETIMES_NO_RESULT
    if any(is_finite(right) and not is_finite(got) for right, got in pairs):
        return symptoms.NOT_FINITE
    plain = [(right, replace(got, form=got.form.removesuffix(CHANGED))) for right, got in pairs]
    # Where a result is wrong too, changing the arguments may not be what lost the points.
    if all(right.free or alike(right, got) for right, got in plain) and plain != pairs:
        return symptoms.CHANGES_ARGUMENTS
    if any(
        right.numbers and "'" not in right.form and right.form.removesuffix(CHANGED) != got.form
        for right, got in plain
    ):
        return symptoms.WRONG_FORM
    if Verdict.RAISED in verdicts:
        return symptoms.RAISES
    return ""


def signature(question: Question, traces: Sequence[Trace]) -> str:
    """Outputs on which right answers differ are left out, or no two shuffles would be alike."""
    rounded = []
    for index, trace in enumerate(traces):
        right = question.expected[index].outputs if question.expected else ()
        free = {position for position, output in enumerate(right) if output.free}
        outputs = [output for position, output in enumerate(trace.outputs) if position not in free]
        if trace.failed_at:
            numbers = [(o.form, [f"{float(n):.4g}" for n in o.numbers]) for o in outputs]
            rounded.append((index, trace.failed_at, numbers))
    return hashlib.sha1(repr(rounded).encode()).hexdigest()[:12]
