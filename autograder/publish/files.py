"""Writing results so that nobody ever opens half a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import TextIO

from autograder.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the place of `path` once it is complete."""
    draft = path.with_name(f".{token_hex(8)}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            yield file
        try:
            draft.replace(path)
        except PermissionError as error:  # Windows, while a spreadsheet has it open
            raise InputError(
                str(path),
                "This file cannot be replaced, perhaps because another program has it open.",
                "Close it and run the command again. The gradebook has lost nothing.",
            ) from error
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
