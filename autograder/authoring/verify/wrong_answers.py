"""Cheats and mutants: what can be learnt about the tests with no catalogue at all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.authoring.solved import Solved
from autograder.authoring.trial import Trial, judge_all
from autograder.authoring.verify.cheats import cheats
from autograder.authoring.verify.mutations import Mutant, mutants
from autograder.model.course import Question
from autograder.model.result import QuestionResult
from autograder.model.task import Task


@dataclass(frozen=True, slots=True)
class WrongAnswers:
    cheats: tuple[tuple[str, QuestionResult], ...] = ()
    mutants: tuple[tuple[Mutant, QuestionResult], ...] = ()

    @property
    def survivors(self) -> tuple[Mutant, ...]:
        return tuple(mutant for mutant, result in self.mutants if result.earned == result.points)

    def paying_cheats(self) -> Iterator[tuple[str, list[str]]]:
        """Each cheat that earns hidden points, with the titles of the cases that let it."""
        for name, result in self.cheats:
            titles = [case.title for case in result.cases if case.hidden and case.earned]
            if titles and result.earned:
                yield name, titles


def try_wrong_answers(trial: Trial, solved: Solved) -> dict[str, WrongAnswers]:
    return {
        question.name: _try_question(trial, solved, question) for question in trial.course.questions
    }


def _try_question(trial: Trial, solved: Solved, question: Question) -> WrongAnswers:
    name, answer = question.name, solved.answer(question.name)

    def judged(answers: Sequence[str]) -> list[QuestionResult]:
        tasks = [Task(solved.work({name: code}), (name,), second_chances=False) for code in answers]
        return [result.question(name) for result in judge_all(trial.pool, tasks)]

    cheating = list(cheats(question, answer)) if any(c.hidden for c in question.cases) else []
    mutated = mutants(answer, trial.draft.stub(name))
    return WrongAnswers(
        tuple(zip([what for what, _ in cheating], judged([c for _, c in cheating]), strict=True)),
        tuple(zip(mutated, judged([mutant.code for mutant in mutated]), strict=True)),
    )
