"""One end of a conversation. Both sides use it, since a function can cross either way."""

import io
import os
import socket
import struct
import sys
import warnings
from contextlib import nullcontext
from typing import Any, NamedTuple, Protocol

from autograder.model.result import Verdict
from autograder.sandbox.carried import applied
from autograder.sandbox.containers import containers_in, refill
from autograder.sandbox.faults import Fault, GraderError, Stopped, exactly, garbled, printable
from autograder.sandbox.remote import (
    OPERATIONS,
    Description,
    Handle,
    Reference,
    handle_of,
    is_reference,
    new_reference,
)
from autograder.sandbox.wire import Decoder, Encoder, WireError, check_sizes

MAX_PRINTED = 64 * 1024
GOING_IN = "test's "  # before the name of a type that the judge could not send whole
_MOST_WARNINGS, _MOST_ORIGINS, _LONGEST_ORIGIN = 100, 20, 60
_HEADER = struct.Struct("<II")


class Link(Protocol):
    def read(self, size: int) -> bytes: ...
    def write(self, data: bytes, /) -> object: ...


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


class RecordedLink:
    """Messages that were written down beforehand. Nobody hears the answers."""

    def __init__(self, messages: bytes) -> None:
        self._messages = io.BytesIO(messages)

    def read(self, size: int) -> bytes:
        if len(data := self._messages.read(size)) < size:
            raise EOFError
        return data

    def write(self, data: bytes) -> None:
        pass


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any
    fault: Fault | None
    changed_arguments: bool


class Observer:
    """Decides what may be done with a reference, and hears of what is. This one allows all."""

    def allows(self, reference: Reference, operation: str) -> bool:
        return True

    def before(self, operation: str) -> dict[str, Any]:
        """Returns the settings to carry in."""
        return {}

    def after(self, operation: str, call: Call) -> None:
        pass


class Capture(io.StringIO):
    """One of the standard streams for the length of a `with`. It keeps the start of a flood."""

    encoding = "utf-8"

    def __init__(self, stream: str = "stdout") -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        if self.tell() < MAX_PRINTED:
            super().write(text[:MAX_PRINTED])
        return len(text)

    def __enter__(self) -> "Capture":
        self._previous = getattr(sys, self._stream)
        setattr(sys, self._stream, self)
        return self

    def __exit__(self, *_: object) -> None:
        setattr(sys, self._stream, self._previous)


