"""otter's markers, and what looks like an attempt at one."""

import io
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches

BLOCK_MARKERS = (
    "ASSIGNMENT CONFIG",
    *(
        f"{edge} {block}"
        for edge in ("BEGIN", "END")
        for block in ("QUESTION", "SOLUTION", "PROMPT", "TESTS")
    ),
)


def resembles(text: str, markers: Sequence[str]) -> str:
    """The marker that `text` is, give or take case, spacing and a slip of the fingers."""
    letters = re.sub(r"[^A-Z]", "", text.upper())
    # The same first letter keeps "resolution" and "forbidden" out.
    known = {marker.replace(" ", ""): marker for marker in markers if marker[0] == letters[:1]}
    near = get_close_matches(letters, known, n=1, cutoff=0.83)
    return known[near[0]] if near else ""


def tokens(source: str) -> Iterator[tokenize.TokenInfo]:
    """As far as they can be read. Indentation is dropped, because a stub's is often broken."""
    flat = "\n".join(line.lstrip() for line in source.split("\n"))
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(flat).readline)


def comments(source: str) -> Iterator[tuple[str, bool]]:
    """Each line's last comment, and whether it has the line to itself."""
    for line in source.split("\n"):
        if found := re.search(r"#+[^#]+#*\s*$", line):
            yield found[0].strip(), not line[: found.start()].strip()


def without_markers(source: str) -> str:
    """A solution cell as a student would have written it."""
    source = re.sub(r"(?ms)^[^\n]*# BEGIN PROMPT[ \t]*$.*?# END PROMPT[ \t]*$\n?", "", source)
    source = re.sub(r"(?m)^[ \t]*# (BEGIN|END) SOLUTION.*\n?", "", source)
    return re.sub(r"(?m)[ \t]*# ?(END )?SOLUTION.*$", "", source).rstrip()
