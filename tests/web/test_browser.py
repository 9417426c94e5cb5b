from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.support import run_triage
from tests.web.hostile import attacks, hostile_cells
from tests.web.keyboard import answer, go, keys, start

pytestmark = pytest.mark.browser


@pytest.fixture
def listener():
    """A server that counts every connection to it."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            server.connections += 1

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections = 0
        server.address = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_a_class_is_marked_by_keyboard_alone_and_the_totals_reach_the_export(room, sit_down):
    ticks = {"median": "12", "one value": "212", "always": "10"}
    with room.served() as address:
        page = sit_down(address, "First")
        start(page)
        first = answer(page)
        keys(page, "2")
        go(page, "Enter")
        go(page, "u")
        assert answer(page) == first
        expect(page.locator("output")).to_have_text("\u2013 / 5")

        for turn in range(3):
            keys(page, *next(ticks[words] for words in ticks if words in answer(page)))
            if turn == 0:
                keys(page, "c", *"See u, 1")
            elif turn == 1:
                keys(page, "Shift+Digit1")
            else:
                keys(page, "c", *"see", "ArrowDown", "Enter")
            go(page, "Enter")
        expect(page.locator("main")).to_contain_text("2 students left this question untouched")
        go(page, "Enter")

        expect(page.locator("main")).to_contain_text("are up to date", timeout=30_000)
        totals = {"ann": "15", "bob": "13", "cat": "10", "dan": "10", "eve": "10"}
        assert room.column("total") == totals | {"fay": "", "gus": ""}
    for key in ("ann", "bob", "cat"):
        assert ">See u, 1<" in (room.root / f"results/feedback/{key}.html").read_text("utf-8")

    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,Centre and spread (7)\n"
    sheet += "    Points Possible,,,,,15\n"
    sheet += "".join(f"{key},{n},,{key},A,\n" for n, key in enumerate(totals, 100))
    (room.root / "canvas.csv").write_text(sheet, "utf-8")
    options = ("--to", "canvas", "--template", "canvas.csv", "--file", "filled.csv")
    run_triage("export", *options, cwd=room.root)
    assert totals.items() <= room.column("Centre and spread (7)", "filled.csv", "Student").items()


def test_with_no_rubric_the_digits_are_the_points(room, sit_down):
    (room.root / "solutions" / "rubrics.yaml").unlink()
    with room.served() as address:
        page = sit_down(address, "First")
        start(page)
        keys(page, *"3.5")
        go(page, "Enter")

    assert "13.5" in room.column("total").values()


def test_two_markers_get_different_answers_and_never_overwrite_unawares(room, sit_down, stack):
    addresses = [stack.enter_context(room.served()) for _ in range(2)]
    first, second = map(sit_down, addresses, ("First", "Second"), strict=True)
    start(first)
    start(second)
    assert answer(first) != answer(second)

    shared = first.url.removeprefix(addresses[0])
    second.goto(addresses[1] + shared)
    expect(second.locator(".answer")).to_contain_text("First has this answer open")
    keys(first, "1")
    go(first, "Enter")
    keys(second, "2")
    go(second, "Enter")

    expect(second.locator(".answer")).to_contain_text("Yours is not saved yet")
    expect(second.locator(".answer")).to_contain_text("Marked 3 of 5 by First")
    go(second, "Enter")
    go(first, "ArrowLeft")
    expect(first.locator(".answer")).to_contain_text("Marked 2 of 5 by Second")


def test_nothing_in_a_notebook_runs_loads_or_breaks_the_page(room, sit_down, listener, browser):
    hostile = room.notebook("\n\n".join(attacks(listener.address)), hostile_cells(listener.address))
    hostile["metadata"]["widgets"] = {"application/vnd.jupyter.widget-state+json": {"a": {}}}
    key = "<img src=x onerror=window.ran=1>"
    room.hand_in(f"{key}.ipynb", hostile)
    room.hand_in("twin.ipynb", hostile)
    room.hand_in("page.html", "<html>" + "".join(attacks(listener.address)))
    room.grade()

    def assert_quiet():
        page.wait_for_load_state("networkidle")
        assert page.evaluate("window.ran") is None and not page.locator(".prose [href]").count()
        expect(page.locator("header nav")).to_be_visible()
        assert listener.connections == 0

    with room.served() as address:
        page = sit_down(address, "First")
        for name in ("page", key):
            page.goto(f"{address}students")
            page.get_by_role("link", name=name, exact=True).click()
            expect(page.locator(".notebook")).to_contain_text("<script>")
            assert_quiet()
        page.locator("summary", has_text="outliers").click()
        page.get_by_text("Open the answer").click()
        page.wait_for_load_state()
        keys(page, "w", "1")
        expect(page.locator(".notebook h1")).to_have_text("Centre and spread")
        assert_quiet()
        go(page, "Enter")
        expect(page.locator(".flash")).to_have_text("Saved 3 of 5.")
        page.goto(f"{address}similarity")
        page.get_by_role("link", name="2 students").first.click()
        expect(page.locator(".sides")).to_contain_text("<script>")
        assert_quiet()

    # The same content, unguarded, does what the test looks for.
    with browser.new_page() as careless:
        careless.set_content("".join(attacks(listener.address)[:3]))
        assert careless.evaluate("window.ran") == 1
        assert listener.connections
