"""A real server, killed while students hand in."""

import csv
import random
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests

from autograder.commands.links import make_links
from autograder.commands.opening import open_gradebook
from autograder.model.submission import Status
from tests.site.course import LOOPS, link, notebook, send_form, serving, until
from tests.support import write

pytestmark = pytest.mark.slow


def hand_in(session, address, data):
    page = session.get(f"{address}/assignment/tiny")
    return send_form(session, page, "form[enctype]", {"files": ("tiny.ipynb", data)})


def signed_in(address):
    session = requests.Session()
    session.get(address).raise_for_status()
    return session


def origins(term):
    with open_gradebook(term / "tiny", None) as book:
        attempts = [each for key in book.students.everyone() for each in book.store.attempts(key)]
        return sorted(each.receipt.origin.split()[-1] for each in attempts)


def test_every_receipt_survives_kill_9_and_grading_goes_on(term):
    write(term, {"roster.csv": "id,name\n" + "".join(f"s{n},Student {n}\n" for n in range(6))})
    links, draw, receipts = make_links(term, "http://localhost"), random.Random(1), {}

    def keep_handing_in(server, own, life):
        with suppress(requests.RequestException):
            session = signed_in(own.address.replace("http://localhost", server.address))
            for number in range(3):
                answer = f"def mean(values):\n    return {life}{number}  # {own.person.key}"
                data = notebook(term, {"mean": answer})
                receipts[hand_in(session, server.address, data).url.split("/")[-1]] = session, data
                time.sleep(0.3)

    for life in (1, 2, 3):
        with serving(term) as server, ThreadPoolExecutor(6) as students:
            before = len(receipts)
            running = [students.submit(keep_handing_in, server, own, life) for own in links]
            until(lambda: len(receipts) >= before + 6)  # noqa: B023
            time.sleep(draw.uniform(0, 0.7))
            server.kill()
        assert not any(each.exception() for each in running)

    with serving(term) as server:
        for receipt, (session, data) in receipts.items():
            page = f"{server.address}/receipt/{receipt}"
            assert session.get(f"{page}/file").content == data
            until(lambda: session.get(f"{page}/ready").json()["ready"])  # noqa: B023
        until(lambda: set(receipts) <= set(origins(term)))
        with open_gradebook(term / "tiny", None) as book:
            until(lambda: set(book.statuses()) <= {Status.GRADED, Status.MISSING})
    assert server.returncode == 0
    assert len(origins(term)) == len(set(origins(term)))
    with (term / "tiny/results/grades.csv").open() as file:
        assert "graded" in {row["status"] for row in csv.DictReader(file)}
    assert (term / "serve.log").read_text() == ""


def test_a_gradebook_from_an_older_backup_regains_the_hand_ins(term):
    book, backup = term / "tiny/results/gradebook.sqlite", term / "backup.sqlite"
    with serving(term) as server:
        with closing(sqlite3.connect(book)) as db:
            db.execute("VACUUM INTO ?", [str(backup)])
        ann = signed_in(link(term, "ann", server.address))
        receipt = hand_in(ann, server.address, notebook(term)).url.split("/")[-1]
    shutil.copy(backup, book)
    assert origins(term) == []

    with serving(term):
        until(lambda: origins(term) == [receipt])


def test_a_student_gets_results_while_every_judge_has_met_a_loop(term):
    config = term / "tiny/grading_config.yaml"
    config.write_text(config.read_text().replace("case_seconds: 2", "case_seconds: 600"))
    write(term, {"roster.csv": "id,name\nann,Ann\neve,Eve\nmal,Mal\n"})
    with serving(term) as server:
        for who in ("eve", "mal"):
            session = signed_in(link(term, who, server.address))
            hand_in(session, server.address, notebook(term, LOOPS))
        ann = signed_in(link(term, "ann", server.address))
        page = hand_in(ann, server.address, notebook(term)).url

        until(lambda: "2 of 2 public cases passed" in ann.get(page).text)
    assert server.returncode == 0
