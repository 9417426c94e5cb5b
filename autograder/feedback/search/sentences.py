"""Patterns in words. They come from a sandbox, so only the student's own names are quoted."""

import ast
from collections.abc import Sequence

from autograder.feedback.inside.messages import Pattern, Relation
from autograder.feedback.search.answer import Answer
from autograder.feedback.search.lines import parameters

_MOST = 3
_ORDINALS = ("first", "second", "third", "fourth")

# Each follows "Wherever it is wrong, the result of `f`".
_RELATIONS = {
    Relation.NOTHING: "is None, which a function gives when it ends without reaching a `return`",
    Relation.SIGN: "has the right size and the opposite sign",
    Relation.PERCENT: "is 100 times too large, like a percentage in place of a fraction",
    Relation.FRACTION: "is 100 times too small, like a fraction in place of a percentage",
    Relation.LARGER: "is too large by one constant factor",
    Relation.SMALLER: "is too small by one constant factor",
    Relation.GROWS: "is too large by a factor that grows with the length of the input",
    Relation.SHRINKS: "is too small by a factor that grows with the length of the input",
    Relation.ABOVE: "is too high by one constant amount",
    Relation.BELOW: "is too low by one constant amount",
    Relation.ROUNDED: "is the right one rounded to too few digits",
    Relation.UNROUNDED: "would be right if it were rounded further",
    Relation.CLOSE: "is within 1% of the right one. Rounding before the last step can cause that",
    Relation.SWAPPED: "has two right values in each other's places",
    Relation.ORDER: "has the right items in the wrong order",
    Relation.MISSING_KEY: "lacks a key that it should have",
    Relation.LAST_ONLY: "is what the last item of the input would give alone",
    Relation.FIRST_ONLY: "is what the first item of the input would give alone",
    Relation.WITHOUT_LAST: "is what the input would give without its last item",
    Relation.WITHOUT_FIRST: "is what the input would give without its first item",
}


def pattern_sentences(patterns: Sequence[Pattern], answer: Answer) -> str:
    names = {*answer.variables, *(part.name for part in answer.parts)}
    said = (_sentence(each, answer) for each in patterns[:_MOST] if each.name in names)
    return " ".join(filter(None, said))


def _sentence(pattern: Pattern, answer: Answer) -> str:
    is_variable, part = pattern.name in answer.variables, _own_label(pattern.part, answer)
    whole = f"`{pattern.name}`" if is_variable else f"the result of `{pattern.name}`"
    match pattern.relation:
        case Relation.EMPTY:
            own = (parameters(each.lines) for each in answer.parts if each.name == pattern.name)
            name = dict(enumerate(next(own, ()))).get(pattern.argument)
            return f"`{pattern.name}` went wrong only when `{name}` was empty." if name else ""
        case Relation.ALWAYS_NOTHING:
            return f"`{pattern.name}` returned None for every input that we tried."
        case Relation.CONSTANT:
            return f"`{pattern.name}` gave the same result for every input that we tried."
        case Relation.MISSPELT_KEY:
            return f"In {whole}, {part or 'a key'} is not spelt as the question spells it."
    opening, subject = "", whole
    if pattern.part is not None:
        opening, subject = f"In {whole}, only {part or 'one part'} is wrong.", "that"
    if pattern.relation not in _RELATIONS:
        return opening
    when = "" if is_variable else "wherever it is wrong, "
    said = f"{when}{subject} {_RELATIONS[pattern.relation]}."
    return f"{opening} {said[0].upper()}{said[1:]}".strip()


def _own_label(label: int | str | None, answer: Answer) -> str:
    """A key may come from a hidden input, so it is named only if the student's code spells it."""
    if isinstance(label, int):
        return f"the {_ORDINALS[label]} value" if label in range(len(_ORDINALS)) else ""
    nodes = (node for part in answer.parts for top in part.nodes for node in ast.walk(top))
    is_own = any(isinstance(node, ast.Constant) and node.value == label for node in nodes)
    return f"the key `{label}`" if label and is_own else ""
