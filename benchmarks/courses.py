"""The courses that are timed: Triage, and two in the style of existing otter courses."""

import json
from pathlib import Path
from random import Random

from benchmarks.harness import TRIAGE, run
from tests.support import case, code, markdown, notebook, question, raw, write

# (name, the solution, then doctests as (source, output); the last one is hidden)
LIGHT = [
    ("week", "week = 7 * 24 * 60 # SOLUTION", ("week != ...", "True"), ("week", "10080")),
    (
        "root",
        "root = math.sqrt(2) # SOLUTION",
        ("1 < root < 2", "True"),
        ("round(root, 3)", "1.414"),
    ),
    (
        "shout",
        "shout = 'hey'.upper() # SOLUTION",
        ("type(shout) == str", "True"),
        ("shout", "'HEY'"),
    ),
    (
        "evens",
        "evens = np.arange(0, 20, 2) # SOLUTION",
        ("len(evens)", "10"),
        ("int(evens.sum())", "90"),
    ),
    (
        "squares",
        "squares = evens**2 # SOLUTION",
        ("squares.item(2)", "16"),
        ("squares.item(9)", "324"),
    ),
    ("gaps", "gaps = np.diff(squares) # SOLUTION", ("len(gaps)", "9"), ("gaps.item(0)", "4")),
    (
        "words",
        "words = 'a b c'.split() # SOLUTION",
        ("len(words)", "3"),
        ("words", "['a', 'b', 'c']"),
    ),
    ("ages", "ages = {'x': 3, 'y': 4} # SOLUTION", ("'x' in ages", "True"), ("ages['y']", "4")),
    (
        "celsius",
        "def celsius(f):\n    return (f - 32) / 1.8 # SOLUTION",
        ("celsius(32)", "0.0"),
        ("round(celsius(212))", "100"),
    ),
    (
        "vowels",
        "def vowels(text):\n    return sum(c in 'aeiou' for c in text) # SOLUTION",
        ("vowels('otter')", "2"),
        ("vowels('triage')", "3"),
    ),
    (
        "spread",
        "def spread(a):\n    return float(np.ptp(a)) # SOLUTION",
        ("spread([1, 4])", "3.0"),
        ("spread([5, 2, 9])", "7.0"),
    ),
    ("total", "total = sum(range(101)) # SOLUTION", ("total > 0", "True"), ("total", "5050")),
]
TABLES = [
    ("rides", "rides = pd.read_csv('rides.csv') # SOLUTION", ("rides.shape", "(2000, 3)")),
    ("long", "long = rides[rides.km > 5] # SOLUTION", ("bool(long.km.min() > 5)", "True")),
    ("by_day", "by_day = rides.groupby('day').km.mean() # SOLUTION", ("by_day.index.size", "7")),
    (
        "ranked",
        "ranked = rides.sort_values('fare') # SOLUTION",
        ("ranked.fare.is_monotonic_increasing", "True"),
    ),
    ("rate", "rate = float((rides.fare / rides.km).median()) # SOLUTION", ("2 < rate < 4", "True")),
    (
        "standard",
        "def standard(s):\n    return (s - s.mean()) / s.std() # SOLUTION",
        ("round(float(standard(rides.km).std()), 6)", "1.0"),
    ),
]
PLOTS = ["rides.km.hist()\nplt.show()", "plt.scatter(rides.km, rides.fare)\nplt.show()"]


def triage(folder: Path, corpus: Path | None) -> Path:
    run(TRIAGE, "init", folder)
    if corpus:
        run(TRIAGE, "data", "--from", corpus, "--course", folder)
    return folder


def light(folder: Path) -> Path:
    return _adopted(folder, "import math\nimport numpy as np", LIGHT, [], {})


def tables(folder: Path) -> Path:
    draw = Random(0)
    distances = [draw.uniform(1, 12) for _ in range(2000)]
    rows = "".join(f"{n % 7},{km:.2f},{3 + 2 * km:.2f}\n" for n, km in enumerate(distances))
    imports = "import pandas as pd\nimport matplotlib.pyplot as plt"
    return _adopted(folder, imports, TABLES, PLOTS, {"rides.csv": "day,km,fare\n" + rows})


def _adopted(folder: Path, imports: str, questions: list, plots: list[str], files: dict) -> Path:
    cells = [
        raw(f"# ASSIGNMENT CONFIG\nexport_cell: false\nfiles: {[*files]}"),
        markdown("# A lab"),
        code(imports),
    ]
    for name, solution, *doctests in questions:
        tests = [case(*pair, hidden=index > 0) for index, pair in enumerate(doctests)]
        cells += question(f"q_{name}", f"Define `{name}`.", code(solution), *tests)
    cells += map(code, plots)
    source = folder.with_name(f"{folder.name}-otter")
    write(source, {"lab.ipynb": json.dumps(notebook(cells)), **files})
    run(TRIAGE, "init", folder, "--from-otter", source / "lab.ipynb")
    return folder
