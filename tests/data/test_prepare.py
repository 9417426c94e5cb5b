import csv
import io
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from data import prepare

TRAINING, VALIDATION, TEST = prepare.BLOB_IDS
HEADER = ["id", "message", "original", "genre", "request", "aid_related", "event", "date_haiti"]


def row(message, label=1):
    return [7, message, "dlo; manjé", "direct", 0, label, "NULL", "NULL"]


def rows(name):
    return [row(f'{name} says "water, please" {n}', n % 2) for n in range(100)]


def table(body, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *body])
    return text.getvalue().encode()


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def messages(folder, parts=prepare.SHARES):
    texts = ((folder / part).read_text(encoding="utf-8") for part in parts)
    return [record for text in texts for record in csv.DictReader(io.StringIO(text))]


def run(out, *options, seed=1):
    return prepare.main(["--out", str(out), "--seed", str(seed), *map(str, options)])


@pytest.fixture
def folder_of(tmp_path_factory):
    def make(files):
        folder = tmp_path_factory.mktemp("corpus")
        for name, data in files.items():
            (folder / name).write_bytes(data)
        return folder

    return make


@pytest.fixture
def out(tmp_path, folder_of):
    """A data folder from an earlier run."""
    assert run(tmp_path / "out", "--from", folder_of({TEST: table(rows(TEST))})) == 0
    return tmp_path / "out"


