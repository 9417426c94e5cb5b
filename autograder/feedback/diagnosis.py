"""Naming a mistake from its outputs. Where the outputs do not settle it, say only what is known."""

import hashlib
from collections.abc import Iterator, Sequence

from autograder.judge.outputs import CHANGED, NOTHING, alike, is_finite
from autograder.model.course import Mistake, Question
from autograder.model.result import Verdict
from autograder.model.trace import Output, Trace

_BY_VERDICT = {
    Verdict.UNDEFINED: "Your notebook does not define what this question asks for. "
    "Check its name, and that its cell runs without an error.",
    Verdict.TIMED_OUT: "Your code ran out of time. Look for a loop that never ends, or work that "
    "is repeated for each item.",
    Verdict.OVER_LIMIT: "Your code went over a limit on memory, disk or processes.",
    Verdict.CRASHED: "Your code ended the Python process.",
}


def name_mistake(question: Question, traces: Sequence[Trace]) -> Mistake | None:
    fitting = [m for m in question.mistakes if not _contradicted(question, m, traces)]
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
    """Always one of our own sentences, since the outputs may come from hidden inputs."""
    for verdict, sentence in _BY_VERDICT.items():
        if verdict in verdicts:
            return sentence
    pairs = [
        (right, got)
        for expected, trace in zip(question.expected, traces, strict=False)
        for right, got in zip(expected.outputs, trace.outputs, strict=False)
        if not got.form.startswith("raised")
    ]
    if pairs and all(got.form == NOTHING != right.form for right, got in pairs):
        if question.functions:
            return "Your function returns nothing. Is it still the stub, or is `return` missing?"
        return "The answer is still a placeholder."
    if any(is_finite(right) and not is_finite(got) for right, got in pairs):
        return "Your code gives NaN or infinity for some inputs that have a finite answer."
    if any(got.form == right.form + CHANGED for right, got in pairs):
        return "Your function changes the arguments that it is given."
    if any(r.numbers and "'" not in r.form and r.form != got.form for r, got in pairs):
        return "For some inputs the result has the wrong shape or type."
    if Verdict.RAISED in verdicts:
        return "Your code raises an error for some inputs."
    return ""


def signature(traces: Sequence[Trace]) -> str:
    rounded = [
        (trace.failed_at, [(o.form, [f"{float(n):.4g}" for n in o.numbers]) for o in trace.outputs])
        for trace in traces
        if trace.failed_at
    ]
    return hashlib.sha1(repr(rounded).encode()).hexdigest()[:12]
