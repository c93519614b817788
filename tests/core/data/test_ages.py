"""An age may be that at the event or the last contact, and so be the follow-up."""

from itertools import product

import numpy as np
import pytest

from benchmarks.follow_up_simulations import with_an_age
from core.data.follow_up.names import dates_an_end, may_be_last_age
from tests.core.data.test_follow_up_values import asked
from tests.core.data.test_possible_follow_up import renamed

ABOUT_THE_AGE = ("cancer", None)


def relatives(seed=1, share=0.15, name="age", *, at_the_start=False):
    columns = with_an_age(np.random.default_rng(seed), 3000, share, 0, at_the_start=at_the_start)
    return renamed(columns, treatment="V1", status="cancer", number=name)


@pytest.mark.parametrize(
    "name", ["age", "Age (years)", "age_dx", "AgeOnset", "diagnosis_age", "Alter"]
)
def test_an_age_at_onset_or_last_contact_is_asked_about(name):
    columns = relatives(name=name)
    assert asked(columns, outcome="cancer")[0] == "cancer"
    assert asked(columns, outcome=name) == ("cancer", name)


def test_an_age_at_the_start_is_mostly_told_from_it():
    def share_asked(at_the_start):
        cohorts = (
            relatives(seed, share, at_the_start=at_the_start)
            for seed, share in product(range(8), (0.15, 0.4, 0.7))
        )
        return np.mean([asked(cohort, outcome="cancer") == ABOUT_THE_AGE for cohort in cohorts])

    assert share_asked(at_the_start=False) > 0.85
    assert share_asked(at_the_start=True) < 0.1


@pytest.mark.parametrize(
    "answer",
    [
        {"follow_up": None},
        {"follow_up": {"time": "age", "horizon": 60}},
        {"adjust_for": ["age"]},
        {"randomised": True},
    ],
)
def test_each_answer_settles_the_question(answer):
    assert asked(relatives(), outcome="cancer") == ABOUT_THE_AGE
    assert asked(relatives(), outcome="cancer", **answer) is None


@pytest.mark.parametrize(
    "name", ["age_at_entry", "age_baseline", "gestational_age", "mother_age", "agent", "stage"]
)
def test_other_ages_end_nothing(name):
    assert not may_be_last_age(name)


@pytest.mark.parametrize(
    ("name", "is_an_end"),
    [
        ("age_last_contact", True),
        ("exit_age", True),
        ("ageexit", True),
        ("age_censored", True),
        ("year_of_death", True),
        ("age", False),
        ("age_at_event", False),
        ("age_at_death", False),
        ("age_dx", False),
        ("age_gender", False),
    ],
)
def test_which_names_date_an_end(name, is_an_end):
    assert dates_an_end(name) == is_an_end


def from_entry_to_exit(start, end, fewer_years=3):
    rng, late = np.random.default_rng(0), np.arange(2000) % 2
    entry, event = rng.normal(60, 12, 2000).round(1), rng.exponential(12, 2000)
    time = np.fmin(event, 6 - fewer_years * late)
    return {
        "V1": late,
        "stroke": 1 * (event == time),
        "falls": rng.poisson(time),
        start: entry,
        end: (entry + time).round(1),
    }


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("entry", "exit"),
        ("start", "end"),
        ("year_in", "year_out"),
        ("t0", "t1"),
        ("first_visit", "last_visit"),
        ("year_dx", "last_year"),
        ("from", "to"),
        ("age0", "age1"),
        ("baseline_age", "age"),
    ],
)
def test_follow_up_may_be_the_time_between_two_columns(start, end):
    columns = from_entry_to_exit(start, end)
    for covariates in ([], [start]):
        assert asked(columns, outcome="stroke", adjust_for=covariates)[0] == "stroke"
    assert asked(columns, outcome="falls") == (None, None)
    assert asked(from_entry_to_exit(start, end, fewer_years=0), outcome="stroke") is None


def test_an_age_at_exit_is_asked_about_by_its_name_as_a_date_is():
    columns = from_entry_to_exit("age_at_entry", "age_at_exit")
    for left_out, answer in {"age_at_entry": ("stroke", None), "age_at_exit": None}.items():
        rest = {name: values for name, values in columns.items() if name != left_out}
        assert asked(rest, outcome="stroke") == answer


@pytest.mark.parametrize(
    ("start", "end", "is_asked"),
    [("entry", "exit", True), ("age0", "age1", True), ("age_dx", "age", False)],
)
def test_an_end_that_is_adjusted_for_is_asked_about_unless_it_is_a_plain_age(start, end, is_asked):
    columns = from_entry_to_exit(start, end)
    assert bool(asked(columns, outcome="stroke", adjust_for=[start, end])) == is_asked


def test_a_period_in_the_outcome_s_name_is_checked_against_a_span():
    columns = renamed(from_entry_to_exit("entry", "exit"), stroke="stroke_5y")
    assert asked(columns, outcome="stroke_5y") == ("stroke_5y", None)


@pytest.mark.parametrize(
    ("start", "end"), [("child_age", "maternal_age"), ("age_at_diagnosis", "age_at_baseline")]
)
def test_other_ages_bound_nothing(start, end):
    assert asked(from_entry_to_exit(start, end), outcome="stroke", adjust_for=[start, end]) is None


def test_ages_that_show_equal_follow_up_settle_it():
    columns = from_entry_to_exit("age", "age_at_followup")
    columns["age_at_followup"] = columns["age"] + 1
    assert asked(columns, outcome="stroke", adjust_for=["age"]) is None


def test_a_trial_s_change_from_start_to_end_is_no_total():
    columns = from_entry_to_exit("start", "end")
    columns = {name: columns[name] for name in ("V1", "start", "end")}
    columns["change"] = columns["end"] - columns["start"]
    assert asked(columns, outcome="change", randomised=True) is None


def test_age_groups_say_that_the_age_is_that_at_the_start():
    columns = relatives()
    columns["age_group"] = columns["age"] // 25
    assert asked(columns, outcome="cancer", adjust_for=["age_group"]) is None
