import csv
import time
from io import BytesIO

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.commands.links import revoke
from autograder.web.site.app import create_site_app
from autograder.web.site.state import Site
from tests.site.course import ROSTER, Visitor, link
from tests.support import write


def triage(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)])


def test_a_lone_course_gets_links_from_a_roster(course_copy, tmp_path):
    roster, file = write(tmp_path, {"r.csv": ROSTER}) / "r.csv", tmp_path / "links.csv"
    options = "--url", "http://localhost", "--file", file, "--course", course_copy

    assert triage("links", "--roster", roster, *options).exit_code == 0

    rows = {row["student"]: row["link"] for row in csv.DictReader(file.read_text().splitlines())}
    site = Site(course_copy, 2)
    assert set(rows) == {"ann", "bob"}
    assert "Bob Ng" in Visitor(create_site_app(site), rows["bob"]).text
    assert file.stat().st_mode & 0o077 == 0
    stored = b"".join(path.read_bytes() for path in (course_copy / "results").glob("site.*"))
    assert rows["bob"].rpartition("=")[2].encode() not in stored


def test_revoking_ends_a_link_and_its_sign_ins_and_nobody_elses(app, term, visit):
    address, bob = link(term, "ann"), visit("bob")
    ann = Visitor(app, address)

    revoke(term, ["Ann@example.edu"])

    assert ann.open("/").status == 401
    assert Visitor(app, address).status == 403
    assert bob.open("/").status == visit("ann").status == 200


def test_sign_ins_and_then_links_expire(app, term, monkeypatch):
    address, now = link(term, "ann"), time.time()
    ann = Visitor(app, address)

    monkeypatch.setattr(time, "time", lambda: now + 13 * 3600)
    assert ann.open("/").status == 401
    assert ann.open(address).status == 200
    monkeypatch.setattr(time, "time", lambda: now + 201 * 86_400)
    assert ann.open(address).status == 403


def test_opening_the_link_again_spoils_no_open_form(term, visit):
    ann = visit("ann").open("/assignment/tiny")

    ann.client.get(link(term, "ann"))

    assert "is received" in ann.send("form[enctype]", files=(BytesIO(b"{}"), "a.ipynb")).text


def test_a_cookie_is_worthless_after_signing_out(app, visit):
    ann = visit("ann")
    cookie = ann.client.get_cookie(name := app.config["SESSION_COOKIE_NAME"])

    ann.send(".masthead form").client.set_cookie(name, cookie.value)

    assert ann.open("/").status == 401


def test_leaving_the_roster_ends_access_and_a_broken_roster_changes_nothing(site, term, visit):
    ann, bob = visit("ann"), visit("bob")
    write(term, {"roster.csv": ROSTER.replace("bob,Bob Ng,bob@example.edu\n", "")})
    site.follow_term()
    assert (ann.open("/").status, bob.open("/").status) == (200, 401)

    (term / "roster.csv").unlink()
    site.follow_term()
    assert "is received" in ann.hand_in(b"{}").text
    assert "roster.csv" in site.problems["Reading the term"]


@pytest.mark.parametrize(
    "settings", ["{}", "url: https://grades.example.edu", "url: http://grades.example.edu"]
)
def test_it_refuses_to_face_a_network_without_tls(term, settings):
    write(term, {"site.yaml": settings})

    done = triage("serve", "--host", "0.0.0.0", "--course", term)

    assert done.exit_code == 2
    assert "could read" in done.output


def test_no_link_is_made_for_plain_http_on_a_network(term):
    options = "--url", "http://example.edu", "--file", term / "l.csv", "--course", term

    assert "Use https" in triage("links", *options).output
    assert not (term / "l.csv").exists()


def test_behind_tls_a_plain_request_is_refused_and_the_cookie_is_secure(term):
    write(term, {"site.yaml": "url: https://grades.example.edu"})
    client = create_site_app(Site(term, 2)).test_client()
    address = link(term, "ann", "https://grades.example.edu")

    assert client.get(address.replace("https", "http")).status_code == 403
    assert client.get(address.replace("grades", "other")).status_code == 400
    cookie = client.get(address).headers["Set-Cookie"]
    assert cookie.startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))
