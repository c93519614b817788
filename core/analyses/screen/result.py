"""What a screen returns."""

from typing import Literal

from pydantic import Field

from core.analyses.pair.association import Span, crosses_zero
from core.analyses.pair.result import Answer, Probabilities
from core.analyses.pair.structures import Reason, Verdict
from core.results import AnalysisResult, DataWarning, Rows
from core.stats.dependence import Dependence


class ScreenedPair(Answer):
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
    band: Span | None = Field(
        default=None,
        exclude_if=lambda band: band is None,
        description=(
            "Only where a small count is hidden in a band: the least and greatest rank correlation "
            "that the figures stand for. Show it in place of `association.estimate` and "
            "`dependence.statistic`, which are then no estimates."
        ),
    )
    warnings: tuple[DataWarning, ...] = ()
    rows: Rows | None = None

    @property
    def is_linked(self) -> bool:
        return self.verdict not in (None, "independent") and self.link != "in_doubt"

    @property
    def strength(self) -> float:
        """What a link is ranked and shaded by: its own, or the middle of its band."""
        shown = self.dependence.statistic if self.dependence else 0
        # Rounded, so that bands with one middle tie.
        return max(shown, round(abs(sum(self.band)) / 2, 2)) if self.band else shown

    @property
    def strength_limits(self) -> Span:
        if not self.band:
            return self.strength, self.strength
        # A link that rises and falls can be strong, whatever its correlation.
        weak, strong = (0, 1) if crosses_zero(self.band) else sorted(map(abs, self.band))
        return weak, strong


class ScreenResult(AnalysisResult):
    """Linked pairs, strongest first; then the doubtful, unlinked and unanalysed."""

    kind: Literal["screen"] = "screen"
    headline: str | None = None
    columns: tuple[str, ...]
    target: str | None
    false_discovery_rate: float
    pairs: tuple[ScreenedPair, ...]
