"""dist/gradescope.zip: the built course, with this same judge to run it."""

from dataclasses import replace
from pathlib import Path

from autograder.authoring.draft import Draft
from autograder.authoring.gradescope_failure import failure
from autograder.model.course import MANIFEST, Course
from autograder.model.files import zip_files
from autograder.model.lock import OWN_PYTHON
from autograder.model.storage import dump
from autograder.workers.environment import (
    INSTALLERS,
    NEEDS_FILE,
    image_needs,
    package_files,
    unix_text,
)

_SCRIPTS = Path(__file__).with_name("scripts")
_OUR_MEMORY_MB = 320  # Gradescope's harness, the judge and its warm parents
_SPARE_SECONDS = 45  # to start, to stop and to hand the results over


def gradescope_zip(draft: Draft, course: Course) -> bytes:
    settings = draft.config.gradescope
    memory_mb = min(course.limits.memory_mb, settings.memory_mb - _OUR_MEMORY_MB)
    fitted = replace(course, limits=replace(course.limits, memory_mb=memory_mb))
    variables = (
        f"PYTHON_VERSION={OWN_PYTHON}\n"
        "export TRIAGE_CACHE=/opt/triage/cache\n"
        f"TIME_LIMIT={settings.minutes * 60 - _SPARE_SECONDS}\n"
    )
    return zip_files(
        {
            **{script.name: unix_text(script) for script in [*INSTALLERS, *_SCRIPTS.iterdir()]},
            **package_files(),
            "settings.sh": variables.encode(),
            NEEDS_FILE: image_needs(),
            "failed.json": dump(failure("It did not finish. The autograder's output may say why.")),
            f"grader/{MANIFEST}": dump(fitted),
            **{f"grader/public/{name}": data for name, data in draft.public.items()},
            **{f"grader/staff/{name}": data for name, data in draft.staff.items()},
        }
    )
