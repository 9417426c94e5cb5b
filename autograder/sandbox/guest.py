"""The sandbox's side: it runs what it is sent. Nothing here is trusted once a cell has run."""

import inspect
import linecache
import marshal
import os
import random
import socket
import sys
import warnings
from contextlib import suppress
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.cases import last_line, replace_otter, run_case, run_example
from autograder.sandbox.faults import Fault
from autograder.sandbox.peer import Link, Peer

# NumPy loads the first only when something like np.unique needs it, which would be in every fork.
_COMMON = ("numpy.ma", "statistics")


class SocketLink:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += self.connection.recv(size - len(data), socket.MSG_WAITALL) or os._exit(0)
        return data

    def write(self, data: bytes) -> None:
        self.connection.sendall(data)


class Guest:
    def __init__(self, imports: list[str], public: str) -> None:
        """Everything slow happens here, once, in the warm parent."""
        replace_otter()
        self.namespace: dict[str, Any] = _namespace(with_shell="IPython" in imports)
        sys.dont_write_bytecode = False
        sys.path.insert(0, public)
        for name in (*_COMMON, *imports):
            with suppress(Exception):  # the notebook's own import will say what is wrong
                import_module(name)
        sys.path.remove(public)
        sys.dont_write_bytecode = True
        warnings.simplefilter("ignore")
        self._graded: list[str] = []
        self._definitions: dict[str, Any] = {}
        _seed(0)
        # Generators made without a seed draw theirs from here, and a regrade must not differ.
        vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits

    def serve(self, link: Link) -> NoReturn:
        self._peer = Peer(link)
        try:
            while True:
                command, *arguments = self._peer.receive()
                if command == "call":
                    self._peer.serve(*arguments)
                else:
                    self._peer.answer(getattr(self, command)(*arguments))
        finally:
            os._exit(1)

    def begin(self, graded: list[str]) -> None:
        self._graded = graded
        sys.path.insert(0, os.getcwd())
        random.seed(0)  # a fork reseeds it

    def _cell(self, file: str, text: str, seed: int | None, seed_variable: str) -> None:
        linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
        if seed_variable:
            self.namespace[seed_variable] = seed
        elif seed is not None:
            _seed(seed)

    def run(self, statements: Any) -> list[list[Any] | None]:
        """Each is compiled code and then, if it opens a cell, that cell. Returns their faults."""
        return [self._run(*statement) for statement in marshal.loads(statements)]

    def _run(self, compiled: bytes, *cell: Any) -> list[Any] | None:
        if cell:
            self._cell(*cell)
        code = marshal.loads(compiled)
        try:
            outcome = eval(code, self.namespace)
            if code.co_flags & inspect.CO_COROUTINE:
                import_module("asyncio").run(outcome)
        except BaseException as error:
            return [*Fault.of(error)]
        finally:
            for name in self._graded:
                if callable(self.namespace.get(name)):
                    self._definitions[name] = self.namespace[name]
        return None

    def fork(self) -> int:
        """Start a copy of this process on the connection that follows this message."""
        assert isinstance(self._peer.link, SocketLink)
        connection = self._peer.link.connection
        _, (descriptor,), _, _ = socket.recv_fds(connection, 1, 1)
        state = random.getstate()
        try:
            pid = os.fork()
        except OSError:
            return -1
        if pid:
            os.close(descriptor)
            return pid
        random.setstate(state)
        os.dup2(descriptor, connection.fileno(), inheritable=False)
        self.serve(self._peer.link)

    def fetch(self, names: list[str], restore: bool) -> dict[str, Any]:
        if restore:  # `loss = loss(y, p)` does not undo the definition of loss
            self.namespace.update(self._definitions)
        return {name: self.namespace[name] for name in names if name in self.namespace}

    def stand_in(self, source: str, names: list[str]) -> None:
        reference: dict[str, Any] = {"__name__": "__main__"}
        with suppress(Exception):
            exec(source, reference)
            self.namespace.update({name: reference[name] for name in names})

    def place(self, name: str, content: bytes) -> None:
        with suppress(OSError):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).unlink(missing_ok=True)
            Path(name).write_bytes(content)
        invalidate_caches()

    def case(self, source: str, name: str) -> list[Any] | None:
        try:
            run_case(source, name, self.namespace)
        except BaseException as error:
            return [*Fault.of(error)]
        return None

    def examples(self, sources: list[str]) -> list[Any]:
        namespace = dict(self.namespace)
        return [
            [printed, error and last_line(error), error and [*Fault.of(error)]]
            for printed, error in (run_example(source, namespace) for source in sources)
        ]

    def kinds(self, names: list[str]) -> dict[str, list[str]]:
        """For the survey of the solved notebook: what each name is, and where it is from."""
        return {name: _kind(self.namespace[name]) for name in names if name in self.namespace}


def _namespace(with_shell: bool) -> dict[str, Any]:
    """IPython doubles the cost of a fork, so a notebook of plain Python goes without it."""
    if with_shell:
        from autograder.sandbox.shell import start_shell

        namespace: dict[str, Any] = start_shell().user_ns
        return namespace
    sys.modules["__main__"] = ModuleType("__main__")
    return vars(sys.modules["__main__"])


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def _kind(value: Any) -> list[str]:
    if isinstance(value, ModuleType):
        return ["library", value.__name__]
    if not callable(value):
        return ["value", ""]
    module, name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
    if module != "__main__" and getattr(sys.modules.get(module), name, None) is value:
        return ["library", f"{module}:{name}"]
    return ["function" if isinstance(value, FunctionType) else "callable", ""]
