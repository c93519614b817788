"""Settings of the paper's methods."""

from typing import Literal

from pydantic import Field

from core.base import Frozen


class PaperOptions(Frozen):
    """Settings of modIGCI, modKCDC and CAN."""

    bootstraps: int = Field(
        default=25, ge=5, le=500, strict=True, description="Subsamples on which Δ is computed."
    )
    thresholds: Literal["fitted", "printed"] = "fitted"
