"""Prepare the Disaster Response Messages corpus: fetch it, clean it and split it by seed.

Needs only the standard library. Exit status: 0 done; 2 nothing was changed.
"""

import argparse
import csv
import hashlib
import io
import re
import sys
import tempfile
import unicodedata
import urllib.request
from collections.abc import Iterable, Iterator
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

REPOSITORY = "rmunro/disaster_response_messages"
COMMIT = "1657e1c4e11acbfa56241d2b5cd627adbd989ca2"
BASE_URL = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
BLOB_IDS = {
    "disaster_response_training.csv": "a201855f62d71ac60aa23486e0891adcb8ae4798",
    "disaster_response_validation.csv": "3e89d841d14d5bcf856250abb131f679162a22f6",
    "disaster_response_test.csv": "53da32006d6ad04a793e5bcf82acbd34b2102aa3",
}
MAX_BYTES = 32 * 2**20  # The largest published file is about 6 MB.
MAX_TITLE_ROWS = 20
TIMEOUT_SECONDS = 30

SHARES = {"public/train.csv": 3, "public/dev.csv": 1, "hidden/test.csv": 1}
ABOUT = "about.txt"
CREDIT = "public/ATTRIBUTION.txt"
ATTRIBUTION = f"""\
Disaster Response Messages, published by Robert Munro and labelled by paid and volunteer
native speakers.

Source:  https://github.com/{REPOSITORY} (commit {COMMIT})
Licence: CC BY 4.0, https://creativecommons.org/licenses/by/4.0/
Cite:    Robert Munro, 2012. Processing short message communications in low-resource languages.
         PhD dissertation, Stanford University.
Changes: six columns kept; junk and repeated messages dropped; the rest split anew.

Real people wrote these messages, and many are distressing. The publisher forbids combining
them with other data to identify anyone.
"""

SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A")
SAVE_AGAIN = "Download it again, or save it from your spreadsheet as CSV UTF-8."


class DataError(Exception):
    """Says where, what is wrong and what to do."""


class Message(NamedTuple):
    message: str
    original: str
    genre: str
    event: str
    aid_related: str
    request: str

    @property
    def words(self) -> str:
        """What two repeats share, whatever their case, spacing and punctuation."""
        return " ".join(re.findall(r"\w+", self.message.casefold()))


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def download(base_url: str, name: str) -> bytes:
    url = f"{base_url.rstrip('/')}/{name}"
    remedy = "Try again, or fetch the files yourself and pass their folder with --from."
    data = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            size = int(response.headers.get("Content-Length", 0))
            while len(data) <= MAX_BYTES and (chunk := response.read(2**18)):
                data += chunk
                show_progress(name, len(data), size)
    except (OSError, HTTPException, ValueError) as error:
        raise DataError(f"{url}: The download failed ({error}). {remedy}") from error
    finally:
        if data:
            print(file=sys.stderr)
    refuse_oversize(url, len(data))
    if len(data) < size:
        raise DataError(f"{url}: Cut short after {len(data):,} of {size:,} bytes. {remedy}")
    if blob_id(bytes(data)) != BLOB_IDS[name]:
        raise DataError(f"{url}: Its checksum is not that of the published file. {remedy}")
    return bytes(data)


def show_progress(name: str, done: int, size: int) -> None:
    share = f" ({done / size:.0%})" if size else ""
    print(f"\r{name}: {done / 1000:,.0f} kB{share}", end="", file=sys.stderr, flush=True)


