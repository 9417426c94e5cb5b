"""results.json for work with no score. The bundle carries one ready-made, in case Python fails."""

from typing import Any

from autograder.model.submission import Status

Results = dict[str, Any]


def ungraded(status: Status, told: str, for_staff: str = "") -> Results:
    """Gradescope has no empty score, so the 0 comes with words that say it is not a grade."""
    tests = [{"name": f"Not graded: {status}", "status": "failed", "output": told}]
    return {
        "score": 0,
        "output": "This submission has not been graded. The 0 beside it is not your score.",
        "output_format": "text",
        "tests": tests + staff_only("Cause", for_staff),
        "extra_data": {"status": status},
    }


def failure(cause: str) -> Results:
    told = "Something went wrong on our side. Please tell the course staff, who can grade it again."
    return ungraded(Status.GRADER_FAILED, told, cause)


def staff_only(name: str, text: str) -> list[Results]:
    return [{"name": f"For staff: {name}", "output": text, "visibility": "hidden"}] if text else []
