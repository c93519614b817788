"""Running the paper's methods on one pair."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from core.base import Floats, Progress, no_progress
from core.paper.evidence import CanEvidence, DeltaEvidence
from core.paper.options import PaperOptions

PaperMethod = Literal["mod_igci", "mod_kcdc", "can"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("mod_igci", "mod_kcdc", "can")


class PaperRun(NamedTuple):
    """The evidence of each method that was asked for."""

    mod_igci: DeltaEvidence | None = None
    mod_kcdc: DeltaEvidence | None = None
    can: CanEvidence | None = None


def run_methods(
    a: Floats,
    b: Floats,
    methods: Collection[PaperMethod],
    *,
    options: PaperOptions,
    seed: int,
    progress: Progress = no_progress,
) -> PaperRun:
    """Run the named methods on a dependent pair in canonical form."""
    return PaperRun()
