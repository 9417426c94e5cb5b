"""How often similarity lists honest students, and how often it finds a copy, on real work.

    python -m benchmarks.similarity data.zip [--prose FOLDER]

data.zip is from github.com/githubhuyang/refactory. FOLDER holds Clough and Stevenson's corpus of
plagiarised short answers, with a file_information.csv of the columns File, Task and Category.
"""

import argparse
import csv
import time
import warnings
from collections import Counter
from pathlib import Path
from random import Random
from zipfile import ZipFile

from autograder.web.similarity import CODE, PROSE, rings, runs_of
from tests.web import plagiarism

CLASSES = 100  # drawn for each figure


def found(texts, language):
    runs = [runs_of([text], language) for text in texts]
    return [ring.members for ring in rings(runs, runs_of([], language), language)]


def listed(texts, language):
    return sum(map(len, found(texts, language)))


def is_caught(texts, language):
    """Whether the first two are listed together."""
    return any({0, 1} <= set(ring) for ring in found(texts, language))


def right_answers(archive, question):
    folder = f"question_{question}/code/correct/"
    names = sorted(name for name in archive.namelist() if folder in name and name.endswith(".py"))
    return [archive.read(name).decode() for name in names]


def measure_code(path):
    rng = Random(0)
    with ZipFile(path) as archive:
        every = {f"question {n}": right_answers(archive, n) for n in (1, 2, 3)}
    for name, texts in every.items():
        print(f"{name}, with repeats: {listed(texts, CODE)} of {len(texts)} listed")
    # The data names no student, and holds many files twice. Those cannot be told from copies.
    sets = {
        name: list({"".join(text.split()): text for text in texts}.values())
        for name, texts in every.items()
    }
    shuffled = (rng.sample(texts, len(texts)) for texts in sets.values())
    sets["all three"] = ["\n".join(each) for each in zip(*shuffled, strict=False)]
    for name, texts in sets.items():
        classes = [rng.sample(texts, 30) for _ in range(CLASSES)]
        small = sum(listed(each, CODE) for each in classes) / (30 * CLASSES)
        caught = {
            disguise.__name__: sum(
                is_caught([disguise(each[0], rng), *each], CODE) for each in classes
            )
            for disguise in (plagiarism.renamed, plagiarism.everything)
        }
        print(
            f"{name}: {listed(texts, CODE)} of {len(texts)} listed, {small:.1%} in classes of 30;"
            f" copies found of {CLASSES}: {caught}"
        )
    large = ["\n".join(rng.choice(texts) for texts in every.values()) for _ in range(5000)]
    start = time.process_time()
    found(large, CODE)
    print(f"5,000 students: {time.process_time() - start:.1f} s of CPU")


def measure_prose(folder):
    with (folder / "file_information.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    hits, sizes = Counter(), Counter(row["Category"] for row in rows)
    for task in sorted({row["Task"] for row in rows}):
        texts = {kind: [] for kind in sizes}
        for row in (row for row in rows if row["Task"] == task):
            texts[row["Category"]].append((folder / row["File"]).read_text("utf-8", "replace"))
        hits["non"] += listed(texts["non"], PROSE)
        for kind in ("cut", "light", "heavy"):
            others = [*texts["orig"], *texts["non"]]
            hits[kind] += sum(is_caught([copy, *others], PROSE) for copy in texts[kind])
    for kind, number in hits.items():
        print(f"prose, {kind}: {number} of {sizes[kind]} listed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("code", type=Path)
    parser.add_argument("--prose", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)  # from parsing the students' code
    measure_code(arguments.code)
    if arguments.prose:
        measure_prose(arguments.prose)
