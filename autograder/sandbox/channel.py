"""One end of a conversation. Both sides use it, since a function can cross either way."""

import io
import os
import socket
import struct
import sys
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from autograder.model.result import Verdict
from autograder.sandbox.faults import Fault, GraderError, Stopped, garbled, printable
from autograder.sandbox.wire import Decoder, Encoder, WireError, check_sizes

MAX_PRINTED = 64 * 1024
_FLAT = frozenset({str, int, float, bool})
_HEADER = struct.Struct("<II")


class Link(Protocol):
    def read(self, size: int) -> bytes: ...
    def write(self, data: bytes) -> None: ...


class SocketLink:
    """The sandbox's end of its connection. The process ends when the judge closes the other."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += self.connection.recv(size - len(data), socket.MSG_WAITALL) or os._exit(0)
        return data

    def write(self, data: bytes) -> None:
        self.connection.sendall(data)


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any
    fault: Fault | None
    changed_arguments: bool


class Capture(io.StringIO):
    """Standard output for the length of a `with`. It keeps only the start of a flood."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        if self.tell() < MAX_PRINTED:
            super().write(text[:MAX_PRINTED])
        return len(text)

    def __enter__(self) -> "Capture":
        self._previous, sys.stdout = sys.stdout, self
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdout = self._previous


class RemoteFunction:
    """Calls a function on the other side as if it were here."""

    def __init__(self, channel: "RpcChannel", number: int, name: str) -> None:
        self.channel, self.number, self.__name__ = channel, number, name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.channel.call(self, args, kwargs)

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"


class RpcChannel:
    def __init__(self, link: Link) -> None:
        self.link, self._pid = link, os.getpid()
        self.on_call: Callable[[Call], None] = lambda call: None
        self.inexact: set[str] = set()  # types that did not cross whole, in either direction
        self._lent: dict[int, Callable[..., Any]] = {}
        self._frame = (b"", b"")

    def describe(self, function: Callable[..., Any]) -> list[Any]:
        if isinstance(function, RemoteFunction) and function.channel is self:
            return [function.number]
        self._lent[id(function)] = function
        return [id(function), str(getattr(function, "__name__", "function"))]

    def find(self, *description: Any) -> Callable[..., Any]:
        match description:
            case [int(number), str(name)]:
                return RemoteFunction(self, number, name[:100])
            case [int(number)]:
                return self._lent[number]
        raise WireError("bad function")

    def send(self, *message: Any) -> None:
        if os.getpid() != self._pid:  # code that calls os.fork must not leave two processes talking
            os._exit(0)
        encoder = Encoder(self)
        structure, arrays = encoder.encode([[*message], encoder.inexact])
        self.inexact.update(encoder.inexact)
        self.link.write(_HEADER.pack(len(structure), len(arrays)) + structure + arrays)

    def receive(self) -> list[Any]:
        first, second = _HEADER.unpack(self.link.read(_HEADER.size))
        try:
            check_sizes(first, second)
            self._frame = self.link.read(first), self.link.read(second)
            frame = Decoder(self).decode(*self._frame)
        except WireError:
            raise garbled() from None
        match frame:
            case [list(message), list(inexact)]:
                self.inexact.update(kind[:100] for kind in inexact[:9] if isinstance(kind, str))
                return message
        raise garbled()

    def request(self, *message: Any) -> list[Any]:
        self.send(*message)
        return self.reply()

    def reply(self) -> list[Any]:
        while True:
            match self.receive():
                case ["done", *answer]:
                    return answer
                case ["too large"]:
                    raise Stopped(Verdict.OVER_LIMIT, "produced a value too large to send back")
                case ["call", int(number), list(args), dict(kwargs)] if number in self._lent:
                    self.serve(number, args, kwargs)
                case _:
                    raise garbled()

    def answer(self, *values: Any) -> None:
        try:
            self.send("done", *values)
        except (WireError, MemoryError):
            self.send("too large")

    def call(self, function: RemoteFunction, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        match self.request("call", function.number, [*args], kwargs):
            case [value, raised, str(printed), changed]:
                fault = None if raised is None else Fault.read(raised)
            case _:
                raise garbled()
        if printed:
            sys.stdout.write(printable(printed))
        if isinstance(changed, list):
            self._copy_changes(_containers(args, kwargs), changed)
        self.on_call(Call(function.__name__, args, kwargs, value, fault, changed is not None))
        if fault:
            raise fault.as_exception()
        return value

    def serve(self, number: int, args: list[Any], kwargs: dict[str, Any]) -> None:
        """Answer the call that has just been received."""
        received, containers = self._frame, _containers(args, kwargs)
        with Capture() as printed:
            try:
                value, fault = self._lent[number](*args, **kwargs), None
            except (Stopped, GraderError):
                raise
            except BaseException as error:
                value, fault = None, [*Fault.of(error)]
        try:
            same = Encoder(self).encode([["call", number, args, kwargs], []]) == received
        except WireError:
            same = False
        changed = None if same else containers
        try:
            self.answer(value, fault, printed.getvalue(), changed)
        except Exception as error:  # from the value's own __repr__ or __array__
            self.answer(None, [*Fault.of(error)], printed.getvalue(), None)

    def _copy_changes(self, containers: list[Any], changed: list[Any]) -> None:
        for old, new in zip(containers, changed, strict=False):
            fits = isinstance(old, type(new))
            if fits and isinstance(old, np.ndarray):
                fits = (old.shape, old.dtype) == (new.shape, new.dtype) and old.flags.writeable
            if fits:
                _refill(old, new)


def _containers(args: Iterable[Any], kwargs: dict[str, Any]) -> list[Any]:
    """Every part of some arguments that a call could change, in the same order on both sides."""
    found, pending = [], [*args, *kwargs.values()]
    while pending:
        value = pending.pop()
        if isinstance(value, list | dict | set | deque | np.ndarray):
            found.append(value)
        if isinstance(value, list | dict | tuple | deque):
            items = value.values() if isinstance(value, dict) else value
            if not _FLAT.issuperset(map(type, items)):
                pending += items
    return found


def _refill(container: Any, contents: Any) -> None:
    if isinstance(container, np.ndarray):
        container[...] = contents
        return
    container.clear()
    if isinstance(container, dict):
        for key, value in contents.items():
            container[key] = value
    elif isinstance(container, set):
        container.update(contents)
    else:
        container.extend(contents)
