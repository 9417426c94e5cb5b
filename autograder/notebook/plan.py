"""A submission as steps, for each state of the notebook that a question can be judged on."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from autograder.model.course import Course, Question
from autograder.notebook.steps import PutIn, Run, Step, Steps


@dataclass(frozen=True, slots=True)
class Check:
    """Marks where a question's check stands among the steps."""

    question: str


@dataclass(frozen=True)
class Plan:
    course: Course
    items: tuple[tuple[Step | Check, int], ...]  # each with its cell's number, or 0
    left_out: Set[int]  # the demonstration cells that no other code needs
    unrelated: Set[int]  # those of them that change nothing that other code uses, either
    restored: tuple[str, ...]  # names whose handout definitions the student had deleted
    saved_passes: Set[str]  # questions whose checks passed, as far as the saved outputs show
    _copies: dict[Run, Run] = field(default_factory=dict)

    @cached_property
    def whole(self) -> Steps:
        return self._steps(len(self.items), self.left_out)

    @property
    def every_cell(self) -> Steps:
        """As a student would run it, with the demonstrations."""
        return self._steps(len(self.items), frozenset())

    def as_left(self, question: Question) -> Steps:
        """Functions are judged at the end. Variables are at their check, if that is still there."""
        return self.before_check(question) if question.at_check else self.whole

    def before_check(self, question: Question) -> Steps:
        return self._steps(self._checks.get(question.name, len(self.items)), self.left_out)

    def at_check(self, question: Question) -> Steps:
        """As it stood in Jupyter, so with every demonstration that could have had an effect."""
        return self._steps(self._places[question.name], self.unrelated)

    def replays(self, question: Question, but: Set[str] = frozenset()) -> tuple[Steps, Steps]:
        """`at_check` and `as_left`, with the reference put in after the earlier questions."""
        names = [each.name for each in self.course.questions]
        earlier = {*names[: names.index(question.name)]} - but
        place = self._places[question.name]
        end = place if question.at_check and question.name in self._checks else len(self.items)
        return (
            tuple(self._replay(question, earlier, place, self.unrelated)),
            tuple(self._replay(question, earlier, end, self.left_out)),
        )

    def _steps(self, end: int, without: Set[int]) -> Steps:
        items = self.items[:end]
        return tuple(s for s, cell in items if cell not in without and not isinstance(s, Check))

    def _replay(
        self, question: Question, earlier: Set[str], end: int, without: Set[int]
    ) -> Iterator[Step]:
        is_helped = False
        for position, (step, cell) in enumerate(self.items[:end], start=1):
            if isinstance(step, Run) and is_helped and position <= self._places[question.name]:
                # A copy, so that a statement which hung on a wrong answer is tried again.
                step = self._copies.setdefault(step, replace(step, after_reference=True))
            if cell not in without and not isinstance(step, Check):
                yield step
            for put_in in self._put_ins.get(position, ()):
                if put_in.question.name in earlier:
                    is_helped = True
                    yield put_in

    @cached_property
    def _checks(self) -> dict[str, int]:
        """How many items lead up to each question's last check."""
        numbered = enumerate(self.items, start=1)
        return {step.question: n for n, (step, _) in numbered if isinstance(step, Check)}

    @cached_property
    def _places(self) -> dict[str, int]:
        """Where each question ends: at its check, or with no check, after its answer."""
        return {
            q.name: self._checks.get(q.name) or self._end_of_answer(q)
            for q in self.course.questions
        }

    def _end_of_answer(self, question: Question) -> int:
        names = set(question.functions or question.reads) - question.libraries.keys()
        found = [
            (bool(question.functions) and step.statement.is_definition, position)
            for position, (step, _) in enumerate(self.items, start=1)
            if isinstance(step, Run) and names & (step.statement.binds | step.statement.alters)
        ]
        return max(found, default=(False, 1))[1]

    @cached_property
    def _put_ins(self) -> dict[int, list[PutIn]]:
        """By position. A function is put in again wherever it is defined further down."""
        found: dict[int, list[PutIn]] = {}
        for question in self.course.questions:
            if question.reference_answers:
                place = self._places[question.name]
                found.setdefault(place, []).append(PutIn(question, with_variables=True))
                functions = set() if question.at_check else set(question.functions)
                for position, (step, _) in enumerate(self.items[place:], start=place + 1):
                    if isinstance(step, Run) and functions & step.statement.binds:
                        found.setdefault(position, []).append(PutIn(question, False))
        return found
