"""The rows of an effect, in the form that every estimator takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.analyses.effect.design import Covariate
from core.analyses.effect.figures import Horizon
from core.analyses.effect.levels import Levels
from core.base import Floats, InputError, Ints, Mask
from core.data.table import Column
from core.data.units import standardise

CENSORED, EVENT, COMPETING = range(3)

_UNIT = re.compile(
    r"[(\[]("
    r"(?:[x×]?10[\^*]?\d+|[µμ%a-z]{1,5})(?:/[µμa-z\d.²^ ]{1,8})+|%|°[cf]|mm ?hg|kpa|bpm|kcal|iu"
    r"|[kmµμun]?g|[dmµμu]?l|[kcm]?m[23²³]?|[mµμu]?mol|lbs?|oz|inches|ms|s|min|h|usd|eur|gbp|[$€£]"
    r"|(?:second|minute|hour|day|week|month|year|yr|point|unit|pack-year)s?"
    r")[)\]]\s*$",
    re.IGNORECASE,
)
_SMALLEST_SPREAD, _LARGEST_SPREAD = 1e-100, 1e100


@dataclass(frozen=True)
class Measure:
    """Indices into `levels`, with the reference first; or a number with mean 0 and variance 1."""

    name: str
    values: Floats
    levels: tuple[str, ...] = ()
    unit: float = 1.0
    centre: float = 0.0
    """The user's value is `centre + unit * values`."""
    unit_name: str | None = None

    def take(self, rows: Mask) -> "Measure":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Events:
    """When each row's follow-up ended, and how."""

    time: Floats
    status: Ints
    read_as: Horizon

    @property
    def horizon(self) -> float:
        return self.read_as.horizon

    def by_horizon(self, status: int) -> Mask:
        return np.asarray((self.status == status) & (self.time <= self.horizon))

    @property
    def is_known(self) -> Mask:
        """Whose state at the horizon was seen."""
        return np.asarray((self.status != CENSORED) | (self.time >= self.horizon))

    def take(self, rows: Mask) -> "Events":
        return replace(self, time=self.time[rows], status=self.status[rows])


@dataclass(frozen=True)
class Sample:
    treatment: Measure
    outcome: Measure
    """NaN where it is missing. With `events`, whether the event was seen by the horizon."""
    design: Floats
    """Gaps hold means until `imputation` fills them."""
    weights: Floats
    """A person's sampling weight, shared among their rows."""
    clusters: Ints
    """Each row's person."""
    cluster_count: int
    """Of the whole sample, so that fits to its parts can be combined."""
    covariates: tuple[Covariate, ...] = ()
    events: Events | None = None
    others: Mapping[str, Column] = field(default_factory=dict)
    """An instrument, or mediators."""
    groupings: Mapping[str, Column] = field(default_factory=dict)
    randomised: bool = False
    is_matched: bool = False
    """Whether every subject has every arm, each with an equal weight."""
    seed: int = 0
    is_redrawn: bool = False
    """Whether the seed has shaped the design, in which case nothing may be refused for it."""

    @property
    def is_adjusted(self) -> bool:
        return bool(self.design.shape[1])

    @property
    def is_clustered(self) -> bool:
        return self.people() < len(self.weights)

    @property
    def is_simple(self) -> bool:
        """Whether the textbook's tests for two independent samples apply."""
        alike = not np.ptp(self.weights) and not self.is_clustered
        return bool(alike) and not self.is_adjusted and self.events is None

    @property
    def observed(self) -> Mask:
        return ~np.isnan(self.outcome.values)

    @cached_property
    def arms(self) -> Mask:
        """A row for each level of the treatment. A dose has none."""
        return np.asarray(np.arange(len(self.treatment.levels))[:, None] == self.treatment.values)

    @cached_property
    def exposures(self) -> Floats:
        """The treatment as a regression's columns."""
        return self.exposures_at(self.treatment.values)

    def exposures_at(self, treatment: Floats | float) -> Floats:
        values, count = np.reshape(treatment, (-1, 1)), len(self.treatment.levels)
        return np.asarray(values == np.arange(1, count) if count else values, dtype=float)

    @cached_property
    def shares_of_people(self) -> Floats:
        return shares_of_people(self.clusters)

    @cached_property
    def information_weights(self) -> Floats:
        """The weights, scaled to add up to the effective number of rows."""
        return self.weights * (kish_size(self.weights) / float(self.weights.sum()))

    def people(self, rows: Mask | slice = slice(None)) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters[rows])))

    def effective_size(self, weights: Floats | Mask | float = 1.0) -> float:
        """Kish's, of people."""
        return kish_size(self.by_person(weights))

    def by_person(self, values: Floats | Mask | float) -> Floats:
        """Weighted totals."""
        return np.bincount(self.clusters, self.weights * values, self.cluster_count).astype(float)

    def average(self, values: Floats | Mask) -> float:
        return float(self.weights @ values / self.weights.sum())

    def centred(self, values: Floats) -> Floats:
        return values - self.average(values)

    def measure(self, name: str) -> Measure:
        """One of the further columns, as a treatment would be read."""
        return as_measure(self.others[name], self.others[name].values)

    def without_covariates(self) -> "Sample":
        return replace(self, design=self.design[:, :0], covariates=()).take(self.observed)

    def take(self, rows: Mask) -> "Sample":
        if rows.all():
            return self
        return replace(
            self,
            treatment=self.treatment.take(rows),
            outcome=self.outcome.take(rows),
            design=np.asfortranarray(self.design[rows]),
            weights=self.weights[rows],
            clusters=self.clusters[rows],
            covariates=tuple(covariate.take(rows) for covariate in self.covariates),
            events=self.events and self.events.take(rows),
            others={n: replace(c, values=c.values[rows]) for n, c in self.others.items()},
            groupings={},
        )


def kish_size(weights: Floats) -> float:
    """How many equal weights would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights))


def shares_of_people(clusters: Ints) -> Floats:
    return 1 / np.bincount(clusters)[clusters]


def has_levels(column: Column, values: Floats) -> bool:
    return column.type == "category" or len(np.unique(values[~np.isnan(values)])) <= 2


def as_measure(column: Column, values: Floats) -> Measure:
    if has_levels(column, values):
        levels = Levels(column, values, np.arange(len(values)))
        return with_levels(levels, values, levels.codes)
    known = np.isfinite(values)
    robust, units = standardise(values[known])
    unit = abs(units.scale) * float(robust.std())
    if not _SMALLEST_SPREAD < unit < _LARGEST_SPREAD:
        raise InputError(
            f"The values of {column.name!r} are too {'large' if unit > 1 else 'close together'} "
            "to compute with. Give them in other units."
        )
    standardised = np.full(len(values), np.nan)
    standardised[known] = np.sign(units.scale) * (robust - robust.mean()) / robust.std()
    centre = units.centre + units.scale * float(robust.mean())
    return Measure(column.name, standardised, unit=unit, centre=centre, unit_name=_unit_of(column))


def _unit_of(column: Column) -> str | None:
    """As the file states it, or as in `Systolic (mmHg)`."""
    in_name = _UNIT.search(column.name)
    return column.unit or (in_name[1] if in_name else None)


def with_levels(levels: Levels, values: Floats, codes: list[float]) -> Measure:
    places = np.select([values == code for code in codes], list(range(len(codes))), np.nan)
    return Measure(levels.column.name, places, levels.names(codes))
