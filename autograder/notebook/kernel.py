"""The program in a sandbox. It does what the judge asks, in a running event loop as ipykernel does.

Kernel's public methods from `obstacles` on are commands.
Nothing here is trusted once a cell has run.
"""

import asyncio
import marshal
import multiprocessing.context
import os
import pickle
import random
import sys
import zlib
from contextlib import closing, suppress
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.notebook import seeds
from autograder.notebook.cases import (
    last_line,
    look_up,
    replace_otter,
    run_case,
    run_cell,
    run_example,
)
from autograder.notebook.copied import pack
from autograder.notebook.downloads import serve_downloads
from autograder.notebook.handled import HandledObstacles
from autograder.notebook.practice import practice
from autograder.notebook.shell import RunStatement, start_shell
from autograder.sandbox.channel import Link, RecordedLink, RpcChannel, SocketLink
from autograder.sandbox.faults import Fault
from autograder.sandbox.scratch import WORK
from autograder.sandbox.settings import Settings

if sys.platform == "linux":
    from autograder.notebook import forking

MOST_PICKLED = 4 * 2**20
CORES = 2  # what os.cpu_count() says, so that a pool is the same size on every machine

# NumPy loads the first only when something like np.unique needs it, which would be in every fork.
_COMMON = ("numpy.ma", "statistics")
_LOOP_TURNS = 20


