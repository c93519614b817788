"""Whether a pair resembles those that the default thresholds were fitted on.

In the paper's experiments every cause is Gaussian, every effect has a tail that spans decades,
and the points hug a curve. On other pairs its rules are at chance, so a reading counts only for
a pair that resembles the fitted pairs of the very structure that it names.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special, stats
from scipy.spatial import KDTree

from core.analyses.pair.paper.isomap import unit_range
from core.analyses.pair.paper.templates import Template, signatures
from core.analyses.pair.structures import Reading, Structure
from core.base import Floats, Frozen
from core.figures import to_digits
from core.stats.dependence import measure_dependence

Trait = Literal["ties", "scatter", "heavy_tail", "light_tail", "non_normality", "coupling", "bend"]

_NEITHER_SHAPE = "one column is neither bell-shaped nor extremely long-tailed"
_TOO_HIGH: dict[Trait, str] = {
    "ties": "too many values are tied",
    "scatter": "the points scatter too far from a curve",
    "non_normality": _NEITHER_SHAPE,
}
_TOO_LOW: dict[Trait, str] = {
    "heavy_tail": "neither column has an extremely long tail",
    "light_tail": _NEITHER_SHAPE,
    "coupling": "the extreme values of one column have too little to do with the other",
    "bend": "changing each column's scale would turn the points into a straight, even band",
}
_TRIMMED = 0.01  # The share of fitted pairs that each limit leaves outside.
_TOLERATED_TIES = 0.05  # The fitted pairs have none, but any finite precision makes a few.
_SAME_ORDER = 0.999
_SCATTER_ROWS = 250
_PATCH_ROWS = 25


@dataclass(frozen=True)
class Shape:
    """Traits of a pair that do not depend on its units."""

    rows: int
    a_is_lighter: bool
    traits: dict[Trait, float]
    signatures: Floats


def measure_shape(a: Floats, b: Floats) -> Shape:
    """For columns that are centred on their medians, with rows in random order."""
    a_tail, b_tail = _tail(a), _tail(b)
    light, heavy = (a, b) if a_tail <= b_tail else (b, a)
    light_scores, heavy_scores = _normal_scores(light), _normal_scores(heavy)
    traits: dict[Trait, float] = {
        "ties": 1 - min(len(np.unique(a)), len(np.unique(b))) / len(a),
        "scatter": _scatter(a[:_SCATTER_ROWS], b[:_SCATTER_ROWS]),
        "heavy_tail": max(a_tail, b_tail),
        "light_tail": min(a_tail, b_tail),
        "non_normality": 1 - float(np.corrcoef(light, light_scores)[0, 1]),
        "coupling": _coupling(light, heavy),
        "bend": _bend(light_scores, heavy_scores),
    }
    return Shape(len(a), a_tail <= b_tail, traits, signatures(a, b))


def _tail(values: Floats) -> float:
    """The middle 95% over the middle half: 2.9 for a Gaussian, and unmoved by a few outliers."""
    lowest, low, high, highest = np.quantile(values, [0.025, 0.25, 0.75, 0.975])
    return float((highest - lowest) / (high - low)) if high > low else 1.0


def _normal_scores(values: Floats) -> Floats:
    return np.asarray(special.ndtri(stats.rankdata(values) / (len(values) + 1)))


def _scatter(a: Floats, b: Floats) -> float:
    """The mean thickness of a point's neighbourhood, on unit ranges."""
    points = np.column_stack([unit_range(a), unit_range(b)])
    patches = points[KDTree(points).query(points, _PATCH_ROWS)[1]]
    patches -= patches.mean(axis=1, keepdims=True)
    return float(np.linalg.svdvals(patches)[:, -1].mean() / np.sqrt(_PATCH_ROWS))


def _coupling(light: Floats, heavy: Floats) -> float:
    """How unusual `light` is where `heavy` is most extreme. Stray errors leave it near 0."""
    extreme = np.abs(heavy) >= np.quantile(np.abs(heavy), 0.9)
    places = np.sort(stats.rankdata(np.abs(light))[extreme]) / len(light)
    return float(np.abs(places - (np.arange(len(places)) + 0.5) / len(places)).max())


def _bend(x: Floats, y: Floats) -> float:
    """The dependence that a straight line leaves between normal scores.

    With none, some change of scale makes the pair linear and Gaussian, which any structure fits.
    """
    slope = np.corrcoef(x, y)[0, 1]
    if abs(slope) > _SAME_ORDER:  # As for a value and its logarithm: what is left is rounding.
        return 0.0
    return min(measure_dependence(u, v - slope * u).statistic for u, v in ((x, y), (y, x)))


class Limits(Frozen):
    """The span of the fitted pairs of one structure."""

    at_most: dict[Trait, float]
    at_least: dict[Trait, float]
    templates: tuple[Template, ...]

    @classmethod
    def around(cls, shapes: Sequence[Shape], templates: Iterable[Template]) -> Self:
        """Limits for these shapes, given a template of each generator that they came from."""

        def quantile(values: Iterable[float], share: float) -> float:
            return to_digits(np.quantile(list(values), share), 3)

        at_most = {t: quantile((s.traits[t] for s in shapes), 1 - _TRIMMED) for t in _TOO_HIGH}
        at_most["ties"] += _TOLERATED_TIES
        return cls(
            at_most=at_most,
            at_least={t: quantile((s.traits[t] for s in shapes), _TRIMMED) for t in _TOO_LOW},
            templates=tuple(templates),
        )


class FittedRange(Frozen):
    """The pairs for which the default thresholds hold."""

    min_rows: int
    directed: Limits
    common_cause: Limits

    def departure(self, shape: Shape, reading: Reading) -> str | None:
        """A clause on how the pair is unlike the fitted ones with this reading, if it is."""
        if shape.rows < self.min_rows:
            return f"there are fewer than {self.min_rows} rows"
        resembles: Structure = "a_causes_b" if shape.a_is_lighter else "b_causes_a"
        limits = self.directed
        if shape.traits["light_tail"] >= self.common_cause.at_least["light_tail"]:
            resembles, limits = "common_cause", self.common_cause
        clauses = [
            *(text for t, text in _TOO_HIGH.items() if shape.traits[t] > limits.at_most[t]),
            *(text for t, text in _TOO_LOW.items() if shape.traits[t] < limits.at_least[t]),
        ]
        if not any(template.matches(shape.signatures, shape.rows) for template in limits.templates):
            clauses.append("the curve has another form than any that the method was fitted on")
        if reading not in (resembles, "undetermined"):
            clauses.append("the columns' shapes point to a different structure than the rule does")
        return clauses[0] if clauses else None
