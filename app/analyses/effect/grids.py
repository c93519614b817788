"""An effect's tables as text, for the report and the terminal alike."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from core.analyses.effect.disclosure import A_FEW, MIDPOINT
from core.analyses.effect.figures import Arm, Comparison, Estimate, Figure, GroupSize, Subgroups
from core.analyses.effect.quoting import by_horizon, compared, shown_in, time_unit
from core.analyses.effect.result import EffectResult
from core.analyses.effect.strategy import Unbounded
from core.analyses.effect.wording import covariates_in_words
from core.figures import p_value, rounded, rounded_interval, significant, thousands
from core.wording import counted

Row = tuple[str, ...]


class Grid(NamedTuple):
    title: str
    header: Row
    rows: Sequence[Row]
    headings: Collection[int] = ()
    """The rows that head those below them."""
    note: str = ""


def scale_of(result: EffectResult) -> str:
    """What an effect measures, with its unit."""
    contrast = result.contrast
    if contrast.scale == "slope":
        name = "Change in risk" if contrast.event else f"Change in mean {result.outcome}"
    else:
        name = "Risk difference" if contrast.event else f"Difference in mean {result.outcome}"
    when = f" {by_horizon(result.follow_up)}" if result.follow_up else ""
    return f"{name}{when}{' (percentage points)' if contrast.event else ''}"


def arms_grid(result: EffectResult) -> Grid:
    factor = shown_in(result.contrast)[0]
    mean = "risk, %" if result.contrast.event else "mean"
    is_adjusted = bool(result.adjust_for)

    error = factor * min((arm.interval[1] - arm.interval[0] for arm in result.arms), default=0) / 2

    def shown_mean(value: float) -> str:
        return rounded(factor * value, error)

    def adjusted(arm: Arm) -> str:
        return "{} ({} to {})".format(*map(shown_mean, (arm.mean, *arm.interval)))

    def count(number: int | None) -> str:
        return "" if number is None else thousands(number)

    def competing(arm: Arm) -> str:
        return A_FEW if "competing_events" in arm.withheld else count(arm.competing_events)

    is_weighted = any(round(a.effective_size) != a.people for a in result.arms)
    arms, main = result.arms, f"Adjusted {mean}" if is_adjusted else mean.capitalize()
    optional: list[tuple[object, str, Callable[[Arm], str]]] = [
        (True, "People", lambda arm: count(arm.people)),
        (any(arm.rows != arm.people for arm in arms), "Rows", lambda arm: count(arm.rows)),
        (result.contrast.event, "Events", _events),
        (True, f"{main} (95% interval)", adjusted),
        (is_adjusted, f"Unadjusted {mean}", lambda arm: shown_mean(arm.unadjusted_mean)),
        (
            result.follow_up,
            "Mean time without the event",
            lambda arm: _bracketed(arm.restricted_mean) if arm.restricted_mean else "withheld",
        ),
        (
            any(arm.competing_events or "competing_events" in arm.withheld for arm in arms),
            "Competing events",
            competing,
        ),
        (
            any(arm.missing_outcomes for arm in arms),
            "No outcome",
            lambda arm: count(arm.missing_outcomes),
        ),
        (is_weighted, "Effective size", lambda arm: count(round(arm.effective_size))),
    ]
    shown = [(title, cell) for wanted, title, cell in optional if wanted]
    when = f", {by_horizon(result.follow_up)}" if result.follow_up else ""
    notes = []
    if any(arm.withheld for arm in arms):
        notes.append(f"Outside a trial, a count of {A_FEW} people is withheld.")
    if any(arm.is_coarse for arm in arms):
        notes.append(f"The risk takes it as {MIDPOINT}, and its interval allows for any of them.")
    return Grid(
        f"The arms{when}",
        (result.treatment, *(title for title, _ in shown)),
        [(arm.level, *(cell(arm) for _, cell in shown)) for arm in result.arms],
        note=" ".join(notes),
    )


def sizes_grid(result: EffectResult) -> Grid:
    counts = _counts_among([size for group in result.group_sizes for size in group.levels])
    rows: list[Row] = [
        (f"{group.column}: {size.level}", *(count(size) for count in counts.values()))
        for group in result.group_sizes
        for size in group.levels
    ]
    return Grid("The groups", ("", *counts), rows)


def _counts_among(sizes: list[GroupSize]) -> dict[str, Callable[[GroupSize], str]]:
    """Events are counted in rows, of which a person may have several."""
    counts: dict[str, Callable[[GroupSize], str]] = {"People": lambda size: thousands(size.people)}
    if any(size.rows for size in sizes):
        counts["Rows"] = lambda size: thousands(size.rows or size.people)
    if any(map(_events, sizes)):
        counts["Events"] = _events
    return counts


def _events(group: Arm | GroupSize) -> str:
    """Empty where the outcome is no event."""
    if "non_events" in group.withheld:
        return f"all but {A_FEW}"
    if "events" in group.withheld:
        return A_FEW
    return "" if group.events is None else thousands(group.events)


def effect_grids(result: EffectResult) -> Iterator[Grid]:
    for each in result.comparisons or (result,):
        header = ("", "Estimate", "95% interval", "p")
        yield Grid(title_of(result, each), header, list(_measures(result, each)))


def title_of(result: EffectResult, each: EffectResult | Comparison) -> str:
    treated = each.treated if isinstance(each, Comparison) else result.contrast.treated
    return compared(result.contrast.model_copy(update={"treated": treated}), result.treatment)


def _measures(result: EffectResult, each: EffectResult | Comparison) -> Iterator[Row]:
    factor, found = shown_in(result.contrast)[0], result.identification
    how = [f"adjusted for {covariates_in_words(result.adjust_for)}"] if result.adjust_for else []
    if found and found.strategy in ("instrument", "front_door"):
        how.insert(0, f"by the {found.strategy.replace('_', ' ')}")
    yield ", ".join([scale_of(result), *how]), *_cells(each.effect, factor), _p(each.effect)
    if how and each.unadjusted:
        yield "The same, unadjusted", *_cells(each.unadjusted, factor), _p(each.unadjusted)
    if isinstance(each, EffectResult) and each.straightness_p_value is not None:
        yield "Test that the curve is straight", "", "", _bare(each.straightness_p_value)
    if each.risk_ratio:
        yield "Risk ratio", *_cells(each.risk_ratio), ""
    if (gained := each.restricted_mean) and result.follow_up:
        title = f"Mean time gained without the event ({time_unit(result.follow_up)})"
        yield title, *_cells(gained), _p(gained)
    if each.hazard_ratio and result.follow_up:
        kind = "Cause-specific hazard" if result.follow_up.competing else "Hazard"
        yield f"{kind} ratio, over all of follow-up", *_cells(each.hazard_ratio), ""
    # Beside an interval that includes zero, the number would read as a benefit.
    if (needed := each.number_needed_to_treat) and needed.interval:
        number, *ends = (thousands(math.ceil(n)) for n in (needed.estimate, *needed.interval))
        yield (
            f"Number needed to treat, for one event {needed.events}",
            number,
            " to ".join(ends),
            "",
        )
    if (e_value := each.e_value) and not result.is_randomised:
        yield "E-value", f"{e_value.estimate:.2f}", f"{e_value.limit:.2f} at the nearer end", ""


def instrument_grid(result: EffectResult) -> Grid:
    header = ("", "Estimate", "95% interval")
    if (strength := result.instrument) is None:
        return Grid("", header, [])
    contrast, factor = result.contrast, shown_in(result.contrast)[0]
    moved, scale = f"mean {result.treatment}", 1
    if contrast.treated is not None:
        moved, scale = f"share with {result.treatment} {contrast.treated} (percentage points)", 100
    rows = [
        (f"First stage: change in {moved}", *_cells(strength.first_stage, scale)),
        (f"Reduced form: {_lower(scale_of(result))}", *_cells(strength.reduced_form, factor)),
    ]
    if strength.f_statistic is not None:
        rows.append(("First-stage F; under 10 is weak", significant(strength.f_statistic), ""))
    if strength.ruled_out:
        ends = " to ".join(significant(factor * end) for end in strength.ruled_out)
        rows.append(("Effects ruled out, if the instrument is valid", "", ends))
    return Grid(f"The instrument: {_lower(strength.step)}", header, rows)


def subgroup_grid(result: EffectResult, each: EffectResult | Comparison) -> Grid:
    factor, levels = shown_in(result.contrast)[0], [x for g in each.subgroups for x in g.levels]
    arms = [size.level for size in levels[0].arms] if levels else []
    counts = dict(reversed(_counts_among([size for x in levels for size in x.arms]).items()))
    blanks = [""] * max(len(arms), 1)
    widths = (level.effect.interval[1] - level.effect.interval[0] for level in levels)
    error = factor * min(widths, default=0) / 2
    rows: list[Row] = []
    headings = []
    for group in each.subgroups:
        headings.append(len(rows))
        rows.append((group.column, *blanks, "", _interaction(group)))
        for level in group.levels:
            sizes = [" / ".join(count(size) for count in counts.values()) for size in level.arms]
            figures = (level.effect.estimate, *level.effect.interval)
            effect = "{} ({} to {})".format(*(rounded(factor * x, error) for x in figures))
            rows.append((level.level, *(sizes or [thousands(level.people)]), effect, ""))
        if group.levels_left_out:
            rows.append((f"{counted(group.levels_left_out, 'level')} not shown", *blanks, "", ""))
    notes = []
    if arms:
        notes.append(f"Under each arm: {' / '.join(counts).lower()}.")
    if any(size.withheld for level in levels for size in level.arms):
        notes.append(f"A count of {A_FEW} is taken as {MIDPOINT}, and its interval allows for any.")
    if any(group.levels_left_out for group in each.subgroups):
        notes.append(
            "A level is not shown if it has too few people, events or overlap, or if its figures, "
            "alone or subtracted from the whole, would single out a few people."
        )
    return Grid(
        f"Subgroups, for {title_of(result, each)}" if result.comparisons else "Subgroups",
        ("", *(arms or ["People"]), "Effect (95% interval)", "p for interaction"),
        rows,
        headings,
        " ".join(notes),
    )


def _interaction(group: Subgroups) -> str:
    p, of_ratios = group.interaction_p_value, group.ratio_interaction_p_value
    test = "" if p is None else _bare(p)
    return test if of_ratios is None else f"{test} (of risk ratios, {_bare(of_ratios)})"


def balance_grid(result: EffectResult) -> Grid:
    rows: list[Row] = [
        (balance_name(row.covariate, row.level), *(_fixed(x) for x in (row.before, row.after)))
        for row in result.balance
    ]
    return Grid("Standardised differences", ("Covariate", "Before", "After weighting"), rows)


def balance_name(covariate: str, level: str | None) -> str:
    return covariate if level is None else f"{covariate}: {level}"


def curve_grid(result: EffectResult) -> Grid:
    factor = shown_in(result.contrast)[0]
    rows: list[Row] = [
        (
            f"{point.dose:.12g}",
            *_cells(Figure(estimate=point.mean, interval=point.interval), factor),
        )
        for point in result.curve
    ]
    header = (result.treatment, "Risk, %" if result.contrast.event else "Mean", "95% interval")
    return Grid("If everyone had each dose", header, rows)


def at_risk_times(result: EffectResult) -> dict[float, str]:
    """Each time at which people are counted, and its label."""
    times = sorted({point.time for arm in result.arms for point in arm.at_risk})
    return {time: f"{time:,.6g}" if time % 1 else f"{time:,.0f}" for time in times}


def at_risk_grid(result: EffectResult) -> Grid:
    times = at_risk_times(result)
    rows: list[Row] = []
    for arm in result.arms:
        people = {point.time: thousands(point.people) for point in arm.at_risk}
        rows.append((arm.level, *(people.get(time, "·") for time in times)))
    notes = ["After the start, counts are rounded to the nearest five, up to the arm's size."]
    if any(arm.withheld for arm in result.arms):
        notes.append("An arm with a withheld count is counted only at the start.")
    return Grid("People at risk", ("At risk at", *times.values()), rows, note=" ".join(notes))


def _cells(figure: Figure | Unbounded, factor: float = 1) -> tuple[str, str]:
    if isinstance(figure, Unbounded):
        return "unknown", "has no ends"
    low, high = (factor * end for end in figure.interval)
    estimate, *ends = rounded_interval(factor * figure.estimate, (low, high))
    return estimate, " to ".join(ends)


def _bracketed(figure: Figure, factor: float = 1) -> str:
    return "{} ({})".format(*_cells(figure, factor))


def _p(figure: Estimate | Unbounded) -> str:
    # Beside no estimate, a small p-value would read as a finding.
    return "" if isinstance(figure, Unbounded) or figure.p_value is None else _bare(figure.p_value)


def _lower(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _bare(p: float) -> str:
    return p_value(p).removeprefix("= ")


def _fixed(difference: float) -> str:
    return f"{difference:z.2f}".replace("-", "−")
