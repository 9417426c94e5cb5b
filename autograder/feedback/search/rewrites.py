"""General edits within one line: an operator, a bound, a name, brackets, a missing return.

Each comes with a cost, which is lower for a commoner slip. The search tries the cheapest first.
"""

import ast
from collections.abc import Iterator
from copy import copy
from functools import lru_cache
from itertools import product

from autograder.feedback.search.lines import expressions, is_read, parse, spliced, split

Rewrite = tuple[float, str]  # its cost, and the new text

_OPERATORS: tuple[tuple[type[ast.AST], ...], ...] = (
    (ast.Add, ast.Sub, ast.Mult, ast.Div),
    (ast.Div, ast.FloorDiv, ast.Mod),
    (ast.Mult, ast.Pow, ast.MatMult),
    (ast.BitXor, ast.Pow),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
    (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq),
    (ast.Eq, ast.Is, ast.In),
    (ast.NotEq, ast.IsNot, ast.NotIn),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
)
# Functions and methods that are taken for each other.
_CONFUSED = [
    family.split()
    for family in """
        min max, minimum maximum, argmin argmax, sum mean, mean median, std var, sum len, any all,
        floor ceil, int float round, zeros ones, log log2 log10 exp, append extend add, add update,
        remove pop, index count, sort reverse, sorted reversed, keys values items, lower upper,
        list tuple set sorted, range enumerate, loc iloc, strip split, count sum size
    """.split(",")
]
_WRAPPERS = """
    len({}) list({}) tuple({}) [{}] ({},) abs({}) set({}) sorted({}) sum({}) int({}) float({})
    str({}) ({}).T ({})[0] ({})[1] ({})[-1] ({})[::-1] ({})[1:] ({})[:-1] ({}).sum() ({}).lower()
""".split()
_ITERATIONS = """
    range({}) range(len({})) enumerate({}) list({}) list({})[::-1] list({})[1:] ({}).items()
""".split()
_SIMPLE = (ast.Name, ast.Call, ast.Subscript, ast.Attribute)


@lru_cache(maxsize=2000)
def rewrites(text: str, names: tuple[str, ...]) -> list[Rewrite]:
    """`names` are the variables that the line could use."""
    found = [*_statement(text, names)]
    for node, parent in expressions(text):
        before, own, after = split(text, node)
        if isinstance(node, ast.Name):
            found += [(cost, before + new + after) for cost, new in _name(node, parent, names)]
        if isinstance(parent, ast.Call) and parent.func is node:
            found += [(cost, before + new + after) for cost, new in _attribute(node)]
        elif is_read(node):
            options = [*_expression(node, names), *_around(node, own, parent)]
            found += [(cost, spliced(before, new, after)) for cost, new in options]
        elif isinstance(node, ast.Slice | ast.Tuple):
            found += [(cost, before + new + after) for cost, new in _expression(node, names)]
    return found


def _with(node: ast.AST, **fields: object) -> str:
    changed = copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)


def _operators(operator: ast.AST) -> list[ast.AST]:
    families = (family for family in _OPERATORS if type(operator) in family)
    kinds = dict.fromkeys(kind for family in families for kind in family)
    return [kind() for kind in kinds if kind is not type(operator)]


def _confused(name: str) -> list[str]:
    others = (other for family in _CONFUSED if name in family for other in family)
    return [other for other in dict.fromkeys(others) if other != name]


