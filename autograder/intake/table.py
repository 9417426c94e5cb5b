"""Read CSV files as spreadsheets save them, and make text safe to write into one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.text import decode

MAX_TABLE_MB = 64
MAX_ROWS = 200_000
MAX_COLUMNS = 16_384  # what Excel holds
MAX_CELLS = 10_000_000
_MAX_EMPTY_ROWS = 2**20  # Excel may save every row that it has
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # rows
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d{0,20})?|[.,]\d{1,20})", re.ASCII)
_SAVE_AS_CSV = "Save it from the spreadsheet as CSV (UTF-8)."


@dataclass(frozen=True, slots=True)
class Row:
    line: int  # in the file, from 1
    cells: tuple[str, ...]  # as written; at least as many as the header has

    def get(self, column: int | None) -> str:
        """A cell's text, trimmed and without the guard that `as_text` adds."""
        text = "" if column is None else self.cells[column].strip()
        if text.startswith('="') and text.endswith('"'):  # Excel's way to keep leading zeros
            return text[2:-1]
        return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text


@dataclass(frozen=True, slots=True)
class Table:
    where: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]  # without empty ones
    separator: str = ","
    newline: str = "\r\n"
    quote_all: bool = False
    encoding: str = "utf-8"
    bom: bytes = b""

    def column(self, *names: str) -> int | None:
        """The column of the first of these names, whatever its case, spaces and punctuation."""
        headings = [heading(cell) for cell in self.header]
        return next((headings.index(n) for n in map(heading, names) if n in headings), None)

    def written(self, rows: Iterable[Sequence[str]]) -> bytes:
        """A file of these rows, in the form that this table came in."""
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.separator,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quote_all else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        return self.bom + text.getvalue().encode(self.encoding if self.bom else "utf-8")


def heading(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def as_text(text: str) -> str:
    """A CSV cell that no spreadsheet will run as a formula."""
    return "'" + text if text.startswith(_FORMULA) else text


def read_number(text: str) -> Fraction | None:
    """Points with either decimal mark. None for anything else."""
    text = text.strip()
    return Fraction(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_table(path: Path, headings: Iterable[str] = ()) -> Table:
    """The header is the row that has most of `headings`, or else the first of full width."""
    decoded = decode(_read_bytes(path))
    text = re.sub(r"\Asep=.(?=[\r\n])", "", decoded.text)  # a hint for Excel
    if "\0" in text:
        raise InputError(str(path), "This is not a CSV file.", _SAVE_AS_CSV)
    known = frozenset(map(heading, headings))
    _, separator, line = max(
        (_best_header(text, separator, known) for separator in _SEPARATORS),
        key=lambda found: found[0],
    )
    if text.count(separator) > MAX_CELLS:
        raise _too_large(str(path))
    rows = [row for row in _rows(text, separator, str(path)) if row.line >= line]
    if not rows:
        raise InputError(str(path), "The file is empty.", "Check that it was saved.")
    header = rows[0].cells
    if len(header) > MAX_COLUMNS or len(header) * len(rows) > MAX_CELLS:  # short rows are filled up
        raise _too_large(str(path))
    for row in rows:
        if any(cell.strip() for cell in row.cells[len(header) :]):
            raise InputError(
                f"{path}, line {row.line}",
                "This row has more cells than the header, so its columns may have shifted.",
                f"Put quotation marks around any cell that holds {separator!r}.",
            )
    return Table(
        where=str(path),
        header=header,
        rows=tuple(
            Row(row.line, row.cells + ("",) * (len(header) - len(row.cells)))
            for row in rows[1:]
            if row.cells != header
        ),
        separator=separator,
        newline="\r\n" if "\r" in text else "\n",
        quote_all=separator.join(f'"{cell}"' for cell in header) in text,
        encoding=decoded.encoding,
        bom=decoded.bom,
    )


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_MB * 2**20 + 1)
    except OSError as error:
        problem = f"It cannot be read ({error.strerror})."
        raise InputError(str(path), problem, "Check the path.") from error
    if len(data) > MAX_TABLE_MB * 2**20:
        problem = f"It is larger than {MAX_TABLE_MB} MB."
        raise InputError(str(path), problem, "Keep only the columns that are needed.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(str(path), "This is a workbook, not a CSV file.", _SAVE_AS_CSV)
    return data


def _rows(text: str, separator: str, where: str) -> Iterable[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=f'{separator} "' in text,
        strict=True,
    )
    line, filled = 1, 0
    try:
        for count, cells in enumerate(reader, 1):
            is_filled = any(map(str.strip, cells))
            filled += is_filled
            if filled > MAX_ROWS or count - filled > _MAX_EMPTY_ROWS:
                raise _too_large(where)
            if is_filled:
                yield Row(line, tuple(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        # Read leniently, an unclosed quotation mark would swallow the rows after it.
        problem = f"This row cannot be read ({error})."
        remedy = f"Check its quotation marks. {_SAVE_AS_CSV}"
        raise InputError(f"{where}, line {line}", problem, remedy) from error


def _too_large(where: str) -> InputError:
    problem = f"It has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
    return InputError(where, problem, "Keep only the rows and columns that are needed.")


def _best_header(
    text: str, separator: str, known: frozenset[str]
) -> tuple[tuple[int, int], str, int]:
    """How well this separator fits, and the line of the header under it."""
    rows: list[Row] = []
    try:
        for row in _rows(text[: 2**20], separator, ""):
            rows.append(row)
            if len(rows) == _HEADER_WITHIN:
                break
    except InputError:
        pass  # the wrong separator, or a fault that reading the whole file will name
    if not rows:
        return (0, 0), separator, 0
    width = max(Counter(len(row.cells) for row in rows).items(), key=lambda n: n[::-1])[0]

    def fit(row: Row) -> tuple[int, bool]:
        filled = [cell for cell in row.cells if cell.strip()]
        return len(known.intersection(map(heading, filled))), 2 * len(filled) > width

    best = max(rows, key=fit)
    return (fit(best)[0], min(width, len(best.cells))), separator, best.line
