"""Many pairs at once, with false discoveries controlled across them."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from pydantic import TypeAdapter
from scipy import stats

from core.analyses.pair.analysis import analyse_pair
from core.analyses.pair.rounding import WHY_ROUNDED, p_bound, round_dependence
from core.analyses.pair.sample import check_suits_a_pair, suits_a_pair
from core.analyses.pair.spec import PairOptions, PairSpec, statements
from core.analyses.pair.verdict import model_sha256
from core.analyses.pair.wording import headline
from core.analyses.screen.result import ScreenedPair, ScreenResult
from core.analyses.screen.spec import MAX_SCREEN_COLUMNS, MAX_TARGET_SCREEN_COLUMNS, ScreenSpec
from core.analyses.screen.summary import count_links, describe_passed_over, summarise_screen
from core.base import InputError, Progress, check_distinct
from core.data.sample import complete_rows, describe_run
from core.data.stage import with_warnings
from core.data.table import Table
from core.data.variables import analysable_names

PAIRS_A_TASK = 5

_PART = TypeAdapter(list[ScreenedPair])


def plan_screen(spec: ScreenSpec, table: Table) -> int:
    check_distinct(spec.columns or (), "`columns`")
    names = _names(spec, table)
    limit = MAX_SCREEN_COLUMNS if spec.target is None else MAX_TARGET_SCREEN_COLUMNS + 1
    if len(names) > limit:
        raise InputError(
            f"Too many columns: {len(names):,}. A screen takes {MAX_SCREEN_COLUMNS}, or "
            f"{MAX_TARGET_SCREEN_COLUMNS:,} against one `target`. Name fewer in `columns`."
        )
    for name in names:
        table.column(name)
    if len(names) < 2:
        raise InputError("A screen needs at least two columns of numbers or of two categories.")
    if spec.target is not None:
        rows, _ = complete_rows(table, (spec.target,))
        check_suits_a_pair(table.column(spec.target), rows)
    return -(-len(_pairs(spec, table)) // PAIRS_A_TASK)


def screen_pairs(spec: ScreenSpec, table: Table, task: int, progress: Progress) -> str:
    pairs = _pairs(spec, table)[task * PAIRS_A_TASK :][:PAIRS_A_TASK]
    part = []
    for a, b in pairs:
        part.append(_screen_pair(spec, table, a, b))
        progress(len(part) / len(pairs))
    return _PART.dump_json(part).decode()


def combine_screen(spec: ScreenSpec, table: Table, parts: Sequence[str]) -> ScreenResult:
    """Correct the p-values by Benjamini and Hochberg's rule, and rank the pairs."""
    screened = [pair for part in parts for pair in _PART.validate_json(part)]
    rate = spec.options.false_discovery_rate
    tested = [pair for pair in screened if pair.dependence]
    p_values = [pair.dependence.p_value for pair in tested if pair.dependence]
    q_values = stats.false_discovery_control(p_values).tolist() if tested else []
    corrected = [_corrected(pair, q, rate) for pair, q in zip(tested, q_values, strict=True)]
    ranked = _with_rounding(sorted(corrected, key=_rank), rate)
    pairs = (*ranked, *(pair for pair in screened if not pair.dependence))
    names = _names(spec, table)
    left_out = [] if spec.columns else [n for n in analysable_names(table) if n not in names]
    return ScreenResult(
        headline=count_links(pairs),
        summary=summarise_screen(pairs, rate, len(left_out)),
        columns=names,
        target=spec.target,
        false_discovery_rate=rate,
        pairs=pairs,
        provenance=describe_run(
            table,
            sorted(names),
            seed=spec.seed,
            options=spec.options.model_dump(mode="json") | statements(spec),
            model_sha256=model_sha256("auto"),
        ),
    )


