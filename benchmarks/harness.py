"""Running and timing whole commands, each in a process of its own."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent
TRIAGE = Path(sys.executable).with_name("triage")
FOR_NOTEBOOKS = ("ipykernel", "matplotlib", "pandas", "scikit-learn")


def environment(python: Path) -> dict[str, str]:
    """Kernels come from that Python. Everyone gets compiled bytecode and one BLAS thread."""
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
    return inherited | {"PATH": path, "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}


def run(*command: object, cwd: Path | None = None, cores: int = 0) -> tuple[float, str]:
    """Wall seconds and output. With `cores`, the command and all its children are held to them."""
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    started = time.perf_counter()
    done = subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=environment(Path(str(command[0]))),
        capture_output=True,
        encoding="utf-8",
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    seconds = time.perf_counter() - started
    needs_a_person = (
        Path(str(command[0])).name == TRIAGE.name and done.returncode == 1 and not done.stderr
    )
    if done.returncode and not needs_a_person:
        raise SystemExit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return seconds, done.stdout


def median(timing: Callable[[], float], runs: int = 5) -> float:
    return statistics.median(timing() for _ in range(runs))


def peer_python(folder: Path, peer: str, packages: Sequence[str]) -> Path:
    """Each peer has its own environment: nbgrader's dependencies slow `import otter`."""
    python, ready = folder / peer / "bin/python", folder / peer / "ready"
    if not ready.exists():
        run(sys.executable, "-m", "venv", folder / peer)
        pins = ROOT / "constraints.txt"
        run(python, "-m", "pip", "install", "-c", pins, *packages, *FOR_NOTEBOOKS)
        ready.touch()
    return python


def table(*rows: Sequence[object]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
