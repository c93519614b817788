"""What an effect analysis returns."""

from typing import Literal

from pydantic import Field

from core.analyses.effect.figures import (
    NOTABLE,
    Arm,
    Balance,
    Comparison,
    Contrast,
    DosePoint,
    Estimand,
    Estimate,
    FurtherMeasures,
    GroupSizes,
    Horizon,
    Overlap,
    Sensitivity,
    Subgroups,
)
from core.analyses.effect.quoting import TOO_WEAK, compared, quoted
from core.analyses.effect.strategy import (
    DiagramAccount,
    Identification,
    InstrumentStrength,
    Unbounded,
)
from core.results import AnalysisResult, Rows


class EffectResult(FurtherMeasures, AnalysisResult):
    """The effect of a treatment, beside the figure that ignores confounding."""

    kind: Literal["effect"] = "effect"
    treatment: str
    outcome: str
    adjust_for: tuple[str, ...]
    identification: Identification | None = None
    estimand: Estimand = "ate"
    follow_up: Horizon | None = None
    contrast: Contrast
    effect: Estimate | Unbounded = Field(
        description="With `follow_up`, the difference in risk by the horizon."
    )
    unadjusted: Estimate | None = Field(
        description="Null only with an instrument, where it would describe a few non-compliers."
    )
    arms: tuple[Arm, ...] = Field(default=(), description="The reference comes first.")
    comparisons: tuple[Comparison, ...] = Field(
        default=(), description="Of three arms or more, each against the reference."
    )
    group_sizes: tuple[GroupSizes, ...] = Field(
        default=(), description="By an instrument or the front door, which give no `arms`."
    )
    curve: tuple[DosePoint, ...] = ()
    straightness_p_value: float | None = Field(
        default=None, description="That `curve` is a straight line. Null if it was not tested."
    )
    subgroups: tuple[Subgroups, ...] = ()
    balance: tuple[Balance, ...] = ()
    overlap: Overlap | None = None
    sensitivity: Sensitivity | None = None
    instrument: InstrumentStrength | None = None
    diagram: DiagramAccount | None = None
    assumptions: tuple[str, ...] = Field(description="What must hold for `effect` to be causal.")
    methods: tuple[str, ...] = Field(default=(), description="How the figures were found.")
    rows: Rows

    @property
    def headline(self) -> str:
        if not self.has_size:
            return TOO_WEAK.capitalize()
        if self.comparisons:
            each = (
                f"{c.treated} against {self.contrast.reference}, {quoted(c.effect, self.contrast)}"
                for c in self.comparisons
            )
            return f"{self.treatment}: {'; '.join(each)}"
        found = f"{compared(self.contrast, self.treatment)}, {quoted(self.effect, self.contrast)}"
        return f"{found}, on average over a curve that bends" if self.bends else found

    @property
    def has_size(self) -> bool:
        return not isinstance(self.effect, Unbounded)

    @property
    def bends(self) -> bool:
        return self.straightness_p_value is not None and self.straightness_p_value < NOTABLE

    @property
    def is_randomised(self) -> bool:
        return bool(self.identification and self.identification.strategy == "randomised")