@pytest.fixture
def refusal(out, capsys):
    """Runs the script, checks that it fails and harms nothing, and gives its message."""

    def refused(*options):
        before = contents(out)
        assert run(out, *options, seed=2) == 2
        assert contents(out) == before
        assert list(out.parent.iterdir()) == [out]
        return capsys.readouterr().err

    return refused


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        data = self.server.files.get(self.path[1:])
        if data is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: self.server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    """A local server whose three files stand as the published ones."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {name: table(rows(name)) for name in prepare.BLOB_IDS}
        server.cut = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        ids = {name: prepare.blob_id(data) for name, data in server.files.items()}
        monkeypatch.setattr(prepare, "BLOB_IDS", ids)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_shows_progress_and_equals_the_same_files_in_a_folder(
    mirror, out, tmp_path, folder_of, capsys
):
    assert run(out, "--base-url", mirror.url) == 0
    assert capsys.readouterr().err.count("(100%)") == 3

    run(tmp_path / "local", "--from", folder_of(mirror.files))
    assert contents(out) == contents(tmp_path / "local")
    assert len(messages(out)) == 300


def test_a_cut_download_is_refused(mirror, refusal):
    mirror.cut = 1000
    assert "Cut short after 1,000 of" in refusal("--base-url", mirror.url)


def test_an_altered_download_is_refused(mirror, refusal):
    mirror.files[TEST] = mirror.files[TEST].replace(b"water", b"wafer", 1)
    assert f"{TEST}: Its checksum" in refusal("--base-url", mirror.url)


def test_a_missing_download_names_the_other_way(mirror, refusal):
    del mirror.files[VALIDATION]
    message = refusal("--base-url", mirror.url)
    assert "404" in message
    assert "--from" in message


def test_an_oversized_file_is_refused(mirror, refusal, folder_of, monkeypatch):
    monkeypatch.setattr(prepare, "MAX_BYTES", 100)
    assert "Over the limit" in refusal("--base-url", mirror.url)
    assert "Over the limit" in refusal("--from", folder_of(mirror.files))


CLEAN = table(rows(TEST))
RESAVED = {
    "BOM": b"\xef\xbb\xbf" + CLEAN,
    "CRLF": table(rows(TEST), lineterminator="\r\n"),
    "semicolons": table(rows(TEST), delimiter=";"),
    "tabs": table(rows(TEST), delimiter="\t"),
    "all quoted": table(rows(TEST), quoting=csv.QUOTE_ALL),
    "header case": table(rows(TEST), [name.replace("_", " ").title() for name in HEADER]),
    "title and empty rows": b"Messages,,\n\n" + CLEAN + b",,,,,,,\n\n",
    "decomposed accents": CLEAN.replace("é".encode(), "e\u0301".encode()),
    "sorted": table(reversed(rows(TEST))),
    "decimal labels": CLEAN.replace(b",1,NULL", b",1.0,NULL"),
}


@pytest.mark.parametrize("how", RESAVED)
def test_a_resaved_file_gives_the_same_data(how, out, tmp_path, folder_of):
    source = folder_of({"Disaster_Response_Test (1).CSV": RESAVED[how]})
    assert run(tmp_path / "again", "--from", source) == 0
    assert contents(tmp_path / "again") == contents(out)


DAMAGED = {
    "No header": b"<html>Not found</html>",
    "not UTF-8": CLEAN.decode().encode("utf-16"),
    "line 101: Damaged row (6 cells": CLEAN[: -len(",NULL,NULL\n")],
    "line 102: Damaged row (unexpected end": CLEAN + b'8,"cut in the mid',
    "aid_related is 'maybe'": table([row("water", "maybe")]),
    "Too few messages": table([row("water")]),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_file_is_refused_with_its_cause(cause, refusal, folder_of):
    assert cause in refusal("--from", folder_of({TEST: DAMAGED[cause]}))


def test_a_folder_without_the_corpus_is_told_the_file_names(refusal, folder_of):
    assert TRAINING in refusal("--from", folder_of({"notes.csv": CLEAN}))


def test_other_files_in_the_data_folder_are_never_deleted(out, refusal, folder_of):
    (out / "public" / "mine.csv").write_bytes(b"mine")
    assert "mine.csv" in refusal("--from", folder_of({TEST: CLEAN}))


def test_a_failed_swap_puts_the_earlier_data_back(refusal, folder_of, monkeypatch):
    def rename(path, target):
        if path.name == "new":
            raise OSError("No space left on device")
        os.rename(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    assert "No space left" in refusal("--from", folder_of({TEST: CLEAN}))


def test_junk_and_repeats_are_dropped_across_files(out, folder_of):
    junk = [row("#NAME?"), row("   ."), row(""), row("SEND  tents!", 0)]
    source = folder_of({TRAINING: table([row("Send tents"), *rows(TEST)]), TEST: table(junk)})
    assert run(out, "--from", source) == 0

    kept = {record["message"]: record for record in messages(out)}
    assert len(messages(out)) == 101
    assert list(kept["Send tents"].values())[1:] == ["dlo; manjé", "direct", "", "1", "0"]


def test_the_seed_decides_the_split_and_is_written_nowhere(out, folder_of):
    before = messages(out, ["hidden/test.csv"])
    run(out, "--from", folder_of({TEST: CLEAN}), seed=918273645)
    assert messages(out, ["hidden/test.csv"]) != before
    assert not any(b"918273645" in data for data in contents(out).values())


def test_adding_a_file_never_hides_a_message_that_students_have_seen(out, folder_of):
    seen = messages(out, ["public/train.csv", "public/dev.csv"])
    run(out, "--from", folder_of({TRAINING: table(rows(TRAINING)), TEST: CLEAN}))
    assert len(messages(out)) == 200
    assert not [record for record in messages(out, ["hidden/test.csv"]) if record in seen]


@pytest.mark.skipif("TRIAGE_CORPUS" not in os.environ, reason="needs TRIAGE_CORPUS")
def test_the_script_prepares_the_real_corpus_with_the_standard_library_alone(tmp_path):
    options = ["--out", tmp_path, "--seed", "1", "--from", os.environ["TRIAGE_CORPUS"]]
    command = [sys.executable, "-S", prepare.__file__, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)

    texts = [record["message"] for record in messages(tmp_path)]
    assert "as published" in done.stderr
    assert len(set(texts)) == len(texts) > 2000
    assert "#NAME?" not in texts
    assert len(messages(tmp_path, ["public/train.csv"])) / len(texts) == pytest.approx(
        0.6, abs=0.03
    )
    assert b"CC BY 4.0" in contents(tmp_path)["public/ATTRIBUTION.txt"]
