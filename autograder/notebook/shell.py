"""The IPython shell that a notebook runs in, set up as ipykernel sets it up.

What it displays is formatted as for Jupyter and then dropped. It differs from Jupyter's only where
that would wait for a person, a screen or a network, and in going on after a failed statement.
"""

import ast
import builtins
import os
import re
import subprocess
import sys
from collections.abc import Awaitable, Callable
from importlib import util
from types import SimpleNamespace
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from autograder.notebook.download_commands import with_stored_downloads
from autograder.notebook.downloads import Downloads
from autograder.notebook.figures import only_draw_kept_figures
from autograder.notebook.statements import file_name, top_level

RunStatement = Callable[[int], Awaitable[None]]  # given its position in the cell

_IDLE_MAGICS = frozenset(
    """
    pip conda mamba micromamba uv pinfo pinfo2 psearch debug pdb gui
    autosave clear connect_info edit less man more qtconsole
""".split()
)
# Formatting one of these takes long and changes nothing, so it is not done just to be dropped.
_SLOW_TO_SHOW = re.compile(r"pandas\.(core\.\w+\.)?(DataFrame|Series)|sklearn\..*")
_CANNOT_RUN = (126, 127)  # the shell's statuses for a program that is forbidden, or absent
_INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt(-get)?)\b.*\b(install|update)\b")


class _Compiler(CachingCompiler):
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return file_name(raw_code)


class _DisplayHook(DisplayHook):
    def compute_format_data(self, result: object) -> Any:
        kind = type(result)
        if _SLOW_TO_SHOW.fullmatch(f"{kind.__module__}.{kind.__name__}"):
            return {}, {}
        return super().compute_format_data(result)  # type: ignore[no-untyped-call]

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, *_: object, **__: object) -> None:
        pass

    def finish_displayhook(self) -> None:
        self._is_active = False


class _DisplayPublisher(DisplayPublisher):
    def publish(self, *_: object, **__: object) -> None:
        pass

    def clear_output(self, wait: bool = False) -> None:
        pass


class ZMQInteractiveShell(InteractiveShell):
    """Libraries and students tell a notebook from a terminal by this name, and by `kernel`."""

    kernel = SimpleNamespace(get_parent=lambda *_: {})
    on_error: Callable[[BaseException], None]
    on_obstacle: Callable[[str], None]
    downloads: Downloads
    first_names: dict[str, Any]
    # If set, the next cell hands its statements over to this, which runs them one at a time.
    driver: Callable[[RunStatement], Awaitable[None]] | None = None

    async def run_ast_nodes(  # type: ignore[override]
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str,
        compiler: Any,
        result: Any,
    ) -> bool:
        nodes, run_nodes = top_level(nodelist), super().run_ast_nodes

        async def run(index: int) -> None:
            is_shown = index == len(nodes) - 1 or interactivity == "all"
            shown = interactivity if is_shown else "none"
            await run_nodes(nodes[index : index + 1], cell_name, shown, compiler)

        driver, self.driver = self.driver, None
        if driver:
            await driver(run)
        else:  # a cell within a cell, as under %%capture
            for index in range(len(nodes)):
                await run(index)
        return False

    def forget(self) -> None:
        """IPython's reset alone would drop names such as `__spec__`, and keep the last inputs."""
        shell: Any = self
        shell.init_history()
        shell.reset()
        shell.user_ns.update(self.first_names)
        shell.init_user_ns()

    def showtraceback(self, exc_tuple: Any = None, *_: object, **__: object) -> None:
        self.on_error((exc_tuple or sys.exc_info())[1] or RuntimeError())

    def showsyntaxerror(self, *_: object, **__: object) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _IDLE_MAGICS:
            return None
        return super().run_line_magic(magic_name, _options(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _IDLE_MAGICS:
            return None
        return super().run_cell_magic(magic_name, _options(magic_name, line), cell)  # type: ignore[no-untyped-call]

    def system(self, cmd: str) -> None:
        """IPython's own needs a terminal."""
        print(self._run_command(cmd), end="")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList | LSString:
        output = self._run_command(cmd, depth)
        return SList(output.splitlines()) if split else LSString(output)

    def _run_command(self, text: str, depth: int = 0) -> str:
        if _INSTALLER.search(text):
            return ""
        command = self.var_expand(text, depth=depth + 2)  # type: ignore[no-untyped-call]
        done = subprocess.run(
            with_stored_downloads(command, self.downloads),
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.user_ns["_exit_code"] = done.returncode
        if done.returncode in _CANNOT_RUN:
            self.on_obstacle(f"program {command.split()[0]}")
        return done.stdout.decode(errors="replace")

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """There is no screen for any other kind of figure."""
        return super().enable_matplotlib("agg" if gui == "agg" else "inline")  # type: ignore[no-untyped-call]

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def get_parent(self) -> dict[str, Any]:
        return {}

    def ask_exit(self) -> None:
        raise SystemExit

    def init_virtualenv(self) -> None:
        pass


def _options(magic: str, line: str) -> str:
    """%timeit would repeat its code for seconds, as often as this machine's speed allows."""
    if magic == "timeit" and not re.match(r"(-\w+\s+(\d+\s+)?)*-[a-z]*n", line):
        return f"-n 1 {line}"
    return line


def start_shell() -> ZMQInteractiveShell:
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    config = Config()
    config.HistoryManager.enabled = False  # saving to disk takes a thread; In and Out still work
    config.IPKernelApp.name = "ipython-kernel"  # tqdm looks for this section
    shell = ZMQInteractiveShell.instance(
        config=config,
        compiler_class=_Compiler,
        displayhook_class=_DisplayHook,
        display_pub_class=_DisplayPublisher,
    )
    shell.run_line_magic("load_ext", "storemagic")
    shell.first_names = dict(shell.user_ns)
    dropping = shell.display_pub.publish
    only_draw_kept_figures(shell.events, lambda: shell.display_pub.publish == dropping)
    # Libraries that are loaded in advance, and tests, must see get_ipython as a cell does.
    vars(builtins)["get_ipython"] = shell.get_ipython
    if util.find_spec("ipykernel"):
        for name in ("ipykernel", "ipykernel.zmqshell"):
            _show_as_imported(name)
    return shell


def _show_as_imported(name: str) -> None:
    """Code looks for ipykernel in sys.modules. It is large, so it loads only if it is then used."""
    spec = util.find_spec(name)
    assert spec and spec.loader
    module, loader = util.module_from_spec(spec), spec.loader

    def load(attribute: str) -> Any:
        if attribute.startswith("__") and attribute != "__version__":
            raise AttributeError(attribute)
        del module.__getattr__
        loader.exec_module(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = load
    sys.modules[name] = module
