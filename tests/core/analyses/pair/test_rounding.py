"""A small cell's count cannot be worked out, because another count gives the very same result."""

import csv
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import stats

from app.analyses.screen.exports import screen_csv
from benchmarks.simulated import table_of
from core.analyses.effect.spec import EffectSpec
from core.analyses.graph.dropped import with_paths_checked
from core.analyses.graph.result import DroppedLink
from core.analyses.graph.spec import GraphSpec
from core.analyses.pair import sample
from core.analyses.pair.spec import PairSpec
from core.analyses.screen.spec import ScreenSpec
from core.figures import p_value
from core.jobs import run_job

TABLES = {
    "linked": [[40, 2], [30, 20]],
    "unlinked": [[57, 3], [52, 8]],
    "one exception": [[25, 1], [0, 24]],
    "rare in both": [[1960, 17], [20, 3]],
    "rare level": [[500, 2], [497, 1]],
    "wide interval": [[24, 73], [1, 2]],
    "2 by 3": [[30, 12, 1], [10, 25, 22]],
    "3 by 3": [[30, 12, 4], [10, 25, 9], [2, 11, 40]],
}
_TRIES = 60
PAIR = PairSpec(a="a", b="b")
SCREEN = ScreenSpec(columns=("a", "b"))


def people(counts, visits=1, **more):
    counts = np.array(counts)
    a, b = (np.repeat(side.ravel(), visits * counts.ravel()) for side in np.indices(counts.shape))
    table = table_of(a=a, b=b, **more)
    return replace(table, subject=np.arange(len(a)) // visits * 1.0) if visits > 1 else table


def shown(spec, table):
    return run_job(spec, table).model_dump(mode="json", exclude={"provenance": {"input_sha256"}})


def spearman(tables):
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    margins = shares.sum(axis=2), shares.sum(axis=1)
    u, v = (margin.cumsum(axis=1) - margin / 2 - 0.5 for margin in margins)
    spreads = (margins[0] * u**2).sum(axis=1) * (margins[1] * v**2).sum(axis=1)
    return np.einsum("ti,tij,tj->t", u, shares, v) / np.sqrt(spreads)


def rivals(counts, cell):
    """Tables nearby with the same total, another small count and a like correlation."""
    reach = {4: 20, 6: 4, 9: 2}[counts.size]
    moves = np.indices([2 * reach + 1] * (counts.size - 1)).reshape(counts.size - 1, -1).T - reach
    tables = counts + np.c_[moves, -moves.sum(axis=1)].reshape(-1, *counts.shape)
    tables = tables[(tables >= 0).all(axis=(1, 2)) & tables.any(axis=1).all(axis=1)]
    other = np.isin(tables[:, *cell], list({1, 2, 3, 4} - {counts[cell]}))
    tables = tables[other & tables.any(axis=2).all(axis=1)]
    gap = np.abs(spearman(tables) - spearman(counts[None]))
    return np.random.default_rng(0).permutation(tables[gap < 0.05])[:_TRIES]


@pytest.mark.parametrize(
    ("name", "spec", "visits"),
    [*product(TABLES, [PAIR], [1]), ("linked", PAIR, 3), *product(list(TABLES)[:2], [SCREEN], [1])],
)
def test_another_count_in_a_small_cell_gives_the_same_result(name, spec, visits):
    counts = np.array(TABLES[name])
    result = shown(spec, people(counts, visits))
    for cell in zip(*np.nonzero((counts > 0) & (counts < 5)), strict=True):
        assert any(shown(spec, people(rival, visits)) == result for rival in rivals(counts, cell))


@pytest.mark.parametrize("fields", [{"adjust_for": ("age",)}, {"candidates": "all"}])
def test_covariates_and_candidates_do_not_give_the_count_away(fields):
    counts, spec = np.array([[120, 2], [90, 60]]), PairSpec(a="a", b="b", **fields)
    age = np.random.default_rng(0).uniform(20, 80, counts.sum())
    result = shown(spec, people(counts, age=age))
    assert result.get("adjustment") or result["candidates"]
    assert any(shown(spec, people(rival, age=age)) == result for rival in rivals(counts, (0, 1)))


def exactly(monkeypatch, spec, table):
    with monkeypatch.context() as patch:
        patch.setattr(sample, "has_small_cell", lambda *_: False)
        return run_job(spec, table)


def check_agrees(found, exact, level=0.01):
    for field in ("verdict", "reason", "link", "possible", "headline"):
        assert getattr(found, field) == getattr(exact, field)
    p, exact_p = found.dependence.p_value, exact.dependence.p_value
    assert p >= min(exact_p, 1 - 1e-9)
    assert [p < bar for bar in (level, 0.05)] == [exact_p < bar for bar in (level, 0.05)]
    (low, high), (exact_low, exact_high) = found.association.interval, exact.association.interval
    assert low <= exact_low <= exact_high <= high
    assert low <= found.association.estimate <= high
    assert abs(found.association.estimate - exact.association.estimate) <= 0.1


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("order", [1, -1])
def test_rounding_changes_no_answer_and_overstates_no_evidence(monkeypatch, name, order):
    table = people(TABLES[name][::order])
    found, exact = run_job(PAIR, table), exactly(monkeypatch, PAIR, table)
    assert found.rounded
    assert found.evidence.classifier is None
    check_agrees(found, exact)
    assert ("goes with lower" in found.summary) == ("goes with lower" in exact.summary)


def test_the_summary_gives_the_fields_and_says_why_they_are_rounded():
    result = run_job(PAIR, people([[37, 3], [27, 13]]))
    assert (result.association.estimate, result.association.interval) == (0.3, (0.0, 1.0))
    assert p_value(result.dependence.p_value) == "< 0.01"
    for words in ("(p < 0.01)", "of 0.3 (95% interval 0.0 to 1.0)", "fewer than 5 people"):
        assert words in result.summary


@pytest.mark.parametrize("counts", [[[40, 5], [30, 20]], [[40, 0], [30, 20]]])
def test_a_table_without_a_small_cell_stays_exact(counts):
    table = people(counts)
    result = shown(PAIR, table)
    exact = stats.spearmanr(table.column("a").values, table.column("b").values).statistic
    assert result["association"]["estimate"] == pytest.approx(exact)
    assert result["plot"]["counts"] == counts
    assert "rounded" not in result


def test_two_short_scales_are_rounded_too():
    """The total would give the two hidden cells' sum, and the correlation would part them."""
    counts = 30 + 60 * np.eye(4, dtype=int)
    counts[0, 3], counts[2, 0] = 2, 3
    result = shown(PAIR, people(counts))
    assert result["rounded"]
    assert result["plot"]["counts"] == [[0]]


@pytest.mark.parametrize("size", [8, 11])
@pytest.mark.parametrize("elsewhere", [0, 30])
def test_a_larger_table_keeps_its_figures_and_its_plot_leaves_too_much_to_solve_for(
    size, elsewhere
):
    counts = elsewhere + 60 * np.eye(size, dtype=int)
    counts[0, 3], counts[3, 0] = 2, 3
    counts += 20 * (np.eye(size, k=1, dtype=int) + np.eye(size, k=-1, dtype=int))
    result = shown(PAIR, people(counts))
    assert result["association"]["estimate"] == pytest.approx(spearman(counts[None])[0])
    cells = np.array(result["plot"]["counts"])
    assert size / 3 <= min(cells.shape) <= max(cells.shape) <= size / 2 + 1
    assert cells.sum() >= counts.sum() - 5


def test_a_table_with_many_hidden_cells_keeps_a_bin_for_each_value():
    counts = 2 + 300 * np.eye(10, dtype=int)
    assert shown(PAIR, people(counts))["plot"]["counts"] == np.where(counts < 5, 0, counts).tolist()


def test_a_rare_flag_is_rounded_beside_a_continuous_column():
    """The interval's width gave its count, and so did the plot's total."""
    result = shown(PAIR, table_of(a=np.arange(300) < 3, b=np.sin(np.arange(300))))
    assert (result["rounded"], result["plot"]["counts"]) == (True, [[0]])


def test_the_total_does_not_give_a_rare_level_of_a_scale():
    level = np.repeat([0, 1, 2], [200, 200, 3])
    cells = np.array(shown(PAIR, table_of(a=level, b=np.arange(403) * 151 % 403))["plot"]["counts"])
    assert 5 <= 403 - cells.sum() < 60


def sizes_that_fit(estimate, rows):
    """Of three levels. Beside untied ranks, twice the sum of products is a whole number."""
    sizes = np.array(
        [(k, rows - k - rare, rare) for k in range(5, rows - 9) for rare in range(1, 5)]
    )
    spreads = (rows**3 - rows) * (rows**3 - (sizes**3).sum(axis=1)) / 144
    twice = 2 * estimate * np.sqrt(spreads)
    return sizes[np.abs(twice - twice.round()) < 1e-7].tolist()


@pytest.mark.parametrize("spec", [PAIR, SCREEN, PairSpec(a="a", b="b", adjust_for=("age",))])
def test_a_correlations_digits_do_not_give_a_rare_level_of_a_scale(spec):
    level, (noise, age) = (
        np.repeat([0, 1, 2], [120, 77, 3]),
        np.random.default_rng(0).random((2, 200)),
    )
    exact = stats.spearmanr(level, level / 9 + noise).statistic
    assert [120, 77, 3] in sizes_that_fit(exact, 200)
    result = run_job(spec, table_of(a=level, b=level / 9 + noise, age=age))
    found = result.pairs[0] if spec is SCREEN else result
    assert [120, 77, 3] not in sizes_that_fit(found.association.estimate, 200)
    assert found.association.estimate == pytest.approx(exact, abs=0.0005)
    test = found.dependence
    for figure in (*found.association.interval, test.statistic, test.p_value):
        assert figure == float(f"{figure:.3g}")


def flags(both, size=600, each=20):
    """Two flags with these people in common, among columns whose exact pairs give their margins."""
    row, rng = np.arange(size), np.random.default_rng(0)
    others = {f"x{i}": rng.normal(size=size) + i / 4 * (row % 2) for i in range(5)}
    return table_of(a=row < each, b=(row >= each - both) & (row < 2 * each - both), **others)


@pytest.mark.parametrize(("size", "each"), [(600, 20), (600, 7), (100, 30)])
def test_a_screen_tells_no_more_of_two_flags_than_whether_they_are_linked(size, each):
    """Even to someone who knows the margins: not by figures, rank or the others' q-values."""
    seen = {}
    for both in (1, 2) if each == 7 else (1, 2, 3, 4):
        table = flags(both, size, each)
        pairs = run_job(ScreenSpec(target="a"), table).pairs
        (own,) = (pair for pair in pairs if pair.b == "b")
        low, high = own.association.interval
        exact = stats.spearmanr(table.column("a").values, table.column("b").values).statistic
        assert low <= exact <= high
        assert abs(own.association.estimate) <= abs(exact) + 0.05
        assert seen.setdefault(own.link, pairs) == pairs


def test_a_screen_does_not_analyse_a_flag_of_a_few_people():
    one, four, five = (run_job(ScreenSpec(target="a"), flags(1, each=k)).pairs for k in (1, 4, 5))
    assert one == four
    assert {pair.reason for pair in one} == {"cannot_be_analysed"}
    assert all(pair.verdict for pair in five)


def test_a_diagrams_test_of_two_flags_is_rounded():
    table = people([[300, 30], [20, 3]], t=np.arange(353) % 2, y=np.sin(np.arange(353)))
    result = run_job(EffectSpec(treatment="t", outcome="y", diagram="dag { t -> y  a  b }"), table)
    (test,) = (each for each in result.diagram.implications if each.rounded)
    assert (test.a, test.b, test.strength, p_value(test.p_value)) == ("a", "b", 0.0, "≥ 0.05")


def test_a_bound_at_an_odd_rate_is_not_printed_as_exact():
    spec = ScreenSpec(options={"false_discovery_rate": 0.05 / 3})
    result = run_job(spec, people([[77, 3], [68, 12]]))
    assert p_value(result.pairs[0].q_value) == "< 0.016666"
    assert next(csv.DictReader(screen_csv(result).splitlines()))["rounded"] == "yes"


@pytest.mark.parametrize("rate", [0.003, 0.01, 0.1])
def test_a_screen_is_decided_on_exact_figures_and_lends_out_no_hidden_p_value(monkeypatch, rate):
    rng = np.random.default_rng(1)
    risk = rng.normal(size=150)
    cuts = enumerate([0, 0, 0.3, 1.4, 1.6, 1.7, 1.8])
    table = table_of(**{f"x{i}": 0.7 * risk + rng.normal(size=150) > cut for i, cut in cuts})
    spec = ScreenSpec(options={"false_discovery_rate": rate})
    found, exact = run_job(spec, table).pairs, exactly(monkeypatch, spec, table).pairs
    exact = {(own.a, own.b): own for own in exact}
    hidden = {exact[pair.a, pair.b].q_value for pair in found if pair.rounded}
    assert hidden
    for pair in found:
        own = exact[pair.a, pair.b]
        assert (pair.verdict, pair.link, pair.headline) == (own.verdict, own.link, own.headline)
        assert (pair.q_value < rate) == (own.q_value < rate)
        assert pair.q_value >= min(own.q_value, 1 - 1e-9)
        assert pair.q_value not in hidden - {1}
        assert pair.dependence.p_value >= min(own.dependence.p_value, 1 - 1e-9)
        (low, high), (exact_low, exact_high) = pair.association.interval, own.association.interval
        assert low <= exact_low <= exact_high <= high
        assert pair.rounded or pair == own.model_copy(update={"q_value": pair.q_value})


def test_a_graph_rounds_the_strength_of_a_dropped_link():
    rng = np.random.default_rng(0)
    level, e, f = rng.normal(size=(3, 300))
    table = table_of(level=level, a=level + e / 2 > 0, b=level + f / 2 > 1.1)
    assert 0 < np.sum(table.column("a").values < table.column("b").values) < 5
    (link,) = run_job(GraphSpec(options={"subsamples": 5}), table).dropped_links
    assert (link.a, link.b, link.strength, link.rounded) == ("a", "b", 0.4, True)


@pytest.mark.parametrize("strength", [0.36, 0.44])
def test_a_dropped_links_place_does_not_tell_its_strength(strength):
    links = [
        DroppedLink(a="a", b=b, strength=own, separated_by=("z",), rounded=b == "b")
        for b, own in {"b": strength, "c": 0.38, "d": 0.42}.items()
    ]
    assert [link.b for link in with_paths_checked(links, [], [])] == ["d", "b", "c"]


@pytest.mark.parametrize("counts", [[[991, 1], [1, 7]], [[990, 3], [3, 4]]])
def test_two_linked_flags_keep_their_direction_in_a_screen(counts):
    (pair,) = run_job(ScreenSpec(), people(counts)).pairs
    assert "goes with" in pair.summary
    assert "no steady rise" not in pair.summary
