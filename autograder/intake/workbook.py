"""The cells of an Excel workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

lazy from openpyxl import load_workbook

from autograder.errors import InputError

MAX_UNPACKED_MB = 64
MAX_SHEETS = 50


def sheets_of(data: bytes, where: str) -> list[Iterator[list[str]]]:
    """The rows of each visible sheet, read as they are asked for."""

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_MB * 2**20:
            problem = f"Unpacked, it is larger than {MAX_UNPACKED_MB} MB."
            raise InputError(where, problem, "Keep only the sheet and columns that are needed.")
        with warnings.catch_warnings(action="ignore"):  # about styles and other parts not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise _unreadable(where) from error
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [_rows(sheet, where) for sheet in visible[:MAX_SHEETS]]


def _rows(sheet: Any, where: str) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    try:
        for values in sheet.iter_rows(values_only=True):
            yield [_text(value) for value in values]
    except Exception as error:
        raise _unreadable(where) from error


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel shows it, without the binary fraction's last digits
    return "" if value is None else str(value)


def _unreadable(where: str) -> InputError:
    problem = "This workbook is damaged, or is not an .xlsx file."
    return InputError(where, problem, "Save it from the spreadsheet as .xlsx or CSV (UTF-8).")
