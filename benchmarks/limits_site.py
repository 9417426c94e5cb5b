"""The site's limits, for limits.py. One server runs throughout, and each try is another student."""

import html
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import requests

from autograder.commands.links import make_links
from benchmarks import cpu
from tests.support import write

MB = 2**20
PAGE = "assignment/tiny"
TERM = """
title: Limits
roster: roster.csv
staff: [{username: staff, role: instructor}]
assignments: [{folder: served, attempts: 12}]
"""


@dataclass(frozen=True)
class Visitor:
    student: cpu.Browser
    staff: cpu.Browser
    work: bytes

    def hand_in(self, *others: bytes) -> None:
        files = {"hw.ipynb": self.work} | {f"{n}.pdf": data for n, data in enumerate(others)}
        self.student.visit(PAGE, [("files", each) for each in files.items()])

    def hand_in_often(self, times: int, seconds_apart: float = 0) -> None:
        for number in range(times):
            time.sleep(seconds_apart)
            self.hand_in(b"%d" % number)

    def ask(self, reason: str) -> None:
        self.staff.visit("staff/tiny/release")
        self.staff.visit("staff/tiny/release", anyway="yes")
        self.student.visit(f"{PAGE}/regrade", question="answer", reason=reason)

    def ask_often(self, times: int) -> None:
        for _ in range(times):
            self.ask("Please look again.")
            self.staff.visit("staff/tiny/regrades")
            self.staff.visit("staff/tiny/regrades", answer="It stands.")


@dataclass(frozen=True)
class SiteLimit:
    name: str
    under: int
    over: int
    message: str  # in the refusal
    attempt: Callable[[Visitor, int], None]
    outcome: str = "refused"
    slow: bool = False


# fmt: off
SITE_LIMITS = [  # those that release the grades come last
    SiteLimit("site: 25 MB", 25 * MB - 9999, 25 * MB, "limit of 25 MB",
              lambda who, n: who.hand_in(bytes(n))),
    SiteLimit("site: 50 files", 50, 51, "1 to 50 files",
              lambda who, n: who.hand_in(*[b"1"] * (n - 1))),
    SiteLimit("site: 10 hand-ins a minute", 10, 11, "10 times in a minute", Visitor.hand_in_often),
    SiteLimit("site: attempts: 12", 12, 13, "no attempts left",
              lambda who, n: who.hand_in_often(n, 6.1), slow=True),
    SiteLimit("site: 3 regrades", 3, 4, "3 times", Visitor.ask_often),
    SiteLimit("site: reason of 4,000", 4000, 4001, "4,000 characters",
              lambda who, n: who.ask("a" * n)),
]
# fmt: on


def tries(
    term: Path, work: bytes, limits: list[SiteLimit]
) -> Iterator[tuple[str, str, float, str]]:
    """Under and then over each limit, as `limits.measure` gives them. The course is in `term`."""
    sizes = [(limit, size) for limit in limits for size in (limit.under, limit.over)]
    keys = "".join(f"s{number}\n" for number in range(len(sizes)))
    write(term, {"term.yaml": TERM, "roster.csv": f"id\n{keys}"})
    with cpu.serving("serve", "--course", term, "--port", 0) as server:

        def signed_in(who: str, page: str) -> cpu.Browser:
            browser = cpu.Browser(server)
            browser.visit(make_links(term, server.url, only=[who])[0].address)
            browser.visit(page)
            return browser

        staff = signed_in("staff", "")
        for number, (limit, size) in enumerate(sizes):
            visitor, started = Visitor(signed_in(f"s{number}", PAGE), staff, work), time.monotonic()
            try:
                limit.attempt(visitor, size)
                outcome, said = "works", ""
            except requests.HTTPError as error:
                status, said = error.response.status_code, html.unescape(error.response.text)
                outcome = "refused" if status < 500 else f"status {status}"
            yield outcome, said, time.monotonic() - started, str(server.peak_mb())
