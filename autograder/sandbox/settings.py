"""All that a warm parent is told. There is no secret in it."""

import os
import site
import sys
from dataclasses import dataclass
from pathlib import Path

from autograder.model.course import Limits
from autograder.sandbox.modes import Mode
from autograder.sandbox.readable import USER

_INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_THREADS = ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")

# The judge needs these too: its tests must give the same verdicts on every run.
REPEATABLE = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **{f"{k}_THREADS": "1" for k in _THREADS}}


@dataclass(frozen=True, slots=True)
class Settings:
    program: str  # the module to run, which hands a Guest to `parent.serve` or `spawned.serve`
    directory: str  # the worker's temporary folder, which holds the scratch folder
    scratch: str
    mode: Mode
    limits: Limits
    imports: tuple[str, ...]
    private: tuple[str, ...]
    largest_file: int  # of the course's, in bytes
    user: int = 0
    opening: bytes = b""  # recorded messages, which the parent obeys before it forks

    def environment(self) -> dict[str, str]:
        # Named semaphores live in /dev/shm. Without them, joblib does its work in one process.
        no_pools = self.mode in (Mode.LANDLOCK, Mode.USER_ID)
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **REPEATABLE,
            **dict.fromkeys(("HOME", "USERPROFILE"), os.path.join(self.scratch, "home")),
            **dict.fromkeys(("TMPDIR", "TEMP"), os.path.join(self.scratch, "tmp")),
            **dict.fromkeys(("USER", "LOGNAME", "USERNAME"), USER),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "PYTHONUSERBASE": site.getuserbase(),  # the new HOME would hide `pip install --user`
            "PYTHONNOUSERSITE": "" if site.ENABLE_USER_SITE else "1",
            "LANG": "C.UTF-8",
            "MALLOC_ARENA_MAX": "1",  # or each thread would use up 128 MB of the memory limit
            "KMP_AFFINITY": "disabled",  # or MKL aborts when it cannot pin its threads
            "LOKY_MAX_CPU_COUNT": "1",  # so that n_jobs=-1 means the same on every machine
            "JOBLIB_MULTIPROCESSING": "0" if no_pools else "1",
            # Only the warm parent can write here. It saves listing the fonts at each start.
            "MPLCONFIGDIR": os.path.expanduser("~/.cache/triage-matplotlib"),
        }
