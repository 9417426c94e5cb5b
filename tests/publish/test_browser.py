import shutil

import pytest

from autograder.commands import batch
from autograder.intake.download import Download
from autograder.model.result import CodeError, Detail
from autograder.publish import publish
from tests.publish.classroom import COURSE, hand_in, open_book, result

pytestmark = pytest.mark.browser


def test_pages_fit_a_phone_whatever_students_write_and_load_nothing(tmp_path):
    from playwright.sync_api import sync_playwright

    long = "W" * 400 + '<img src="other.png">'
    detail = Detail(long, long, long, long, CodeError(long, 120, 300, long))
    with open_book(tmp_path) as book:
        for key in "ab":
            hand_in(book, key, result(False, detail=detail, staff_signature="same"), name=long)
        batch.take_in(book, Download("test", (), ((long, "It names no student."),)), "download")
        publish(book, COURSE, tmp_path)
    files = [(tmp_path / name).as_uri() for name in ("report.html", "feedback/a.html")]

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = browser.new_page(viewport={"width": 320, "height": 640})
        requests, widths = [], []
        page.on("request", lambda request: requests.append(request.url))
        for file in files:
            page.goto(file)
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            widths.append(page.evaluate("document.documentElement.scrollWidth"))

    assert widths == [320, 320]
    assert requests == files
