"""A class hands in the lesson to `triage serve` within one minute, and a few of them loop.

    make benchmark-site ARGS="--students 500"

Each student opens the assignment's page, uploads a notebook of their own, and asks for results as
often as the page's script does. The students run on the same cores as the server. Those who loop
get a receipt, but their results take minutes, so they count as misses and are not waited for.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil
import requests

from autograder.commands.links import make_links
from autograder.commands.opening import open_gradebook
from autograder.commands.simulate import simulate
from autograder.config import CONFIG_FILE, load_config
from autograder.model.submission import Status
from benchmarks.harness import ROOT, TRIAGE, environment, table

IDLE_STUDENTS = 5
LOOPS = ("while True:\n    pass", "def sigmoid(z):\n    while True:\n        pass")


@dataclass(frozen=True)
class Waited:
    receipt: float
    results: float


def hand_in(session: requests.Session, url: str, data: bytes, at: float, loops: bool) -> Waited:
    time.sleep(max(at - time.monotonic(), 0))
    page = f"{url}/assignment/triage"
    token = re.findall(r'name="csrf" value="(.+?)"', session.get(page).text)[0]
    start = time.monotonic()
    sent = session.post(page, data={"csrf": token}, files={"files": ("triage.ipynb", data)})
    received, pause = time.monotonic() - start, 0.2
    assert "is received" in sent.text, sent.text
    if loops:
        return Waited(received, math.inf)
    while "data-ready" in sent.text:
        time.sleep(pause)
        pause = min(pause * 1.4, 5)
        if session.get(f"{sent.url}/ready").json()["ready"]:
            sent = session.get(sent.url)
    assert "public cases passed" in sent.text or "We cannot grade this" in sent.text, sent.text
    session.close()
    return Waited(received, time.monotonic() - start)


def with_loop(data: bytes, source: str) -> bytes:
    notebook = json.loads(data)
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": source}
    return json.dumps(notebook | {"cells": [*notebook["cells"], cell]}).encode()


def cpu_seconds(server: psutil.Process) -> float:
    family = [server, *server.children(recursive=True)]
    return sum(
        sum(p.info["cpu_times"][:4]) for p in psutil.process_iter(["cpu_times"]) if p in family
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--looping", type=int, default=5)
    options = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, "course")
        for name in ("solutions", "data"):
            shutil.copytree(ROOT / name, course / name, ignore=shutil.ignore_patterns("prepared"))
        shutil.copy(ROOT / CONFIG_FILE, course)
        everyone = simulate(load_config(course), Path(scratch), options.students + IDLE_STUDENTS)
        roster = Path(scratch, "roster.csv")
        roster.write_text("id,name\n" + "".join(f"{s.key},{s.key.title()}\n" for s in everyone))
        paths = [link.address for link in make_links(course, "http://localhost", roster=roster)]
        command = [TRIAGE, "serve", "--port", "0", "--course", course]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(TRIAGE)) as server:
            try:
                url = server.stdout.readline().decode().split()[1].rstrip("/")
                sessions = [requests.Session() for _ in everyone]
                for session, path in zip(sessions, paths, strict=True):
                    session.trust_env = False
                    session.get(path.replace("http://localhost", url)).raise_for_status()
                    session.close()
                measure(course, url, sessions, everyone, psutil.Process(server.pid), options)
            finally:
                server.terminate()
                server.communicate()


def measure(course, url, sessions, everyone, server, options) -> None:
    files, draw = [each.path.read_bytes() for each in everyone], Random(0)
    idle = [
        hand_in(sessions[n], url, files[n], time.monotonic() + 3, False).results
        for n in range(IDLE_STUDENTS)
    ]
    rush = range(IDLE_STUDENTS, len(everyone))
    looping = draw.sample([n for n in rush if everyone[n].status is Status.GRADED], options.looping)
    for turn, number in enumerate(looping):
        files[number] = with_loop(files[number], LOOPS[turn % len(LOOPS)])

    def cpu() -> list[float]:
        machine = psutil.cpu_times()
        return [
            cpu_seconds(server),
            time.process_time(),
            machine.user + machine.nice + machine.system,
        ]

    before, start = cpu(), time.monotonic() + 1
    times = {n: start + draw.uniform(0, options.seconds) for n in rush}

    def student(n: int) -> Waited:
        return hand_in(sessions[n], url, files[n], times[n], n in looping)

    with ThreadPoolExecutor(len(rush)) as students:
        waits = list(students.map(student, rush))
    ours, clients, machine = (now - then for now, then in zip(cpu(), before, strict=True))

    def row(name: str, seconds: list[float], target: float) -> list[str]:
        seconds = sorted(seconds)
        usual = seconds[len(seconds) // 2], seconds[math.ceil(0.95 * len(seconds)) - 1]
        shown = (*usual, max(filter(math.isfinite, seconds)))
        met = f"{sum(each <= target for each in seconds)} of {len(seconds)} in {target} s"
        return [name, *(f"{each:.2f} s" for each in shown), met]

    table(
        ["Wait", "Median", "95%", "Longest, but for loops", "Target"],
        row("Results, on an idle server", idle, 1),
        row("Receipt, in the rush", [each.receipt for each in waits], 1),
        row("Results, in the rush", [each.results for each in waits], 10),
    )
    print(
        f"CPU during the rush: {ours:.0f} s for the server, {clients:.0f} s for the students, "
        f"{max(machine - ours - clients, 0):.0f} s for anything else on this machine.",
        flush=True,
    )
    loopers = {everyone[n].key for n in looping}
    time.sleep(5)  # for the last hand-ins to reach the gradebook
    with open_gradebook(course, None) as book:
        kept = sum(len(book.store.attempts(everyone[n].key)) for n in rush)
        print(f"{kept} of {len(rush)} hand-ins are in the gradebook.", flush=True)
        while any(not loopers.issuperset(keys) for keys in book.store.ungraded().values()):
            time.sleep(2)
    print(f"All but the loops were fully graded {time.monotonic() - start:.0f} s after the start.")


if __name__ == "__main__":
    main()
