"""At build time, a sealed case is watched as it runs on the solution.

It stays sealed only if it uses nothing whose state differs between the judge and the sandbox, and
that is not carried over. Of Python's own library, only the modules listed here are known to be so.
"""

import dis
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from autograder.notebook.cases import TEST_FILE
from autograder.sandbox.channel import Call, RpcChannel
from autograder.sandbox.containers import containers_in
from autograder.sandbox.remote import is_reference

_SAME_ON_BOTH_SIDES = frozenset(
    """
    abc array ast base64 binascii bisect builtins bz2 calendar cmath codecs collections
    collections_abc colorsys contextlib copy csv dataclasses datetime decimal difflib encodings enum
    fnmatch fractions frozen_importlib functools genericpath glob gzip hashlib heapq html importlib
    inspect io itertools json keyword lzma math ntpath numbers operator os pathlib pickle posix
    posixpath pprint py_warnings random re reprlib shutil sqlite3 statistics string struct tempfile
    textwrap time token tokenize traceback types typing unicodedata unittest uuid warnings xml
    zipfile zlib zoneinfo sys dis doctest graphlib logging platform secrets shlex threading
    annotationlib compression zstd
""".split()
)
_DIFFERENT = ("matplotlib.pyplot", "unittest.mock", "IPython", "psutil")
_BUILTINS = {"eval", "exec", "id", "input"}
_NAMES = {"environ", "putenv", "set_option", "option_context", "set_default_dtype"}
_NAMES |= {"addHandler", "assertLogs", "assertNoLogs", "active_count"}
_NAMES |= {"shares_memory", "may_share_memory", "get_state", "getstate", "get_rng_state"}
# In the judge, a call also takes the time of crossing, and none of its CPU time is seen.
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")
_OF_SYS = {"modules", "stdin", "stderr", "settrace", "setprofile", "getrefcount", "getsizeof"}
_LOOKING_AT_FILES = {"stat", "lstat", "access", "listdir", "scandir"}
_OPENING = {"open", "sqlite3.connect"}
_NOT_FOR_THE_CASE = ("autograder.", "linecache", "inspect")  # the last two look for source code
# Our own code and the libraries that tests may use replace these while a test runs.
_ALWAYS_REPLACED = {"stdout", "displayhook", "showwarning", "filters", "isinstance", "issubclass"}
_CALLS_COMPARED = 10  # in each case, since a look at every module takes milliseconds

_Attributes = dict[int, tuple[Any, dict[str, Any]]]  # modules and classes, by id
_watching: list["Watcher"] = []


