"""A status and its time under names that say nothing."""

from dataclasses import replace

import numpy as np
import pytest

from app.tables import Selection, select
from benchmarks.follow_up_simulations import LOOKALIKES, cohort, lookalike
from core.analyses.effect.spec import EffectSpec
from core.base import Refusal
from core.data.follow_up.search import search_values
from core.data.follow_up.values import fit, may_be_time
from core.data.table import LazyColumns, find_column
from core.jobs import SPECS
from tests.support.tables import as_csv, read

ROWS = 1500


def as_file(columns):
    return as_csv([list(columns), *zip(*columns.values(), strict=True)])


def registry(rows=ROWS):
    """V1 went to those who joined late, and V2 by lot. V3 and V4 are a status and its time."""
    rng = np.random.default_rng(0)
    late = rng.random(rows)
    end, event = 3650 - 2500 * late, rng.exponential(5000, rows)
    return {
        "V1": 1 * (rng.random(rows) < late),
        "V2": rng.integers(2, size=rows),
        "V3": 1 * (event < end),
        "V4": np.ceil(np.fmin(event, end)),
        "V5": rng.normal(60, 9, rows).round(),
    }


def asked(columns, treatment="V1", outcome="V3", selection=None, **request):
    """The status and the time that the effect is asked about, if it is."""
    dataset = read(as_file(columns)) if isinstance(columns, dict) else columns
    spec = EffectSpec(treatment=treatment, outcome=outcome, **request)
    try:
        select(dataset, spec, Selection(subject=None, **(selection or {})))
    except Refusal as refusal:
        return refusal.details["status_column"], refusal.details["time_column"]
    return None


def test_a_status_is_asked_about_only_if_follow_up_differs_by_treatment():
    assert asked(registry()) == ("V3", "V4")
    assert asked(registry(), "V2") is None
    assert asked(registry(), "V2", instrument="V1") == ("V3", "V4")


@pytest.mark.parametrize("name", ["AgeMonths", "age_when_seen"])
def test_an_age_is_not_offered_as_the_time(name):
    columns = registry()
    columns[name] = columns.pop("V4")
    assert asked(columns) == ("V3", None)


def test_a_censored_time_is_always_asked_about():
    columns = registry()
    assert asked(columns, "V2", "V4") == ("V3", "V4")
    columns |= {"V3": columns["V3"] * (columns["V4"] < 1000), "V4": np.fmin(columns["V4"], 1000)}
    assert asked(columns, "V2", "V4") == ("V3", "V4")
    assert asked(columns) is None


def test_what_the_request_states_is_believed():
    assert asked(registry(), follow_up=None) is None
    assert asked(registry(), adjust_for=["V4"]) is None


@pytest.mark.parametrize("levels", [(1, 0), (1, 2), ("ja", "nee")])
def test_the_coding_of_the_status_plays_no_part(levels):
    columns = registry()
    assert asked(columns | {"V3": np.array(levels)[columns["V3"]]}) == ("V3", "V4")


def test_codes_blanks_and_a_landmark_do_not_hide_it():
    columns = registry()
    assert asked(columns, selection={"where": {"V4": {"min": 700}}}) == ("V3", "V4")
    ticks = columns | {"V3": np.where(columns["V3"], "x", "")}
    assert asked(ticks, selection={"blank_means": {"V3": "-"}}) == ("V3", "V4")
    columns["V4"][:40] = np.resize([-1, 99999], 40)
    assert asked(columns) == ("V3", "V4")


def test_each_status_is_given_its_own_time():
    columns = registry()
    relapse = np.random.default_rng(1).exponential(6000, ROWS)
    columns["V6"] = columns["V3"] | (relapse < columns["V4"])
    columns["V7"] = np.ceil(np.fmin(relapse, columns["V4"]))
    for pair in (("V3", "V4"), ("V6", "V7")):
        assert [asked(columns, outcome=name) for name in pair] == [pair, pair]


def test_a_cause_of_death_shares_the_time_to_death():
    columns = registry()
    assert asked(columns | {"V6": columns["V3"] * columns["V2"]}, outcome="V6") == ("V6", "V4")


def test_a_strong_risk_factor_is_no_status():
    columns = registry()
    event = np.random.default_rng(1).exponential(np.where(columns["V2"], 1500, 15_000))
    end = 3650 - 900 * columns["V1"] - np.random.default_rng(2).uniform(0, 1500, ROWS)
    columns |= {"V3": 1 * (event < end), "V4": np.ceil(np.fmin(event, end))}
    assert fit(1.0 * columns["V2"], columns["V4"])
    assert (asked(columns), asked(columns, outcome="V2")) == (("V3", "V4"), None)


