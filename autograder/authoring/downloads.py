"""What a course's notebooks fetch from the web, kept in the course folder under downloads/."""

import logging
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from urllib.request import Request, urlopen

from autograder import __version__
from autograder.config import Config
from autograder.errors import CourseError
from autograder.model.files import Files, read_files, write_files
from autograder.notebook.downloads import FOLDER, TYPE_SUFFIX, file_for
from autograder.sandbox.obstacles import NETWORK

MAX_DOWNLOADS = 500
MAX_DOWNLOADS_MB = 1024

_LOG = logging.getLogger(__name__)
_PUBLIC, _HIDDEN = "public", "hidden"  # the second is for what only hidden cases fetch
_PATIENCE_SECONDS = 60


def stored_downloads(config: Config, *, hidden: bool) -> Files:
    """By their paths in a sandbox."""
    return read_files(config.downloads / (_HIDDEN if hidden else _PUBLIC), FOLDER)


class Downloader:
    def __init__(self, config: Config) -> None:
        self.fetched: Files = {}  # by their paths in a sandbox
        self.failures: dict[str, str] = {}  # a sentence, by address
        self._folder = config.downloads

    def fetch(self, obstacles: Iterable[str], *, hidden: bool = False) -> bool:
        """Store the addresses that a sandbox lacked. Returns whether any is new."""
        before = len(self.fetched)
        for obstacle in obstacles:
            kind, _, url = obstacle.partition(" ")
            if kind != NETWORK or not url.startswith(("http://", "https://")):
                continue
            if url not in self.failures and f"{FOLDER}/{file_for(url)}" not in self.fetched:
                self._fetch(url, self._folder / (_HIDDEN if hidden else _PUBLIC))
        return len(self.fetched) > before

    def _fetch(self, url: str, folder: Path) -> None:
        _LOG.info("Downloading %s", url)
        room = MAX_DOWNLOADS_MB * 2**20 - sum(map(len, self.fetched.values()))
        request = Request(url, headers={"User-Agent": f"Triage/{__version__}"})
        try:
            with urlopen(request, timeout=_PATIENCE_SECONDS) as response:
                kind, body = response.headers.get("Content-Type", ""), response.read(room + 1)
                if len(body) <= room and response.length:
                    raise OSError("it was cut short")
        except (OSError, ValueError, HTTPException) as error:
            self.failures[url] = f"{url} could not be downloaded ({error})."
            return
        if len(body) > room or len(self.fetched) == 2 * MAX_DOWNLOADS:
            problem = f"The course downloads over {MAX_DOWNLOADS} files or {MAX_DOWNLOADS_MB} MB."
            raise CourseError(url, problem, "Give the notebook less data, as files of the course.")
        # The body comes last, since a download counts as stored once that is there.
        files = {file_for(url) + TYPE_SUFFIX: kind.encode("latin-1"), file_for(url): body}
        write_files(folder, {f"{name}.part": data for name, data in files.items()})
        for name in files:
            (folder / f"{name}.part").replace(folder / name)
        self.fetched |= {f"{FOLDER}/{name}": data for name, data in files.items()}
