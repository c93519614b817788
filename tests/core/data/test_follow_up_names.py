"""How far a column's name says that it is a time of follow-up."""

import pytest

from core.data.follow_up import names

SUREST_FIRST = {
    "censored": "futime os_months follow_up_in_days days_on_study person_years member_months "
    "total_days_followup time_at_risk observation_period suivi_mois time",
    "plainly follow-up": "follow_up time_to_death days_to_discharge pfs",
    "a span": "years pyrs exposure_years days_covered observation_time",
    "none": "sbp_followup sick_days_follow_up in_person_time icu_days year survey_days",
}


def strength(name):
    if names.is_censored_time(name):
        return "censored"
    if names.is_plainly_follow_up(name):
        return "plainly follow-up"
    return "a span" if names.may_be_period_of(name, "cost") else "none"


@pytest.mark.parametrize(("expected", "examples"), SUREST_FIRST.items())
def test_names_of_times(expected, examples):
    assert {name: strength(name) for name in examples.split()} == dict.fromkeys(
        examples.split(), expected
    )


@pytest.mark.parametrize("name", ["death_30d", "death_d30", "admissions_5y", "mortality 1 year"])
def test_a_period_in_a_name(name):
    assert names.has_fixed_period(name)


@pytest.mark.parametrize("name", ["t2d", "T1D_admissions", "vitamin_d3_fills"])
def test_a_disease_or_a_vitamin_is_no_period(name):
    assert not names.has_fixed_period(name)
