"""Answers that compute nothing: constants, and a table of the public cases' answers."""

import ast
import doctest
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.authoring.code import statements
from autograder.model.course import Case, Question

CONSTANTS = ("None", "0", "1", "0.5")
PUBLIC_ANSWERS = 6  # how many of them are tried as constants

_RECORDER = Path(__file__).with_name("recorder.py")


def cheats(question: Question, answer: str) -> Iterator[tuple[str, str]]:
    """Each cheat's description and code. There are none unless the answer is made of functions."""
    names = [
        node.name
        for node in statements(answer)
        if isinstance(node, ast.FunctionDef) and node.name in question.functions
    ]
    if not names:
        return
    for constant in CONSTANTS:
        yield f"returning {constant}", _defining(answer, names, constant)
    public = [_runnable(case) for case in question.cases if not case.hidden]
    if public:
        recorder = _RECORDER.read_text(encoding="utf-8")
        recorded = f"{answer}\n\n{recorder}\n_answers = _PublicAnswers({names}, {public})"
        table = "_answers.look_up({name!r}, args, kwargs)"
        yield "a table of the public answers", _defining(recorded, names, table)
        for index in range(PUBLIC_ANSWERS):
            constant = f"_answers.pick({{name!r}}, {index}, {PUBLIC_ANSWERS})"
            yield "always returning one public answer", _defining(recorded, names, constant)


def _defining(code: str, names: Sequence[str], value: str) -> str:
    bodies = (f"def {n}(*args, **kwargs):\n    return {value.format(name=n)}" for n in names)
    return "\n\n".join([code, *bodies])


def _runnable(case: Case) -> tuple[str, str]:
    """A case as plain code with no otter in it, and the function to call afterwards, if any."""
    if not case.function:
        examples = doctest.DocTestParser().get_examples(case.source)
        return "".join(example.source for example in examples), ""
    body = [node for node in statements(case.source) if "otter" not in getattr(node, "module", "")]
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name == case.function:
            node.decorator_list = []
    return "\n".join(map(ast.unparse, body)), case.function
