"""Cells that a warm parent runs and then forgets, before it forks any sandbox.

Python and its libraries load modules, fill caches and tune code when it is first used. Otherwise
every sandbox would do that again, and would copy each page of memory that it changed.
"""

import sys

import numpy as np

from autograder.notebook.commands import Command, recorded, running
from autograder.notebook.statements import parse_cell
from autograder.notebook.steps import CodeCell, Run

_ROUNDS = 4
_PLAIN = (
    "import numpy as np\nvalues = np.arange(4.0)",
    "def half(x):\n    return x / 2\n\nprint(half(values).mean())",
    "half(values)",
    "half(None)",
)
# Nothing here may change a setting of its library, as a first figure from pyplot would.
_WITH = {
    "pandas": """
import io, pandas as pd
table = pd.read_csv(io.StringIO("a,b,c\\n1,x,0.5\\n2,y,1.5"))
table[table.a > 1].sort_values("c").groupby("b").c.mean()
table.merge(table).describe()
""",
    "matplotlib.pyplot": """
import io, matplotlib.figure
figure = matplotlib.figure.Figure(figsize=(1, 1))
figure.subplots().set(title="a", xlabel="b", xticks=[0], yticks=[0])
figure.savefig(io.BytesIO(), format="png")
""",
}


def practice() -> bytes:
    sources = [*(text for name, text in _WITH.items() if name in sys.modules), *_PLAIN * _ROUNDS]
    commands: list[Command] = []
    for count, source in enumerate(sources, start=1):
        cell, statements = CodeCell(None, source, source, count), parse_cell(source)
        for each in statements:
            commands += running(Run(cell, each, each is statements[0], each is statements[-1]))
    for _ in range(_ROUNDS):
        commands += [("fetch", ["half"]), ("packed", ["values"]), ("obstacles",)]
        commands += [("call", "add", [np.ones(2), np.ones(2)], {}, {})]
    return recorded(commands)
