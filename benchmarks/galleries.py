"""Other people's examples, under real Jupyter and under Triage.

    python -m benchmarks.galleries FOLDER --docstrings sklearn --count 100 --offset 100

A folder can hold notebooks and scripts, plain or in sphinx-gallery's style. The seed fixes one
order of all the examples, so each `--offset` a hundred further on draws a new hundred. Examples
that would download or install something are left out before the draw, and cells that raise in
Jupyter are dropped. Jupyter runs unconfined, so give only sources that you trust. The exit status
is 1 after a silent difference.
"""

import argparse
import ast
import copy
import doctest
import importlib.util
import json
import random
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from nbclient.exceptions import CellTimeoutError, DeadKernelError

from tests.jupyter.courses import BuiltCourse, index_of, open_course
from tests.jupyter.oracle import (
    Agreement,
    JupyterRun,
    NoValue,
    compare,
    run_in_jupyter,
    write_comparison_course,
)

NEEDS_NETWORK = "skipped: needs the network"
FAILS_IN_JUPYTER = "skipped: fails in Jupyter"
NOTHING_TO_COMPARE = "skipped: leaves nothing to compare"

_DOWNLOADS = re.compile(
    r"""\b(https?|ftp|s3|gs|gcs|hdfs|tcp|postgres\w*|mysql\w*)://
    | \b(load_dataset|get_dataset_names|fetch_\w+|get_rdataset|webuse|urlopen|urlretrieve)\b
    | \b(urllib|requests|httpx|socket|pooch|webbrowser|pandas_datareader|vega_datasets|curl|wget)\b
    | download | \b(pip|conda|apt|apt-get)\ install | \bgit\ clone
    | \btorch\.(hub|distributed)\b | \b(init_process_group|init_rpc|TCPStore)\b
    | \b(scipy\.datasets|skimage\.data)\b | from\ (scipy|skimage)\ import\ .*\b(datasets|data)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_OFFLINE = re.compile(r"URLError|ConnectionError|gaierror|HTTPError")
_SECTION = re.compile(r"(?m)^(?:# ?%%.*|#{20,})$")
_LARGEST_FILE = 5_000_000

# What each library's docstrings take for granted.
_ASSUMED = {
    "matplotlib": "import matplotlib as mpl, matplotlib.pyplot as plt",
    "networkx": "import networkx as nx",
    "pandas": "import pandas as pd",
    "seaborn": "import matplotlib.pyplot as plt, seaborn as sns",
    "torch": "import torch.nn as nn, torch.nn.functional as F",
}
_SEEDS = "import random\nimport numpy as np\nrandom.seed(0)\nnp.random.seed(0)"
_SUMMARY = """\
def _summarise(names, left_out):
    import builtins as b, hashlib, numbers, re, sys
    import numpy

    def plain(x, depth=0):
        kind = b.type(x).__name__
        if depth > 6:
            raise TypeError
        if x is None or b.isinstance(x, (b.bool, b.str, b.bytes, numbers.Integral, numpy.bool_)):
            return re.sub("0x[0-9a-f]{6,}", "", b.repr(x))
        if b.isinstance(x, (b.float, b.complex, numpy.inexact)):
            return "0" if b.abs(x) < 1e-9 else b.format(x, ".5g")
        if b.isinstance(x, b.dict):
            return plain(b.list(x.items()), depth + 1)
        if b.isinstance(x, (b.set, b.frozenset)):
            return b.repr(b.sorted(plain(each, depth + 1) for each in x))
        if b.isinstance(x, (b.list, b.tuple)):
            some = x[:: b.len(x) // 200 + 1]
            return f"{b.len(x)}[{', '.join(plain(each, depth + 1) for each in some)}]"
        if b.isinstance(x, numpy.ndarray):
            some = x.flat[:: x.size // 200 + 1]
            return f"{x.dtype}{x.shape}{plain(some.tolist(), depth + 1)}"
        if "torch" in sys.modules and b.isinstance(x, sys.modules["torch"].Tensor):
            return plain(x.detach().numpy(), depth + 1)
        if kind in ("DataFrame", "Series"):
            return x.iloc[:: b.len(x) // 200 + 1].to_csv(float_format="%.5g")
        if kind == "Axes":
            return f"Axes{b.len(x.lines), b.len(x.patches), b.len(x.collections), x.get_title()}"
        raise TypeError

    found = {f"Out[{number}]": result for number, result in names.get("Out", {}).items()}
    found |= {name: x for name, x in names.items() if name[0] != "_" and name not in ("In", "Out")}
    summary = {}
    for name in found.keys() - left_out:
        try:
            text = plain(found[name])
        except b.Exception:
            continue
        summary[name] = f"{text[:40]} {hashlib.md5(b.ascii(text).encode()).hexdigest()[:8]}"
    return summary

value = _summarise(__import__("builtins").globals().copy(), LEFT_OUT)"""


@dataclass(frozen=True)
class Example:
    name: str
    cells: tuple[str, ...]
    folder: Path | None = None  # where the data files that it names are

    @property
    def downloads(self) -> bool:
        code = re.sub(r"(?m)^\s*#.*", "", "\n".join(self.cells))
        return bool(_DOWNLOADS.search(code))

    def files(self) -> dict[str, bytes]:
        if self.folder is None:
            return {}
        names = re.findall(r"""['"](\w[\w-]*(?:/[\w-]+)*\.[\w.]+)['"]""", "\n".join(self.cells))
        paths = {name: self.folder / name for name in sorted(names)}
        return {
            name: path.read_bytes()
            for name, path in paths.items()
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE
        }


def from_folder(folder: Path) -> Iterator[Example]:
    for path in sorted([*folder.rglob("*.ipynb"), *folder.rglob("*.py")]):
        with suppress(ValueError, KeyError, SyntaxError):
            text = path.read_text(encoding="utf-8")
            cells = _notebook_cells(text) if path.suffix == ".ipynb" else _script_cells(text)
            if cells := [cell.strip("\n") for cell in cells if cell.strip()]:
                yield Example(str(path.relative_to(folder)), tuple(cells), path.parent)


def _notebook_cells(text: str) -> list[str]:
    cells = json.loads(text)["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def _script_cells(text: str) -> list[str]:
    """Without the opening docstring, whose links are not downloads."""
    module = _parse(text)
    start = module.body[0].end_lineno if ast.get_docstring(module) else 0
    return _SECTION.split("\n".join(text.split("\n")[start:]))


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def from_docstrings(module: str) -> Iterator[Example]:
    """Read from the source files, with one cell for each prompt."""
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise SystemExit(f"{module} is not installed.")
    origin, package = Path(spec.origin), module.partition(".")[0]
    opening = f"import {package}\n{_ASSUMED.get(package, '')}"
    for path in (
        sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    ):
        relative = path.relative_to(origin.parent)
        with suppress(ValueError, SyntaxError):
            text = path.read_text(encoding="utf-8")
            if ">>>" not in text or "tests" in relative.parts:
                continue
            for node in ast.walk(_parse(text)):
                match node:
                    case ast.Constant(str(docstring)) if cells := _prompts(docstring):
                        name = f"{module}/{relative}:{node.lineno}"
                        needs = f"import {module}" if "." in module else ""
                        yield Example(name, (f"{opening}\n{needs}".strip(), *cells))


def _prompts(docstring: str) -> list[str]:
    try:
        examples = doctest.DocTestParser().get_examples(docstring) if ">>>" in docstring else []
    except ValueError:
        return []
    return [example.source.rstrip() for example in examples if example.exc_msg is None]


def _summary_cell(left_out: set[str]) -> str:
    return _SUMMARY.replace("LEFT_OUT", repr(sorted(left_out)))


def _without(run: JupyterRun, names: set[str]) -> JupyterRun:
    notebook = copy.deepcopy(run.notebook)
    notebook["cells"][index_of(notebook, "def _summarise(")]["source"] = _summary_cell(names)
    kept = {name: each for name, each in run.value.items() if name not in names}
    return replace(run, notebook=notebook, value=kept)


def try_example(example: Example, course: BuiltCourse, seconds: int) -> tuple[str, str]:
    """The outcome, and the reasons for it."""
    uses_torch = any("torch" in cell for cell in example.cells)
    seeds = _SEEDS + ("\nimport torch\ntorch.manual_seed(0);" if uses_torch else "")
    cells, files = [seeds, *example.cells, _summary_cell(set())], example.files()
    try:
        run = run_in_jupyter(cells, files=files, seconds=seconds)
        if offline := [error for error in run.errors if _OFFLINE.search(error)]:
            return NEEDS_NETWORK, offline[0]
        for _ in range(3):  # Triage goes on after a failed statement, so the two would differ
            if run.errors:
                cells = [cell for index, cell in enumerate(cells) if index not in run.failed_cells]
                run = run_in_jupyter(cells, files=files, seconds=seconds)
        if run.errors:
            return FAILS_IN_JUPYTER, run.errors[0]
        if not run.value:
            return NOTHING_TO_COMPARE, ""
        agreement, reasons = compare(course, run)
        if agreement is Agreement.SAME:
            return agreement, ""
        again = run_in_jupyter(cells, files=files, seconds=seconds, fresh=True).value
    except (NoValue, CellTimeoutError, DeadKernelError) as error:
        return FAILS_IN_JUPYTER, f"{type(error).__name__}: {error}".splitlines()[0]
    unstable = {name for name in run.value | again if run.value.get(name) != again.get(name)}
    if unstable >= run.value.keys():
        return NOTHING_TO_COMPARE, "Every variable differs between two runs in Jupyter."
    return compare(course, _without(run, unstable)) if unstable else (agreement, reasons)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--docstrings", action="append", default=[], metavar="MODULE")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--offset", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="draw only examples whose name holds this")
    parser.add_argument("--seconds", type=int, default=60, help="for one cell in Jupyter")
    arguments = parser.parse_args()
    if not (arguments.folders or arguments.docstrings):
        parser.error("give a folder or --docstrings")
    for folder in arguments.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    return arguments


def main() -> None:
    arguments = _arguments()
    found = [each for folder in arguments.folders for each in from_folder(folder)]
    found += [each for module in arguments.docstrings for each in from_docstrings(module)]
    found = [each for each in found if arguments.only in each.name]
    usable = [each for each in found if not each.downloads]
    random.Random(arguments.seed).shuffle(usable)
    drawn = usable[arguments.offset :][: arguments.count]
    left_out = len(found) - len(usable)
    print(f"{len(found)} examples, {left_out} left out for downloading, {len(drawn)} drawn.")

    outcomes = Counter(dict.fromkeys(Agreement, 0))
    with TemporaryDirectory(prefix="galleries-") as scratch, ExitStack() as stack:

        @cache
        def course_with(files: tuple[tuple[str, bytes], ...]) -> BuiltCourse:
            folder = write_comparison_course(Path(mkdtemp(dir=scratch)), files=dict(files))
            return stack.enter_context(open_course(folder))

        for example in drawn:
            course = course_with(tuple(example.files().items()))
            outcome, reasons = try_example(example, course, arguments.seconds)
            outcomes[outcome] += 1
            print(f"{outcome}: {example.name}", flush=True)
            for line in reasons.splitlines()[:6]:
                print(f"    {line:.900}")
    print()
    for outcome, count in outcomes.items():
        print(f"{count:5}  {outcome}")
    raise SystemExit(int(outcomes[Agreement.SILENT] > 0))


if __name__ == "__main__":
    main()
