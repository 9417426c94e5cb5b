"""Drafts, comments and rubrics in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.web.keyboard import answer, go, keys, open_answer, start

pytestmark = pytest.mark.browser


@pytest.fixture
def address(room, stack):
    return stack.enter_context(room.served())


@pytest.fixture
def page(address, sit_down):
    page = sit_down(address, "First")
    start(page)
    return page


def press(page, button):
    with page.expect_navigation():
        button.click()


def test_nothing_ticked_or_typed_is_lost_by_moving_about(page, room):
    keys(page, "2")
    go(page, "Enter")
    here, text = page.url, answer(page)
    keys(page, "1", "c", *"Half a thought", "Escape")

    def assert_kept():
        assert answer(page) == text
        expect(page.locator("output")).to_have_text("3 / 5")
        expect(page.locator("textarea")).to_have_value("Half a thought")

    for away, back in (("r", "m"), ("ArrowLeft", "ArrowRight"), ("u", "ArrowRight")):
        go(page, away)
        go(page, back)
        assert_kept()
    press(page, page.get_by_text("Names hidden"))
    assert_kept()

    (room.root / "solutions" / "rubrics.yaml").write_text("outliers: [", "utf-8")
    page.wait_for_timeout(1100)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("rubrics.yaml")
    assert_kept()

    go(page, "Enter")
    expect(page.locator(".flash")).to_have_text("Saved 3 of 5.")
    go(page, "u")
    assert page.url == here
    expect(page.locator("textarea")).to_have_value("")


def test_a_draft_can_be_discarded(page):
    keys(page, "1")
    page.reload()

    page.get_by_text("Discard").click()
    expect(page.locator("output")).to_have_text("\u2013 / 5")
    page.reload()

    expect(page.locator("output")).to_have_text("\u2013 / 5")


def test_a_reused_comment_is_added_and_removed_whole(page):
    keys(page, "1", "c", *"Good")
    go(page, "Enter")
    comment = page.locator("textarea")

    keys(page, "c", *"Not Good enough", "Escape", "Shift+Digit1")
    expect(comment).to_have_value("Not Good enough\nGood")
    keys(page, "Shift+Digit1")
    expect(comment).to_have_value("Not Good enough")

    comment.fill("Go")
    keys(page, "Escape", "Shift+Digit1")
    expect(comment).to_have_value("Go\nGood")


def test_a_rubric_is_built_while_marking_and_earlier_marks_follow(page, address):
    open_answer(page, address, "ann", "outliers")
    keys(page, "1", "2")
    go(page, "Enter")
    open_answer(page, address, "bob", "outliers")

    keys(page, "2", "n", *"Is vague", "Tab", *"-3")
    go(page, "Enter")
    expect(page.locator(".item:has(:checked)")).to_have_count(2)
    expect(page.locator("[name=new_text]")).to_have_value("")
    expect(page.locator("output")).to_have_text("0 / 5")
    go(page, "Enter")
    expect(page.locator(".flash")).to_have_text("Saved 0 of 5.")

    go(page, "r")
    page.get_by_label("Item 2", exact=True).fill("Names the median")
    press(page, page.get_by_label("Move up").nth(1))
    press(page, page.get_by_text("Remove", exact=True).nth(1))
    go(page, "m")

    assert page.locator(".item span").all_inner_texts() == ["Names the median", "Is vague"]
    open_answer(page, address, "ann", "outliers")
    expect(page.locator(".answer")).to_contain_text("Marked 2 of 5")
