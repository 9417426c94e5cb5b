"""Steps of a marker in a real browser."""

from urllib.parse import urljoin

from playwright.sync_api import expect


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def go(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def start(page):
    expect(page.locator("a.primary")).to_be_focused()
    go(page, "Enter")


def answer(page):
    return page.locator("#text").inner_text()


def open_answer(page, address, key, question):
    page.goto(f"{address}student?key={key}")
    details = page.locator("details.question", has_text=question).last
    page.goto(urljoin(address, details.get_by_text("Open the answer").get_attribute("href")))
    return page
