"""Every method under comparison, as a function from a pair to an outcome."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from app.labelled_pairs import LabelledPair
from benchmarks.scoring import Outcome
from core.analyses.pair.analysis import analyse_pair
from core.analyses.pair.canonical import canonical_pair
from core.analyses.pair.detector.assessment import assess
from core.analyses.pair.detector.decision import choose, count_levels
from core.analyses.pair.detector.ensemble import MIRRORED
from core.analyses.pair.detector.model import Model, shipped_model
from core.analyses.pair.paper.evidence import DeltaEvidence
from core.analyses.pair.result import PairResult
from core.analyses.pair.spec import Method, PairOptions, PairSpec
from core.analyses.pair.structures import STRUCTURES
from core.analyses.pair.verdict import METHOD_ROWS
from core.base import Floats, InputError
from core.data.table import Column, Table

Runner = Callable[[LabelledPair], Outcome]
PEERS = ("rcd", "cam_uv", "anm")


def analyse(
    a: Floats,
    b: Floats,
    method: Method = "auto",
    *,
    brief: bool = True,
    options: PairOptions | None = None,
) -> PairResult:
    """The product's result, with default settings unless others are given."""
    table = Table((Column("a", a), Column("b", b)))
    return analyse_pair(
        PairSpec(method=method, options=options or PairOptions()), table, brief=brief, exact=True
    )


def _from_scores(scores: Floats) -> dict[str, str]:
    return {"forced": STRUCTURES[scores.argmax()], "direction": STRUCTURES[scores[:2].argmax()]}


def _run_product(method: Method, brief: bool, pair: LabelledPair) -> Outcome:
    started = time.process_time()
    try:
        result = analyse(pair.a, pair.b, method, brief=brief)
    except InputError:
        return Outcome(verdict="undetermined")
    found: dict[str, object] = {"verdict": result.verdict, "seconds": time.process_time() - started}
    if classifier := result.evidence.classifier:
        scores = np.array([getattr(classifier.scores, name) for name in STRUCTURES])
        found |= _from_scores(scores)
        if result.probabilities:
            found["confidence"] = scores.max()
    elif method != "auto" and (own := getattr(result.evidence, method)):
        if own.verdict != "undetermined":
            found["forced"] = own.verdict
        if isinstance(own, DeltaEvidence) and own.scores:
            found["direction"] = STRUCTURES[int(own.scores.b_to_a < own.scores.a_to_b)]
        elif own.verdict in STRUCTURES[:2]:
            found["direction"] = own.verdict
    return Outcome.model_validate(found)


def control_scores(pair: LabelledPair, model: Model) -> Floats:
    """The scores of the detector's control, which is blind to how the rows are paired."""
    canonical = canonical_pair(pair.a, pair.b, limit=METHOD_ROWS, seed=0)
    scores = assess(canonical.x, canonical.y, model, seed=0, symmetric=canonical.symmetric).marginal
    return scores[MIRRORED] if canonical.swapped else scores


def _run_control(pair: LabelledPair) -> Outcome:
    scores = control_scores(pair, shipped_model())
    verdict = choose(scores, scores, count_levels(pair.a, pair.b), shipped_model().bars).reading
    found = {**_from_scores(scores), "verdict": verdict, "confidence": scores.max()}
    return Outcome.model_validate(found)


OURS: dict[str, Runner] = {
    "auto": partial(_run_product, "auto", True),
    "auto_full": partial(_run_product, "auto", False),
    "marginals": _run_control,
    "mod_igci": partial(_run_product, "mod_igci", True),
    "mod_kcdc": partial(_run_product, "mod_kcdc", True),
    "can": partial(_run_product, "can", True),
}


@contextmanager
def open_method(name: str, peer_python: Path | None) -> Iterator[Runner]:
    """One of `OURS`, or a peer in a process of its own."""
    if name in OURS:
        yield OURS[name]
        return
    command = [str(peer_python), "-P", str(Path(__file__).with_name("peers.py"))]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def ask(pair: LabelledPair) -> Outcome:
            assert peer.stdin is not None
            assert peer.stdout is not None
            request = {"method": name, "rows": np.column_stack([pair.a, pair.b]).tolist()}
            print(json.dumps(request), file=peer.stdin, flush=True)
            return Outcome.model_validate_json(peer.stdout.readline())

        yield ask