def _statement(text: str, names: tuple[str, ...]) -> Iterator[Rewrite]:
    keyword, _, rest = text.partition(" ")
    for other in {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}.get(keyword, ()):
        yield 1, f"{other} {rest}"
    if keyword == "elif":
        yield 1.5, "else:"
    match node := parse(text):
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from ((1, other) for other in ("break", "continue"))
            yield from ((2, f"return {name}") for name in names)
        case ast.Return(None):
            yield from ((1, f"return {value}") for value in (*names, 0, True, False))
        case ast.Return(ast.Constant(bool())):
            yield from ((2, other) for other in ("break", "continue"))
            tests = product(names, ("== 0", "== 1", "> 0"))
            yield from ((2.2, f"return {name} {test}") for name, test in tests)
        case ast.Return():
            yield from ((2, other) for other in ("break", "continue"))
        case ast.AugAssign(target, operator, value):
            yield from ((0.5, _with(node, op=other)) for other in _operators(operator))
            yield 1, f"{ast.unparse(target)} = {ast.unparse(value)}"
            yield 1.5, f"{ast.unparse(target)}.append({ast.unparse(value)})"
            yield 1.5, f"{ast.unparse(target)} = {ast.unparse(ast.BinOp(target, operator, value))}"
        case ast.Assign([target], value):
            yield 1, f"{ast.unparse(target)} += {ast.unparse(value)}"
            yield 1.5, ast.unparse(value)
            yield 2, f"return {ast.unparse(value)}"
        case ast.Expr(value):
            yield from _unused(value, text, names)


def _unused(value: ast.expr, text: str, names: tuple[str, ...]) -> Iterator[Rewrite]:
    """A value that is worked out or printed, and then dropped."""
    yield 0.5, f"return {text}"
    match value:
        case ast.Call(ast.Name("print"), [*_, last]):
            yield 0, f"return {ast.unparse(last)}"
        case ast.Compare(left, [ast.Eq()], [right]):
            yield 0, f"{ast.unparse(left)} = {ast.unparse(right)}"
        case ast.Attribute():
            yield 0.5, f"{text}()"
    used = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
    yield from ((1, f"{name} = {text}") for name in names if name in used)


def _name(node: ast.Name, parent: ast.AST, names: tuple[str, ...]) -> Iterator[Rewrite]:
    if isinstance(parent, ast.Call) and parent.func is node:
        yield from ((1, other) for other in _confused(node.id))
        return
    if node.id in names or not isinstance(parent, ast.Attribute):
        yield from ((1.2 if is_read(node) else 1.8, name) for name in names if name != node.id)
    if is_read(node):
        yield from ((2.2, constant) for constant in ("0", "1"))


def _attribute(node: ast.expr) -> Iterator[Rewrite]:
    if isinstance(node, ast.Attribute):
        yield from ((1, _with(node, attr=other)) for other in _confused(node.attr))


def _expression(node: ast.expr, names: tuple[str, ...]) -> Iterator[Rewrite]:
    match node:
        case ast.Constant(value):
            yield from ((0.6, repr(other)) for other in _constants(value))
            yield from ((2, name) for name in names)
        case ast.Compare(left, operators, [right, *_] as others):
            for index, operator in enumerate(operators):
                for other in _operators(operator):
                    changed = [*operators[:index], other, *operators[index + 1 :]]
                    yield (
                        2 * isinstance(other, ast.In | ast.NotIn | ast.Is | ast.IsNot),
                        _with(node, ops=changed),
                    )
            yield 1.5, _with(node, left=right, comparators=[left, *others[1:]])
            if isinstance(right, ast.Constant) and type(right.value) is int and not others[1:]:
                for sign, step in product((ast.Eq(), ast.NotEq(), ast.LtE(), ast.GtE()), (-1, 1)):
                    yield (
                        1.2,
                        _with(node, ops=[sign], comparators=[ast.Constant(right.value + step)]),
                    )
            if others[1:]:
                yield 1.5, _with(node, ops=operators[:1], comparators=[right])
                yield 1.5, _with(node, left=right, ops=operators[1:], comparators=others[1:])
        case ast.BoolOp(operator, values):
            yield 0.5, _with(node, op=_operators(operator)[0])
            for index, value in enumerate(values):
                rest = [*values[:index], *values[index + 1 :]]
                yield 1, _with(node, values=rest)
                yield 1, _with(node, values=[value, *rest])
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.UnaryOp(_, operand):
            yield 0.5, ast.unparse(operand)
        case ast.Call():
            yield from _call(node, names)
        case ast.Subscript(value, index):
            yield from ((1.5, ast.unparse(inner)) for inner in (value, index))
            yield 2, f"{ast.unparse(value)}({ast.unparse(index)})"
        case ast.Attribute(value):
            yield from _attribute(node)
            yield 1.5, ast.unparse(value)
            yield 1.5, f"{ast.unparse(node)}()"
        case ast.Slice(lower, upper):
            yield from ((1.5, _with(node, **{end: None})) for end in ("lower", "upper", "step"))
            yield 1.5, _with(node, lower=upper, upper=lower)
            if lower and upper:
                yield 1.5, _with(node, upper=ast.BinOp(lower, ast.Add(), upper))
        case ast.IfExp(_, body, otherwise):
            yield 1, _with(node, body=otherwise, orelse=body)
        case ast.Tuple(items) | ast.List(items):
            yield from ((1, _with(node, elts=other)) for other in _swapped(items))
            other_kind = ast.List if isinstance(node, ast.Tuple) else ast.Tuple
            yield 1, ast.unparse(other_kind(items))
            yield from ((1.5, ast.unparse(item)) for item in items[:2])


