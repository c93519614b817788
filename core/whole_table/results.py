"""What the analyses of a whole table return. None holds a row of the data."""

from typing import Literal

from pydantic import Field

from core.base import Frozen, Reason, Verdict
from core.results import DataWarning, Dependence, PairResult, Probabilities, Provenance, Rows
from core.whole_table.specs import Algorithm, IndependenceTest

Mark = Literal["-->", "<->", "o->", "o-o", "---"]
Finding = Literal["explained", "survives", "inconclusive", "nothing_to_explain"]

STABLE = 0.8
"""The share of subsamples that must agree with an edge."""


class Adjustment(Frozen):
    """What is left of a pair's dependence once the covariates are held fixed."""

    covariates: tuple[str, ...]
    finding: Finding
    p_value: float | None = Field(
        description="Of the test that nothing is left. Null if the covariates all but fix a or b."
    )
    before: float = Field(description="Strength of the dependence, on a correlation's scale.")
    remaining: float | None = Field(description="The same with the covariates held fixed.")
    upper_bound: float = Field(description="An upper confidence bound on `remaining`.")
    margin: float = Field(description="`explained` needs `upper_bound` to be below this.")


class AdjustedPairResult(PairResult):
    """The result of a pair job with `adjust_for`. `dependence` and `plot` show the plain pair."""

    adjustment: Adjustment


class ScreenedPair(Frozen):
    """One pair of a screen. If it could not be analysed, `summary` says why."""

    a: str
    b: str
    verdict: Verdict | None = Field(description="Null if the pair could not be analysed.")
    reason: Literal[Reason, "cannot_be_analysed"] | None
    summary: str
    probabilities: Probabilities | None = None
    q_value: float | None = Field(
        default=None, description="The lowest false discovery rate at which it counts as linked."
    )
    dependence: Dependence | None = None
    warnings: tuple[DataWarning, ...] = ()
    rows: Rows | None = None


class ScreenResult(Frozen):
    """Pairs of columns: the linked ones first, strongest first; those not analysed last."""

    kind: Literal["screen"] = "screen"
    summary: str
    columns: tuple[str, ...]
    target: str | None
    false_discovery_rate: float
    pairs: tuple[ScreenedPair, ...]
    provenance: Provenance


class Suggestion(Frozen):
    """The pair detector's verdict on an edge's two columns alone. It is no part of the graph."""

    verdict: Verdict
    reason: Reason | None
    probabilities: Probabilities | None
    conflicts: bool = Field(description="Whether the graph or the given knowledge rules it out.")


class GraphEdge(Frozen):
    """A link that no set of the other columns accounts for."""

    a: str
    b: str
    mark: Mark = Field(description="Read from a to b. An `o` is an end that stays open.")
    meaning: str = Field(description="The mark in plain words.")
    stability: float = Field(description="Share of subsamples that also link the two columns.")
    mark_stability: float = Field(description="Share of subsamples that also give this mark.")
    depends_on_spike: bool = Field(
        description="Whether the link or its arrowheads are lost without the rows whose values may "
        "be codes for a missing value."
    )
    suggestion: Suggestion | None = Field(description="Only where an end stays open.")

    @property
    def settled(self) -> bool:
        return self.mark_stability >= STABLE and not self.depends_on_spike


class GraphResult(Frozen):
    """What all causal graphs that fit the tests of independence have in common."""

    kind: Literal["graph"] = "graph"
    summary: str
    algorithm: Algorithm
    test: IndependenceTest
    columns: tuple[str, ...] = Field(description="In the order searched, which is by name.")
    edges: tuple[GraphEdge, ...]
    rows: Rows
    provenance: Provenance


class Estimate(Frozen):
    """A figure in the outcome's units."""

    estimate: float
    interval: tuple[float, float] = Field(description="The 95% confidence interval.")
    standard_error: float


class Contrast(Frozen):
    """What an effect compares, and on which scale."""

    scale: Literal["mean_difference", "risk_difference", "slope"]
    treated: str | None = Field(description="The effect is this level minus `reference`.")
    reference: str | None = Field(description="Null, like `treated`, for a slope.")
    event: str | None = Field(description="For a two-valued outcome, the level that is counted.")
    description: str


class Sensitivity(Frozen):
    """How strong a hidden confounder would have to be.

    Each figure is the share of what the covariates leave unexplained, in both the treatment and
    the outcome, that it would have to explain.
    """

    to_erase_estimate: float = Field(description="To bring the estimate to zero.")
    to_erase_significance: float = Field(description="To make the interval reach zero.")


class EffectResult(Frozen):
    """The average effect of a treatment, beside the figure that ignores confounding."""

    kind: Literal["effect"] = "effect"
    summary: str
    treatment: str
    outcome: str
    adjust_for: tuple[str, ...]
    contrast: Contrast
    effect: Estimate
    unadjusted: Estimate
    sensitivity: Sensitivity
    assumptions: tuple[str, ...] = Field(description="What must hold for `effect` to be causal.")
    rows: Rows
    provenance: Provenance
