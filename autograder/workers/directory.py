"""A judge's temporary folder and warm parents, which last for many submissions."""

import os
import shutil
import socket
import sys
from pathlib import Path

from autograder.model.course import MANIFEST
from autograder.sandbox.faults import GraderError
from autograder.sandbox.modes import Mode, can_fork
from autograder.sandbox.process import Parent
from autograder.sandbox.scratch import Scratch
from autograder.sandbox.settings import Settings
from autograder.workers.protocol import Opening

_USER_IDS = range(20_000, 60_000)  # within the 65,536 that a rootless container maps


class Workshop:
    def __init__(self, opening: Opening, home: Path) -> None:
        self._opening, self._home = opening, home
        self._parents: dict[tuple[str, ...], Parent] = {}
        self.public = self._home / "public"
        self.public.mkdir()
        for name in opening.course.files:
            (self.public / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(opening.public, name), self.public / name)
        self._user = self._reserve_user() if opening.mode is Mode.USER_ID else None
        if self._user is not None:
            self._home.chmod(0o711)
            for path in [self.public, *self.public.rglob("*")]:
                path.chmod(0o755)
        self.scratch = Scratch(
            self._home / "scratch", self.public, opening.course.files, self._user
        )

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

    def enter_staff_folder(self) -> dict[str, Path]:
        """Give tests the files that they would have under otter, and return the staff's own."""
        desk = self._home / "judge"
        desk.mkdir(mode=0o700)
        staff = Path(self._opening.staff or desk)
        files = {p.relative_to(staff).as_posix(): p for p in staff.rglob("*") if p.is_file()}
        for name, path in (
            {n: self.public / n for n in self._opening.course.files} | files
        ).items():
            (desk / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, desk / name)
        # A rebuild during a batch must not pair the old cases with the new reference.
        manifest = staff.with_name(MANIFEST)
        if manifest.exists() and self._opening.course.fingerprint not in manifest.read_text(
            "utf-8"
        ):
            raise GraderError("The course was rebuilt while it was being graded.")
        os.chdir(desk)
        sys.path.insert(0, str(desk))
        return {name: desk / name for name in files}

    def parent(self, imports: tuple[str, ...]) -> Parent:
        if imports not in self._parents:
            opening = self._opening
            settings = Settings(
                str(self._home),
                str(self.public),
                str(self.scratch.folder),
                opening.mode,
                opening.course.limits,
                imports,
                opening.private,
                self._user or 0,
            )
            if can_fork():
                from autograder.sandbox.forked import WarmParent

                self._parents[imports] = WarmParent(settings, self.scratch)
            else:
                from autograder.sandbox.spawned import ColdParent

                self._parents[imports] = ColdParent(settings, self.scratch)
        return self._parents[imports]

    def close(self) -> None:
        for parent in self._parents.values():
            parent.close()
