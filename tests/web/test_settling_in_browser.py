import json

import pytest
from playwright.sync_api import expect

from tests.support import code, notebook
from tests.web.keyboard import go, keys

pytestmark = pytest.mark.browser


def test_a_person_attaches_dismisses_and_undoes_on_one_page(room, sit_down, stack):
    room.hand_in("notes.txt", "A reminder")
    room.grade()
    address = stack.enter_context(room.served())
    page = sit_down(address, "First")
    page.get_by_role("navigation").get_by_text("Needs a person").click()
    waiting, fay = page.locator(".need h3"), page.locator(".need", has_text="fay")

    def attach(saved):
        file = {"name": "a.ipynb", "mimeType": "text/plain", "buffer": json.dumps(saved).encode()}
        fay.locator("[type=file]").set_input_files(file)
        with page.expect_navigation():
            fay.get_by_text("Attach and regrade").click()

    attach(notebook([code("print(1)")]))
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    attach(room.notebook("Whole again."))
    page.get_by_role("link", name="notes.txt").click()
    expect(page.locator(".notebook")).to_contain_text("A reminder")
    page.get_by_text("Dismiss").click()
    expect(waiting).to_have_text(["gus"])

    for left in (["gus", "notes.txt"], ["fay", "gus", "notes.txt"]):
        page.locator("#actions button").first.click()
        expect(waiting).to_have_text(left)
    page.locator("#actions button").first.click()  # the download; its warning is declined
    expect(waiting).to_have_count(3)

    page.goto(f"{address}students")
    keys(page, "/", *"ANN")
    go(page, "Enter")
    page.get_by_label("What to override").select_option("penalty")
    page.get_by_label("Points", exact=True).fill("20%")
    page.get_by_label("Reason").fill("A day late")
    go(page, "Enter")
    expect(page.locator("main")).to_contain_text("The late penalty is 20%")
    expect(page.get_by_label("Reason")).to_have_value("")
