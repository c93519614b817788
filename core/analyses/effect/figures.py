"""The figures and tables of which an effect's result is made."""

from typing import Literal

from pydantic import Field

from core.base import Frozen

Estimand = Literal["ate", "att", "ato"]
Interval = tuple[float, float]
Count = Literal["events", "non_events", "competing_events"]

IMBALANCE = 0.1
"""The customary limit on a standardised difference."""

NOTABLE = 0.05
"""The p-value below which a summary reports a bend, an interaction or a link."""


class Figure(Frozen):
    estimate: float
    interval: Interval = Field(description="The 95% confidence interval.")


class Estimate(Figure):
    """A figure in the outcome's units."""

    standard_error: float
    p_value: float | None = Field(default=None, description="Two-sided, of no effect.")


class Contrast(Frozen):
    """What an effect compares, and on which scale."""

    scale: Literal["mean_difference", "risk_difference", "slope"]
    treated: str | None = Field(description="The effect is this level minus `reference`.")
    reference: str | None = Field(description="Null, like `treated`, for a slope.")
    event: str | None = Field(description="The outcome's level that is counted, if it has levels.")
    description: str
    unit: str | None = Field(default=None, description="The outcome's, if the file gives one.")


class Sensitivity(Frozen):
    """How strong a hidden confounder would have to be.

    Each figure is the share of what the covariates leave unexplained, in both the treatment and
    the outcome, that it would have to explain.
    """

    to_erase_estimate: float = Field(description="To bring the estimate to zero.")
    to_erase_significance: float = Field(description="To make the interval reach zero.")


class EValue(Frozen):
    """The risk ratio, with both treatment and outcome, that a hidden confounder would need."""

    estimate: float = Field(description="To bring the estimate to no effect.")
    limit: float = Field(description="To make the interval reach no effect.")


class NumberNeeded(Frozen):
    """How many people would be treated for one event more, or one fewer."""

    estimate: float
    interval: Interval | None = Field(description="Null if the effect's interval includes zero.")
    events: Literal["fewer", "more"]


class FurtherMeasures(Frozen):
    """An effect on other scales. Each is null if it does not apply, or would give a count away."""

    risk_ratio: Figure | None = None
    restricted_mean: Estimate | None = Field(
        default=None, description="The time without the event that is gained by the horizon."
    )
    hazard_ratio: Figure | None = Field(
        default=None, description="Cause-specific, given the covariates, over all of follow-up."
    )
    number_needed_to_treat: NumberNeeded | None = None
    e_value: EValue | None = None


class GroupSize(Frozen):
    level: str
    people: int
    rows: int | None = Field(default=None, description="Where some people have several.")
    events: int | None = Field(description="For a risk. With `follow_up`, those by the horizon.")
    withheld: tuple[Count, ...] = Field(default=(), description="As an arm's, for `events`.")


class GroupSizes(Frozen):
    """How many people have each level of one column."""

    column: str
    levels: tuple[GroupSize, ...]


class SubgroupEffect(Frozen):
    level: str
    people: int = Field(description="In the two arms that are compared, or at any dose.")
    arms: tuple[GroupSize, ...] = Field(default=(), description="The reference comes first.")
    effect: Estimate


class Subgroups(Frozen):
    """The effect within each level of one column."""

    column: str
    levels: tuple[SubgroupEffect, ...]
    interaction_p_value: float | None = Field(description="That the effect is the same in all.")
    ratio_interaction_p_value: float | None = Field(description="That the risk ratio is.")
    levels_left_out: int = Field(
        description="For too few people or too little overlap, or lest a few be singled out."
    )


class Comparison(FurtherMeasures):
    """One arm against the reference."""

    treated: str | None
    effect: Estimate
    unadjusted: Estimate
    subgroups: tuple[Subgroups, ...] = ()


class RiskByTime(Frozen):
    time: float
    risk: float
    interval: Interval


class AtRisk(Frozen):
    time: float
    people: int


class Arm(Frozen):
    """One level of the treatment."""

    level: str
    rows: int
    people: int
    events: int | None = Field(description="With `follow_up`, those by the horizon.")
    competing_events: int | None
    withheld: tuple[Count, ...] = Field(
        default=(),
        description="The counts that are of 1 to 4 people, outside a trial. `events` is null for "
        "either of the first two, and the risks then take the count as 2.5.",
    )
    missing_outcomes: int = Field(description="If they are 1 to 4, they are in `rows.dropped`.")
    mean: float = Field(description="The mean or risk if the whole population had this level.")
    interval: Interval
    unadjusted_mean: float
    effective_size: float = Field(description="The unweighted people who would be as precise.")
    restricted_mean: Figure | None = Field(description="Time without the event, by the horizon.")
    incidence: tuple[RiskByTime, ...] = Field(
        description="The adjusted risk over time, in steps of at least five events."
    )
    at_risk: tuple[AtRisk, ...] = Field(
        description="After the start, to the nearest five, with 1 to 5 drop-outs taken as 3."
    )

    @property
    def is_coarse(self) -> bool:
        """Whether its risk stands for each count that is withheld."""
        return bool({"events", "non_events"} & set(self.withheld))


class Horizon(Frozen):
    """How follow-up was read."""

    time: str
    horizon: float
    unit: str | None = Field(description="Of time, if the column's name gives one.")
    censored: tuple[str, ...] = Field(description="The levels that mean no event yet.")
    competing: tuple[str, ...] = Field(description="Other events, of five people or more.")
    is_rounded: bool = Field(default=False, description="Times were read as in a life table.")


class Balance(Frozen):
    """A standardised difference between arms. Of several arms, the largest from the reference."""

    covariate: str
    level: str | None
    before: float
    after: float


class Bin(Frozen):
    low: float
    high: float
    share: float = Field(description="Of the arm.")


class Histogram(Frozen):
    level: str
    bins: tuple[Bin, ...]


class Overlap(Frozen):
    """The propensity for the treated level, in each arm."""

    histograms: tuple[Histogram, ...]
    share_without: float = Field(description="Of the population, those with few comparable people.")


class DosePoint(Frozen):
    dose: float
    mean: float = Field(description="The mean or risk if everyone had this dose.")
    interval: Interval = Field(description="Pointwise, at 95%.")
