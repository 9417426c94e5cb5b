"""`!wget URL` and `!curl -O URL`, as Colab notebooks fetch their data, from stored downloads."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from autograder.notebook.downloads import Downloads

_COMMAND = re.compile(r"""(?<![\w./-])(wget|curl)((?:[ \t]+(?:"[^"]*"|'[^']*'|[^\s;&|<>])+)+)""")


def with_stored_downloads(line: str, downloads: Downloads) -> str:
    """The shell command, with a copy in place of each download that the course has."""

    def copy(match: re.Match[str]) -> str:
        try:
            program, words = match[1], shlex.split(match[2])
        except ValueError:
            return match[0]
        urls = [word for word in words if re.match(r"https?://", word)]
        stored = [downloads.find(url) for url in urls]
        if not urls:
            return match[0]
        if not all(stored):
            return "false"  # the real program would go on retrying until it was stopped
        pairs = zip(urls, stored, strict=True)
        return f"{{ {' && '.join(_copy(program, words, url, str(path)) for url, path in pairs)}; }}"

    return _COMMAND.sub(copy, line)


def _copy(program: str, words: Sequence[str], url: str, stored: str) -> str:
    name = unquote(urlsplit(url).path.rpartition("/")[2]) or "index.html"
    if program == "wget":
        folder = _option(words, "P", "--directory-prefix") or "."
        target = _option(words, "O", "--output-document") or f"{folder}/{name}"
    else:
        keeps_name = any(re.fullmatch(r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name", w) for w in words)
        target = _option(words, "o", "--output") or (name if keeps_name else "-")
    if target == "-":
        return f"cat {shlex.quote(stored)}"
    parent = shlex.quote(str(PurePosixPath(target).parent))
    return f"mkdir -p {parent} && cat {shlex.quote(stored)} > {shlex.quote(target)}"


def _option(words: Sequence[str], letter: str, long: str) -> str:
    """Its value, whether that is the next word or is joined on, as in `-qO-`."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if found := re.fullmatch(rf"-[a-zA-Z]*?{letter}(.*)|{long}(?:=(.*))?", word):
            return found[1] or found[2] or following
    return ""
