"""Times in whole years, where those who left tie with those who had the event."""

import numpy as np
import pytest

from benchmarks.simulated import table_of
from core.base import InputError, Refusal
from tests.core.analyses.effect.asking import effect, trial


def in_whole_years(rows, rounding=np.ceil, stays=(40, 4), end=30):
    """The treatment does nothing, but the arms stay for different mean times."""
    rng, arm = np.random.default_rng(0), np.arange(rows) % 2
    death, leaving = rng.exponential(4, rows), np.fmin(rng.exponential(np.take(stays, arm)), end)
    return {"arm": arm, "died": 1 * (death < leaving), "years": rounding(np.fmin(death, leaving))}


def by(horizon, rounding=None):
    return {"time": "years", "horizon": horizon, "rounding": rounding}


def refusal(ask, table, follow_up):
    with pytest.raises(Refusal) as caught:
        ask(table, follow_up=follow_up)
    return caught.value


@pytest.mark.parametrize(
    ("said", "rounding", "end"),
    [("up", np.ceil, 4), ("nearest", np.round, 3.5), ("down", np.floor, 4)],
)
def test_whole_years_are_asked_about_and_then_give_the_risks_of_exact_times(said, rounding, end):
    table = table_of(**in_whole_years(20_000, rounding))
    assert refusal(trial, table, by(end)).code == "rounding_needed"
    assert trial(table, follow_up=by(end, "none")).effect.p_value < 0.001
    result = trial(table, follow_up=by(end, said))
    exact = trial(table_of(**in_whole_years(20_000, np.asarray)), follow_up=by(end))
    assert [a.mean for a in result.arms] == pytest.approx([a.mean for a in exact.arms], abs=0.007)
    assert result.effect.interval[0] < 0 < result.effect.interval[1]
    assert result.hazard_ratio.interval[0] < 1 < result.hazard_ratio.interval[1]
    assert "life table" in " ".join(result.methods)


def test_equal_drop_out_is_asked_about_since_it_lowers_both_risks():
    table = table_of(**in_whole_years(5000, stays=(5, 5)))
    assert refusal(trial, table, by(4)).code == "rounding_needed"
    for arm in trial(table, follow_up=by(4, "up")).arms:
        assert arm.interval[0] < 1 - np.exp(-1) < arm.interval[1]


@pytest.mark.parametrize(
    ("period", "said", "horizon", "offer"),
    [
        (1, "up", 3.9, "3 or 4"),
        (1, "up", 0.5, "1"),
        (1, "nearest", 3, "2.5 or 3.5"),
        (6, "down", 20, "18 or 24"),
    ],
)
def test_the_horizon_must_end_a_period(period, said, horizon, offer):
    columns = in_whole_years(600)
    table = table_of(**columns | {"years": period * columns["years"]})
    with pytest.raises(InputError, match=f"Use {offer}.$"):
        trial(table, follow_up=by(horizon, said))


def test_a_dose_and_covariates_are_treated_alike(rng):
    z = rng.normal(size=12_000)
    dose = 0.3 * z + rng.normal(size=len(z))
    death, leaving = rng.exponential(4 * np.exp([0.3 * z, -0.6 * dose]))
    table = table_of(dose=dose, died=death < leaving, years=np.ceil(np.fmin(death, leaving)), z=z)

    def ask(table, **request):
        return effect(table, adjust_for=["z"], **request)

    assert refusal(ask, table, by(3)).code == "rounding_needed"
    assert ask(table, follow_up=by(3, "none")).effect.p_value < 0.001
    assert ask(table, follow_up=by(3, "up")).effect.p_value > 0.05


def test_rounded_times_give_the_life_table():
    died, left = [10, 8, 6, 4], [20, 10, 6, 36]
    years = np.tile(np.repeat([1, 2, 3, 4] * 2, died + left), 2)
    table = table_of(t=np.repeat([0, 1], 100), died=np.tile(np.arange(100) < 28, 2), years=years)
    risk = 1 - (1 - 10 / (100 - 10)) * (1 - 8 / (70 - 5)) * (1 - 6 / (52 - 3))
    arms = trial(table, follow_up=by(3, "up")).arms
    assert [arm.mean for arm in arms] == pytest.approx([risk] * 2)


@pytest.mark.parametrize("going_on", [0, 1, 60])
def test_the_last_period_is_not_used(going_on):
    columns = in_whole_years(2000, end=5)
    columns["years"][
        np.flatnonzero((columns["years"] == 5) & (columns["died"] == 0))[:going_on]
    ] = 6
    table = table_of(**columns)
    refused = refusal(trial, table, by(5, "up"))
    assert (refused.code, refused.details["longest"]) == ("horizon_too_long", 4)
    assert "last period" in str(refused)


def test_a_single_period_is_refused():
    table = table_of(**in_whole_years(2000, np.floor, end=0.9))
    assert refusal(trial, table, by(1, "down")).details["longest"] is None


@pytest.mark.parametrize(
    "columns",
    [
        in_whole_years(2000, stays=(100, 100), end=5),
        in_whole_years(20_000, lambda t: np.ceil(365 * t) / 365),
    ],
    ids=["few drop-outs", "days"],
)
def test_nothing_is_asked_where_it_does_not_matter(columns):
    table = table_of(**columns)
    assert trial(table, follow_up=by(4)).effect == trial(table, follow_up=by(4, "none")).effect


def test_the_order_of_rows_plays_no_part(rng):
    columns = in_whole_years(600) | {"z": rng.normal(size=600)}
    first, second = (
        effect(
            table_of(**{name: values[::step] for name, values in columns.items()}),
            adjust_for=["z"],
            follow_up=by(3, "up"),
        )
        for step in (1, -1)
    )
    assert first.effect.estimate == pytest.approx(second.effect.estimate)
