"""An effect's pictures: the estimates, the curves and the diagnostics."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy import special

from app.analyses.effect.chart_names import distinct_labels
from app.analyses.effect.grids import at_risk_times, balance_name, scale_of
from app.web.charts.canvas import ACCENT, HIGHLIGHT, INK, MUTED, RULE, as_svg, label
from core.analyses.effect.figures import IMBALANCE, Comparison, Figure
from core.analyses.effect.quoting import by_horizon, shown_in
from core.analyses.effect.result import EffectResult
from core.analyses.effect.strategy import Unbounded
from core.figures import p_value

MOST_BALANCE_ROWS = 30

_COLOURS = (MUTED, ACCENT, HIGHLIGHT, "#5b4b9a", "#3c7d2e", "#a8326e")
_DASHES = ("--", "-", "-.", ":")
_PROPENSITY_TICKS = (1e-5, 1e-4, 0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97, 0.99, 0.999)
_NAME_WIDTH = 26
_LINE_HEIGHT = 0.15
"""In inches."""


class _Line(NamedTuple):
    name: str
    figure: Figure | Unbounded | None
    colour: str


def draw_forest(result: EffectResult) -> str:
    """Each arm against the reference, or the effect beside the unadjusted figure."""
    if result.comparisons:
        names = _arm_names(result)
        lines = [_Line(names[each.treated], each.effect, ACCENT) for each in result.comparisons]
    else:
        lines = [
            _Line("Effect", result.effect, ACCENT),
            _Line("Unadjusted", result.unadjusted, MUTED),
        ]
    return _forest(result, lines)


def draw_subgroups(result: EffectResult, each: EffectResult | Comparison) -> str:
    lines = [_Line("Overall", each.effect, ACCENT)]
    groups = [group for group in each.subgroups if group.levels]
    columns = distinct_labels([group.column for group in groups], width=20)
    for group, column in zip(groups, columns, strict=True):
        p = group.interaction_p_value
        lines.append(_Line(column + ("" if p is None else f" (p {p_value(p)})"), None, INK))
        names = distinct_labels([level.level for level in group.levels], width=_NAME_WIDTH)
        lines += [_Line(n, x.effect, MUTED) for n, x in zip(names, group.levels, strict=True)]
    return _forest(result, lines, overall=each.effect.estimate)


def _forest(result: EffectResult, lines: list[_Line], overall: float | None = None) -> str:
    """Every estimate with its interval, against the line of no effect."""
    factor, names = shown_in(result.contrast)[0], [line.name for line in lines]

    def draw(axes: Axes) -> None:
        axes.axvline(0, color=MUTED, linewidth=0.8, linestyle="--")
        if overall is not None:
            axes.axvline(factor * overall, color=ACCENT, linewidth=0.6, alpha=0.5)
        for place, (_, figure, colour) in enumerate(lines):
            if isinstance(figure, Figure):
                axes.plot(factor * np.array(figure.interval), [place] * 2, color=colour, lw=2)
                axes.plot(factor * figure.estimate, place, "s", color=colour, markersize=6.5)
        _name_rows(axes, names)
        for tick, line in zip(axes.get_yticklabels(), lines, strict=True):
            tick.set_fontweight("normal" if line.figure else "bold")
        axes.margins(x=0.1)
        axes.locator_params(axis="x", nbins=6)
        axes.set_xlabel(label(scale_of(result), width=36, lines=3))

    return as_svg(draw, inches=(5, 1.1 + len(lines) * (0.12 + _LINE_HEIGHT * _most_lines(names))))


def draw_survival(result: EffectResult) -> str:
    """The share without the event; or, where events compete, the share with it."""
    follow_up = result.follow_up
    rises = bool(follow_up and follow_up.competing)
    names, times_at_risk = _arm_names(result), at_risk_times(result)

    def draw(axes: Axes) -> None:
        for place, arm in enumerate(result.arms):
            times = [0, *(point.time for point in arm.incidence)]
            risks = np.array([(0, 0, 0), *((p.risk, *p.interval) for p in arm.incidence)])
            middle, low, high = 100 * (risks if rises else 1 - risks).T
            colour = _COLOURS[place % len(_COLOURS)]
            if len(result.arms) <= 3:
                axes.fill_between(times, low, high, color=colour, alpha=0.13, linewidth=0)
            name = names[arm.level]
            axes.plot(times, middle, color=colour, linestyle=_DASHES[place % 4], label=f" {name}")
        _legend_of_arms(axes, result)
        if len(times_at_risk) > 1:
            axes.set_xticks(list(times_at_risk), list(times_at_risk.values()))
        axes.set_xlim(0, times[-1])
        axes.set_ylim(*((0, None) if rises else (None, 100)))
        axes.grid(axis="y")
        axes.set_xlabel(label(follow_up.time if follow_up else "", width=50))
        axes.set_ylabel("With the event, %" if rises else "Without the event, %")

    return as_svg(draw, inches=(5.6, 3.2 + _legend_height(result)))


def draw_curve(result: EffectResult) -> str:
    factor = shown_in(result.contrast)[0]
    doses = [point.dose for point in result.curve]
    middle, low, high = factor * np.array([(p.mean, *p.interval) for p in result.curve]).T
    when = f" {by_horizon(result.follow_up)}" if result.follow_up else ""
    measured = f"Risk{when}, %" if result.contrast.event else f"Mean {result.outcome}"

    def draw(axes: Axes) -> None:
        axes.fill_between(doses, low, high, color=ACCENT, alpha=0.15, linewidth=0)
        axes.plot(doses, middle, color=ACCENT, marker="o" if len(doses) < 8 else "")
        axes.grid(axis="y")
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=not np.mod(doses, 1).any()))
        axes.ticklabel_format(useOffset=False)
        axes.set_xlabel(label(result.treatment, width=50))
        axes.set_ylabel(label(measured, width=34))

    return as_svg(draw, inches=(5.6, 3.4))


def draw_balance(result: EffectResult) -> str:
    """Love's plot, of the covariates that differ most."""
    by_size = sorted(result.balance, key=lambda row: -max(abs(row.before), abs(row.after)))
    rows = by_size[:MOST_BALANCE_ROWS]
    before, after = np.abs([(row.before, row.after) for row in rows]).T
    names = distinct_labels([balance_name(row.covariate, row.level) for row in rows], width=28)

    def draw(axes: Axes) -> None:
        places = range(len(rows))
        axes.axvline(IMBALANCE, color=MUTED, linewidth=0.8, linestyle="--")
        axes.hlines(places, before, after, color=RULE, zorder=1)
        axes.plot(before, places, "o", color=MUTED, mfc="white", label="Before", clip_on=False)
        axes.plot(after, places, "o", color=ACCENT, label="After weighting", clip_on=False)
        _name_rows(axes, names)
        axes.spines["left"].set_visible(True)
        axes.set_xlim(0, 1.08 * max(*before, *after, 2 * IMBALANCE))
        axes.set_xlabel("Absolute standardised difference")
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0.2)

    return as_svg(draw, inches=(5, 1.2 + len(rows) * (0.05 + _LINE_HEIGHT * _most_lines(names))))


