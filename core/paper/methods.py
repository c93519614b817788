"""Running the paper's methods on one pair."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from core.base import Floats, Progress, no_progress
from core.paper.can import fit_can
from core.paper.construction import Scorer, measure
from core.paper.evidence import CanEvidence, DeltaEvidence
from core.paper.igci import igci_gaussian, igci_uniform
from core.paper.kcdc import kcdc
from core.paper.options import PaperOptions
from core.paper.thresholds import PRINTED

PaperMethod = Literal["mod_igci", "mod_kcdc", "can"]
PAPER_METHODS: tuple[PaperMethod, ...] = ("mod_igci", "mod_kcdc", "can")
SCORERS = {
    "mod_igci": Scorer(link=igci_gaussian, orient=igci_uniform),
    "mod_kcdc": Scorer(link=kcdc, orient=kcdc),
}


class PaperRun(NamedTuple):
    """The evidence of each method that was asked for."""

    mod_igci: DeltaEvidence | None = None
    mod_kcdc: DeltaEvidence | None = None
    can: CanEvidence | None = None


def thresholds_sha256() -> str:
    return ""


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
    found = {}
    if min(len(np.unique(a)), len(np.unique(b))) < 10:
        no = {"verdict": "undetermined", "reason": "too_few_distinct_values"}
        d, c = DeltaEvidence(**no, delta=None), CanEvidence(**no, fitted=False, variance_ratio=None)
        return PaperRun(**{m: c if m == "can" else d for m in methods})
    scorers = {name: scorer for name, scorer in SCORERS.items() if name in methods}
    for name, m in measure(a, b, scorers, bootstraps=options.bootstraps, seed=seed).items():
        verdict, reason = m.read(regions := getattr(PRINTED, name))
        found[name] = DeltaEvidence(
            verdict=verdict,
            reason=reason,
            delta=m.delta,
            scores=m.scores,
            thresholds=regions,
            threshold_source="printed",
        )
    if "can" in methods:
        fit = fit_can(a, b)
        verdict = PRINTED.can.read(fit.ratio) if fit.ratio else "undetermined"
        found["can"] = CanEvidence(
            verdict=verdict,
            reason="no_model_fit" if verdict == "undetermined" else None,
            fitted=bool(fit.ratio),
            variance_ratio=fit.ratio,
            residual_a=fit.a,
            residual_b=fit.b,
            thresholds=PRINTED.can,
            threshold_source="printed",
        )
    return PaperRun(**found)
