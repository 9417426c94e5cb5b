"""A judge process's temporary folder and warm parents, which last for many submissions."""

import os
import shutil
import socket
import sys
from pathlib import Path

from autograder.judge.course_files import CourseFiles
from autograder.model.course import MANIFEST
from autograder.notebook.downloads import serve_downloads
from autograder.sandbox.faults import GraderError
from autograder.sandbox.modes import Mode, can_fork
from autograder.sandbox.process import Parent
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.settings import Settings
from autograder.workers.protocol import CourseBundle

_USER_IDS = range(20_000, 60_000)  # within the 65,536 that a rootless container maps
_MOST_PARENTS = 4  # each holds its own copy of the libraries


class WorkerDirectory:
    def __init__(self, bundle: CourseBundle, path: Path) -> None:
        self._bundle, self.path = bundle, path
        self.walls_in_parents = bundle.mode is Mode.NAMESPACES
        self._parents: dict[tuple[tuple[str, ...], bytes], Parent] = {}
        self.public = path / "public"
        self.public.mkdir(mode=0o700)
        names = bundle.course.files
        _copy({name: Path(str(bundle.public), name) for name in names}, self.public)
        self._user = self._reserve_user() if bundle.mode is Mode.USER_ID else None
        if self._user is not None:
            path.chmod(0o711)
        scratch, mounts = path / "scratch", set[str]()
        if bundle.mode is Mode.NAMESPACES:
            from autograder.sandbox.namespaces import mount_points

            mounts = mount_points(scratch)
        self.scratch = Scratch(scratch, self.public, names, self._user, mounts)

    def _reserve_user(self) -> int:
        """An abstract socket is a lock that every run on the machine sees and no crash leaves."""
        self._reservation = socket.socket(socket.AF_UNIX)
        for offset in range(len(_USER_IDS)):
            user = _USER_IDS[(os.getpid() + offset) % len(_USER_IDS)]
            try:
                self._reservation.bind(f"\0triage-user-{user}")
            except OSError:
                continue
            return user
        raise GraderError("No user id is free for a sandbox.")

    def enter_test_folder(self) -> CourseFiles:
        """Change to a folder that holds the files that tests would have under otter."""
        folder, course = self.path / "judge", self._bundle.course
        folder.mkdir(mode=0o700)
        source = Path(str(self._bundle.staff) or folder)
        staff = {p.relative_to(source).as_posix(): p for p in source.rglob("*") if p.is_file()}
        files = {name: self.public / name for name in course.files} | staff
        _copy(files, folder)
        # A rebuild during a batch must not pair the old cases with the new reference.
        manifest = source.with_name(MANIFEST)
        if manifest.exists() and course.fingerprint not in manifest.read_text("utf-8"):
            raise GraderError("The course was rebuilt while it was being graded.")
        os.chdir(folder)
        serve_downloads(str(folder))
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = False  # these modules are imported afresh for every question
        modules = frozenset(module_name(name) for name in files if name.endswith(".py"))
        own = {name: folder / name for name in staff}
        return CourseFiles(folder, own, modules - sys.modules.keys())

    def parent(self, imports: tuple[str, ...], opening: bytes = b"") -> Parent:
        """The one with these libraries. It may take the place of the one longest unused."""
        key = imports, opening
        is_warm = key in self._parents
        self._parents[key] = self._parents.pop(key) if is_warm else self._start_parent(*key)
        plain = [each for each in self._parents if not each[1]]
        for unused in plain[:-_MOST_PARENTS]:
            self._parents.pop(unused).close()
        return self._parents[key]

    def parent_after(self, imports: tuple[str, ...], opening: bytes) -> Parent:
        """One that has run some of the handout, which is safe only if it is walled in.

        It is waited for, so that no sandbox can change the files while it reads them.
        """
        assert self.walls_in_parents
        self.scratch.fill(self._bundle.course.starters)
        parent = self.parent(imports, opening)
        parent.start({}).close()
        return parent

    def _start_parent(self, imports: tuple[str, ...], opening: bytes) -> Parent:
        bundle = self._bundle
        settings = Settings(
            program="autograder.notebook",
            directory=str(self.path),
            scratch=str(self.scratch.folder),
            mode=bundle.mode,
            limits=bundle.course.limits,
            imports=imports,
            private=bundle.private,
            largest_file=self.scratch.largest_file,
            user=self._user or 0,
            opening=opening,
        )
        if can_fork():
            from autograder.sandbox.forked import WarmParent

            return WarmParent(settings, self.scratch)
        from autograder.sandbox.spawned import ColdParent

        return ColdParent(settings, self.scratch)

    def close(self) -> None:
        for parent in self._parents.values():
            parent.close()


def module_name(file: str) -> str:
    """What a file is imported as, or its top folder."""
    return file.partition("/")[0].removesuffix(".py")


def _copy(files: dict[str, Path], folder: Path) -> None:
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
