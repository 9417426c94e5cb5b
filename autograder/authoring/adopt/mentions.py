"""Which files some code opens, imports or shows, as far as its text can tell."""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import normpath
from urllib.parse import unquote

_QUOTED = re.compile(r"""(?=(["'])([^"'\n]{1,300})\1)""")
_LINK = re.compile(r"""\]\(<?([^)>"\n]+)|(?:src|href)=["']?([^"'>\n]+)""")
_COMMAND = re.compile(r"(?m)^[ \t]*[%!]\w+(.+)")
_IMPORT = re.compile(r"(?m)(?:^|['\">; \t])(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., ]*)")
_BLANK_TO_FILL = re.compile(r"\{[^}]*\}|%\d*[sd]")


def named_by(code: Iterable[str], files: Mapping[str, Path]) -> set[str]:
    """With the files that the modules among them name in turn."""
    found: set[str] = set()
    pending = [*code]
    while pending:
        new = _matching({path for text in pending for path in paths_in(text)}, files) - found
        found |= new
        pending = [files[n].read_text("utf-8", "replace") for n in new if n.endswith(".py")]
    return found


def shown_by(prose: Iterable[str], files: Mapping[str, Path]) -> set[str]:
    links = (unquote(a or b).strip() for text in prose for a, b in _LINK.findall(text))
    return {normpath(link) for link in links} & files.keys()


def imported_by(code: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for text in code for module in _modules(text)} - {""}


def paths_in(code: str) -> Iterator[str]:
    words = [text for _, text in _QUOTED.findall(code)]
    words += [word for line in _COMMAND.findall(code) for word in line.split()]
    yield from (normpath(word.replace("\\\\", "/").replace("\\", "/")) for word in words)
    for package in imported_by([code]):
        yield from (f"{package}.py", package)


def _modules(code: str) -> Iterator[str]:
    for source, names in _IMPORT.findall(re.sub(r"(?m)#.*", "", code)):
        yield from [source] if source else (n.split()[0] for n in names.split(",") if n.strip())


def _matching(paths: set[str], files: Mapping[str, Path]) -> set[str]:
    """A path may be a file, a folder, or a pattern such as f"data/{year}.csv"."""
    filled = {_BLANK_TO_FILL.sub("*", path) for path in paths}
    # "*.csv" and "{name}" would take everything, private files too.
    patterns = [path for path in filled if "*" in path and re.match(r"\w[^*\s]{2,}", path)]
    return {
        name
        for name in files
        if name in paths
        or any(folder.as_posix() in paths for folder in Path(name).parents[:-1])
        or any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def listed(names: Iterable[str]) -> str:
    every = sorted(names)
    return ", ".join(every[:8]) + (f" and {len(every) - 8} more" if len(every) > 8 else "")
