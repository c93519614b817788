"""Pairs, screens and graphs of a status beside a follow-up time."""

import numpy as np
import pytest
from statsmodels.duration.survfunc import survdiff

from app.tables import Selection, select
from core.data.follow_up.lengths import _log_rank
from core.jobs import SPECS, run_job
from tests.support.tables import as_csv, read

ROWS = 1500
either_names = pytest.mark.parametrize(("status", "time"), [("death", "futime"), ("V13", "V12")])


def study(status="death", time="futime", levels=(0, 1)):
    """Entry is staggered and changes no risk. The arm triples it. Sex raises a marker."""
    rng = np.random.default_rng(2)
    entry, (arm, sex) = rng.uniform(0, 8, ROWS), rng.integers(2, size=(2, ROWS))
    event, end = rng.exponential(12 / 3.0**arm), 9 - entry
    columns = {
        "entry": entry.round(2),
        "drug": arm,
        "sex": sex,
        "marker": (sex + entry / 4 + rng.normal(size=ROWS)).round(2),
        status: np.array(levels)[1 * (event < end)],
        time: np.fmin(event, end).round(3),
    }
    return read(as_csv([list(columns), *zip(*columns.values(), strict=True)]))


def ask(dataset, **request):
    return run_job(*select(dataset, SPECS.validate_python(request), Selection()))


def pair(dataset, a, b, **request):
    return ask(dataset, kind="pair", a=a, b=b, exogenous=[a], **request)


@pytest.mark.parametrize(
    ("status", "time", "levels"),
    [
        ("death", "futime", (0, 1)),
        ("status", "time", (1, 2)),
        ("vital_status", "os_months", ("Alive", "Dead")),
        ("alive", "days", (1, 0)),
        ("stroke", "stroke_days", ("no", "yes")),
        ("stroke", "followup_years", (0, 1)),
        ("stroke_status", "followup_years", (0, 1)),
        ("disease_status", "os_months", (0, 1)),
        ("V13", "V12", ("b", "a")),
        ("vivant", "suivi", (1, 0)),
    ],
)
def test_late_entry_is_no_cause_and_a_drug_still_is(status, time, levels):
    dataset = study(status, time, levels)
    late = pair(dataset, "entry", status)
    assert (late.reason, late.link) == ("unequal_follow_up", "in_doubt")
    assert f"effect on {status}, with {time} as" in late.summary
    assert "goes with" not in late.summary
    assert pair(dataset, "drug", status).verdict == "a_causes_b"


@either_names
def test_the_time_and_an_adjusted_pair_are_guarded_too(status, time):
    dataset = study(status, time)
    assert pair(dataset, "entry", time, method="mod_igci").reason == "unequal_follow_up"
    assert pair(dataset, "drug", time).verdict == "a_causes_b"
    assert pair(dataset, "entry", status, adjust_for=["sex"]).reason == "unequal_follow_up"


@pytest.mark.parametrize("status", ["death", "stroke"])
def test_another_flag_is_not_taken_for_the_status(status):
    assert pair(study(status), "sex", "marker").verdict == "a_causes_b"


@either_names
def test_a_screen_doubts_only_that_pair(status, time):
    dataset = study(status, time)
    whole = ask(dataset, kind="screen", target=status)
    assert next(p.reason for p in whole.pairs if p.b == "entry") == "unequal_follow_up"
    result = ask(dataset, kind="screen", target=status, columns=["entry", "drug", "sex"])
    assert {p.b: p.link for p in result.pairs} == {
        "drug": "found",
        "entry": "in_doubt",
        "sex": "not_found",
    }


@either_names
def test_a_graph_opens_that_edge_and_says_why(status, time):
    columns = ["entry", "drug", status]
    result = ask(study(status, time), kind="graph", columns=columns, exogenous=columns[:2])
    marks = {({e.a, e.b} - {status}).pop(): (e.mark, e.firm, e.left_open) for e in result.edges}
    assert marks == {"drug": ("-->", True, None), "entry": ("o-o", False, "unequal_follow_up")}
    assert f"followed for {status} depends on entry" in result.summary


@pytest.mark.parametrize("seed", range(4))
def test_a_day_of_entry_that_fits_as_well_does_not_hide_the_time(seed):
    rng = np.random.default_rng(seed)
    entry, event = rng.integers(3000, size=4000), rng.exponential(12_000, 4000).round()
    columns = {"V1": entry, "V2": 1 * (event < 3001 - entry), "V3": np.fmin(event, 3001 - entry)}
    dataset = read(as_csv([list(columns), *zip(*columns.values(), strict=True)]))
    assert pair(dataset, "V1", "V2", method="mod_igci").reason == "unequal_follow_up"


def test_the_test_is_the_log_rank():
    rng = np.random.default_rng(0)
    group, ends = rng.integers(3, size=300), rng.random(300) < 0.6
    time = rng.exponential(5 + group).round()
    found = _log_rank(time, ends, np.eye(3)[group])
    assert found == pytest.approx(survdiff(time, ends, group))


@pytest.mark.parametrize("has_status", [True, False])
@pytest.mark.parametrize("trait", ["diabetes_status", "ER status", "vaccination_status"])
def test_a_trait_named_as_a_status_is_no_event(trait, has_status):
    rng = np.random.default_rng(0)
    age, event, end = rng.normal(60, 9, ROWS), rng.exponential(90, ROWS), rng.uniform(6, 60, ROWS)
    columns = {
        "age": age.round(),
        trait: np.where(age + rng.normal(0, 12, ROWS) > 60, "positive", "negative"),
        "os_months": np.fmin(event, end).round(1),
    } | ({"os_status": 1 * (event < end)} if has_status else {})
    dataset = read(as_csv([list(columns), *zip(*columns.values(), strict=True)]))
    assert pair(dataset, "age", trait).verdict == "a_causes_b"
