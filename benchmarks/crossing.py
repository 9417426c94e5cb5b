"""How long a large DataFrame takes to reach a sealed case: `python -m benchmarks.crossing`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.model.course import Limits, Question
from tests.judge.bench import function_case, open_bench

TABLE = """
import numpy as np, pandas as pd
draw, rows = np.random.default_rng(0), 100_000
_table = pd.DataFrame({
    "id": np.arange(rows),
    "price": draw.random(rows),
    "count": pd.array(draw.integers(0, 9, rows), "Int64"),
    "kind": pd.Categorical(draw.choice(["direct", "news", "social"], rows)),
    "sent": pd.date_range("2030-01-01", periods=rows, freq="min"),
    "text": [f"message number {n} asks for water and tents" for n in range(rows)],
})
def table(): return _table
"""
# The case reports its own timing in the only way that it can, by failing.
CASE = """
def test(table):
    import statistics, timeit
    assert False, f"{1000 * statistics.median(timeit.repeat(table, number=1, repeat=11)):.0f}"
"""

if __name__ == "__main__":
    question = Question("q", (function_case(CASE),), sealed=True, reads=("table",))
    with TemporaryDirectory() as folder:
        with open_bench(Path(folder), [], None, [question], limits=Limits()) as bench:
            (case,) = bench.judge(TABLE).question("q").cases
        print(f"100,000 rows of six columns: {case.detail.message} ms, the median of 11 calls")
