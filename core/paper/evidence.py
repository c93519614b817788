"""What the paper's methods report."""

from typing import Self

from core.base import Frozen, Reading, Reason, mirror


class Delta(Frozen):
    """Δ on each subsample, with its mean and variance."""

    mean: float
    variance: float
    values: tuple[float, ...]


class MethodEvidence(Frozen):
    """What one method's own rule says, and whether that can be relied on for this pair."""

    verdict: Reading
    reason: Reason | None = None
    out_of_range: str | None = None
    """How the pair differs from those that the default thresholds were fitted on, as a clause."""

    def mirrored(self) -> Self:
        """The same evidence with the two columns exchanged."""
        return self.model_copy(update={"verdict": mirror(self.verdict)})


class DeltaEvidence(MethodEvidence):
    """The reading of modIGCI or modKCDC."""

    delta: Delta | None


class CanEvidence(MethodEvidence):
    """The reading of CAN."""

    fitted: bool
    variance_ratio: float | None
