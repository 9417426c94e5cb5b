from dataclasses import replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.config import LatePolicy
from autograder.gradebook.policy import Lateness, lateness
from autograder.model.submission import Receipt
from tests.gradebook.office import DUE, POLICY, ZONE


def late(time, extension=None, flagged=False, **changes):
    return lateness(Receipt((), "", time, flagged), replace(POLICY, **changes), extension)


@pytest.mark.parametrize(
    ("after", "grace", "percent"),
    [
        (timedelta(days=-30), 0, 0),
        (timedelta(0), 0, 0),
        (timedelta(seconds=1), 0, 10),
        (timedelta(days=1), 0, 10),
        (timedelta(days=1, seconds=1), 0, 20),
        (timedelta(minutes=15), 15, 0),
        (timedelta(minutes=15, seconds=1), 15, 10),
        (timedelta(days=1, minutes=15), 15, 10),
        (timedelta(days=1, minutes=16), 15, 20),
        (timedelta(days=400), 0, 100),
    ],
)
def test_each_day_begun_costs_its_share(after, grace, percent):
    assert late(DUE + after, grace_minutes=grace).share * 100 == percent


def test_the_penalty_stops_at_its_cap():
    assert late(DUE + timedelta(days=9), max_penalty=Fraction(1, 4)).share == Fraction(1, 4)


@pytest.mark.parametrize("day", [datetime(2031, 3, 8, 17), datetime(2031, 11, 1, 17)])
def test_a_day_ends_at_the_same_clock_time_across_daylight_saving(day):
    due = day.replace(tzinfo=ZONE)
    next_day = due + timedelta(days=1)
    assert next_day.utcoffset() != due.utcoffset()

    assert late(next_day.astimezone(UTC), due=due).share == Fraction(1, 10)
    assert late(next_day.astimezone(UTC) + timedelta(seconds=1), due=due).share == Fraction(2, 10)


@pytest.mark.parametrize(("due_fold", "minute", "share"), [(0, 15, Fraction(1, 10)), (1, 15, 0)])
def test_the_repeated_hour_is_told_apart(due_fold, minute, share):
    due = datetime(2031, 11, 2, 1, 30, tzinfo=ZONE, fold=due_fold)

    assert late(datetime(2031, 11, 2, 1, minute, tzinfo=ZONE, fold=1), due=due).share == share


def test_a_time_with_no_zone_is_on_the_courses_clock():
    assert late(datetime(2031, 3, 4, 17)) == Lateness()
    assert late(datetime(2031, 3, 4, 17, 1)).sentence == (
        "Handed in 2031-03-04 17:01 EST, 1 day late (due 2031-03-04 17:00 EST)."
        " The late penalty is 10%."
    )


def test_an_extension_moves_the_deadline_but_never_forward():
    assert late(DUE + timedelta(days=3), DUE + timedelta(days=2)).share == Fraction(1, 10)
    assert late(DUE, DUE - timedelta(days=2)) == Lateness()


def test_what_the_lms_penalises_is_not_penalised_again():
    found = late(DUE + timedelta(days=2), lms_penalises=True)

    assert found.share == 0
    assert "2 days late" in found.sentence


def test_no_time_is_invented():
    assert late(None) == Lateness()
    flagged = late(None, flagged=True)
    assert (flagged.share, bool(flagged.undecided)) == (0, True)
    assert not late(None, flagged=True, lms_penalises=True).undecided
    assert not late(None, DUE + timedelta(days=1), flagged=True).undecided
    assert not lateness(Receipt((), "", None, True), LatePolicy()).undecided


@settings(derandomize=True, max_examples=100, database=None)
@given(st.lists(st.integers(-(10**6), 3 * 10**7), min_size=2, max_size=2), st.integers(0, 3000))
def test_handing_in_later_never_costs_less(seconds, grace):
    times = [DUE.astimezone(UTC) + timedelta(seconds=each) for each in sorted(seconds)]
    first, second = (
        late(time, grace_minutes=grace, penalty_per_day=Fraction(1, 500)).share for time in times
    )

    assert 0 <= first <= second <= 1
