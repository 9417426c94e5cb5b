"""reference.py, which hidden cases import: the solution's functions and variables, and the seed."""

import pprint
import re
from collections.abc import Mapping

from autograder.authoring.code import definitions
from autograder.authoring.solved import Solved
from autograder.notebook.dependencies import reference_source
from autograder.notebook.statements import parse_cell

_HEADER = '"""The reference solutions, written by `triage build`. Staff only."""'
_ON_DEMAND = """

# A variable may take long to compute, so its code runs only when a case asks for it.
_VARIABLES = {}


def __getattr__(name):
    if name not in _VARIABLES:
        raise AttributeError(f"The solution has no `{{name}}`.")
    namespace = {{"__name__": "__main__"}}
    exec(_VARIABLES[name], namespace)
    return globals().setdefault(name, namespace[name])
"""


def reference_module(solved: Solved, answers: Mapping[str, str], seed: int, tests: str) -> str:
    """`tests` is the text of all that could import it. Only the variables named there are in it."""
    names = [name for code in answers.values() for name in definitions(code)]
    last = max((index for name in answers for index in solved.answers.get(name, ())), default=-1)
    cells = solved.work().cells[: last + 1]
    code = reference_source(cells, names)
    if any("SEED" in statement.binds for statement in parse_cell(code)):
        # The notebook's own SEED must go on meaning the same to the functions that read it.
        code = re.sub(r"\bSEED\b", "NOTEBOOK_SEED", code)
    asked = " ".join(re.findall(r"\breference(?:\.\w+| import .+)", tests))
    bound = {name for text in answers.values() for each in parse_cell(text) for name in each.binds}
    wanted = sorted(bound.intersection(re.findall(r"\w+", asked)) - {*names, "SEED"})
    variables = {name: reference_source(cells, [name]) for name in wanted}
    on_demand = _ON_DEMAND.format(pprint.pformat(variables, width=100)) if variables else ""
    return f"{_HEADER}\n\n{code.strip()}\n\n\nSEED = {seed}\n{on_demand}"