def draw_overlap(result: EffectResult) -> str:
    histograms = result.overlap.histograms if result.overlap else ()
    names = _arm_names(result)

    def draw(axes: Axes) -> None:
        for place, histogram in enumerate(histograms):
            bins = histogram.bins
            edges = special.logit([edge for each in bins for edge in (each.low, each.high)])
            heights = np.zeros(len(edges) - 1)
            heights[::2] = np.array([each.share for each in bins]) / np.diff(edges)[::2]
            colour = _COLOURS[place % len(_COLOURS)]
            name = names[histogram.level]
            axes.stairs(heights, edges, fill=True, color=colour, alpha=0.15)
            axes.stairs(heights, edges, color=colour, ls=_DASHES[place % 4], label=f" {name}")
        low, high = special.expit(axes.get_xlim())
        ticks = [tick for tick in _PROPENSITY_TICKS if low <= tick <= high]
        if len(ticks) < 3:
            ticks = [t for t in MaxNLocator(5).tick_values(low, high) if low <= t <= high]
        ticks = ticks[:: 1 + len(ticks) // 8]
        axes.set_xticks(special.logit(ticks), [f"{100 * tick:.3g}%" for tick in ticks])
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        treatment = label(result.treatment, width=40, lines=1)
        chance = f"Chance that {treatment} is {names[result.contrast.treated]}"
        axes.set_xlabel(label(chance, width=50, lines=3))
        _legend_of_arms(axes, result)

    return as_svg(draw, inches=(4.4, 2.6 + _legend_height(result)))


def _arm_names(result: EffectResult) -> dict[str | None, str]:
    levels = [arm.level for arm in result.arms]
    return dict(zip(levels, distinct_labels(levels, width=_NAME_WIDTH), strict=True))


def _legend_of_arms(axes: Axes, result: EffectResult) -> None:
    """Above the axes, where it hides no curve."""
    title, columns = label(result.treatment, width=50, lines=1), _legend_columns(result)
    axes.figure.legend(
        loc="outside upper left", ncols=columns, title=title, alignment="left", columnspacing=1
    )


def _legend_columns(result: EffectResult) -> int:
    longest = max(len(line) for name in _arm_names(result).values() for line in name.split("\n"))
    return 3 if longest <= 12 else 2 if longest <= 22 else 1


def _legend_height(result: EffectResult) -> float:
    row = 0.04 + _LINE_HEIGHT * _most_lines(_arm_names(result).values())
    return 0.2 + row * math.ceil(len(result.arms) / _legend_columns(result))


def _most_lines(names: Iterable[str]) -> int:
    return 1 + max(name.count("\n") for name in names)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