def _names(spec: ScreenSpec, table: Table) -> tuple[str, ...]:
    """From the headings alone, so that a task fetches only its own pairs' columns."""
    names = spec.columns or tuple(column.name for column in table.headings if suits_a_pair(column))
    if spec.target is None:
        return names
    return (spec.target, *(name for name in names if name != spec.target))


def _pairs(spec: ScreenSpec, table: Table) -> list[tuple[str, str]]:
    names = _names(spec, table)
    if spec.target is None:
        return list(combinations(names, 2))
    return [(spec.target, name) for name in names[1:]]


def _screen_pair(spec: ScreenSpec, table: Table, a: str, b: str) -> ScreenedPair:
    options = PairOptions(min_probability=spec.options.min_probability)
    asked = PairSpec(
        a=a, b=b, seed=spec.seed, options=options, types=spec.types, **statements(spec)
    )
    try:
        # A q-value is never below its p-value, so no other pair can turn out to be linked.
        rate = spec.options.false_discovery_rate
        result = analyse_pair(asked, table, brief=True, significance=rate, exact=True)
    except InputError as error:
        pair = ScreenedPair(a=a, b=b, verdict=None, reason="cannot_be_analysed", summary=str(error))
        return _changed(pair)
    result = with_warnings(asked, table, result)
    shared = {field: value for field, value in result if field in ScreenedPair.model_fields}
    # The screen warns of no scale, since most tables have many. The pair's summary says it.
    shared["warnings"] = tuple(w for w in result.warnings if w.code != "read_as_number")
    return ScreenedPair(a=a, b=b, **shared)


def _corrected(pair: ScreenedPair, q_value: float, rate: float) -> ScreenedPair:
    """The pair, once the number of pairs that were tested is allowed for."""
    assert pair.dependence is not None
    # Such a doubt says that the test may have missed a link, and no correction lifts it.
    may_hide_a_link = pair.link == "in_doubt" and pair.dependence.p_value >= rate
    pair = pair.model_copy(update={"q_value": q_value})
    if q_value < rate or may_hide_a_link or pair.reason == "unequal_follow_up":
        return pair
    if pair.verdict == "independent" and pair.link == "not_found":
        return pair
    summary = describe_passed_over(pair, rate)
    if pair.reason == "detection_limit":
        summary += " Rows past a detection limit had to be left out, which can hide one."
        return _changed(pair, link="in_doubt", summary=summary)
    unlinked = {"verdict": "independent", "link": "not_found", "possible": (), "basis": ()}
    warnings = tuple(warning for warning in pair.warnings if warning.code != "shape_disagrees")
    return _changed(
        pair, **unlinked, reason=None, probabilities=None, summary=summary, warnings=warnings
    )


def _with_rounding(pairs: Sequence[ScreenedPair], rate: float) -> Iterator[ScreenedPair]:
    # The correction hands one pair's q-value to others, from which its p-value would come back.
    telling = {pair.q_value for pair in pairs if pair.rounded}
    for pair in pairs:
        assert pair.dependence is not None
        assert pair.q_value is not None
        changes: dict[str, object] = {}
        if pair.q_value in telling:
            changes["q_value"] = p_bound(pair.q_value, rate)
        if pair.rounded:
            changes["dependence"] = round_dependence(pair.dependence, rate)
            changes["summary"] = f"{pair.summary} {WHY_ROUNDED}"
        yield pair.model_copy(update=changes)


def _changed(pair: ScreenedPair, **changes: object) -> ScreenedPair:
    pair = pair.model_copy(update=changes)
    return pair.model_copy(update={"headline": headline(pair, pair.a, pair.b)})


def _rank(pair: ScreenedPair) -> tuple[bool, bool, float, list[str]]:
    """Linked pairs by strength, since their q-values soon reach zero; the rest by p-value."""
    assert pair.dependence is not None
    key = -pair.dependence.statistic if pair.is_linked else pair.dependence.p_value
    return pair.verdict == "independent", not pair.is_linked, key, sorted((pair.a, pair.b))
