"""Pairs of every structure, assembled from real cause-effect pairs.

Sorted by its cause, a real pair is a real mechanism: a list of responses. Two such lists side by
side share a cause and nothing else, which gives confounded pairs as untidy as the directed ones.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from app.labelled_pairs import LabelledPair
from core.base import Floats
from core.detector.views import ranks, standardised
from core.sample import MIN_ROWS
from training.simulator.families import Pair
from training.simulator.mechanisms import distort
from training.simulator.parts import gaussian_process, pick

# Tübingen pair numbers that come from one study or one data provider.
_SHARED_SOURCES = (
    (1, 2, 3, 4, 20, 21), range(5, 12), (12, 17), range(13, 17), range(22, 25), range(25, 33),
    range(33, 38), range(38, 42), (42, 77), range(43, 47), range(49, 52),
    (*range(56, 65), 73, 74, 75), range(65, 68), range(78, 81), range(81, 84), range(89, 93),
    range(94, 97), (97, 98, 102, 103, 104),
)  # fmt: skip


def source_of(pair: LabelledPair) -> int:
    """The lowest pair number of the Tübingen source that a pair comes from."""
    number = int(pair.name.removeprefix("pair").removesuffix(".csv"))
    return next((min(group) for group in _SHARED_SOURCES if number in group), number)


class Assembled(NamedTuple):
    pair: Pair
    sources: tuple[int, int]


def assemble(
    rng: Generator, real: Sequence[LabelledPair], rows: int, confounded: bool
) -> Assembled:
    """One pair of at most `rows` rows, and the sources that it draws on."""
    weights = np.array([pair.weight for pair in real])
    one, other = (real[i] for i in rng.choice(len(real), 2, False, weights / weights.sum()))
    recipe = "shared" if confounded else pick(rng, {"itself": 5, "new_cause": 3, "chain": 2})
    if recipe == "itself":
        other = one
    available = min(len(one.a), len(other.a)) * rng.uniform(0.5, 0.95)
    rows = max(MIN_ROWS, min(rows, int(available)))
    (cause, effect), (other_cause, other_effect) = (
        _sample(rng, one, rows),
        _sample(rng, other, rows),
    )
    match recipe:
        case "shared":
            first = other_effect
        case "itself":
            first = cause
        case "new_cause":
            first = np.sort(other_cause if rng.random() < 0.5 else other_effect)
        case _:
            first = other_cause[np.lexsort((rng.random(rows), other_effect))]
    columns = [distort(rng, standardised(v)) if rng.random() < 0.3 else v for v in (first, effect)]
    return Assembled((columns[0], columns[1]), (source_of(one), source_of(other)))


def _sample(rng: Generator, pair: LabelledPair, rows: int) -> tuple[Floats, Floats]:
    """Rows in order of the cause. Choosing them by the cause leaves the mechanism as it is."""
    cause, effect = (pair.a, pair.b) if pair.truth == "a_causes_b" else (pair.b, pair.a)
    position = ranks(cause + 1e-9 * np.ptp(cause) * rng.random(len(cause)))
    weights = np.exp(rng.uniform(0, 2) * gaussian_process(rng, 3 * position))
    chosen = rng.choice(len(cause), rows, replace=False, p=weights / weights.sum())
    chosen = chosen[np.argsort(position[chosen])][:: 1 if rng.random() < 0.5 else -1]
    return cause[chosen], effect[chosen]
