import json
from datetime import UTC, datetime, timedelta
from io import BytesIO
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

from autograder.commands import batch
from autograder.intake.download import open_download
from autograder.model.storage import dump
from autograder.site.hand_ins import MOST_A_MINUTE
from tests.site.course import PASSES_ONLY_PUBLIC, TERM, notebook, until
from tests.support import code, write
from tests.support import notebook as notebook_of


def graded(site):
    site.file_hand_ins()
    until(lambda: not len(site.queue))


def grade_of(site, member):
    with site.served["tiny"].open() as book:
        return book.student_grade(book.members.row_of(member))


def set_due(site, term, due):
    with (term / "tiny" / "grading_config.yaml").open("a") as file:
        file.write(f"late:\n  due: {due.isoformat()}\n  penalty_per_day: 10%\n")
    site.follow_term()
    site.catch_up()


def test_from_handing_in_to_a_regrade(site, term, visit):
    site.queue.start()
    ann, ta = visit("ann"), visit("tom@example.edu")
    first = ann.hand_in(notebook(term, PASSES_ONLY_PUBLIC)).results()
    receipt = ann.path
    graded(site)

    assert "1 of 2 public cases passed" in first
    before = first + ann.open(receipt).text + ann.open("/assignment/tiny").text
    for hidden in ("Lists of several lengths", "Try lists of other", "reference", "7301"):
        assert hidden not in before
    token = ann.fields(".masthead form")
    asking = {"method": "POST", "data": token | {"question": "mean", "reason": "Early"}}
    assert ann.open("/assignment/tiny/regrade", **asking).status == 409

    ta.open("/staff/tiny/release").send("main form", anyway="")
    assert "Still to be marked: 1 written answer" in ta.text
    ta.open("/staff/tiny/student?key=ann").follow("Open the answer").send("#mark", points="4")
    assert "Released" in ta.open("/staff/tiny/release").send("main form").text

    assert "11 / 15" in ann.open("/assignment/tiny").text
    assert "Lists of several lengths" in ann.text
    late = {"method": "POST", "data": token | {"files": (BytesIO(notebook(term)), "t.ipynb")}}
    assert "takes no more work" in ann.open("/assignment/tiny", **late).text

    ann.send("#regrades form", question="mean", reason="It is <b>nearly</b> right.")
    assert "still waiting" in ann.send("#regrades form", question="mean", reason="Well?").text
    second = visit("ines").open("/staff/tiny/regrades")
    assert "<b>nearly</b>" in ta.open("/staff/tiny/regrades").text
    assert ta.send("main form", answer="Too many.", points="5").status == 409
    ta.send("main form", answer="One more point.", points="2")
    assert "Tom Reyes has already answered" in second.send("main form", answer="No.").text
    assert "Tom Reyes: One more point." in ann.open("/assignment/tiny").text
    assert "12 / 15" in ann.text
    assert "Tom Reyes: Set mean to 2" in ta.open("/staff/tiny/student?key=ann").text
    assert b"ann,graded,2,6,4" in ta.client.get("/staff/tiny/grades").data
    assert b"12" in ta.client.get("/sheet").data


@pytest.mark.slow
def test_the_place_of_a_slip_is_shown_only_after_the_release(site, term, visit):
    site.queue.start()
    ann = visit("ann")
    wrong = "sum((value - centre) ** 2 for value in values) // len(values)"
    slip = {"variance": f"def variance(values):\n    centre = mean(values)\n    return {wrong}"}
    ann.hand_in(notebook(term, slip)).results()
    receipt = ann.path
    graded(site)

    site.served["tiny"].find_hints(lambda: False)

    assert "// len" not in ann.open(receipt).text + ann.open("/assignment/tiny").text
    visit("ines").open("/staff/tiny/release").send("main form", anyway="")
    assert "// len" in ann.open("/assignment/tiny").text


def test_the_marking_pages_work_under_an_assignments_name(site, term, visit):
    visit("ann").hand_in(notebook(term))
    visit("bob").hand_in(b"{")
    site.file_hand_ins()
    ta, waiting, seen = visit("tom@example.edu"), {"/"}, set()

    while waiting:
        seen.add(path := waiting.pop())
        if ta.client.get(path, follow_redirects=True).mimetype == "text/html":
            assert ta.open(path).status == 200, path
            waiting |= {urljoin(ta.path, a["href"]) for a in ta.page.select("a[href]")} - seen

    assert {"/staff/tiny/needs", "/staff/tiny/student?key=bob", "/staff/tiny/wrong"} <= seen


def test_the_first_judge_is_given_nothing_hidden(site):
    (build,) = site.served["tiny"].edition.public_judge.args

    assert build.staff is None
    for secret in (b"7301", b"reference.SEED", b"sum(values) / len(values)"):
        assert secret not in dump(build.course)