class RpcChannel:
    """The judge's end lends only functions, and a sandbox can only call them.

    Any attribute of an object in the judge would lead, step by step, to the tests.
    """

    def __init__(self, link: Link, *, is_judge: bool = True) -> None:
        self.link, self.is_judge, self._pid = link, is_judge, os.getpid()
        self.observer = Observer()
        self.inexact: set[str] = set()  # types that did not cross whole, in either direction
        self.origin = ""  # of the references in the next message
        self._lent: dict[int, Any] = {}
        self._references: dict[int, Reference] = {}

    def describe(self, value: Any) -> list[Any] | None:
        if is_reference(value) and handle_of(value).owner is self:
            return [handle_of(value).number]
        if self.is_judge and not callable(value):
            return None
        self._lent[id(value)] = value
        return [id(value), *Description.of(value)]

    def find(self, number: Any, *parts: Any) -> Any:
        if not parts:
            return self._lent[number]
        if exactly(number, int) not in self._references:
            handle = Handle(self, number, Description.read(*parts), [])
            self._references[number] = new_reference(handle)
        origins = handle_of(self._references[number]).origins
        if self.origin not in origins and len(origins) < _MOST_ORIGINS:
            origins.append(self.origin)
        return self._references[number]

    def send(self, *message: Any) -> None:
        if os.getpid() != self._pid:  # code that calls os.fork must not leave two processes talking
            os._exit(0)
        encoder = Encoder(self)
        structure, arrays = encoder.encode([[*message], encoder.inexact])
        if self.is_judge:
            self.inexact.update(f"{GOING_IN}{kind}" for kind in encoder.inexact)
        self.link.write(_HEADER.pack(len(structure), len(arrays)) + structure + arrays)

    def receive(self) -> list[Any]:
        first, second = _HEADER.unpack(self.link.read(_HEADER.size))
        try:
            check_sizes(first, second)
            frame = Decoder(self).decode(self.link.read(first), self.link.read(second))
        except WireError:
            raise garbled() from None
        if type(frame) is not list or [*map(type, frame)] != [list, list]:
            raise garbled()
        self.inexact.update(kind[:100] for kind in frame[1][:9] if type(kind) is str)
        message: list[Any] = frame[0]
        return message

    def reply(self) -> list[Any]:
        origin = self.origin
        while True:
            self.origin = origin
            match self.receive():
                case ["done", *answer]:
                    return answer
                case ["too large"]:
                    raise Stopped(Verdict.OVER_LIMIT, "produced a value too large to send back")
                case ["call", int(number), list(args), dict(kwargs), _] if number in self._lent:
                    self.serve(number, args, kwargs, {})
                case _:
                    raise garbled()

    def answer(self, *values: Any) -> None:
        try:
            self.send("done", *values)
        except (WireError, MemoryError):
            self.send("too large")

    def allows(self, reference: Reference, operation: str) -> bool:
        return self.observer.allows(reference, operation)

    def operate(self, reference: Reference, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        """Ask a reference's owner to call it, or to do one of remote.OPERATIONS on it."""
        handle = handle_of(reference)
        carried = self.observer.before(operation)
        target, given = (
            (handle.number, args) if operation == "call" else (operation, (reference, *args))
        )
        self.send("call", target, [*given], kwargs, carried)
        self.origin = _origin(handle, operation, args)
        match self.reply():
            case [value, raised, [str(printed), str(complaints)], changed, list(warned)]:
                fault = None if raised is None else Fault.read(raised)
            case _:
                raise garbled()
        if printed:
            sys.stdout.write(printable(printed))
        if complaints and "stderr" in carried:
            sys.stderr.write(printable(complaints))
        if type(changed) is list:
            for old, new in zip(containers_in([*args, *kwargs.values()]), changed, strict=False):
                refill(old, new)
        name = handle.description.name or type(reference).__name__
        self.observer.after(operation, Call(name, args, kwargs, value, fault, changed is not None))
        for warning in map(Fault.read, warned):
            warnings.warn_explicit(warning.as_warning(), Warning, "<notebook>", 0, registry=None)
        if fault:
            raise fault.as_exception()
        return value

    def serve(
        self, target: int | str, args: list[Any], kwargs: dict[str, Any], carried: dict[str, Any]
    ) -> None:
        """Answer the call that has just been received."""
        function = OPERATIONS[target] if isinstance(target, str) else self._lent[target]
        containers = containers_in([*args[isinstance(target, str) :], *kwargs.values()])
        before, warned = self.frozen(containers), []
        complaints = Capture("stderr")
        with Capture() as printed, complaints if "stderr" in carried else nullcontext():
            try:
                with applied(carried) as warned:
                    value, fault = function(*args, **kwargs), None
            except (Stopped, GraderError):
                raise
            except BaseException as error:
                value, fault = None, [*Fault.of(error)]
        changed = None if self.frozen(containers) == before else containers
        said = [[*Fault.of(each.message)] for each in warned[:_MOST_WARNINGS]]  # type: ignore[arg-type]
        written = [printed.getvalue(), complaints.getvalue()]
        try:
            self.answer(value, fault, written, changed, said)
        except Exception as error:  # from the value's own methods, while it was being sent
            self.answer(None, [*Fault.of(error)], written, None, [])

    def frozen(self, value: Any) -> object:
        """Something that differs afterwards if `value` has been changed."""
        try:
            return Encoder(self).encode(value)
        except WireError:
            return object()


def _origin(handle: Handle, operation: str, args: tuple[Any, ...]) -> str:
    if operation == "getattr":
        return f".{args[0]}"
    suffix = "()" if operation == "call" else f"[{operation}]"
    return f"{handle.origins[0]}{suffix}"[-_LONGEST_ORIGIN:]
