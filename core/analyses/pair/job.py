"""A pair as a job: a task for the pair itself, and one for every few candidates."""

from collections.abc import Sequence

from core.analyses.pair.analysis import analyse_pair
from core.analyses.pair.candidates import (
    Tried,
    candidate_names,
    check_candidates,
    measure_link,
    rank_candidates,
    try_candidate,
)
from core.analyses.pair.covariates import analyse_adjusted_pair, check_adjusted_pair
from core.analyses.pair.result import AdjustedPairResult, Candidate, PairResult, SetApart
from core.analyses.pair.sample import check_pair
from core.analyses.pair.spec import PairSpec
from core.analyses.pair.summary import describe_candidates
from core.analysis import Analysis
from core.base import Frozen, Progress
from core.data.sample import input_digest
from core.data.table import Table
from core.stats.rounding import WHY_ROUNDED, round_strength

_CANDIDATES_A_TASK = 20


class _Batch(Frozen):
    link: float
    candidates: list[Tried | SetApart]


def _plan(spec: PairSpec, table: Table) -> int:
    (check_adjusted_pair if spec.adjust_for else check_pair)(spec, table)
    check_candidates(spec, table)
    return 1 + -(-len(candidate_names(spec, table)) // _CANDIDATES_A_TASK)


def _run(spec: PairSpec, table: Table, task: int, progress: Progress) -> str:
    if task > 0:
        return _try_candidates(spec, table, task - 1, progress)
    if spec.adjust_for:
        return analyse_adjusted_pair(spec, table).model_dump_json()
    return analyse_pair(spec, table, progress=progress).model_dump_json()


def _try_candidates(spec: PairSpec, table: Table, batch: int, progress: Progress) -> str:
    names = candidate_names(spec, table)[batch * _CANDIDATES_A_TASK :][:_CANDIDATES_A_TASK]
    part = []
    for name in names:
        part.append(try_candidate(spec, table, name))
        progress(len(part) / len(names))
    return _Batch(link=measure_link(spec, table), candidates=part).model_dump_json()


def _combine(spec: PairSpec, table: Table, parts: Sequence[str]) -> PairResult:
    result = (AdjustedPairResult if spec.adjust_for else PairResult).model_validate_json(parts[0])
    has_a_link_to_explain = result.link == "found" and result.verdict != "explained_by_covariates"
    if spec.candidates and has_a_link_to_explain:
        result = _with_candidates(spec, table, result, parts[1:])
    if result.rounded:
        result = result.model_copy(update={"summary": f"{result.summary} {WHY_ROUNDED}"})
    return result


def _with_candidates(
    spec: PairSpec, table: Table, result: PairResult, parts: Sequence[str]
) -> PairResult:
    batches = [_Batch.model_validate_json(part) for part in parts]
    entries = [entry for batch in batches for entry in batch.candidates]
    tried = [entry for entry in entries if isinstance(entry, Tried)]
    ranked = rank_candidates(tried, batches[0].link) if tried else ()
    read = (spec.a, spec.b, *spec.adjust_for, *sorted(candidate_names(spec, table)))
    digest = input_digest(table, read)
    return result.model_copy(
        update={
            "candidates": tuple(map(_rounded, ranked)) if result.rounded else ranked,
            "provenance": result.provenance.model_copy(update={"input_sha256": digest}),
            "candidates_set_apart": tuple(e for e in entries if isinstance(e, SetApart)),
            "summary": f"{result.summary} {describe_candidates(spec, ranked, result.rounded)}",
        }
    )


def _rounded(candidate: Candidate) -> Candidate:
    before, remaining = round_strength(candidate.before), round_strength(candidate.remaining)
    return candidate.model_copy(update={"before": before, "remaining": remaining})


PAIR = Analysis(PairSpec, (PairResult, AdjustedPairResult), _plan, _run, _combine, abstains=True)
