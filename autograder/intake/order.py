"""Which of a student's hand-ins came later, where the LMS gives no times.

Canvas's attachment id and Moodle's zip date are kept in the receipt's `origin`. They are not
hand-in times, so no late penalty comes from them.
"""

from autograder.intake.layouts import canvas, moodle
from autograder.model.submission import Receipt

_SERIALS = {"canvas": canvas.serial, "moodle": moodle.serial}


def untimed_lms(receipt: Receipt) -> str:
    """Which of Canvas and Moodle this came from. Empty for neither."""
    if moodle.MARK in receipt.origin:  # the default group has no id
        return "moodle"
    names = (label.partition(":")[0] for student in receipt.students for label in student.ids)
    return next((name for name in names if name in _SERIALS), "")


def serial(receipt: Receipt) -> int:
    """A number that grows with each hand-in to one LMS. 0 when there is none."""
    lms = untimed_lms(receipt)
    return _SERIALS[lms](receipt.origin) if lms else 0


def is_later(one: Receipt, other: Receipt) -> bool:
    """Whether `one` is known to be later than `other`. False when their order is unknown."""
    return untimed_lms(one) == untimed_lms(other) and serial(one) > serial(other) > 0
