"""What a pair's report template calls."""

from app.analyses.pair.regions import draw_delta, draw_ratio
from app.analyses.pair.scatter import draw_scatter
from app.analyses.pair.wording import NO_READING, WAYS_OUT
from core.analyses.pair.conclusion import allowed_structures
from core.analyses.pair.disclosure import without_small_cells
from core.analyses.pair.result import PairResult
from core.analyses.pair.spec import PairSpec, needed_probability
from core.analyses.pair.structures import STRUCTURES, Structure
from core.analyses.pair.wording import METHOD_NAMES, correlation, headline, strength, verdict_label
from core.knowledge import Knowledge


def _ruled_out_by(result: PairResult) -> dict[Structure, str]:
    """For each structure that is ruled out, what did that."""
    options = result.provenance.options
    stated = {field: options[field] for field in Knowledge.model_fields if field in options}
    allowed = allowed_structures(PairSpec(a=result.names.a, b=result.names.b, **stated))
    otherwise = "the shape" if "shape" in (result.basis or ()) else "the covariates"
    return {
        structure: otherwise if structure in allowed else "your statement"
        for structure in STRUCTURES
        if result.possible is not None and structure not in result.possible
    }


HELPERS = {
    "correlation": correlation,
    "draw_delta": draw_delta,
    "draw_ratio": draw_ratio,
    "draw_scatter": draw_scatter,
    "headline": headline,
    "method_names": METHOD_NAMES,
    "needed_probability": needed_probability,
    "no_reading": NO_READING,
    "ruled_out_by": _ruled_out_by,
    "strength": strength,
    "structures": STRUCTURES,
    "verdict_label": verdict_label,
    "ways_out": WAYS_OUT,
    "without_small_cells": without_small_cells,
}
