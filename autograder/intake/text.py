"""Bytes as text."""

import logging
from dataclasses import dataclass

lazy from bs4 import UnicodeDammit


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    encoding: str
    bom: bytes


def decode(data: bytes) -> Decoded:

    logging.getLogger("bs4.dammit").disabled = True  # a damaged file is reported by its name
    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    bom = data[: len(data) - len(read.markup)]
    return Decoded(read.unicode_markup or "", read.original_encoding or "utf-8", bom)
