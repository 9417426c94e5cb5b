from datetime import UTC, datetime
from fractions import Fraction

import pytest

from autograder.config import load_config
from autograder.errors import CourseError
from autograder.model.course import Limits

MINIMAL = "name: hw1\nmaster: hw1.ipynb\nseed: 0123\n"
NEW_YORK = "late:\n  timezone: America/New_York\n"


@pytest.fixture
def load(tmp_path):
    def load(more="", start=MINIMAL, encoding="utf-8"):
        (tmp_path / "hw1.ipynb").touch()
        (tmp_path / "grading_config.yaml").write_text(start + more, encoding=encoding)
        return load_config(tmp_path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_three_keys_make_a_course(load, tmp_path, encoding):
    config = load("late:\nlimits:\n", encoding=encoding)

    assert (config.name, config.master, config.seed) == ("hw1", tmp_path / "hw1.ipynb", 123)
    assert (config.limits, config.late.due) == (Limits(), None)


@pytest.mark.parametrize(
    "text",
    [
        "2027-03-02 23:59",
        "2027/03/02 11:59 pm",
        "Tuesday, March 2nd, 2027 at 11:59PM",
        "2 Mar 2027 23:59 EST",
        "2027-03-03T04:59:00Z",
        "2027-03-03 06:59 UTC+2",
    ],
)
def test_a_date_is_read_as_people_write_it(load, text):
    assert load(f"{NEW_YORK}  due: {text}").late.due == datetime(2027, 3, 3, 4, 59, tzinfo=UTC)


def test_a_day_alone_lasts_to_its_end_and_an_id_keeps_its_zeros(load):
    late = load(f"{NEW_YORK}  extensions:\n    007: 25.03.2027").late

    assert late.extensions == {"007": datetime(2027, 3, 26, 3, 59, 59, tzinfo=UTC)}


@pytest.mark.parametrize("text", ["12.5", "12.5%", "12,5 %", "'12.5 percent'"])
def test_a_percentage_becomes_a_share(load, text):
    assert load(f"late:\n  penalty_per_day: {text}").late.penalty_per_day == Fraction(1, 8)


@pytest.mark.parametrize(
    ("more", "line", "words"),
    [
        ("titel: x", 4, "Did you mean `title`?"),
        ("due: 2027-01-01", 4, "Indent it under `late:`"),
        ("solved: hw1.ipynb", 4, "Indent it under `handout:`"),
        ("handout:\n  test: .", 5, "Did you mean `tests`?"),
        ("handout:\n  tests: .\n  notebook: .", 6, "is a folder"),
        ("seed: 4", 4, "already set on line 3"),
        ("limits:\n  memory: 4", 5, "`memory_mb`"),
        ("limits:\n  case_seconds: 10s", 5, "no unit"),
        ("limits:\n  processes: 0", 4, "`processes` is 0"),
        ("requirements: pandas", 4, "a list"),
        ("title: a: b", 4, "quotes"),
        ("data:\n  bundled: nowhere", 5, "There is no"),
        ("late:\n  due: 2027-03-02 23:59", 5, "no time zone"),
        ("late:\n  timezone: America/NewYork", 5, "America/New_York"),
        ("late:\n  timezone: EST", 5, "a region and a city"),
        ("late:\n  penalty_per_day: 0.1", 5, "0.1% or 10%"),
        ("late:\n  max_penalty: 150%", 5, "0 to 100"),
        ("late:\n  grace_minutes: -1", 5, "greater than or equal to 0"),
        (f"{NEW_YORK}  due: 01/02/2027 17:00", 6, "January or in February"),
        (f"{NEW_YORK}  due: March 2 17:00", 6, "four-digit year"),
        (f"{NEW_YORK}  due: 2027-03-02 17:00 IST", 6, "not this course's time zone"),
        (f"{NEW_YORK}  due: 2027-11-07 01:30", 6, "clocks change"),
        (f"{NEW_YORK}  due: 2027-02-30", 6, "not a date"),
        (f"{NEW_YORK}  extensions:\n    ann: 2027-03-02 midnight", 7, "Midnight"),
    ],
)
def test_a_slip_names_its_line_and_its_fix(load, more, line, words):
    with pytest.raises(CourseError) as raised:
        load(more)

    assert f"line {line}" in raised.value.where
    assert words in str(raised.value)


def test_a_range_of_versions_is_one_requirement(load):
    config = load("requirements: [pandas>=2, <4, numpy>=1.26,<3]")

    assert config.requirements == ("pandas>=2,<4", "numpy>=1.26,<3")


def test_a_version_written_for_conda_is_one_that_pip_takes(load):
    config = load("requirements: [pandas=2, scipy = 1.11.*, numpy==1.26]")

    assert config.requirements == ("pandas==2.*", "scipy==1.11.*", "numpy==1.26")


def test_a_command_in_a_subfolder_is_told_where_the_course_is(load):
    root = load().root
    (root / "solutions").mkdir()

    with pytest.raises(CourseError) as raised:
        load_config(root / "solutions")

    assert f"Run the command in {root}," in raised.value.remedy


def test_a_misspelt_key_is_reported_before_the_key_it_leaves_missing(load):
    with pytest.raises(CourseError, match="Did you mean `master`"):
        load(start=MINIMAL.replace("master", "mastr"))


@pytest.mark.parametrize("more", ["title: &a [*a]", "title: " + "[" * 5000, "#" * 600_000])
def test_an_outsized_file_is_refused(load, more):
    with pytest.raises(CourseError, match="levels deep"):
        load(more)