def test_a_student_is_told_what_is_wrong_with_a_file_and_loses_no_attempt(site, term, visit):
    write(term, {"term.yaml": TERM % ", attempts: 1"})
    site.follow_term()
    site.queue.start()
    ann = visit("ann")
    other = json.dumps(notebook_of([code(f"rain_{n} = {n}") for n in range(9)])).encode()

    assert "damaged file" in ann.hand_in(notebook(term)[:-99]).results()
    assert "another assignment" in ann.hand_in(other, "rain.ipynb").results()
    with ZipFile(BytesIO(ann.client.get("/assignment/tiny/handout").data)) as handout:
        blank = handout.read("tiny.ipynb")
    form = ann.open("/assignment/tiny").fields("form[enctype]")
    assert "not answered the written question outliers" in ann.hand_in(blank).results()
    assert ann.client.get(f"{ann.path}/file").data == blank

    again = form | {"files": (BytesIO(notebook(term)), "tiny.ipynb")}
    assert "no attempts left" in ann.open("/assignment/tiny", method="POST", data=again).text
    assert len(ann.page.select("#attempts li")) == 3


def test_a_late_file_that_cannot_be_graded_costs_nothing(site, term, visit):
    ann = visit("ann")
    receipt = ann.hand_in(notebook(term)).path.rpartition("/")[2]
    set_due(site, term, datetime.now(UTC))
    ann.hand_in(notebook(term)[:-99])

    site.file_hand_ins()

    grade = grade_of(site, "ann")
    assert (grade.receipt.origin, grade.lateness) == (f"receipt {receipt}", "")
    assert (
        "cannot be graded: damaged file" in visit("ines").open("/staff/tiny/student?key=ann").text
    )


def test_sending_the_same_file_twice_gives_the_same_receipt(term, visit):
    ann = visit("ann")

    assert ann.hand_in(notebook(term)).path == ann.hand_in(notebook(term)).path


def test_uploads_are_limited_in_size_and_rate(site, visit):
    ann = visit("ann")

    assert ann.hand_in(bytes(26 * 2**20)).status == 413
    assert "limit of 25 MB, so nothing was handed in" in ann.text
    statuses = [ann.hand_in(b"%d" % number).status for number in range(MOST_A_MINUTE + 1)]
    assert statuses == [200] * MOST_A_MINUTE + [429]
    assert "Wait a minute" in ann.text
    assert visit("bob").hand_in(b"1").status == 200


def test_an_assignment_does_not_exist_for_students_until_it_opens(site, term, visit):
    write(term, {"term.yaml": TERM % ", opens: 2099-01-01 09:00"})
    site.follow_term()
    ann = visit("ann")

    assert "Centre and spread" not in ann.text
    for page in ("", "/handout", "/notebook"):
        assert ann.open(f"/assignment/tiny{page}").status == 404
    assert visit("ines").client.get("/assignment/tiny/handout").status_code == 200


def test_lateness_is_by_arrival_and_spends_slip_days(site, term, visit):
    ann, bob = visit("ann"), visit("bob")
    ann.hand_in(notebook(term))
    set_due(site, term, datetime.now(UTC))
    bob.hand_in(notebook(term))

    site.file_hand_ins()

    assert not grade_of(site, "ann").lateness
    assert "1 day late" in bob.open("/assignment/tiny").text
    assert "You have 1 of 2 slip days left" in bob.open("/").text


def test_an_extension_keeps_a_release_from_its_student(site, term, visit):
    now = datetime.now(UTC)
    set_due(site, term, now - timedelta(days=1))
    with site.served["tiny"].open() as book:
        book.extend("ann", now + timedelta(days=1), "", "Ines")

    visit("ines").open("/staff/tiny/release").send("main form")

    assert "Grade released" in visit("bob").text
    assert "Grade released" not in visit("ann").text
    assert "is received" in visit("ann").hand_in(notebook(term)).text


@pytest.mark.parametrize("site_first", [True, False])
def test_the_site_and_a_canvas_download_meet_in_one_row(site, term, visit, site_first):
    name = "leeann_4711_90001_tiny.ipynb"
    download = write(term / "canvas", {name: notebook(term, PASSES_ONLY_PUBLIC).decode()})

    def from_site():
        visit("ann").hand_in(notebook(term))
        site.file_hand_ins()

    def from_canvas():
        with open_download(download) as opened, site.served["tiny"].open() as book:
            batch.take_in(book, opened, download.as_uri())

    for step in (from_site, from_canvas)[:: 1 if site_first else -1]:
        step()

    with site.served["tiny"].open() as book:
        assert set(book.students.everyone()) == {"4711", "bob"}
        assert len(book.store.attempts("4711")) == 2
    assert len(visit("ann").open("/assignment/tiny").page.select("#attempts li")) == 2