class Kernel:
    def __init__(self, settings: Settings) -> None:
        """Everything slow happens here, once, in the warm parent."""
        replace_otter()
        seeds.seed_torch_on_import()
        os.cpu_count = lambda: CORES
        _fork_by_default()
        self._shell = start_shell()
        self._shell.on_error = lambda error: self._faults.append(Fault.of(error))
        self._faults: list[Fault] = []
        self._forks: list[int] = []
        self._watched: dict[str, tuple[Any, object]] = {}
        for name in (*_COMMON, *settings.imports):
            with suppress(Exception):  # the notebook's own import will say what is wrong
                import_module(name)
        sys.dont_write_bytecode = True
        self._handled = HandledObstacles(self._namespace)
        self._shell.on_obstacle = self._handled.note
        folder = os.path.join(settings.scratch, WORK)
        self._shell.downloads = serve_downloads(folder, self._handled.note)
        self._has_started = False
        self._random: tuple[Any, ...] = ()
        self._start_afresh()

    @property
    def _namespace(self) -> dict[str, Any]:
        namespace: dict[str, Any] = self._shell.user_ns
        return namespace

    def practise(self) -> None:
        self._listen(RecordedLink(practice()))
        self._handled.take_opened()
        self._shell.forget()
        self._start_afresh()

    def serve(self, link: Link) -> None:
        """A warm parent may serve a recording first. Its forks then go on from there."""
        if not self._has_started:
            sys.path.insert(0, "")
        self._has_started = True
        random.setstate(self._random)  # Python seeds it anew in a fork
        self._listen(link)
        self._random = random.getstate()

    def _listen(self, link: Link) -> None:
        self._channel = RpcChannel(link, is_judge=False)
        with closing(asyncio.new_event_loop()) as loop, suppress(EOFError):
            asyncio.set_event_loop(loop)
            if isinstance(link, SocketLink):
                self._descriptors = forking.open_descriptors()
            loop.run_until_complete(self._obey())

    def _start_afresh(self) -> None:
        self._namespace["open"] = open
        seeds.seed_everything()
        self._random = random.getstate()

    async def _obey(self, run: RunStatement | None = None) -> None:
        """Answer commands. Inside a cell, which `run` belongs to, return at its last statement."""
        while True:
            command, *arguments = self._channel.receive()
            if command == "cell":
                await self._cell(*marshal.loads(arguments[0]))
                self._report()
            elif command == "statement" and run:
                index, is_last = arguments
                if index is not None:
                    await run(index)
                if is_last:
                    return
                self._report()
            elif command == "call":
                self._channel.serve(*arguments)
            elif command == "fork":
                self._fork()
            else:
                self._channel.answer(getattr(self, command)(*arguments))

    async def _cell(self, text: str, python: str, count: int) -> None:
        """Run a cell as In[count], or with no history if that is 0."""
        shell: Any = self._shell
        self._reap_forks()
        while shell.execution_count < count:  # cells that were left out keep their numbers
            shell.history_manager.store_inputs(shell.execution_count, "")
            shell.execution_count += 1
        if len(python.splitlines()) == 1:  # `cd data` is a magic unless the notebook has a `cd`
            with suppress(Exception):
                python = shell.prefilter_manager.prefilter_lines(python)
        shell.driver = self._obey
        result = await shell.run_cell_async(text, count > 0, transformed_cell=python)
        if shell.driver:  # IPython could not read the cell, and has said why
            shell.driver = None
            await self._obey(lambda _: asyncio.sleep(0))
        shell.events.trigger("post_execute")
        shell.events.trigger("post_run_cell", result)
        for _ in range(_LOOP_TURNS):  # between cells, Jupyter lets other tasks run
            if len(asyncio.all_tasks()) > 1 or getattr(asyncio.get_running_loop(), "_ready", False):
                await asyncio.sleep(0)

    def _report(self) -> None:
        faults, self._faults = self._faults, []
        self._channel.answer([[*faults[0]] if faults else None, self.obstacles()])

    def _fork(self) -> None:
        link = self._channel.link
        assert isinstance(link, SocketLink)
        pid, shares_nothing = forking.fork(link.connection, self._descriptors)
        if pid:
            self._forks.append(pid)
            self._channel.answer(shares_nothing)
        else:
            self._channel = RpcChannel(link, is_judge=False)

    def _reap_forks(self) -> None:
        """Or a notebook that waits for its own children would be given ours."""
        for pid in [*self._forks]:
            with suppress(ChildProcessError):
                if not os.waitpid(pid, os.WNOHANG)[0]:
                    continue
            self._forks.remove(pid)

    def obstacles(self) -> list[str]:
        return self._handled.take()

    def opened(self) -> list[str]:
        return self._handled.take_opened()

    def finish(self) -> None:
        """Before the next notebook, files that were left open are written out, as at an exit."""
        self._shell.forget()

    def seed(self, seed: int, variable: str) -> None:
        if variable:
            self._namespace[variable] = seed
        else:
            seeds.seed_like_otter(seed)

    def put_in(self, packed: Any) -> None:
        """Give names the reference's values. Its code runs in a namespace of its own."""
        source, names, values = marshal.loads(packed)
        reference: dict[str, Any] = {"__name__": "__main__"}
        with suppress(Exception), seeds.undisturbed():
            exec(source, reference)
        self._namespace.update({name: reference[name] for name in names if name in reference})
        for name, pickled in values.items():
            with suppress(Exception):
                self._namespace[name] = pickle.loads(zlib.decompress(pickled))

    def fetch(self, names: list[str]) -> dict[str, Any]:
        return {name: look_up(self._namespace, name) for name in names if name in self._namespace}

    def packed(self, names: list[str]) -> list[Any] | None:
        return pack(self.fetch(names))

    def changed(self, names: list[str]) -> dict[str, Any]:
        """Those of these variables whose contents have changed since this was last asked."""
        changed = {}
        for name, value in self.fetch(names).items():
            kept, before = self._watched.get(name, (value, None))
            self._watched[name] = kept, self._channel.frozen(kept)
            if before not in (None, self._watched[name][1]):
                changed[name] = kept
        return changed

    def case(self, source: str, name: str) -> list[Any] | None:
        try:
            run_case(source, name, self._namespace)
        except BaseException as error:
            return [*Fault.of(error)]
        return None

    def test_cell(self, source: str) -> float | list[Any] | None:
        try:
            return run_cell(source, self._namespace)
        except BaseException as error:
            return [*Fault.of(error)]

    def examples(self, sources: list[str]) -> list[Any]:
        namespace = dict(self._namespace)
        return [
            [printed, error and last_line(error), error and [*Fault.of(error)]]
            for printed, error in (run_example(source, namespace) for source in sources)
        ]

    def add_file(self, name: str, content: Any) -> None:
        with suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).unlink(missing_ok=True)
            Path(name).write_bytes(content)
        invalidate_caches()

    def remove_file(self, name: str) -> None:
        with suppress(OSError):
            os.remove(name)
            os.removedirs(os.path.dirname(name))

    def kinds(self, names: list[str]) -> dict[str, list[str]]:
        """For the build, of the solved notebook: what each name is, and where it is from."""
        return {name: _kind(value) for name, value in self.fetch(names).items()}

    def pickled(self, name: str) -> Any:
        """For the build, of the solved notebook. Only `put_in`, in a sandbox, ever unpickles it."""
        with suppress(Exception):
            packed = zlib.compress(pickle.dumps(self._namespace[name]), 1)
            if len(packed) <= MOST_PICKLED:
                return np.frombuffer(packed, np.uint8)
        return None


def _fork_by_default() -> None:
    """As on Linux before Python 3.14. Its fork server needs a socket, and cannot see the notebook's
    functions. `set_start_method` would do this too, but then refuse the notebook's own call."""
    if sys.platform == "linux":
        contexts: Any = multiprocessing.context
        contexts._default_context._default_context = multiprocessing.get_context("fork")


def _kind(value: Any) -> list[str]:
    if isinstance(value, ModuleType):
        return ["library", value.__name__]
    if not callable(value):
        return ["value", ""]
    module, name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
    if module != "__main__" and getattr(sys.modules.get(module), name, None) is value:
        return ["library", f"{module}:{name}"]
    return ["function" if isinstance(value, FunctionType) else "callable", ""]
