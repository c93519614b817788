"""Many pairs at once, with false discoveries controlled across them."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from pydantic import TypeAdapter
from scipy import stats

from core.analyses.pair.analysis import examine_pair
from core.analyses.pair.rounding import Figures
from core.analyses.pair.sample import PairSample, check_suits_a_pair, suits_a_pair
from core.analyses.pair.spec import PairOptions, PairSpec, statements
from core.analyses.pair.verdict import model_sha256
from core.analyses.pair.wording import headline
from core.analyses.screen.bands import BANDED, banded
from core.analyses.screen.result import ScreenedPair, ScreenResult
from core.analyses.screen.spec import MAX_SCREEN_COLUMNS, MAX_TARGET_SCREEN_COLUMNS, ScreenSpec
from core.analyses.screen.summary import count_links, describe_passed_over, summarise_screen
from core.base import SMALLEST_GROUP, Frozen, InputError, Progress, check_distinct
from core.data.sample import complete_rows, describe_run
from core.data.stage import with_warnings
from core.data.table import Table
from core.data.variables import analysable_names
from core.stats.rounding import WHY_ROUNDED, is_nearly_constant, p_bound, under

PAIRS_A_TASK = 5


class _Screened(Frozen):
    """A pair as it is shown, and its exact p-value. In a band, also what to show if unlinked."""

    pair: ScreenedPair
    p_value: float = 1
    if_not: Figures | None = None


_PART = TypeAdapter(list[_Screened])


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
        try:
            part.append(_screen_pair(spec, table, a, b))
        except InputError as error:
            why = str(error)
            pair = ScreenedPair(a=a, b=b, verdict=None, reason="cannot_be_analysed", summary=why)
            part.append(_Screened(pair=_changed(pair)))
        progress(len(part) / len(pairs))
    return _PART.dump_json(part).decode()


def combine_screen(spec: ScreenSpec, table: Table, parts: Sequence[str]) -> ScreenResult:
    """Correct the p-values by Benjamini and Hochberg's rule, and rank the pairs."""
    screened = [each for part in parts for each in _PART.validate_json(part)]
    rate = spec.options.false_discovery_rate
    tested = [each for each in screened if each.pair.dependence]
    q_values = _q_values([each.p_value for each in tested])
    corrected = [_corrected(each, q, rate) for each, q in zip(tested, q_values, strict=True)]
    # Ranked by what is shown, since a pair's place between two others would tell its figures.
    ranked = sorted(_with_shown_q_values(corrected, rate), key=_rank)
    pairs = (*ranked, *(each.pair for each in screened if not each.pair.dependence))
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


def _screen_pair(spec: ScreenSpec, table: Table, a: str, b: str) -> _Screened:
    options = PairOptions(min_probability=spec.options.min_probability)
    asked = PairSpec(
        a=a, b=b, seed=spec.seed, options=options, types=spec.types, **statements(spec)
    )
    # A q-value is never below its p-value, so no other pair can turn out to be linked.
    rate = spec.options.false_discovery_rate
    if_linked = partial(banded, rate=rate, linked=True)
    found = examine_pair(asked, table, brief=True, significance=rate, coarsen=if_linked)
    if_not = None
    if found.result.rounded:
        _check_varies(found.sample)
        if_not = banded(found.correlated, found.test, rate, linked=False)
    result = with_warnings(asked, table, found.result)
    shared = {field: value for field, value in result if field in ScreenedPair.model_fields}
    # The screen warns of no scale, since most tables have many. The pair's summary says it.
    shared["warnings"] = tuple(w for w in result.warnings if w.code != "read_as_number")
    pair = ScreenedPair(a=a, b=b, band=found.band, **shared)
    return _Screened(pair=pair, p_value=found.test.p_value, if_not=if_not)


def _check_varies(sample: PairSample) -> None:
    for column in (sample.a, sample.b):
        if is_nearly_constant(column.values):
            raise InputError(
                f"Column {column.name!r} differs from its commonest value in fewer than "
                f"{SMALLEST_GROUP} people, whom a screen's many pairs would describe."
            )


def _q_values(p_values: Sequence[float]) -> list[float]:
    return stats.false_discovery_control(p_values).tolist() if p_values else []


def _corrected(screened: _Screened, q_value: float, rate: float) -> ScreenedPair:
    """The pair as it is shown, once the number of pairs that were tested is allowed for."""
    pair, figures = screened.pair, screened.if_not
    # Such a doubt says that the test may have missed a link, and no correction lifts it.
    may_hide_a_link = pair.link == "in_doubt" and screened.p_value >= rate
    changes: dict[str, object] = {"q_value": q_value}
    if figures and q_value >= rate:
        changes |= {name: getattr(figures, name) for name in ("association", "dependence", "band")}
    pair = pair.model_copy(update=changes)
    is_unlinked = pair.verdict == "independent" and pair.link == "not_found"
    stands = q_value < rate or may_hide_a_link or pair.reason == "unequal_follow_up"
    # In a band, even the wording must not tell how near a link was.
    if not stands and (pair.band or not is_unlinked):
        pair = _passed_over(pair)
    notes = [BANDED if pair.band else WHY_ROUNDED] * pair.rounded
    return pair.model_copy(update={"summary": " ".join([pair.summary, *notes])})


def _passed_over(pair: ScreenedPair) -> ScreenedPair:
    summary = describe_passed_over(pair)
    if pair.reason == "detection_limit":
        summary += " Rows past a detection limit had to be left out, which can hide one."
        return _changed(pair, link="in_doubt", summary=summary)
    unlinked = {"verdict": "independent", "link": "not_found", "possible": (), "basis": ()}
    warnings = tuple(warning for warning in pair.warnings if warning.code != "shape_disagrees")
    return _changed(
        pair, **unlinked, reason=None, probabilities=None, summary=summary, warnings=warnings
    )


def _with_shown_q_values(pairs: Sequence[ScreenedPair], rate: float) -> Iterator[ScreenedPair]:
    """From the p-values as shown, or the other pairs' would tell where a rounded one ranks."""
    p_values = [pair.dependence.p_value for pair in pairs if pair.dependence]
    for pair, shown in zip(pairs, _q_values(p_values), strict=True):
        assert pair.q_value is not None
        q_value = min(shown, under(rate)) if pair.q_value < rate else max(shown, rate)
        if pair.rounded:
            q_value = p_bound(q_value, rate)
        yield pair.model_copy(update={"q_value": q_value})


def _changed(pair: ScreenedPair, **changes: object) -> ScreenedPair:
    pair = pair.model_copy(update=changes)
    return pair.model_copy(update={"headline": headline(pair, pair.a, pair.b)})


def _rank(pair: ScreenedPair) -> tuple[bool, bool, float, list[str]]:
    """Linked pairs by strength, since their q-values soon reach zero; the rest by p-value."""
    assert pair.dependence is not None
    key = -pair.strength if pair.is_linked else pair.dependence.p_value
    return pair.verdict == "independent", not pair.is_linked, key, sorted((pair.a, pair.b))
