"""The effect within each level of a column, for each comparison."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from core.analyses.effect import interaction
from core.analyses.effect.checks import check_covariate, check_sample
from core.analyses.effect.disclosure import (
    are_few,
    check_arms_can_be_shown,
    has_few_on_a_side,
    small_side,
)
from core.analyses.effect.drop_outs import is_counted_in_a_part
from core.analyses.effect.estimators import Findings
from core.analyses.effect.figures import Estimand, SubgroupEffect, Subgroups
from core.analyses.effect.findings import find
from core.analyses.effect.imputation import pooled
from core.analyses.effect.levels import Levels
from core.analyses.effect.measures import compare, effect_of
from core.analyses.effect.sample import Sample
from core.analyses.effect.tables import tabulate_sizes
from core.base import InputError, Mask, Progress
from core.data.table import Column

_MOST_NUMBERS_AS_LEVELS = 5


class _Level(NamedTuple):
    name: str
    rows: Mask
    part: Sample
    found: Findings

    @property
    def is_coarse(self) -> bool:
        return any(small_side(self.part, arm) for arm in self.part.arms)


class _Column(NamedTuple):
    name: str
    groups: dict[str, Mask]
    shown: list[_Level]


def by_subgroup(
    sample: Sample, estimand: Estimand, progress: Progress
) -> list[tuple[Subgroups, ...]]:
    """For each arm but the reference, or once for a dose, an entry for each column."""
    columns: list[_Column] = []
    for name, values in sample.groupings.items():
        progress(len(columns) / len(sample.groupings))
        groups = _groups(sample, values)
        own = _Column(name, groups, _safe_to_show(sample, [*_estimable(sample, groups, estimand)]))
        if any(_nests(sample, own, other) or _nests(sample, other, own) for other in columns):
            own.shown.clear()
        columns.append(own)
    arms = range(1, max(len(sample.arms), 2))
    return [tuple(_compared(column, arm) for column in columns) for arm in arms]


def _estimable(sample: Sample, groups: dict[str, Mask], estimand: Estimand) -> Iterator[_Level]:
    """Each level is analysed as the whole sample is, with models of its own."""
    for name, rows in groups.items():
        part = sample.take(rows)
        # Left out, since a stand-in count could move a small risk far.
        if _is_plain(part) and is_counted_in_a_part(sample, rows):
            continue
        try:
            check_sample(part)
            check_arms_can_be_shown(part)
            for covariate in part.covariates:
                check_covariate(covariate.name, covariate.values[:, 0])
            found = pooled(part, lambda completed: find(completed, estimand))
        except InputError:
            continue
        yield _Level(name, rows, part, found)


def _is_plain(part: Sample) -> bool:
    """A level gives only its adjusted effect, which is no ratio of counts if covariates vary."""
    return bool((part.design == part.design[:1]).all())


def _safe_to_show(sample: Sample, levels: list[_Level]) -> list[_Level]:
    """Without the smallest levels, for as long as a subtraction would single people out.

    A level with a withheld count stays, since it may be the one in which the effect differs.
    """
    while _singles_out_the_rest(sample, np.ones(len(sample.weights), dtype=bool), levels):
        if not (exact := [level for level in levels if not level.is_coarse]):
            return []
        smallest = min(exact, key=lambda level: level.part.people())
        levels = [level for level in levels if level is not smallest]
    return levels if len(levels) > 1 else []


def _nests(sample: Sample, inner: _Column, outer: _Column) -> bool:
    """Whether levels within another column's, as stages are within "early", single people out."""
    return bool(outer.shown) and any(
        _singles_out_the_rest(sample, whole, [x for x in inner.shown if whole[x.rows].all()])
        for whole in outer.groups.values()
    )


def _singles_out_the_rest(sample: Sample, whole: Mask, levels: Sequence[_Level]) -> bool:
    """A whole's figures, less those of the levels, describe its people who are in none of them."""
    if not levels:
        return False
    rest = whole & ~np.any([level.rows for level in levels], axis=0)
    uncounted = np.any([rest, *(level.rows for level in levels if level.is_coarse)], axis=0)
    if is_counted_in_a_part(sample, rest) and all(_is_plain(level.part) for level in levels):
        return True
    return any(
        are_few(sample, arm & rest)
        or are_few(sample, arm & rest & sample.observed)
        or has_few_on_a_side(sample, arm & uncounted)
        # The sum of two withheld counts would narrow them down.
        or ((arm & uncounted).any() and not (arm & rest).any())
        for arm in (sample.arms if sample.treatment.levels else [whole])
    )


def _compared(column: _Column, arm: int) -> Subgroups:
    levels = column.shown
    effects = tuple(_effect(level, arm) for level in levels)
    of_effects, of_ratios = _interactions(levels, effects, arm) if levels else (None, None)
    return Subgroups(
        column=column.name,
        levels=effects,
        interaction_p_value=of_effects,
        ratio_interaction_p_value=of_ratios,
        levels_left_out=len(column.groups) - len(levels),
    )


def _effect(level: _Level, arm: int) -> SubgroupEffect:
    part, effect = level.part, effect_of(level.part, level.found, arm)
    if not part.treatment.levels:
        return SubgroupEffect(level=level.name, people=part.people(), effect=effect)
    sizes = tabulate_sizes(part, part.treatment).levels
    people = part.people(part.arms[0] | part.arms[arm])
    return SubgroupEffect(
        level=level.name, people=people, arms=(sizes[0], sizes[arm]), effect=effect
    )


def _interactions(
    levels: Sequence[_Level], effects: Sequence[SubgroupEffect], arm: int
) -> tuple[float | None, float | None]:
    """The p-values that the effect is the same in all levels, and that the risk ratio is."""
    fits, part = [level.found.effects[arm - 1] for level in levels], levels[0].part
    if not (part.treatment.levels and part.outcome.levels):
        return interaction.same_effect(fits), None
    of_differences = interaction.same_risk_difference([each.effect for each in effects], fits)
    ratios, log_fits = [], []
    for level, each in zip(levels, effects, strict=True):
        if (ratio := compare(level.part, level.found, each.effect, arm).risk_ratio) is None:
            return of_differences, None
        ratios.append(ratio)
        # The logarithm's error, but for a factor that no correlation depends on.
        log_fits.append(level.found.means[arm] - level.found.means[0] * ratio.estimate)
    return of_differences, interaction.same_risk_ratio(ratios, log_fits)


def _groups(sample: Sample, column: Column) -> dict[str, Mask]:
    """A category's levels, a short scale's values, or a number's two halves."""
    values = column.values
    known = values[np.isfinite(values)]
    if column.type == "category" or len(np.unique(known)) <= _MOST_NUMBERS_AS_LEVELS:
        levels = Levels(column, values, sample.clusters)
        return {levels.name(code): values == code for code in levels.codes}
    low, median, high = np.quantile(known, [0.25, 0.5, 0.75])
    digits = 1 - int(np.floor(np.log10((high - low) or np.ptp(known))))
    cut = round(float(median), digits)
    if cut >= known.max():
        return {f"below {cut:.12g}": values < cut, f"{cut:.12g} or more": values >= cut}
    return {f"up to {cut:.12g}": values <= cut, f"above {cut:.12g}": values > cut}
