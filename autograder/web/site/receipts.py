"""One hand-in: its receipt, its files, and its first results once they are known."""

from flask import Blueprint, abort, g, render_template, request
from flask.typing import ResponseReturnValue

from autograder.model.course import Course
from autograder.publish.view import Feedback, check_view, note_views, printable, sentences
from autograder.site.checks import Check
from autograder.site.hand_ins import HandIn
from autograder.web.files import attachment
from autograder.web.site.context import assignment, served, site

pages = Blueprint("receipts", __name__, url_prefix="/receipt/<receipt>")


@pages.get("")
def page(receipt: str) -> ResponseReturnValue:
    hand_in = _asked(receipt)
    g.assignment = hand_in.assignment
    check = site().hand_ins.check_of(hand_in)
    theirs = site().hand_ins.of_student(hand_in.student, hand_in.assignment)
    return render_template(
        "site/receipt.html",
        hand_in=hand_in,
        assignment=assignment(),
        number=sum(each.number <= hand_in.number for each in theirs),
        files=site().hand_ins.file_names(hand_in),
        check=check,
        view=check and _view(check, served().edition.build.course),
        chosen=printable(check.submission.chosen) if check else "",
    )


@pages.get("/ready")
def ready(receipt: str) -> ResponseReturnValue:
    return {"ready": _asked(receipt).is_checked}


@pages.get("/file")
def file(receipt: str) -> ResponseReturnValue:
    uploads = dict(enumerate(site().hand_ins.uploads(_asked(receipt))))
    upload = uploads.get(request.args.get("number", 0, int)) or abort(404, "There is no such file.")
    return attachment(upload.path, upload.data)


def _asked(receipt: str) -> HandIn:
    return site().hand_ins.find(receipt) or abort(404, "There is no such receipt.")


def _view(check: Check, course: Course) -> Feedback:
    submission, result = check.submission, check.result
    notes = note_views(submission.notes, ())
    if result is None:
        advice = "This did not use up an attempt."
        summary = sentences(submission.reason, advice)
        return Feedback(f"We cannot grade this: {submission.problem}", summary, notes=notes)
    if result.staff_failure:
        advice = "Your hand-in counts all the same. If grading fails too, the staff will see it."
        return Feedback("We could not run the public cases", sentences(advice), notes=notes)
    return check_view(result, course, submission.notes, handed_in=True)
