"""The IPython shell that a notebook runs in, less whatever would wait for a person or a network."""

import re
import subprocess
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

_IDLE_MAGICS = frozenset(
    """
    matplotlib gui pip conda mamba micromamba uv pinfo pinfo2 psearch timeit debug pdb
""".split()
)
_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt(-get)?)\b.*\b(install|update)\b|\bwget\b")


class Shell(InteractiveShell):
    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _IDLE_MAGICS:
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _IDLE_MAGICS:
            return None
        return super().run_cell_magic(magic_name, line, cell)  # type: ignore[no-untyped-call]

    def system(self, cmd: str) -> None:
        """IPython's own needs a terminal."""
        if not _INSTALLER.search(cmd):
            command = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
            subprocess.run(command, shell=True, check=False)

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def init_virtualenv(self) -> None:
        pass


def start_shell() -> InteractiveShell:
    config = Config()
    config.HistoryManager.enabled = False  # it would start a thread, which a fork loses
    return Shell.instance(config=config)
