"""A column that nothing shows to be the follow-up time, and nothing rules out."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from app.tables import Selection, select
from app.tables.follow_up import FollowUpSearch
from benchmarks.follow_up_simulations import cohort, from_a_landmark
from core.analyses.effect.spec import EffectSpec
from core.base import Refusal
from core.data.follow_up.names import is_no_time
from core.data.table import find_column
from tests.core.data.test_follow_up_values import as_file, asked, registry
from tests.support.tables import read

ROWS = 2000
PAIR = ("V3", "V4")


def with_drop_out(hazard_ratio=1.0, stay=0.4):
    """V1's treated drop out sooner, and V2 depends on V1. V3 and V4 are the status and time."""
    rng = np.random.default_rng(0)
    arm = rng.integers(2, size=ROWS)
    end = rng.exponential(np.where(arm, stay, 1) * 1000)
    event = rng.exponential(3000 / hazard_ratio**arm)
    return {
        "V1": arm,
        "V2": 1 * (rng.random(ROWS) < 0.15 + 0.7 * arm),
        "V3": 1 * (event < end),
        "V4": np.ceil(np.fmin(event, end)),
    }


def test_the_question_says_that_it_is_only_a_possibility():
    spec = EffectSpec(treatment="V1", outcome="V3", adjust_for=[])
    with pytest.raises(Refusal, match=r"may be a status.*only a possibility.*to null") as refusal:
        select(read(as_file(with_drop_out())), spec, Selection(subject=None))
    assert refusal.value.code == "follow_up_needed"
    assert asked(with_drop_out(), follow_up=None) is None


def renamed(columns, **names):
    return {names.get(name, name): values for name, values in columns.items()}


def test_a_trial_is_not_asked_about_a_secondary_outcome_that_says_what_it_is():
    assert asked(renamed(with_drop_out(), V4="walked"), randomised=True) is None
    assert asked(with_drop_out(), randomised=True) == PAIR


@pytest.mark.parametrize(("rising", "randomised"), [(True, False), (False, True)])
def test_the_end_of_a_study_shows_a_time_in_a_trial_or_with_rising_rates(rising, randomised):
    columns = cohort(
        np.random.default_rng(2), ROWS, "two waves", 0.4 if rising else 0.7, rising=rising
    )
    assert asked(columns, "treatment", "status", randomised=randomised) == ("status", "number")


def test_a_few_dozen_rows_can_be_enough():
    columns = cohort(np.random.default_rng(13), 45, "entry until the end", 0.4)
    assert stats.pearsonr(columns["treatment"], columns["status"]).pvalue < 0.05
    assert asked(columns, "treatment", "status") == ("status", "number")


@pytest.mark.parametrize("name", ["blood_loss", "Troponin", "hs-CRP", "NT-proBNP"])
def test_nor_is_a_cohort_about_a_laboratory_value(name):
    columns = with_drop_out()
    columns[name] = columns.pop("V4")
    assert asked(columns) is None


def test_an_effect_that_follow_up_would_hide_is_asked_about():
    assert asked(with_drop_out(hazard_ratio=2.5)) == PAIR


@pytest.mark.parametrize("stay", [1, 0.85])
def test_a_time_that_would_not_change_the_answer_is_not(stay):
    columns = renamed(with_drop_out(hazard_ratio=0.3, stay=stay), V3="stroke")
    assert asked(columns, outcome="stroke") is None


def test_follow_up_that_the_covariates_explain_is_harmless():
    assert asked(with_drop_out(), "V2") == PAIR
    assert asked(with_drop_out(), "V2", adjust_for=["V1"]) is None
    assert asked(with_drop_out(), "V2", subgroups=["V1"]) == PAIR
    assert asked(with_drop_out(), adjust_for=["V4"]) is None


@pytest.mark.parametrize("dose", [False, True])
@pytest.mark.parametrize("ends", ["drop-out alone", "entry until the end"])
def test_common_events_and_a_landmark_do_not_hide_it(ends, dose):
    columns = cohort(np.random.default_rng(2), ROWS, ends, 0.7, dose=dose)
    for kept in (columns, from_a_landmark(columns)):
        assert asked(kept, "treatment", "status") == ("status", "number")


