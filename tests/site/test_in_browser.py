"""A student on a phone, by keyboard alone, and a TA: from handing in to a regrade."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.site.course import PASSES_ONLY_PUBLIC, link, notebook, serving, until
from tests.web.conftest import browser  # noqa: F401
from tests.web.keyboard import go

pytestmark = pytest.mark.browser


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError(f"The keyboard does not reach {target}")


def activate(page, role, name):
    tab_to(page, page.get_by_role(role, name=name))
    go(page, "Enter")


def look(page, name):
    """Nothing may be wider than the screen. $TRIAGE_SCREENSHOTS names a folder for pictures."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("TRIAGE_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def test_from_handing_in_through_marking_and_release_to_a_regrade(term, browser):  # noqa: F811
    work, errors = term / "tiny.ipynb", []
    work.write_bytes(notebook(term, PASSES_ONLY_PUBLIC))
    ann = browser.new_context(viewport={"width": 360, "height": 700}).new_page()
    ta = browser.new_context(viewport={"width": 1200, "height": 600}).new_page()
    for page in (ann, ta):
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    ta.on("dialog", lambda dialog: dialog.accept())

    with serving(term) as server:
        ann.goto(link(term, "ann", server.address))
        look(ann, "home")
        activate(ann, "link", "Centre and spread")
        look(ann, "assignment")
        with ann.expect_file_chooser() as asked:
            tab_to(ann, ann.get_by_label("Your saved tiny.ipynb"))
            ann.keyboard.press("Space")
        asked.value.set_files(work)
        activate(ann, "button", "Hand in as Ann Lee")
        expect(ann.locator("#receipt")).to_contain_text("Hand-in 1 is received")
        expect(ann.locator("main")).to_contain_text("1 of 2 public cases passed", timeout=60_000)
        expect(ann.locator("main")).not_to_contain_text("Lists of several lengths")
        look(ann, "receipt")

        ta.goto(link(term, "tom@example.edu", server.address))
        look(ta, "term")
        ta.get_by_role("link", name="Mark", exact=True).click()
        reload_until(ta, ta.get_by_role("link", name="Mark 1 answer")).click()
        ta.wait_for_load_state()
        ta.keyboard.press("1")
        go(ta, "Enter")
        ta.get_by_role("link", name="Release").click()
        look(ta, "release")
        reload_until(ta, ta.get_by_role("button", name="Release")).click()
        expect(ta.locator("main")).to_contain_text("Tom Reyes: Released")

        activate(ann, "link", "Back to the assignment")
        expect(ann.locator(".score")).to_have_text("10 / 15")
        expect(ann.locator("main")).to_contain_text("Lists of several lengths")
        tab_to(ann, ann.get_by_label("Question", exact=True))
        ann.keyboard.type("out")
        ann.keyboard.press("Tab")
        ann.keyboard.type("I did offer the median.")
        activate(ann, "button", "Send the request")

        ta.get_by_role("link", name="Regrades").click()
        expect(ta.locator("main")).to_contain_text("I did offer the median.")
        ta.get_by_label("Your answer").fill("So you did.")
        ta.get_by_label("New points").fill("5")
        look(ta, "regrades")
        ta.get_by_role("button", name="Send the answer").click()
        expect(ta.locator("main")).to_contain_text("No request is waiting")

        ann.reload()
        expect(ann.locator(".score")).to_have_text("12 / 15")
        expect(ann.locator("#regrades")).to_contain_text("Tom Reyes: So you did.")
        look(ann, "released")
    assert not errors


def reload_until(page, target):
    until(lambda: page.reload() and target.count())
    return target
