"""Read CSV files and workbooks as people save them, and make text safe to write into one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

from autograder.errors import InputError
from autograder.intake.text import decode
from autograder.intake.workbook import sheets_of

MAX_TABLE_MB = 64
MAX_ROWS = 200_000
MAX_COLUMNS = 16_384  # what Excel holds
MAX_CELLS = 10_000_000
_MAX_EMPTY_ROWS = 2**20  # Excel may save every row that it has
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # rows
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")
_NUMBER = re.compile(r"[+-]?(\d{1,15}([.,]\d{0,20})?|[.,]\d{1,20})(E[+-]0\d)?", re.ASCII)
_FULL_WIDTH = {code + 0xFEE0: code for code in b"0123456789.,"}  # from an East Asian keyboard
_SAVE_AGAIN = "Save it from the spreadsheet as .xlsx or CSV (UTF-8)."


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

    @property
    def notes(self) -> list[str]:
        """A file with no mark of its encoding could be in several, so the guess is named."""
        cells = (cell for row in self.rows for cell in row.cells if not cell.isascii())
        if self.bom or self.encoding == "utf-8" or not (example := next(cells, "")):
            return []
        return [
            f"{self.where} is not in UTF-8. It was read as {self.encoding}, which gives "
            f"{example[:60]!r}. If that is wrong: {_SAVE_AGAIN}"
        ]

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
    text = text.strip().translate(_FULL_WIDTH)
    return Fraction(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def check_csv_name(path: Path) -> None:
    if path.suffix.lower() in (".xlsx", ".ods"):
        problem = "The sheet is written as CSV, which would not open under this name."
        raise InputError(str(path), problem, f"Name it {path.stem}.csv.")


def read_table(path: Path, headings: Iterable[str] = ()) -> Table:
    """The header is the row that has most of `headings`, or else the first of full width.

    The same test picks a workbook's sheet and a text file's separator.
    """
    data, where, known = table_bytes(path), str(path), frozenset(map(heading, headings))
    if data.startswith(b"PK\x03\x04"):
        sheets = [_filled(enumerate(sheet, 1), where) for sheet in sheets_of(data, where)]
        tops = [(list(islice(rows, _HEADER_WITHIN)), rows) for rows in sheets]
        top, rest = max(tops, key=lambda each: _header(each[0], known)[0], default=([], iter(())))
        return _table(where, chain(top, rest), _header(top, known)[1], "")
    decoded = decode(data)
    text = re.sub(r"\Asep=.(?=[\r\n])", "", decoded.text)  # a hint for Excel
    if "\0" in text:
        raise InputError(where, "This is neither a CSV file nor an .xlsx workbook.", _SAVE_AGAIN)
    found = {separator: _header(_top(text, separator), known) for separator in _SEPARATORS}
    separator = max(found, key=lambda separator: found[separator][0])
    if text.count(separator) > MAX_CELLS:
        raise _too_large(where)
    rows = _filled(_lines(text, separator, where), where)
    table = _table(where, rows, found[separator][1], separator)
    return replace(
        table,
        separator=separator,
        newline="\r\n" if "\r" in text else "\n",
        quote_all=separator.join(f'"{cell}"' for cell in table.header) in text,
        encoding=decoded.encoding,
        bom=decoded.bom,
    )


def _table(where: str, filled: Iterable[Row], header_line: int, separator: str) -> Table:
    rows = [row for row in filled if row.line >= header_line]
    if not rows:
        raise InputError(where, "The file is empty.", "Check that it was saved.")
    header = rows[0].cells
    if len(header) > MAX_COLUMNS or len(header) * len(rows) > MAX_CELLS:  # short rows are filled up
        raise _too_large(where)
    for row in rows if separator else ():
        if any(cell.strip() for cell in row.cells[len(header) :]):
            raise InputError(
                f"{where}, line {row.line}",
                "This row has more cells than the header, so its columns may have shifted.",
                f"Put quotation marks around any cell that holds {separator!r}.",
            )
    padded = (Row(r.line, r.cells + ("",) * (len(header) - len(r.cells))) for r in rows[1:])
    return Table(where, header, tuple(row for row in padded if row.cells != header))


def table_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_MB * 2**20 + 1)
    except OSError as error:
        problem = f"It cannot be read ({error.strerror})."
        raise InputError(str(path), problem, "Check the path.") from error
    if len(data) > MAX_TABLE_MB * 2**20:
        problem = f"It is larger than {MAX_TABLE_MB} MB."
        raise InputError(str(path), problem, "Keep only the columns that are needed.")
    return data


def _filled(lines: Iterable[tuple[int, list[str]]], where: str) -> Iterator[Row]:
    filled = size = 0
    for count, (line, cells) in enumerate(lines, 1):
        is_filled = any(map(str.strip, cells))
        filled += is_filled
        size += len(cells) - 1
        if filled > MAX_ROWS or count - filled > _MAX_EMPTY_ROWS or size > MAX_CELLS:
            raise _too_large(where)
        if is_filled:
            yield Row(line, tuple(cells))


def _lines(text: str, separator: str, where: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_TABLE_MB * 2**20)  # Moodle puts a whole online text in one cell
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=f'{separator} "' in text,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        # Read leniently, an unclosed quotation mark would swallow the rows after it.
        problem = f"This row cannot be read ({error})."
        remedy = f"Check its quotation marks. {_SAVE_AGAIN}"
        raise InputError(f"{where}, line {line}", problem, remedy) from error


def _too_large(where: str) -> InputError:
    problem = f"It has more than {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells."
    return InputError(where, problem, "Keep only the rows and columns that are needed.")


def _top(text: str, separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(InputError):  # the wrong separator, or a fault that the full reading will name
        rows.extend(islice(_filled(_lines(text[: 2**20], separator, ""), ""), _HEADER_WITHIN))
    return rows


def _header(rows: Sequence[Row], known: frozenset[str]) -> tuple[tuple[int, int], int]:
    """How much the best of these rows looks like the header, and its line."""
    if not rows:
        return (0, 0), 0
    width = max(Counter(len(row.cells) for row in rows).items(), key=lambda n: n[::-1])[0]

    def fit(row: Row) -> tuple[int, bool]:
        filled = [cell for cell in row.cells if cell.strip()]
        return len(known.intersection(map(heading, filled))), 2 * len(filled) > width

    best = max(rows, key=fit)
    return (fit(best)[0], min(width, len(best.cells))), best.line
