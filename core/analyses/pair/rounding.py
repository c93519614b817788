"""A pair's own figures, where a small cell has them rounded or a rare level has them trimmed."""

from decimal import ROUND_DOWN, Context
from typing import NamedTuple

from core.analyses.pair.association import Association, Span
from core.stats.dependence import Dependence
from core.stats.rounding import LARGEST, round_down, round_strength, round_up

_WIDE = 0.4
_DIGITS = 3


class Figures(NamedTuple):
    association: Association
    dependence: Dependence
    rises: bool | None
    band: Span


def round_association(found: Association) -> Association:
    low, high = found.interval
    # A wide interval owes its width to the few people, so its ends go out to the next half.
    parts = 2 if high - low > _WIDE else 10
    interval = min(round_down(low, parts), LARGEST), max(round_up(high, parts), -LARGEST)
    return Association(estimate=round_strength(found.estimate), interval=interval)


def trim_association(found: Association) -> Association:
    """In full, a correlation is a fraction whose denominator gives each level's size."""
    (low, high), parts = found.interval, 10**_DIGITS
    interval = round_down(low, parts), round_up(high, parts)
    return Association(estimate=round(found.estimate, _DIGITS) + 0.0, interval=interval)


def trim_dependence(test: Dependence) -> Dependence:
    # Cut short, so that it stays on its side of each usual level.
    p_value = float(Context(_DIGITS, ROUND_DOWN).create_decimal(str(test.p_value)))
    return Dependence(statistic=round(test.statistic, _DIGITS), p_value=p_value, rows=test.rows)
