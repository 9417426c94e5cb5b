"""Running one case's code, in the judge or in the sandbox, and saying how it failed."""

import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from autograder.judge import doctests
from autograder.model.course import Case
from autograder.model.result import Verdict
from autograder.model.storage import as_points, show_points
from autograder.notebook.cases import TEST_FILE, last_line, run_case, run_cell, run_example
from autograder.sandbox.faults import Fault, GraderError, Stopped, garbled, printable, remote_fault
from autograder.sandbox.process import Process

_Errors = tuple[type[Exception], ...]


@dataclass(frozen=True, slots=True)
class Failure:
    verdict: Verdict
    place: str
    message: str = ""
    fault: Fault | None = None
    example: tuple[str, str, str] | None = None  # a doctest's source, output and expected output
    credit: Fraction = Fraction(0)


def check_sealed(case: Case, values: dict[str, Any], *, uses_files: bool) -> Failure | None:
    """With `uses_files`, a file that is missing is one that the student should have written."""
    ours: _Errors = (ImportError,) if uses_files else (ImportError, OSError)
    if case.function or case.is_cell:
        return _sealed_code(case, values, ours)
    return _compare(case, _sealed_examples(case, dict(values), ours))


def check_unsealed(case: Case, process: Process) -> Failure | None:
    if case.is_cell:
        ending = process.ask("test_cell", case.source)
        if ending is None or type(ending) is float:
            return _short_of_full_marks(case, ending)
        return _failure_of(Fault.read(ending), "the test")
    if not case.function:
        sources = [example.source for example in doctests.examples(case.source)]
        return _compare(case, _read_examples(process.ask("examples", sources), sources))
    raised = process.ask("case", case.source, case.function)
    return None if raised is None else _failure_of(Fault.read(raised), "the test")


def _sealed_code(case: Case, values: dict[str, Any], ours: _Errors) -> Failure | None:
    try:
        if case.is_cell:
            return _short_of_full_marks(case, run_cell(case.source, values))
        run_case(case.source, case.function, values)
    except (Stopped, GraderError, SystemExit):
        raise
    except BaseException as error:  # pytest.fail and pytest.raises raise outside Exception
        _refuse_our_own(error, ours)
        frames = traceback.walk_tb(error.__traceback__)
        lines = [str(line) for frame, line in frames if frame.f_code.co_filename == TEST_FILE]
        place = f"line {' '.join(lines)}"
        if fault := remote_fault(error):
            return _failure_of(fault, place)
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            return Failure(Verdict.WRONG, place, str(error).strip())
        return Failure(
            Verdict.WRONG, place, f"The test could not use your result: {Fault.of(error)}"
        )
    return None


def _short_of_full_marks(case: Case, ending: float | None) -> Failure | None:
    """A test cell's last number is its score, if it lies between 0 and the cell's points."""
    if ending is None or ending < 0 or not case.worth or ending >= case.worth - 1e-9:
        return None
    credit = as_points(ending) if ending > 0 else Fraction(0)  # NaN earns nothing
    said = f"The test gives {show_points(credit)} of {show_points(case.worth)} points."
    verdict = Verdict.PARTLY_RIGHT if credit else Verdict.WRONG
    return Failure(verdict, f"a score of {credit}", said, credit=credit)


def _refuse_our_own(error: BaseException, ours: _Errors) -> None:
    """A missing module or file in the judge is nothing that a student did."""
    if isinstance(error, ours) and not remote_fault(error):
        raise BrokenTest(f"A test failed for a reason of its own: {Fault.of(error)}")


class BrokenTest(GraderError):
    """It would fail again in the same way, so it is not retried."""


def _failure_of(fault: Fault, place: str) -> Failure:
    if fault.builtin == "AssertionError" and not fault.file:
        return Failure(Verdict.WRONG, place, fault.message)
    verdict = Verdict.OVER_LIMIT if fault.builtin == "MemoryError" else Verdict.RAISED
    return Failure(verdict, place, fault=fault)


_Ran = tuple[str, str | None, Fault | None]  # printed, the exception's last line, its fault


def _sealed_examples(case: Case, namespace: dict[str, Any], ours: _Errors) -> Iterable[_Ran]:
    for example in doctests.examples(case.source):
        printed, error = run_example(example.source, namespace)
        if error is None:
            yield printed, None, None
        else:
            if example.exc_msg is None:
                _refuse_our_own(error, ours)
            yield (
                printed,
                last_line(error),
                remote_fault(error) or Fault.of(error)._replace(obstacle=""),
            )


def _read_examples(answer: Any, sources: list[str]) -> Iterable[_Ran]:
    if not isinstance(answer, list) or len(answer) != len(sources):
        raise garbled()
    for ran in answer:
        match ran:
            case [str(printed), None, None]:
                yield printed, None, None
            case [str(printed), str(line), fault]:
                yield printed, line, Fault.read(fault)
            case _:
                raise garbled()


def _compare(case: Case, results: Iterable[_Ran]) -> Failure | None:
    pairs = [*zip(doctests.examples(case.source), results, strict=True)]
    for number, (example, (printed, raised, fault)) in enumerate(pairs, start=1):
        if not doctests.satisfies(example, printed, raised):
            got = "" if fault else printable(printed[:2000]).strip()
            verdict = _failure_of(fault, "").verdict if fault else Verdict.WRONG
            shown = example.source.strip(), got, example.want.strip()
            return Failure(verdict, f"example {number}", fault=fault, example=shown)
    return None