def test_neither_a_threshold_nor_a_row_number_is_follow_up():
    rng = np.random.default_rng(0)
    days = rng.integers(1, 2000, ROWS) * 1.0
    assert fit(1.0 * (days < 1500), days) is None
    assert fit(1.0 * (days < rng.normal(1500, 300, ROWS)) * rng.integers(2, size=ROWS), days)
    assert may_be_time(days)
    assert not may_be_time(np.arange(1.0, ROWS))


def test_events_may_die_away_after_a_cure():
    rng = np.random.default_rng(0)
    event = np.where(rng.random(ROWS) < 0.3, rng.exponential(300, ROWS), np.inf)
    end = rng.uniform(0, 5000, ROWS)
    assert fit(1.0 * (event < end), np.ceil(np.fmin(event, end)))
    # A subgroup that is confined to the very bottom of a scale.
    assert fit(1.0 * (event < end), np.ceil(np.fmin(event / 20, end))) is None


def test_a_wide_file_of_noise_has_few_chance_pairs():
    rng = np.random.default_rng(0)
    flags = {f"flag {n}": 1.0 * (rng.random(200) < 0.1) for n in range(200)}
    numbers = {f"number {n}": rng.uniform(0, 1000, 200) for n in range(200)}
    columns = flags | numbers
    assert len(search_values(columns, [*flags], [*numbers], columns.__getitem__, 200)) <= 4


def test_events_heap_at_a_ceiling_and_not_at_the_end_of_a_study():
    columns = registry(5000)
    status, days = 1.0 * columns["V3"], columns["V4"]
    assert fit(status * (days < 2400), np.fmin(days, 2400))
    assert fit(status, np.fmin(days, 2400)) is None


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_a_protective_measurement_is_seldom_taken_for_a_time(kind):
    rng = np.random.default_rng(1)
    made = [lookalike(rng, 1000, kind, share) for share in [0.05, 0.15, 0.3, 0.4] * 5]
    assert sum(bool(may_be_time(c["number"]) and fit(c["status"], c["number"])) for c in made) <= 1


@pytest.mark.parametrize("ends", ["entry over the first half", "entry, and drop-out", "two waves"])
def test_usual_follow_up_is_mostly_found(ends):
    rng = np.random.default_rng(1)
    made = [cohort(rng, 1000, ends, share) for share in [0.05, 0.15, 0.3, 0.4] * 5]
    assert sum(bool(may_be_time(c["number"]) and fit(c["status"], c["number"])) for c in made) >= 16


@pytest.mark.parametrize(
    ("status", "time"),
    [
        ("verstorben", "Beobachtungsdauer"),
        ("Décès", "durée_de_suivi"),
        ("muerte", "tiempo de supervivencia"),
        ("死亡", "随访时间"),
    ],
)
def test_other_languages_are_read_where_values_cannot_tell(status, time):
    columns = cohort(np.random.default_rng(0), 300, "drop-out alone", 0.4)
    columns["treatment"] = np.arange(300) % 2
    assert asked(columns, "treatment", "status") is None
    columns = dict(zip(("V1", status, time), columns.values(), strict=True))
    assert asked(columns, outcome=status) == asked(columns, outcome=time) == (status, time)


def test_a_large_file_is_judged_alike_by_every_seed():
    dataset = read(as_file(registry(25_000)))
    assert {asked(dataset, seed=seed) for seed in range(3)} == {("V3", "V4")}


@pytest.mark.parametrize(
    ("request_", "fetches", "holds"),
    [
        ({"kind": "pair", "a": "V1", "b": "V3"}, "V1 V2 V3 V4 V5", "V1 V3 V4"),
        ({"kind": "effect", "treatment": "V1", "outcome": "V5"}, "V5", "V1 V5"),
        ({"kind": "effect", "treatment": "V1", "outcome": "V3", "follow_up": None}, "", "V1 V3"),
    ],
)
def test_a_job_gains_only_the_partner(request_, fetches, holds):
    dataset, fetched = read(as_file(registry())), set()

    def fetch(name):
        fetched.add(name)
        return find_column(dataset.columns, name)

    lazy = replace(dataset, columns=LazyColumns((c.name for c in dataset.columns), fetch))
    _, table = select(lazy, SPECS.validate_python(request_), Selection(subject=None))
    assert (fetched, table.columns.names) == (set(fetches.split()), tuple(holds.split()))
