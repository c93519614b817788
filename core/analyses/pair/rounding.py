"""A pair's own figures, where a small cell has them rounded."""

from typing import NamedTuple

from core.analyses.pair.association import Association
from core.stats.dependence import Dependence
from core.stats.rounding import LARGEST, round_strength, round_up

_WIDE = 0.4


class Figures(NamedTuple):
    association: Association
    dependence: Dependence


def round_association(found: Association) -> Association:
    low, high = found.interval
    # A wide interval owes its width to the few people, so its ends go out to the next half.
    parts = 2 if high - low > _WIDE else 10
    interval = min(0 - round_up(-low, parts), LARGEST), max(round_up(high, parts), -LARGEST)
    return Association(estimate=round_strength(found.estimate), interval=interval)
