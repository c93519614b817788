"""A column whose name does not say what it is may be a follow-up time, whatever its shape."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from benchmarks.follow_up_simulations import A_TRIAL, ENDS, HARDER
from core.data.follow_up.meaning import is_explained_beside, says_what_it_is
from tests.core.data.test_follow_up_values import asked
from tests.core.data.test_possible_follow_up import renamed, with_drop_out


@pytest.mark.parametrize(
    "name",
    [
        "V4",
        "x",
        "var_12",
        "Column 3",
        "p40007_i0",
        "seuranta",
        "takip_süresi",
        "観察日数",
        "ptd",
        "fut",
        "t2",
        "obs_len",
        "days_insured",
        "tracked",
        "period",
        "months_at_risk",
        "f/u mths",
        "dias_hasta_evento",
        "total_followup",
        "days_since_discharge",
        "treatment_duration",
        "lfup",
        "edrel",
        "TAR",
        "LOS",
        "srv",
        "spell",
    ],
)
def test_codes_other_languages_and_words_for_a_length_explain_nothing(name):
    assert not says_what_it_is(name)


@pytest.mark.parametrize(
    "name",
    [
        "horsepower",
        "educ",
        "DirectChol",
        "meanbp1",
        "fev1",
        "wt71",
        "liver_span_ultrasound",
        "icu_days",
        "length_of_stay",
        "sbp_at_follow_up",
        "AlcoholDay",
        "pain_12_weeks",
        "das28",
        "pack_years",
    ],
)
def test_words_and_abbreviations_of_something_else_do(name):
    assert says_what_it_is(name)


@pytest.mark.parametrize("case", [case for case in HARDER if case != "40 rows"])
def test_hardly_any_false_effect_of_a_nameless_cohort_goes_unasked(case):
    rng, false, unasked = np.random.default_rng(5), 0, 0
    for ends, share in product(ENDS, (0.15, 0.4, 0.7)):
        columns = HARDER[case](rng, 3000, ends, share)
        columns = {f"V{place}": values for place, values in enumerate(columns.values())}
        if stats.pearsonr(columns["V0"], columns["V1"]).pvalue < 0.01:
            false += 1
            unasked += not asked(columns, "V0", "V1", randomised=case == A_TRIAL)
    assert false >= 8
    assert unasked <= 1


@pytest.mark.parametrize(
    ("outcome", "time"),
    [
        ("rel", "edrel"),
        ("stroke", "TAR"),
        ("stroke", "wbc_remtime"),
        ("d1", "t1"),
        ("y1", "V4"),
        ("relapse", "poverty"),
    ],
)
def test_a_name_that_only_seems_to_say_something_hides_no_time(outcome, time):
    cohort = HARDER["A steeply rising rate of events"](
        np.random.default_rng(5), 3000, "entry until the end", 0.4
    )
    columns = renamed(cohort, status=outcome, number=time)
    assert asked(columns, "treatment", outcome) == (outcome, time)


@pytest.mark.parametrize(
    ("name", "outcome", "is_explained"),
    [
        ("copper", "diabetes", True),
        ("copper", "smoking_status", True),
        ("copper", "death", False),
        ("fev1", "death", True),
        ("length_of_stay", "hospital_death", True),
        ("length_of_stay", "death", False),
        ("length_of_stay", "falls_in_hospital", False),
    ],
)
def test_beside_an_event_or_a_total_few_names_are_believed(name, outcome, is_explained):
    assert is_explained_beside(name, outcome) == is_explained


@pytest.mark.parametrize("status", ["status", "vital_status", "delta"])
def test_a_status_may_have_1_for_no_event(status):
    cohort = HARDER["A flag whose 1 means no event"](
        np.random.default_rng(5), 3000, "drop-out alone", 0.4
    )
    columns = renamed(cohort, status=status, number="V4")
    assert asked(columns, "treatment", status) == (status, "V4")


def test_a_time_may_be_zero_for_many():
    columns = with_drop_out()
    columns["V4"] = np.floor(columns["V4"] / np.quantile(columns["V4"], 0.12))
    assert asked(columns) == ("V3", "V4")


def test_a_time_that_only_drop_out_cuts_short_is_asked_about_as_the_outcome():
    columns = {name: with_drop_out()[name] for name in ("V1", "V3", "V4")}
    assert asked(columns, outcome="V4") == ("V3", "V4")
    assert asked(columns, outcome="V4", follow_up=None) is None
    assert asked(renamed(columns, V4="walked"), outcome="walked") is None
    assert asked(renamed(columns, V3="smoker"), outcome="V4") is None
    assert asked(renamed(columns, V3="stroke"), outcome="V4") == ("stroke", "V4")


def test_a_flag_that_is_alike_in_the_arms_censors_nothing():
    columns = with_drop_out()
    assert (
        asked({"V1": columns["V1"], "V3": np.arange(2000) % 2, "V4": columns["V4"]}, outcome="V4")
        is None
    )


def test_an_outcome_is_not_a_total_over_its_own_baseline():
    rng, arm = np.random.default_rng(0), np.arange(1000) % 2
    before = rng.gamma(2, 5 + 3 * arm)
    assert asked({"V1": arm, "V3": rng.gamma(3, 2 + before / 6), "V4": before}) is None
    assert asked({"V1": arm, "V3": rng.gamma(3, before / 6), "V4": before}) == (None, "V4")


def test_noise_beside_a_real_effect_is_seldom_asked_about():
    def is_asked(seed):
        rng = np.random.default_rng(seed)
        arm = rng.integers(2, size=300)
        noise = {"V4": rng.lognormal(4, 0.5, 300).round(1), "V5": rng.integers(2, size=300)}
        columns = {"V1": arm, "V3": 1 * (rng.random(300) < 0.3 + 0.14 * arm), **noise}
        columns["V6"] = rng.gamma(4, 1 + 0.2 * arm)
        without = ({k: v for k, v in columns.items() if k != other} for other in ("V6", "V3"))
        return [
            bool(asked(each, outcome=o, randomised=True))
            for each, o in zip(without, ("V3", "V6"), strict=True)
        ]

    assert np.mean([is_asked(seed) for seed in range(30)]) <= 0.05


def test_a_named_time_may_be_censored_by_a_flag_of_any_name():
    columns = renamed(with_drop_out(), V3="readmitted", V4="days_to_readmission")
    del columns["V2"]
    assert asked(columns, outcome="days_to_readmission") == ("readmitted", "days_to_readmission")


def test_a_column_that_is_constant_but_for_its_last_digits_is_no_time():
    columns = with_drop_out()
    assert asked(columns | {"V4": 1 + np.finfo(float).eps * (np.arange(2000) ** 2 % 17)}) is None


@pytest.mark.parametrize(
    ("status", "time"),
    [
        ("healed", "healing"),
        ("recovered", "recovery"),
        ("weaned", "weaning"),
        ("infected", "infection"),
    ],
)
def test_a_time_may_have_only_its_event_s_name(status, time):
    cohort = HARDER["A steeply rising rate of events"](
        np.random.default_rng(5), 3000, "drop-out alone", 0.4
    )
    columns = renamed(cohort, status=status, number=time)
    assert asked(columns, "treatment", status) == (status, time)
    assert asked(columns, "treatment", time) == (status, time)


def test_beside_a_status_without_a_time_the_outcome_may_be_that_time():
    columns = renamed(with_drop_out(), V3="censored", V4="abstinence")
    assert asked(columns, outcome="abstinence") == ("censored", "abstinence")
    assert asked(renamed(columns, abstinence="fev1"), outcome="fev1") is None
    for other in ("died", "adverse_event"):
        assert asked(renamed(columns, censored=other), outcome="abstinence") is None
    assert asked(columns | {"futime": np.arange(2000) % 700}, outcome="abstinence") is None


@pytest.mark.parametrize("outcome", ["depression", "depressed"])
def test_a_flag_for_a_high_score_does_not_end_that_score(outcome):
    arm = np.arange(1000) % 2
    score = np.random.default_rng(0).gamma(2, 4 + arm).round()
    columns = {"V1": arm, "depression": score, "depressed": 1 * (score >= 10)}
    assert asked(columns, outcome=outcome) is None
