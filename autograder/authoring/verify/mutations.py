"""Small changes to the reference: an operator, a constant or an argument."""

import ast
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from autograder.authoring.code import statements

MAX_MUTANTS = 80  # for each question

OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
SYMMETRIC = {"min", "max", "minimum", "maximum", "logaddexp", "clip", "add", "multiply"}

Change = tuple[str, object]  # a field of a node, and its new value


@dataclass(frozen=True, slots=True)
class Mutant:
    code: str
    before: str  # the line that changed
    after: str


def mutants(answer: str, stub: str) -> list[Mutant]:
    """Changes to the lines that a student writes. If there are too many, an even sample."""
    tree = ast.Module(statements(answer), [])
    original = ast.unparse(tree)
    given = {line.strip() for node in statements(stub) for line in ast.unparse(node).split("\n")}
    found, defaults = {}, _defaults(tree)
    for node in list(ast.walk(tree)):
        for field, value in _changes(node, defaults):
            kept = getattr(node, field)
            setattr(node, field, value)
            code = ast.unparse(tree)
            setattr(node, field, kept)
            lines = enumerate(zip_longest(original.split("\n"), code.split("\n"), fillvalue=""))
            changed = [(n, old.strip(), new.strip()) for n, (old, new) in lines if old != new]
            if changed and changed[0][1] not in given:
                found[changed[0]] = Mutant(code, *changed[0][1:])
    ordered = [found[line] for line in sorted(found)]
    count = min(len(ordered), MAX_MUTANTS)
    return [ordered[index * len(ordered) // count] for index in range(count)]


def _defaults(tree: ast.AST) -> dict[ast.AST, str]:
    """Each use of an optional parameter, with its default: an answer could ignore the argument."""
    uses: dict[ast.AST, str] = {}
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef):
            pairs = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
            defaults = {parameter.arg: ast.unparse(value) for parameter, value in pairs}
            for node in ast.walk(function):
                if isinstance(node, ast.Name) and node.id in defaults:
                    uses[node] = defaults[node.id]
    return uses


def _changes(node: ast.AST, defaults: dict[ast.AST, str]) -> Iterator[Change]:
    match node:
        case ast.Name(ctx=ast.Load()) if node in defaults:
            yield "id", defaults[node]
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (("op", other()) for other in OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in OPERATORS.get(type(comparison), ()):
                    yield "ops", [*ops[:index], other(), *ops[index + 1 :]]
        case ast.UnaryOp(op=ast.USub() | ast.Invert()):
            yield "op", ast.UAdd()
        case ast.UnaryOp(op=ast.Not()):
            yield "operand", deepcopy(node)
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value) | float(value)):
            yield "value", value + 1
            if value == 1:
                yield "value", 0
        case ast.Call():
            yield from _argument_changes(node)


def _argument_changes(call: ast.Call) -> Iterator[Change]:
    if ast.unparse(call.func).rpartition(".")[2] not in SYMMETRIC:
        for index, (first, second) in enumerate(pairwise(call.args)):
            yield "args", [*call.args[:index], second, first, *call.args[index + 2 :]]
    for dropped in call.keywords:
        yield "keywords", [keyword for keyword in call.keywords if keyword is not dropped]
