"""What makes a request for an effect unanswerable, as far as is known before fitting."""

import numpy as np

from core.base import Floats, InputError
from core.table import GAP_REASONS, Table
from core.whole_table.specs import EffectSpec
from core.whole_table.variables import check_columns, check_distinct, count_levels

MIN_GROUP = 20

_MAX_CENSORED_SHARE = 0.05


def check_effect(spec: EffectSpec, table: Table) -> None:
    names = (spec.treatment, spec.outcome, *spec.adjust_for)
    check_distinct(names, "`treatment`, `outcome` and `adjust_for`")
    rows = check_columns(table, names)
    for role, name in (("treatment", spec.treatment), ("outcome", spec.outcome)):
        column = table.column(name)
        if column.type == "category" and (levels := count_levels(column, rows)) > 2:
            raise InputError(
                f"The {role} {name!r} is a category with {levels} levels. Use `where` to keep "
                "the two that you want to compare."
            )
        check_variation(name, column.values[rows])
    for name, other in (names[:2], names[1::-1]):
        if other in table.derived.get(name, ()):
            raise InputError(
                f"Column {name!r} appears to be computed from {other!r}, so an effect would only "
                "restate that formula. Choose columns that were measured separately."
            )
    _check_censoring(spec, table, len(rows))


def _check_censoring(spec: EffectSpec, table: Table, complete: int) -> None:
    """Leaving out the rows with the lowest or highest outcomes shrinks an effect."""
    outcome = table.column(spec.outcome)
    if outcome.gaps is None:
        return
    lost = np.isnan(outcome.values) & (outcome.gaps == GAP_REASONS.index("censored"))
    for name in (spec.treatment, *spec.adjust_for):
        lost &= ~np.isnan(table.column(name).values)
    if (share := lost.sum() / (lost.sum() + complete)) > _MAX_CENSORED_SHARE:
        raise InputError(
            f"In {share:.0%} of the rows, the outcome {spec.outcome!r} is only a bound, such as "
            "<5. Leaving them out would bias the effect. Put a number in place of each bound, or "
            "use as the outcome whether the value is beyond the limit."
        )


def check_variation(name: str, values: Floats) -> None:
    differing = len(values) - np.unique(values, return_counts=True)[1].max()
    if differing < MIN_GROUP:
        raise InputError(
            f"Column {name!r} differs from its commonest value in only {differing} of the rows "
            f"used, and an effect needs {MIN_GROUP}. Use more rows."
        )