class Watcher:
    def __init__(self, channel: RpcChannel, folder: Path) -> None:
        self.concerns: dict[str, None] = {}  # each follows "a case"
        self.uses_files = False
        self._channel, self._folder = channel, str(folder)
        self._shared: list[tuple[Any, object]] = []
        self._calls = 0
        _listen()

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._calls, self._process = 0, _process_state()
        self._attributes: _Attributes = {}  # taken only once a case could replace one
        _watching.append(self)
        sys.setprofile(self._profile)
        try:
            yield
        finally:
            sys.setprofile(None)
            _watching.pop()
            self._compare_shared()
            for owner, name, old in [*_replaced(self._attributes)]:
                setattr(owner, name, old)  # the judge has other tests to run

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For our own work in the middle of a case."""
        sys.setprofile(None)
        _watching.remove(self)
        try:
            yield
        finally:
            _watching.append(self)
            sys.setprofile(self._profile)

    def before_call(self) -> None:
        self._calls += 1
        if self._calls <= _CALLS_COMPARED:
            self._compare_shared()
            for owner, name, _ in _replaced(self._attributes):
                self.concerns[f"replaces `{owner.__name__}.{name}` for the student's code"] = None
            if self._process != _process_state():
                self.concerns["changes the folder or the recursion limit"] = None

    def after_call(self, call: Call) -> None:
        """What a call returns or is given may be part of the student's own objects."""
        if self._calls <= _CALLS_COMPARED:
            returned = containers_in([call.value])
            given = containers_in([*call.args, *call.kwargs.values()])
            kept = [*returned, *(given if returned or is_reference(call.value) else ())]
            known = [value for value, _ in self._shared]
            self._shared = [(each, self._channel.frozen(each)) for each in [*known, *kept][-50:]]
        else:
            self._shared = []

    def _compare_shared(self) -> None:
        if any(self._channel.frozen(value) != frozen for value, frozen in self._shared):
            self.concerns["changes a value that the student's code may still hold"] = None

    def _profile(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            name, module = function.__name__, function.__module__
            if name in _LOOKING_AT_FILES and module == os.name and not _is_importing(frame):
                self.note_file_use(frame)
            if self._is_test(frame):
                is_ours = frame.f_globals.get("__name__") == "reference"
                if module == "builtins" and name in _BUILTINS and not is_ours:
                    self.concerns[f"uses `{name}`"] = None
                if module == "time" and name.removesuffix("_ns") in _CLOCKS and not is_ours:
                    self.concerns["reads a clock, which would time more than the answer"] = None
                self._note_module(module)
        elif event == "call" and self._is_test(frame):
            names = {*frame.f_code.co_names}
            if _sets_attributes(frame.f_code):
                _add_attributes(self._attributes)
            for name in sorted(names & _NAMES | (names & _OF_SYS if "sys" in names else set())):
                self.concerns[f"uses `{name}`, which differs outside the notebook"] = None
        elif event == "call" and frame.f_back and self._is_test(frame.f_back):
            # Compiled libraries have no frames, so the test seems to call what they do.
            caller = frame.f_back.f_code
            if frame.f_code.co_name in (*caller.co_names, *caller.co_varnames):
                self._note_module(frame.f_globals.get("__name__"))
        elif event == "return" and self._attributes and frame.f_code.co_name == "_find_and_load":
            imported_by_the_test = frame.f_back and self._is_test(frame.f_back)
            if imported_by_the_test:
                _add_attributes(self._attributes)

    def note_file_use(self, frame: FrameType | None) -> None:
        """While a call is slow, we look at the sandbox's files. That is not the case's doing."""
        while frame and not self._is_test(frame):
            if str(frame.f_globals.get("__name__")).startswith(_NOT_FOR_THE_CASE):
                return
            frame = frame.f_back
        self.uses_files = True

    def _is_test(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        return file == TEST_FILE or file.startswith(self._folder)

    def _note_module(self, name: str | None) -> None:
        package = (name or "").partition(".")[0]
        is_known = package.lstrip("_") in _SAME_ON_BOTH_SIDES or package.startswith(("_sha", "_md"))
        if (name or "").startswith(_DIFFERENT) or (
            package in sys.stdlib_module_names and not is_known
        ):
            self.concerns[f"uses `{name}`, whose state differs outside the notebook"] = None


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        is_opening = _watching and event in _OPENING and isinstance(arguments[0], str | os.PathLike)
        if is_opening and Path(arguments[0]).absolute().is_relative_to(os.getcwd()):
            _watching[-1].note_file_use(sys._getframe(1))

    sys.addaudithook(hear)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _process_state() -> object:
    return os.getcwd(), sys.getrecursionlimit()


@cache
def _sets_attributes(code: CodeType) -> bool:
    operations = {each.opname for each in dis.get_instructions(code)}
    setting = {"STORE_ATTR", "DELETE_ATTR", "setattr", "delattr", "vars", "__dict__"}
    return code.co_name != "__init__" and not setting.isdisjoint({*operations, *code.co_names})


def _add_attributes(known: _Attributes) -> None:
    """Of every module that is not yet known, and of each class in one."""
    modules = [m for m in [*sys.modules.values()] if type(m) is ModuleType and id(m) not in known]
    values = (value for module in modules for value in [*vars(module).values()])
    for owner in [*modules, *(value for value in values if issubclass(type(value), type))]:
        if id(owner) not in known:
            known[id(owner)] = owner, dict(vars(owner))


def _replaced(before: _Attributes) -> Iterator[tuple[Any, str, Any]]:
    for owner, attributes in before.values():
        now = vars(owner)
        for name, old in attributes.items():
            if now.get(name, now) is not old and name not in _ALWAYS_REPLACED and name[:1] != "_":
                yield owner, name, old