def _constants(value: object) -> list[object]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        near = (value + 1, value - 1) if value % 1 == 0 else ()
        return [other for other in dict.fromkeys((*near, 0, 1)) if other != value]
    if isinstance(value, str):
        return [*dict.fromkeys((value.lower(), value.strip(), value.capitalize(), 0))]
    return [0, False, True, []] if value is None else []


def _arithmetic(node: ast.BinOp) -> Iterator[Rewrite]:
    left, operator, right = node.left, node.op, node.right
    yield from ((0.4, _with(node, op=other)) for other in _operators(operator))
    yield from ((0.3, ast.unparse(side)) for side in (left, right))
    yield 1, _with(node, left=right, right=left)
    if isinstance(left, ast.BinOp):
        yield 1, _with(left, right=ast.BinOp(left.right, operator, right))
    if isinstance(right, ast.BinOp):
        yield 1, _with(right, left=ast.BinOp(left, operator, right.left))


def _call(node: ast.Call, names: tuple[str, ...]) -> Iterator[Rewrite]:
    arguments, keywords = node.args, node.keywords
    yield from ((1.2, ast.unparse(argument)) for argument in arguments[:1])
    yield from ((1, _with(node, args=other)) for other in _swapped(arguments))
    for dropped in (*arguments, *keywords):
        kept = ([each for each in group if each is not dropped] for group in (arguments, keywords))
        yield 1.5, _with(node, **dict(zip(("args", "keywords"), kept, strict=True)))
    if isinstance(node.func, ast.Attribute):
        yield 1.5, ast.unparse(node.func.value)
        yield 2, ast.unparse(node.func)
    yield from ((3, _with(node, args=[*arguments, ast.Name(name)])) for name in names)
    if arguments and isinstance(inner := arguments[0], ast.Call):
        swapped = ast.Call(node.func, inner.args, inner.keywords)
        yield 1.5, _with(node, func=inner.func, args=[swapped, *arguments[1:]])
    if len(arguments) == 1:
        yield 2, f"{ast.unparse(node.func)}[{ast.unparse(arguments[0])}]"


def _swapped(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    for index in range(min(len(items), 5) - 1):
        yield [*items[:index], items[index + 1], items[index], *items[index + 2 :]]


def _around(node: ast.expr, text: str, parent: ast.AST) -> Iterator[Rewrite]:
    """The expression stays, and something is put around it."""
    if getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
        yield 1, f"not ({text})"
    elif getattr(parent, "iter", None) is node:
        yield from ((1.5, wrapper.format(text)) for wrapper in _ITERATIONS)
    elif isinstance(node, (*_SIMPLE, ast.BinOp)) and not isinstance(parent, ast.Expr):
        if not isinstance(parent, ast.Attribute) and getattr(parent, "value", None) is node:
            yield 1.5, f"-({text})"
        if not isinstance(parent, ast.Attribute):
            yield from ((1.4, f"({text}) {step}") for step in ("+ 1", "- 1"))
        if isinstance(parent, ast.Assign):
            yield 1.5, f"({text}).copy()"
        yield from ((3.4, wrapper.format(text)) for wrapper in _WRAPPERS)
