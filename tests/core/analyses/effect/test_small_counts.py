"""Counts of one to four people in a cohort's arm are neither shown nor given away."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from app.web.report import render_report
from benchmarks.simulated import table_of
from core.base import Refusal
from tests.core.analyses.effect.asking import effect, trial
from tests.support.reports import Document

FOLLOW_UP = {"follow_up": {"time": "time", "horizon": 100}, "event": 1}


def counted(*arms, **columns):
    """Each arm is (people, events), and its events come first."""
    t = np.repeat(np.arange(len(arms)), [people for people, _ in arms])
    y = np.concatenate([np.arange(people) < events for people, events in arms])
    return table_of(t=np.array(list("ABC"))[t], y=y, **columns)


def cohort(table, **request):
    return effect(table, adjust_for=(), **request)


def shown(result):
    return result.model_dump_json(exclude={"provenance"})


@pytest.mark.parametrize(
    "arms",
    [
        lambda k: [(500, 60), (490, k)],
        lambda k: [(49, k), (300, 40)],
        lambda k: [(200, 150), (9, 9 - k)],
        lambda k: [(200, 5 - k), (210, k)],
        lambda k: [(100, 30), (110, 0), (70, k)],
    ],
)
def test_the_plain_comparison_is_the_same_for_each_count(arms):
    assert len({shown(cohort(counted(*arms(k)))) for k in (1, 2, 3, 4)}) == 1


def test_a_diagrams_test_does_not_give_the_count_back():
    diagram = "dag { u [latent]  t -> u  y }"
    results = (cohort(counted((500, 60), (500, k)), diagram=diagram) for k in (1, 4))
    assert len(set(map(shown, results))) == 1
    table = counted((500, 60), (500, 2), a=np.arange(1000) % 2)
    assert not cohort(table, diagram="dag { a -> t  a -> y }").diagram.implications
    assert cohort(
        counted((500, 60), (500, 5), a=np.arange(1000) % 2), diagram="dag { a -> t  a -> y }"
    ).diagram.implications


def test_the_figures_span_those_of_a_trial_with_each_count():
    result = cohort(counted((500, 60), (500, 2)))
    one, four = (trial(counted((500, 60), (500, k))) for k in (1, 4))
    assert [(arm.events, arm.withheld) for arm in result.arms] == [(60, ()), (None, ("events",))]
    assert [(arm.events, arm.withheld) for arm in one.arms] == [(60, ()), (1, ())]
    assert (result.arms[1].mean, result.arms[1].unadjusted_mean) == pytest.approx([2.5 / 500] * 2)
    assert result.risk_ratio.estimate == pytest.approx(2.5 / 60)
    for part in (lambda r: r.effect, lambda r: r.risk_ratio, lambda r: r.arms[1]):
        assert part(result).interval == pytest.approx(
            (part(one).interval[0], part(four).interval[1])
        )
    assert result.effect.p_value == pytest.approx(four.effect.p_value, abs=0)
    assert result.sensitivity is None
    assert "Where t is B, only 1 to 4 people have the event." in result.summary
    assert "withheld and taken as 2.5" in " ".join(result.methods)


@pytest.mark.parametrize("events", [0, 5, 95, 100])
def test_other_counts_give_a_trials_figures(events):
    table = counted((100, 30), (100, events))
    ours, theirs = cohort(table), trial(table)
    assert (ours.arms, ours.effect) == (theirs.arms, theirs.effect)
    assert "withheld" not in " ".join([ours.summary, *ours.methods])


def test_an_adjusted_risk_does_not_follow_the_count(rng):
    z = np.tile(rng.normal(size=500), 2)
    one, four = (effect(counted((500, 60), (500, k), z=z)) for k in (1, 4))
    assert one.arms[1].mean == pytest.approx(four.arms[1].mean, rel=0.15)
    assert one.arms[1].interval == pytest.approx(four.arms[1].interval, rel=0.15)
    assert one.unadjusted == four.unadjusted


def test_a_weighted_risk_does_not_show_one_persons_weight(rng):
    weights = rng.uniform(1, 3, 1000)
    risk = cohort(counted((500, 60), (500, 1), w=weights), weights="w").arms[1].mean
    own = weights[500] / weights[500:].sum()
    assert risk / 2.5 == pytest.approx(own, rel=0.05)
    assert risk / 2.5 != pytest.approx(own, rel=1e-4)


@pytest.mark.parametrize(("events", "shown"), [(4, None), (60, 60)])
def test_rows_are_counted_since_a_subject_may_be_a_small_site(events, shown):
    table = replace(counted((144, 72), (144, events)), subject=np.arange(288.0) // 12)
    arm = cohort(table).arms[1]
    assert (arm.events, arm.mean) == (shown, pytest.approx((shown or 2.5) / 144, rel=0.03))


def test_a_curve_through_a_few_doses_is_the_same_for_each_count():
    def curve(k):
        y = np.concatenate([np.arange(150) < events for events in (30, 14, k)])
        return cohort(table_of(t=np.repeat([0, 10, 20], 150), y=y), types={"t": "number"}).curve

    assert curve(1)[-1] == curve(4)[-1]
    assert [point.mean for point in curve(2)] == pytest.approx(np.array([30, 14, 2.5]) / 150)


@pytest.mark.parametrize("columns", [["stage", "late"], ["late", "stage"]])
@pytest.mark.parametrize(("events", "are_both_shown"), [(3, False), (8, True)])
def test_nested_subgroups_cannot_be_subtracted(columns, events, are_both_shown):
    sizes, counts = [60, 80, 40, 100] * 2, [15] * 4 + [events, 10, 10, 20]
    stage = np.repeat(["I", "II", "III", "IV"] * 2, sizes)
    y = np.concatenate([np.arange(n) < k for n, k in zip(sizes, counts, strict=True)])
    table = table_of(t=np.repeat([0, 1], 280), y=y, stage=stage, late=np.isin(stage, ["III", "IV"]))
    first, second = cohort(table, subgroups=columns).subgroups
    assert first.levels
    assert bool(second.levels) == are_both_shown


def test_adjusted_intervals_hold_the_truth(rng):
    def risk(arm, z):
        return expit(0.8 * z - np.where(arm, 5, 3))

    everyone, held = rng.normal(size=100_000), []
    reference, treated = (risk(arm, everyone).mean() for arm in (0, 1))
    while len(held) < 100:
        z = rng.normal(size=600)
        t = rng.random(600) < expit(0.7 * z)
        result = effect(table_of(t=t, y=rng.random(600) < risk(t, z), z=z))
        if result.arms[1].withheld:
            ends = np.array([result.effect.interval, result.arms[1].interval]).T
            held.append((ends[0] < (truths := [treated - reference, treated])) & (truths < ends[1]))
    assert np.mean(held, axis=0).min() >= 0.95


def followed(events, competing=0, late=0):
    """The second arm has these by the horizon, and `late` events after it."""
    counts = [40, 20, 0, 140, events, competing, late, 200 - events - competing - late]
    status = np.repeat([1, 2, 1, 0] * 2, counts)
    time = (
        np.repeat([0, 0, 100, 200] * 2, counts) + np.linspace(1, 99, 400)[np.arange(400) * 7 % 400]
    )
    return table_of(t=np.repeat([0, 1], 200), y=status, time=time)


def test_follow_up_gives_no_figure_that_rests_on_the_count():
    one, four = (cohort(followed(k), **FOLLOW_UP) for k in (1, 4))
    reference, treated = one.arms
    assert (one.restricted_mean, one.hazard_ratio, treated.restricted_mean) == (None, None, None)
    assert [(point.time, point.people) for point in treated.at_risk] == [(0, 200)]
    assert reference.restricted_mean
    assert reference.at_risk[-1].people == 140
    assert treated == four.arms[1]
    assert one.effect.interval == pytest.approx(four.effect.interval, rel=1e-9)


@pytest.mark.parametrize(("events", "late", "is_given"), [(0, 3, False), (3, 30, True)])
def test_a_hazard_ratio_goes_by_the_events_of_all_follow_up(events, late, is_given):
    table = followed(events, late=late)
    assert bool(cohort(table, **FOLLOW_UP).hazard_ratio) == is_given
    assert trial(table, **FOLLOW_UP).hazard_ratio


def test_few_competing_events_cannot_be_found_from_those_at_risk():
    table = followed(30, competing=3)
    ours, theirs = cohort(table, **FOLLOW_UP), trial(table, **FOLLOW_UP)
    arm = ours.arms[1]
    assert (arm.events, arm.competing_events, arm.withheld) == (30, None, ("competing_events",))
    assert len(arm.at_risk) == 1
    assert (ours.effect, theirs.arms[1].competing_events) == (theirs.effect, 3)


@pytest.mark.parametrize("randomised", [False, True])
@pytest.mark.parametrize(("gaps", "kept"), [((3, 4), [0, 0]), ((1, 5), [0, 5])])
def test_a_few_missing_outcomes_are_left_out(rng, randomised, gaps, kept):
    y, z = rng.normal(size=(2, 200))
    y[: gaps[0]] = y[-gaps[1] :] = np.nan
    result = effect(table_of(t=np.arange(200) // 100, y=y, z=z), randomised=randomised)
    assert [arm.missing_outcomes for arm in result.arms] == kept
    assert result.rows.dropped == {"missing": sum(gaps) - sum(kept)}
    assert sum(arm.people for arm in result.arms) == result.rows.used


@pytest.mark.parametrize(
    ("treated_events", "levels"),
    [
        ((10, 10, 10, 10), "abcd"),
        ((10, 0, 10, 10), "abcd"),
        ((10, 3, 3, 10), "bcd"),
        ((10, 10, 10, 3), "bcd"),
        ((10, 10, 10, 57), "bcd"),
        ((0, 10, 10, 3), "cd"),
        ((0, 0, 0, 3), ""),
    ],
)
def test_no_subgroup_nor_the_rest_has_a_small_count(treated_events, levels):
    sizes, events = [30, 40, 50, 60] * 2, [15] * 4 + list(treated_events)
    table = table_of(
        t=np.repeat([0, 1], 180),
        y=np.concatenate([np.arange(n) < k for n, k in zip(sizes, events, strict=True)]),
        g=np.repeat(list("abcd" * 2), sizes),
    )
    (group,) = cohort(table, subgroups=["g"]).subgroups
    assert "".join(level.level for level in group.levels) == levels
    counts = [(size.people, size.events) for level in group.levels for size in level.arms]
    assert not any(k is not None and (0 < k < 5 or 0 < n - k < 5) for n, k in counts)
    assert len(trial(table, subgroups=["g"]).subgroups[0].levels) == 4


def test_the_subgroup_that_responds_best_is_shown_and_its_count_is_not():
    def result(k):
        events = [100] * 7 + [k]
        table = table_of(
            t=np.repeat([0, 1], 2000),
            y=np.concatenate([np.arange(500) < each for each in events]),
            g=np.repeat(list("abcd" * 2), 500),
        )
        return cohort(table, subgroups=["g"])

    one, four = result(1), result(4)
    assert one.subgroups[0].levels == four.subgroups[0].levels
    assert one.subgroups[0].levels[-1].arms[1].withheld == ("events",)
    assert "differs by g (p < 0.001)" in one.summary
    report = Document(render_report(one)).text
    assert "1 to 4 / 500" in report
    assert "taken as 2.5" in report


def visited(table, visits=6):
    return replace(table, subject=np.arange(len(table.columns[0].values)) // visits * 1.0)


@pytest.mark.parametrize("events", [5, 12, 24, 576, 595])
def test_many_events_of_a_few_subjects_are_refused(events):
    table = visited(counted((600, 120), (600, events)))
    with pytest.raises(Refusal, match="in a level of 't', only 1 to 4 subjects") as refused:
        cohort(table)
    assert refused.value.code == "too_few_rows"
    assert trial(table).arms[1].events == events


def test_the_events_of_a_few_sites_are_never_taken_for_a_few_patients():
    site, patient = np.divmod(np.arange(2400), 100)
    y = np.where(site >= 12, (site == 12) & (patient < 60), patient < 5)
    table = replace(table_of(t=site >= 12, y=y), subject=1.0 * site)
    assert [(arm.events, arm.mean) for arm in trial(table).arms] == [(60, pytest.approx(0.05))] * 2
    with pytest.raises(Refusal, match="only 1 to 4 subjects"):
        cohort(table)


@pytest.mark.parametrize(("events", "levels"), [(12, "bc"), (30, "abcd")])
def test_the_events_of_a_few_subjects_are_in_no_subgroup_nor_the_rest(events, levels):
    sizes, counts = [120, 180, 240, 300] * 2, [60] * 7 + [events]
    y = np.concatenate([np.arange(n) < k for n, k in zip(sizes, counts, strict=True)])
    table = table_of(t=np.repeat([0, 1], 840), y=y, g=np.repeat(list("abcd" * 2), sizes))
    (group,) = cohort(visited(table), subgroups=["g"]).subgroups
    assert "".join(level.level for level in group.levels) == levels


@pytest.mark.parametrize(("counts", "doses"), [((120, 60, 12), [0, 10]), ((24, 6, 24), [])])
def test_a_dose_whose_events_are_those_of_a_few_subjects_is_left_out(counts, doses):
    y = np.concatenate([np.arange(300) < events for events in counts])
    result = cohort(visited(table_of(t=np.repeat([0, 10, 20], 300), y=y)), types={"t": "number"})
    assert [point.dose for point in result.curve] == doses
    assert render_report(result)


def test_the_competing_and_late_events_of_a_few_subjects_are_withheld():
    result = cohort(visited(followed(0, competing=8, late=8), 4), **FOLLOW_UP)
    arm = result.arms[1]
    assert (arm.competing_events, arm.withheld) == (None, ("competing_events",))
    assert result.hazard_ratio is None


@pytest.mark.parametrize(("gaps", "kept"), [(12, 0), (20, 20)])
def test_the_missing_outcomes_of_a_few_subjects_are_left_out(rng, gaps, kept):
    y, z = rng.normal(size=(2, 800))
    y[:gaps] = np.nan
    result = effect(visited(table_of(t=np.arange(800) // 400, y=y, z=z), 4))
    assert (result.arms[0].missing_outcomes, result.rows.used) == (kept, 800 - gaps + kept)


@pytest.mark.parametrize("randomised", [False, True])
def test_those_at_risk_do_not_count_a_few_drop_outs(randomised):
    def at_risk(lost):
        time = np.tile(np.r_[np.linspace(1, 99, 43), np.full(160, 150.0)], 2)
        time[406 - lost :] = 50
        table = table_of(t=np.repeat([0, 1], 203), y=np.tile(np.arange(203) < 43, 2), time=time)
        arm = cohort(table, randomised=randomised, **FOLLOW_UP).arms[1]
        return [point.people for point in arm.at_risk]

    assert at_risk(0) == [203, 195, 185, 175, 170, 160]
    assert at_risk(1) == at_risk(4) == at_risk(5) == [203, 195, 185, 175, 165, 155]


def test_many_gaps_at_a_few_sites_are_weighted_for(rng):
    site, a, t = np.arange(4000) // 400, rng.normal(size=4000), np.arange(4000) % 2
    y = t * (1 + 2 * a) + a + rng.normal(size=4000)
    y[(site < 4) & (rng.random(4000) < 0.9 * expit(3 * a))] = np.nan
    result = effect(replace(table_of(t=t, y=y, a=a), subject=1.0 * site))
    assert result.rows.used == 4000
    assert result.effect.estimate == pytest.approx(1, abs=0.15)


def test_an_arm_too_small_to_hide_a_count_in_is_refused():
    with pytest.raises(Refusal, match="under 9 people"):
        cohort(counted((100, 30), (8, 5)))
    assert cohort(counted((100, 30), (8, 0))).arms[1].events == 0


def test_an_instrument_is_refused_where_a_group_has_few_events():
    offer = np.arange(400) >= 100
    with pytest.raises(Refusal, match="in a level of 'z', only 1 to 4"):
        cohort(counted((200, 3), (200, 40), z=offer), instrument="z")
    with pytest.raises(Refusal, match="in a level of 't', only 1 to 4"):
        cohort(counted((200, 40), (200, 3), z=np.arange(400) >= 20), instrument="z")


def offered(refusers, takers=0, y=None, **columns):
    """Of 200 who were offered the drug, some refuse it. Of 200 who were not, some take it."""
    row = np.arange(400)
    taken = np.where(row >= 200, row < 400 - refusers, row < takers)
    y = np.where(row >= 200, row % 2 == 0, row % 5 == 0) if y is None else y
    return table_of(t=taken, y=y, z=row >= 200, **columns)


@pytest.mark.parametrize("takers", [0, 3, 40])
@pytest.mark.parametrize("is_risk", [False, True])
@pytest.mark.parametrize("adjust_for", [[], ["age"]])
def test_an_instrument_gives_the_same_for_each_count_of_non_compliers(takers, is_risk, adjust_for):
    y, age = np.random.default_rng(0).normal(size=(2, 400))
    tables = (offered(k, takers, None if is_risk else y, age=age) for k in (1, 4))
    one, four = (effect(table, instrument="z", adjust_for=adjust_for) for table in tables)
    share = 1 - (2.5 + {3: 2.5}.get(takers, takers)) / 200
    # The rows' order follows their values. It decides the last digits, and the models' folds.
    near = 5e-3 if adjust_for else 1e-9
    for result in (one, four):
        assert result.instrument.first_stage.estimate == pytest.approx(share, abs=2 * near)
        assert (result.unadjusted, result.instrument.f_statistic) == (None, None)
        assert [group.column for group in result.group_sizes] == ["z"]
    assert one.effect.interval == pytest.approx(four.effect.interval, abs=near)
    assert "taken as 2.5" in Document(render_report(one)).text


def test_the_events_of_non_compliers_cannot_be_found_by_subtraction():
    few, enough = (cohort(offered(refusers), instrument="z") for refusers in (6, 10))
    assert (few.unadjusted, [group.column for group in few.group_sizes]) == (None, ["z"])
    assert few.instrument.first_stage.estimate == pytest.approx(0.97)
    assert [size.events for group in enough.group_sizes for size in group.levels] == [
        *(40, 100),
        *(45, 95),
    ]
    assert enough.unadjusted.estimate == pytest.approx(95 / 190 - 45 / 210)


def test_non_compliers_are_counted_in_subjects():
    y = np.random.default_rng(0).normal(size=400)
    for rows in (4, 8, 16):
        result = cohort(visited(offered(rows, y=y), 4), instrument="z")
        assert result.instrument.first_stage.estimate == pytest.approx(1 - 2.5 / 50)
    with pytest.raises(Refusal, match="too large a part"):
        cohort(visited(offered(20, y=y), 20), instrument="z")


def test_intervals_hold_the_truth_with_a_few_non_compliers(rng):
    offer, held = np.arange(120) >= 60, []
    for _ in range(200):
        frailty = rng.normal(size=120)
        taken = offer & (frailty < 1.7)
        table = table_of(t=taken, y=3 * taken + frailty + rng.normal(size=120) / 2, z=offer)
        if (result := cohort(table, instrument="z")).unadjusted is None:
            held.append(result.effect.interval[0] < 3 < result.effect.interval[1])
    assert len(held) > 100
    assert np.mean(held) >= 0.95


def test_a_withheld_count_does_not_make_an_instrument_weak():
    row = np.arange(40)
    taken = (row == 0) | (row >= 30)
    y = 10 * taken + 5 * np.random.default_rng(0).normal(size=40)
    with pytest.raises(Refusal, match="too large a part"):
        cohort(table_of(t=taken, y=y, z=row >= 20), instrument="z")


def test_a_first_stage_of_two_shares_ends_at_one():
    y = np.random.default_rng(0).normal(size=400)
    assert cohort(offered(2, y=y), instrument="z").instrument.first_stage.interval[1] == 1
