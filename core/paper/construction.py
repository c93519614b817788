"""The paper's construction, which turns any direction score into a three-way detector.

Isomap gives each row a position T along the curve that the pair follows. If A causes B, T is A
itself, so the score cannot orient their link, though it can orient that of T and B. Under a
common cause it can orient both. Δ measures how unequal the two links are.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from core.base import Floats, Progress, Reading, Reason, no_progress
from core.paper.evidence import Delta, DeltaScores
from core.paper.isomap import isomap
from core.paper.thresholds import Regions, look_up

SUBSAMPLE_SHARE = 0.95

Name = TypeVar("Name")

DirectionScore = Callable[[Floats, Floats], tuple[float, float]]
"""Scores x → y and y → x. The smaller is favoured."""

Embedding = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Scorer:
    """The score of the links to T, and the score that orients a directed pair."""

    link: DirectionScore
    orient: DirectionScore


@dataclass(frozen=True)
class Measurement:
    """All that a method measures before any threshold applies."""

    delta: Delta
    scores: DeltaScores

    @property
    def direction(self) -> Reading:
        """What the original, two-way method says."""
        if self.scores.a_to_b == self.scores.b_to_a:
            return "undetermined"
        return "a_causes_b" if self.scores.a_to_b < self.scores.b_to_a else "b_causes_a"

    def read(self, regions: Regions) -> tuple[Reading, Reason | None]:
        """The rule's reading, and the reason if there is none."""
        outcome = look_up(regions, self.delta.mean, self.delta.variance)
        if outcome == "failure":
            return "undetermined", "failure_region"
        if outcome == "common_cause":
            return outcome, None
        return self.direction, "no_direction" if self.direction == "undetermined" else None


def measure(
    a: Floats,
    b: Floats,
    scorers: Mapping[Name, Scorer],
    *,
    bootstraps: int,
    seed: int,
    embed: Embedding = isomap,
    progress: Progress = no_progress,
) -> dict[Name, Measurement]:
    """Δ under each scorer. They share the subsamples and their embeddings."""
    rng = np.random.default_rng(seed)
    links: dict[Name, list[tuple[float, ...]]] = {name: [] for name in scorers}
    for done in range(1, bootstraps + 1):
        rows = rng.permutation(len(a))[: round(SUBSAMPLE_SHARE * len(a))]
        x, y = unit_range(a[rows]), unit_range(b[rows])
        t = embed(x, y)
        for name, scorer in scorers.items():
            links[name].append((*scorer.link(x, t), *scorer.link(y, t)))
        progress(done / bootstraps)
    return {
        name: _summarise(np.array(links[name]), scorer.orient(a, b))
        for name, scorer in scorers.items()
    }


def unit_range(values: Floats) -> Floats:
    """Scale to a range of 1. There is no shift, which beside a far outlier would cost digits."""
    return values / (float(np.ptp(values)) or 1.0)


def _summarise(links: Floats, orientation: tuple[float, float]) -> Measurement:
    gaps = np.abs(links[:, 0::2] - links[:, 1::2])
    larger = gaps.max(axis=1)
    values = np.ptp(gaps, axis=1) / np.where(larger > 0, larger, 1.0)
    names = ("a_to_b", "b_to_a", "a_to_t", "t_to_a", "b_to_t", "t_to_b")
    return Measurement(
        Delta(mean=values.mean(), variance=values.var(), values=tuple(values.tolist())),
        DeltaScores(**dict(zip(names, (*orientation, *links.mean(axis=0)), strict=True))),
    )