def test_only_the_rows_that_are_used_count():
    columns = with_drop_out()
    equal = {"V4": with_drop_out(stay=1)["V4"], "V3": with_drop_out(stay=1)["V3"]}
    both = {name: np.r_[values, equal.get(name, values)] for name, values in columns.items()}
    both["V5"] = np.repeat([0, 1], ROWS)
    found = [asked(both, selection={"where": {"V5": {"in": [half]}}}) for half in (0, 1)]
    assert found == [PAIR, None]


@pytest.mark.parametrize(
    ("levels", "request_"),
    [((2, 1), {}), (("nee", "ja"), {}), ((1, 0), {"event": 0}), ((0, 2), {"event": 2})],
)
def test_a_status_is_read_in_each_way_that_its_levels_allow(levels, request_):
    columns = with_drop_out()
    assert asked(columns | {"V3": np.array(levels)[columns["V3"]]}, **request_) == PAIR


@pytest.mark.parametrize(("outcome", "times"), [("V6", ["V4"]), ("V2", [])])
def test_the_time_of_another_status_is_shared_only_by_a_cause_of_it(outcome, times):
    columns = registry()
    dataset = read(as_file(columns | {"V6": columns["V3"] * columns["V2"]}))
    spec, keep = EffectSpec(treatment="V1", outcome=outcome), np.ones(dataset.notes.rows, bool)
    fetch = partial(find_column, dataset.columns)
    assert FollowUpSearch(dataset.notes, spec, fetch, keep).not_another_statuses(["V4"]) == times


def test_a_fixed_period_has_no_nameless_time():
    columns = with_drop_out()
    assert asked(columns | {"stroke_30d": columns["V3"]}, outcome="stroke_30d") is None


@pytest.mark.parametrize(
    "measured",
    [
        lambda rng, arm: rng.normal(arm, 1),
        lambda rng, arm: rng.normal(60 - 8 * arm, 9),
        lambda rng, arm: rng.lognormal(-0.8 * arm, 0.7),
        lambda rng, arm: rng.geometric(0.3 + 0.3 * arm),
        lambda rng, arm: np.ceil(100 * rng.beta(1, 1 + arm)),
    ],
)
def test_a_measurement_that_differs_by_arm_is_ruled_out_by_its_values(measured):
    columns = with_drop_out()
    columns["V4"] = measured(np.random.default_rng(1), columns["V1"])
    assert asked(renamed(columns, V4="copper")) is None


def test_a_bell_curve_is_no_time_under_any_name():
    columns = with_drop_out()
    columns["V4"] = np.random.default_rng(1).normal(60 - 8 * columns["V1"], 9)
    assert asked(columns) is None
    assert asked(columns, outcome="V4") is None


@pytest.mark.parametrize(
    ("name", "is_asked"),
    [("total_cost", False), ("crp_mg_l", False), ("t", True), ("days_on_dose", True)],
)
def test_a_name_may_say_that_it_is_something_else(name, is_asked):
    columns = with_drop_out()
    columns[name] = columns.pop("V4")
    assert bool(asked(columns)) == is_asked


def test_so_may_a_unit():
    assert is_no_time("V4", "mg/dL")
    assert not is_no_time("V4", "days")


def test_a_score_that_predicts_a_flag_is_no_censored_time():
    columns = registry()
    columns["pain_score"] = columns.pop("V4")
    assert asked(columns, outcome="pain_score") is None


