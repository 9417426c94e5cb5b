"""All that a warm parent is told. There is no secret in it."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from autograder.model.course import Limits
from autograder.sandbox.modes import Mode

_INHERITED = ("LD_LIBRARY_PATH", "SYSTEMROOT", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_THREADS = ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "NUMEXPR_NUM", "VECLIB_MAXIMUM")

# The judge needs these too: its tests must give the same verdicts on every run.
STEADY = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", **{f"{k}_THREADS": "1" for k in _THREADS}}


@dataclass(frozen=True, slots=True)
class Settings:
    home: str  # the judge's temporary folder, which holds the next two
    public: str
    scratch: str
    mode: Mode
    limits: Limits
    imports: tuple[str, ...]
    private: tuple[str, ...]
    user: int = 0

    def environment(self) -> dict[str, str]:
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **STEADY,
            **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), self.scratch),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "LANG": "C.UTF-8",
            "MALLOC_ARENA_MAX": "1",  # or each thread would use up 128 MB of the memory limit
            "MPLBACKEND": "agg",
            # Only the warm parent can write here. It saves listing the fonts at each start.
            "MPLCONFIGDIR": os.path.expanduser("~/.cache/triage-matplotlib"),
        }
