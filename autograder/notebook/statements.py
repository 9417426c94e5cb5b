"""A cell as separate top-level statements, so that one bad statement costs only itself.

Nothing here runs code. It is parsed and compiled in the judge because most cells are the same for
the whole class, and the result can be kept.
"""

import __future__

import ast
import hashlib
import marshal
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.model.submission import Cell, CellKind
from autograder.sandbox.faults import CELL_PREFIX

ANYTHING = "*"  # among `binds`: a star import, or a magic such as %run

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_TRANSPARENT_MAGIC = re.compile(r"^%%(time|capture|prun)\b.*$|^([ \t]*)%time[ \t]+", re.MULTILINE)
_CONTINUES = re.compile(r"[\s#)\]}]|$|(else|elif|except|finally)\b")
_DEFINES = re.compile(r"^\s*(?:async\s+)?(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_REBINDING_MAGIC = re.compile(r"run_line_magic\('(run|reset|xdel|store|pylab)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAX_JOINED = 30  # pieces tried together, for a string or bracket with unindented lines


@dataclass(frozen=True, slots=True)
class Statement:
    source: str  # plain Python
    line: int
    code: bytes = b""  # marshalled; empty when there is an `error`
    binds: frozenset[str] = frozenset()
    alters: frozenset[str] = frozenset()  # `a` in `a.b = 1`, `a[0] = 1` or `a.sort()`
    reads_now: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()  # now, or when a function that it defines is called
    imports: frozenset[str] = frozenset()
    is_import: bool = False
    is_definition: bool = False  # it does no work: a def, a class, an import or a constant
    is_stateless: bool = False  # a function whose result depends on its arguments alone
    check: str = ""  # the question, when this is otter's check
    error: str = ""


def file_name(source: str) -> str:
    """What tracebacks call a cell. It depends on the text alone, so compiled code can be shared."""
    return f"{CELL_PREFIX}{hashlib.sha1(source.encode(errors='replace')).hexdigest()[:12]}>"


@lru_cache(maxsize=1024)
def parse_cell(source: str, lazy_annotations: bool = False) -> tuple[Statement, ...]:
    file = file_name(source)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if lazy_annotations:
        flags |= __future__.annotations.compiler_flag
    with warnings.catch_warnings(action="ignore"):
        try:
            return tuple(_statements(source, 0, file, flags))
        except _UNPARSABLE:
            return tuple(_salvage(source, file, flags))


def _statements(text: str, offset: int, file: str, flags: int) -> list[Statement]:
    try:
        text = "\n" * offset + text
        tree = ast.parse(text)
    except SyntaxError:
        text = _as_python(text)
        tree = ast.parse(text)
    lines = text.split("\n")
    return [
        _describe(part, lines, file, flags, alone=part is node)
        for node in tree.body
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        for part in _split_import(node)
    ]


def _as_python(text: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    text = _TRANSPARENT_MAGIC.sub(lambda match: match[2] or "", text)
    blank = re.match(r"([ \t]*\n)*", text)
    assert blank is not None
    try:
        return blank[0] + TransformerManager().transform_cell(text[blank.end() :])  # type: ignore[no-untyped-call]
    except Exception:  # its tokenizer fails in many ways; Python's own parser says it better
        return text


def _salvage(source: str, file: str, flags: int) -> Iterator[Statement]:
    """Parse a broken cell piece by piece, each piece starting at an unindented line."""
    lines = source.split("\n")
    starts = [0] + [
        number
        for number, (above, line) in enumerate(pairwise(lines), start=1)
        if not _CONTINUES.match(line) and not above.startswith("@")
    ]
    ends, index = [*starts[1:], len(lines)], 0
    while index < len(starts):
        start, failure = starts[index], None
        for last in range(index, min(index + _MAX_JOINED, len(starts))):
            try:
                yield from _statements("\n".join(lines[start : ends[last]]), start, file, flags)
            except _UNPARSABLE as error:
                failure = failure or error
                if re.search("never closed|unterminated triple|unexpected EOF", str(error)):
                    continue
            else:
                index, failure = last, None
            break
        if failure:
            yield _broken("\n".join(lines[start : ends[index]]), start + 1, failure)
        index += 1


def _broken(source: str, line: int, error: BaseException) -> Statement:
    message = "SyntaxError: this statement is too long or too deeply nested for Python"
    if isinstance(error, SyntaxError):
        message, line = f"{type(error).__name__}: {error.msg}", error.lineno or line
    names = frozenset(one or other for one, other in _DEFINES.findall(source))
    return Statement(source, line, binds=names, error=message)


def _split_import(node: ast.stmt) -> list[ast.stmt]:
    """In `import tqdm, numpy`, a missing tqdm must not cost numpy."""
    if isinstance(node, ast.Import) and len(node.names) > 1:
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    return [node]


def _describe(node: ast.stmt, lines: list[str], file: str, flags: int, alone: bool) -> Statement:
    first = min([node.lineno, *(mark.lineno for mark in getattr(node, "decorator_list", []))])
    own = lines[first - 1 : node.end_lineno]
    shares_a_line = node.col_offset or ";" in own[-1]
    source = "\n".join(own) if alone and not shares_a_line else ast.unparse(node)
    try:
        code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
    except _UNPARSABLE as error:  # such as `return` outside a function
        return _broken(source, first, error)
    binds, alters, reads_now, reads = _names(source)
    inner = [] if isinstance(node, _DEFINITIONS) and "import" not in source else [*ast.walk(node)]
    imports = {name for child in inner for name in _imported(child)}
    if not isinstance(node, _DEFINITIONS):
        alters |= {name for child in inner if (name := _altered(child))}
        reads_now |= alters
    if _REBINDING_MAGIC.search(source) or (imports and source.rstrip().endswith("*")):
        binds.add(ANYTHING)
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    is_constant = isinstance(node, ast.Assign | ast.AnnAssign) and not reads_now
    return Statement(
        source,
        first,
        marshal.dumps(code),
        frozenset(binds),
        frozenset(alters),
        frozenset(reads_now),
        frozenset(reads | reads_now),
        frozenset(imports),
        is_import,
        is_import or is_constant or isinstance(node, (*_DEFINITIONS, ast.Pass)),
        not (reads or reads_now or imports) and _has_constant_defaults(node),
        _checked_question(node),
    )


def _has_constant_defaults(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
    return all(isinstance(default, ast.Constant) for default in defaults)


def _names(source: str) -> tuple[set[str], set[str], set[str], set[str]]:
    """Global names that are bound, bound by a call, read now, and read by a call."""
    try:
        top = symtable.symtable(source, "", "exec")
    except _UNPARSABLE:  # a top-level await
        return set(), set(), set(), set()
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads_now = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    alters, reads, scopes = set(), set(), top.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_global():
                reads.add(symbol.get_name())
                if symbol.is_assigned():
                    alters.add(symbol.get_name())
    return binds, alters, reads_now, reads


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module, *(f"{node.module}.{a.name}" for a in node.names if a.name != "*")]
    return []


def _altered(node: ast.AST) -> str:
    target: ast.AST
    if isinstance(node, ast.AugAssign):
        target = node.target
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        target = node
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        target = node.value.func
        if isinstance(target, ast.Name):
            return ""
    else:
        return ""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return target.id if isinstance(target, ast.Name) else ""


def _checked_question(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name("print" | "display"), [call]) | call):
            pass
        case ast.Assign(value=ast.Call(ast.Attribute(ast.Name("grader"))) as call):
            pass
        case _:
            return ""
    match call:
        case ast.Call(ast.Attribute(attr="check"), [ast.Constant(str(name)), *_]) | ast.Call(
            ast.Attribute(attr="check"), [], [ast.keyword(_, ast.Constant(str(name)))]
        ):
            return PurePosixPath(name).name.removesuffix(".py")
    return ""


def used_by(statements: Sequence[Statement], names: Iterable[str]) -> set[str]:
    """These names, and every name that their definitions use."""
    reads: dict[str, list[frozenset[str]]] = {}
    for each in statements:
        for name in each.binds:
            reads.setdefault(name, []).append(each.reads)
    used, pending = set[str](), [*names]
    while pending:
        used.add(name := pending.pop())
        pending += (read for each in reads.pop(name, []) for read in each)
    return used


def needed(
    statements: Sequence[Statement], names: Iterable[str], without: Iterable[str] = ()
) -> list[int]:
    """The positions of the statements that give `names` their values, and so on back."""
    banned = frozenset(without)
    modules = {name for each in statements if each.is_import for name in each.binds}
    givers: dict[str, list[int]] = {}
    for index, each in enumerate(statements):
        if not (each.error or each.check or each.binds & banned):
            # np.random.seed(0) changes its module; np.mean(X) does not, and would bring X along.
            alters = each.alters if each.reads <= modules else each.alters - modules
            for name in each.binds | alters:
                givers.setdefault(name, []).append(index)
    chosen: set[int] = set()
    pending, seen = [*names], set()
    while pending:
        name = pending.pop()
        if name not in seen:
            seen.add(name)
            for index in givers.get(name) or givers.get(ANYTHING, []):
                chosen.add(index)
                pending += statements[index].reads
    return sorted(chosen)


def needed_source(source: str, names: Iterable[str], *, without: Iterable[str] = ()) -> str:
    """As much of a Python file as defining `names` needs."""
    statements = parse_cell(source)
    return _joined(statements, needed(statements, names, without))


def reference_source(cells: Iterable[Cell], names: Iterable[str]) -> str:
    """As much of a notebook as defining `names` needs."""
    statements = [
        statement
        for cell in cells
        if cell.kind is CellKind.CODE and not cell.ignored
        for statement in parse_cell(cell.source)
        if "get_ipython" not in statement.reads
    ]
    return _joined(statements, needed(statements, names))


def _joined(statements: Sequence[Statement], chosen: list[int]) -> str:
    future = [index for index, each in enumerate(statements) if "__future__" in each.imports]
    order = dict.fromkeys(future + chosen)
    return "\n\n".join(statements[index].source for index in order) + "\n"