def refuse_oversize(where: object, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(f"{where}: Over the limit of {MAX_BYTES >> 20} MB, so not a corpus file.")


def read_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    """The corpus files in a folder, also under names such as `... (1).csv` and `.csv.txt`."""
    present = sorted(folder.iterdir()) if folder.is_dir() else []
    paths = [
        path
        for name in BLOB_IDS
        for path in present
        if path.name.lower().startswith(name.removesuffix(".csv"))
        and path.suffix.lower() in {".csv", ".tsv", ".txt"}
    ]
    if not paths:
        raise DataError(
            f"{folder}: No corpus file is there. Name a folder with any of {', '.join(BLOB_IDS)}."
        )
    for path in paths:
        refuse_oversize(path, path.stat().st_size)
        data = path.read_bytes()
        state = "as published" if blob_id(data) in BLOB_IDS.values() else "re-saved, so unverified"
        print(f"{path.name}: {state}", file=sys.stderr)
        yield str(path), data


def find_header(where: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its separator and its column names."""
    for number, line in enumerate(lines[: MAX_TITLE_ROWS + 1], start=1):
        for separator in ",;\t|":
            names = [
                re.sub(r"[ -]", "_", n.strip('" \t\r\n').lower()) for n in line.split(separator)
            ]
            if all(names.count(column) == 1 for column in Message._fields):
                return number, separator, names
    columns = ", ".join(Message._fields)
    raise DataError(f"{where}: No header names each of {columns} once. {SAVE_AGAIN}")


def parse(where: str, data: bytes) -> Iterator[Message]:
    try:
        text = unicodedata.normalize("NFC", data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise DataError(f"{where}: The text is not UTF-8. {SAVE_AGAIN}") from error
    lines = io.StringIO(text, newline=None).readlines()
    start, separator, names = find_header(where, lines)
    rows = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if any(cell.strip() for cell in row):
                yield to_message(names, row)
    except (csv.Error, ValueError) as error:
        line = start + rows.line_num
        raise DataError(f"{where}, line {line}: Damaged row ({error}). {SAVE_AGAIN}") from error


def to_message(names: list[str], row: list[str]) -> Message:
    if len(row) != len(names):
        raise ValueError(f"{len(row)} cells under {len(names)} columns")
    cells = {column: row[names.index(column)].strip() for column in Message._fields}
    for label in ("aid_related", "request"):
        if not re.fullmatch(r"[01]([.,]0+)?", cells[label]):
            raise ValueError(f"{label} is {cells[label][:40]!r}, not 0 or 1")
        cells[label] = cells[label][0]
    return Message(**{column: "" if is_filler(text) else text for column, text in cells.items()})


def is_filler(text: str) -> bool:
    return text == "NULL" or SPREADSHEET_ERROR.fullmatch(text) is not None


def clean(messages: Iterable[Message]) -> list[Message]:
    """Drop messages with no letter in them, and all but the first of each repeat."""
    first: dict[str, Message] = {}
    for message in messages:
        if any(character.isalpha() for character in message.message):
            first.setdefault(message.words, message)
    return list(first.values())


def split(messages: Iterable[Message], seed: int) -> dict[str, list[Message]]:
    """Place each message by its own hash, so that adding a file never hides a public message."""
    slots = [part for part, share in SHARES.items() for _ in range(share)]
    parts: dict[str, list[Message]] = {part: [] for part in SHARES}
    hashed = ((hashlib.sha256(f"{seed} {m.words}".encode()).digest(), m) for m in messages)
    for digest, message in sorted(hashed):
        parts[slots[int.from_bytes(digest) % len(slots)]].append(message)
    for part, members in parts.items():
        if len({message.aid_related for message in members}) < 2:
            raise DataError(
                f"{part}: Too few messages to hold both labels. Use whole corpus files."
            )
    return parts


def refuse_foreign_files(out: Path) -> None:
    """The folder is replaced whole, so it may hold nothing that this script did not write."""
    if out.is_file():
        raise DataError(f"{out}: This is a file. Name a folder for --out.")
    ours = {out / name for name in (*SHARES, ABOUT, CREDIT)}
    for path in out.rglob("*"):
        if not path.is_dir() and path not in ours and path.name not in {".DS_Store", "Thumbs.db"}:
            raise DataError(f"{path}: Preparing the data would delete this. Move it elsewhere.")


def write(folder: Path, parts: dict[str, list[Message]]) -> None:
    for part, messages in parts.items():
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        with (folder / part).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([Message._fields, *messages])
    total = sum(map(len, parts.values()))
    about = f"Disaster Response Messages (Robert Munro, CC BY 4.0): {total:,} real messages.\n"
    (folder / ABOUT).write_text(about, encoding="utf-8", newline="\n")
    (folder / CREDIT).write_text(ATTRIBUTION, encoding="utf-8", newline="\n")


def install(out: Path, parts: dict[str, list[Message]]) -> None:
    """Write beside `out` and swap, so that a failure leaves the earlier data whole."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        write(new, parts)
        try:
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)


def prepare(out: Path, seed: int, source: Path | None, base_url: str) -> str:
    refuse_foreign_files(out)
    files = read_folder(source) if source else ((n, download(base_url, n)) for n in BLOB_IDS)
    pooled = [message for where, data in files for message in parse(where, data)]
    kept = clean(pooled)
    parts = split(kept, seed)
    install(out, parts)
    sizes = ", ".join(f"{len(members):,} {Path(part).stem}" for part, members in parts.items())
    return f"Kept {len(kept):,} of {len(pooled):,} messages (the rest: junk, repeats): {sizes}."


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the data folder to write")
    parser.add_argument("--seed", type=int, required=True, help="decides the split")
    parser.add_argument("--from", type=Path, dest="source", help="a folder with corpus files")
    parser.add_argument("--base-url", default=BASE_URL, help="a mirror of the three files")
    options = parser.parse_args(arguments)
    try:
        print(prepare(options.out.resolve(), options.seed, options.source, options.base_url))
    except (DataError, OSError) as error:
        print(f"{error}\nNo data was changed.", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
