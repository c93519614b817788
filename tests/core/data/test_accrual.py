"""An outcome that builds up for as long as people are followed."""

import numpy as np
import pytest

from benchmarks.follow_up_simulations import with_a_count, with_a_second_event
from tests.core.data.test_follow_up_values import asked

ROWS = 1000
ASKED = (None, "followup_years")


def claims(stay=0.5, rate_ratio=1.0, *, whole=False):
    """The treated are followed less long, and `admissions` come at a steady rate."""
    rng = np.random.default_rng(0)
    arm = rng.integers(2, size=ROWS)
    years = rng.uniform(1, 5, ROWS) * np.where(arm, stay, 1)
    years = np.ceil(years) if whole else years.round(2)
    admissions = rng.poisson(rng.gamma(2, 1, ROWS) * years * rate_ratio**arm)
    return {"V1": arm, "admissions": admissions, "followup_years": years}


def asked_of(columns, **request):
    return asked(columns, outcome="admissions", **request)


@pytest.mark.parametrize("request_", [{}, {"randomised": True}])
@pytest.mark.parametrize("whole", [False, True])
def test_a_count_is_asked_about_where_follow_up_makes_its_effect(request_, whole):
    assert asked_of(claims(whole=whole), **request_) == ASKED


def test_and_where_follow_up_hides_its_effect():
    assert asked_of(claims(rate_ratio=2)) == ASKED


def test_each_remedy_settles_it():
    columns = claims()
    assert asked_of(columns, follow_up=None) is None
    assert asked_of(columns, adjust_for=["followup_years"]) is None
    rate = columns["admissions"] / columns["followup_years"]
    assert asked_of(columns | {"admissions": rate}) is None
    first_months = np.random.default_rng(1).poisson(2 - columns["V1"])
    assert asked(columns | {"admissions_6m": first_months}, outcome="admissions_6m") is None


def test_follow_up_that_is_alike_in_the_arms_is_harmless():
    assert asked_of(claims(stay=1, rate_ratio=0.5)) is None


def test_a_measurement_that_drifts_faintly_does_not_build_up():
    columns = claims()
    pressure = np.random.default_rng(1).normal(120 + 2 * columns["followup_years"], 10)
    assert asked(columns | {"sbp": pressure}, outcome="sbp") is None


def with_first(values, first):
    return np.r_[first, values[1:]]


@pytest.mark.parametrize(
    "changed",
    [
        lambda y, t, _: (with_first(100.0 * y, -120), t),
        lambda y, t, _: (y, with_first(t, 36_500)),
        lambda y, t, _: (y, np.where(np.arange(ROWS) % 5 < 2, np.nan, t)),
        lambda y, t, _: (np.log(100 + 900 * y), t),
        lambda _, t, rng: (rng.normal(-3 * t, 4), t),
        lambda _, t, rng: (rng.normal(900, 50, ROWS) * (t + 5), t + 5),
    ],
    ids=["a refund", "a slip", "gaps", "a logarithm", "a decline", "a steady cost"],
)
def test_untidy_values_do_not_hide_it(changed):
    columns = claims()
    y, time = changed(columns["admissions"], columns["followup_years"], np.random.default_rng(1))
    assert asked({"V1": columns["V1"], "V3": y, "followup_years": time}) == ASKED


def test_a_total_is_asked_about_where_each_arm_has_its_own_period():
    arm = np.arange(ROWS) % 2
    count = np.random.default_rng(0).poisson(4 * (1 + arm))
    assert asked_of({"V1": arm, "admissions": count, "followup_years": 1 + arm}) == ASKED
    assert asked({"V1": arm, "pain": count, "weeks": 6 + 6 * arm}, outcome="pain") is None


@pytest.mark.parametrize(
    ("outcome", "date", "is_asked"),
    [
        ("total_cost", "followup_end_date", True),
        ("total_cost", "visit_date", False),
        ("cost_per_year", "last_contact", False),
        ("total_cholesterol", "last_contact", False),
    ],
)
def test_so_is_a_total_beside_a_date_of_last_contact(outcome, date, is_asked):
    days = (np.datetime64("2015-01-01") + np.arange(ROWS)).astype(str)
    columns = {"V1": claims()["V1"], outcome: 100.5 * claims()["admissions"], date: days}
    assert asked(columns, outcome=outcome) == ((None, None) if is_asked else None)


def test_a_trial_s_secondary_outcome_with_a_ceiling_is_no_period():
    rng, arm = np.random.default_rng(0), np.arange(ROWS) % 2
    nights = np.clip(rng.normal(150 + 90 * arm, 110), 1, 365).round()
    columns = {"V1": arm, "V3": rng.gamma(4, nights), "cpap_nights_used": nights}
    assert asked(columns) == (None, "cpap_nights_used")
    assert asked(columns, randomised=True) is None


@pytest.mark.parametrize(
    ("name", "is_asked"), [("years", True), ("pyrs", True), ("icu_days", False)]
)
def test_only_a_name_or_the_end_of_a_study_makes_a_column_the_period(name, is_asked):
    columns = with_a_count(np.random.default_rng(0), ROWS, "drop-out alone", 0.15)
    columns[name], columns["lesions"] = columns.pop("number"), columns.pop("status")
    assert bool(asked(columns, "treatment", "lesions")) == is_asked


@pytest.mark.parametrize("make", [with_a_count, with_a_second_event])
def test_the_time_of_another_status_serves_under_any_name(make):
    columns = make(np.random.default_rng(0), ROWS, "entry until the end", 0.15)
    assert asked(columns, "treatment", "status") == (None, "number")