@pytest.mark.parametrize(
    ("outcome", "date", "is_asked"),
    [
        ("dead", "date_of_diagnosis", True),
        ("dead", "last_contact", True),
        ("dead", "followup_date", True),
        ("Verstorben", "V9", True),
        ("stroke", "LastContact", True),
        ("stroke", "stroke_date", True),
        ("readmitted", "follow-up date", True),
        ("stroke_flag", "stroke_dt", True),
        ("mace", "event_date", True),
        ("revision", "exit_date", True),
        ("readmitted", "readmission_date", True),
        ("hospital_admission", "last_followup_date", True),
        ("DTHFL", "LSTALVDT", True),
        ("stroke", "visit_date", False),
        ("hiv_status", "test_date", False),
        ("inhospital_death", "surgery_date", False),
        ("smoking_status", "visit_date", False),
        ("dead", "birth_date", False),
        ("died", "admission_date", False),
        ("hospital_death", "surgery_date", False),
        ("death_30d", "last_contact", False),
    ],
)
def test_follow_up_that_only_dates_hold_is_asked_about(outcome, date, is_asked):
    row = np.arange(200)
    days = (np.datetime64("2015-01-01") + 7 * row).astype(str)
    columns = {"V1": row % 2, outcome: row % 3 // 2, date: days}
    assert asked(columns, outcome=outcome) == ((outcome, None) if is_asked else None)
    assert asked(columns, outcome=outcome, follow_up=None) is None
    ends_a_status = (outcome, date) == ("dead", "last_contact")
    assert bool(asked(columns, outcome=outcome, randomised=True)) == ends_a_status


def test_so_is_follow_up_in_months_or_years():
    row = np.arange(200)
    months = (np.datetime64("2005-01") + row % 90).astype(str)
    for dates in ({"dx_date": months}, {"year_of_last_contact": 2005 + row % 11}):
        assert asked({"V1": row % 2, "dead": row % 3 // 2, **dates}, outcome="dead") == (
            "dead",
            None,
        )


@pytest.mark.parametrize(
    ("status", "time", "is_asked"),
    [
        ("death", "futime", True),
        ("death", "days_to_death", True),
        ("stroke", "follow_up_days", True),
        ("stroke", "stroke_days", True),
        ("death", "days_to_surgery", False),
        ("death", "year", False),
        ("mace", "person_years", True),
        ("stroke", "time", True),
        ("death", "days", True),
    ],
)
def test_to_adjust_for_the_time_does_not_answer_the_question(status, time, is_asked):
    drawn = with_drop_out()
    columns = {"V1": drawn["V1"], status: drawn["V3"], time: drawn["V4"]}
    found = asked(columns, outcome=status, adjust_for=[time])
    assert found == ((status, time) if is_asked else None)


def test_nor_does_to_adjust_for_the_status():
    drawn = with_drop_out()
    columns = {"V1": drawn["V1"], "death": drawn["V3"], "futime": drawn["V4"]}
    assert asked(columns, outcome="futime", adjust_for=["death"]) == ("death", "futime")


@pytest.mark.parametrize(
    ("time", "flag", "expected"),
    [
        ("stroke_days", "stroke", ("stroke", "stroke_days")),
        ("os_months", "V3", (None, "os_months")),
        ("days_on_study", "V3", (None, "days_on_study")),
        ("os_months", None, None),
        ("days_to_discharge", "V3", ("V3", "days_to_discharge")),
        ("follow_up", "V3", ("V3", "follow_up")),
        ("sbp_follow_up", "death", None),
        ("headache_days_followup", "smoker", None),
    ],
)
def test_an_outcome_that_is_named_as_a_censored_time_is_asked_about(time, flag, expected):
    drawn = with_drop_out()
    columns = {"V1": drawn["V1"], time: drawn["V4"]} | ({flag: drawn["V3"]} if flag else {})
    assert asked(columns, outcome=time) == expected


def test_days_that_only_those_with_the_flag_have_are_a_duration():
    drawn = with_drop_out()
    columns = {"V1": drawn["V1"], "icu": drawn["V3"], "icu_days": drawn["V3"] * drawn["V4"]}
    assert asked(columns, outcome="icu_days") is None


def test_a_few_rows_do_not_make_a_status_of_a_measurement():
    columns = {"V1": np.arange(60) % 2, "cost": np.arange(60) ** 2, "futime": np.arange(60) + 9}
    assert asked(columns, outcome="cost", selection={"where": {"cost": {"in": [1, 4]}}}) is None


def test_a_measurement_at_follow_up_is_no_time():
    drawn = with_drop_out(stay=1)
    assert asked({"V1": drawn["V1"], "V3": drawn["V3"], "sbp_followup": drawn["V4"]}) is None
