"""Simulated classes for measuring similarity: right answers, and copies in disguise."""

import ast
import builtins
from pathlib import Path

ALTERNATIVES = Path(__file__).parents[2] / "solutions" / "alternatives"


def right_answers():
    """For each graded function, the source of each right alternative."""
    return [_alternatives(path) for path in sorted(ALTERNATIVES.glob("*.py"))]


def _alternatives(path):
    body = ast.parse(path.read_text("utf-8")).body
    sources = {node.name: ast.unparse(node) for node in body if isinstance(node, ast.FunctionDef)}
    helpers = {name: source for name, source in sources.items() if name.startswith("_")}
    return [
        "\n".join([*(helpers[helper] for helper in helpers if helper in source), source])
        for name, source in sources.items()
        if name not in helpers
    ]


def renamed(source, rng):
    tree = ast.parse(source)
    salt = rng.randrange(1000)
    for node in ast.walk(tree):
        for field in ("id", "arg"):
            name = getattr(node, field, None)
            if name and name != "np" and not hasattr(builtins, name):
                setattr(node, field, f"{name[::-1].strip('0123456789')}_{salt}")
    return ast.unparse(tree)


def commented(source, rng):
    lines = source.replace(", ", ",").replace("'", '"').split("\n")
    return "\n\n".join(f"{line}  # step {rng.random()}" for line in lines)


def padded(source, rng):
    """A statement that does nothing, before one in three."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.While):
            for position in reversed(range(len(node.body))):
                if rng.random() < 1 / 3:
                    node.body.insert(position, ast.parse(f"spare = {rng.randrange(99)}").body[0])
    return ast.unparse(tree)


def everything(source, rng):
    return commented(renamed(padded(source, rng), rng), rng)


DISGUISES = (renamed, commented, padded, everything)


def honest_class(answers, size, rng):
    return [[rng.choice(ways) for ways in answers] for _ in range(size)]


def class_with_a_copy(answers, size, disguise, rng, own=6):
    """The first student wrote `own` functions as nobody else did, and the second copied all."""
    (original,) = honest_class(answers, 1, rng)
    unusual = set(rng.sample(original, own))
    usual = [[way for way in ways if way not in unusual] for ways in answers]
    copy = [disguise(source, rng) for source in reversed(original)]
    return [original, copy, *honest_class(usual, size - 2, rng)]
