"""Applying a request to a dataset: which columns, and which rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from app.tables.clusters import set_for_sites
from app.tables.conditions import meets
from app.tables.dataset import Dataset, Summary
from app.tables.follow_up import FollowUpSearch
from app.tables.names import Names
from app.tables.options import DEFAULT_WINDOW_DAYS, Selection
from app.tables.pairing import Pairing, pair_readings
from app.tables.subjects import subject_names, subject_of
from app.tables.unit_columns import mixed_units
from app.tables.values import as_stored, fill_blanks, refuse_lone_tick, without_codes
from core.base import InputError, Mask, Refusal
from core.data.question import Question
from core.data.sample import FEWEST_PEOPLE
from core.data.table import OUTSIDE_WINDOW, Column, ColumnType, LazyColumns, Table, find_column
from core.roles import named_columns


def select(dataset: Dataset, spec: Question, selection: Selection) -> tuple[Question, Table]:
    """The spec with the columns' real names, and the table that it is to be run on."""
    names = Names(dataset.notes)
    spec = spec.renamed(names.real)
    analysed = _analysed(dataset.notes, spec, selection, names)
    conditions = [(names.real(name), condition) for name, condition in selection.where.items()]
    fetch, lost = _columns(dataset, spec, selection, analysed, [name for name, _ in conditions])
    blanks = {names.real(name): value for name, value in selection.blank_means.items()}

    def stated(name: str) -> Column:
        summary = names.find(name)
        column = replace(fetch(name), unit=summary.unit)
        return fill_blanks(column, blanks[name], summary) if name in blanks else column

    for summary in map(names.find, _used_together(spec)):
        if summary.distinct == 1 and dataset.notes.rows >= FEWEST_PEOPLE:
            refuse_lone_tick(stated(summary.name))

    keep = np.ones(dataset.notes.rows, dtype=bool)
    excluded, undecided = Counter[str](), Counter[str]()

    def leave_out(why: str, rows: Mask) -> int:
        excluded[why] += (count := int((keep & rows).sum()))
        keep[rows] = False
        return count

    for why, rows in lost.items():
        leave_out(why, rows)
    unsure, passes = [], {}
    for name, condition in conditions:
        column = stated(name)
        met = meets(column, condition, names.find(name), sided=dataset.notes.bounds_sided)
        leave_out("where", ~met.possibly)
        passes[name] = met.possibly
        unsure.append((name, ~met.surely, column.lacks_for(OUTSIDE_WINDOW)))
    for name, rows, apart in unsure:
        leave_out("outside_window", apart)
        undecided[name] += leave_out("censored", rows)
    chosen = partial(_rows_of, stated, keep)
    subject = subject_of(dataset, selection, names, keep)
    faults: list[tuple[str, Refusal]] = []
    followed: tuple[tuple[str, str], ...] = ()
    search = None
    if dataset.notes.layout == "wide":
        _refuse_mixed_conditions(dataset.notes, passes, stated)
        faults += mixed_units(dataset.notes, spec.roles(analysed), chosen)
        if "subject" not in selection.model_fields_set:
            faults += set_for_sites(dataset.notes, spec, chosen)
        search = FollowUpSearch(dataset.notes, spec, stated, keep)
        followed = search.followed()
    left_out = _left_out(spec, analysed, faults)
    analysed = [n for n in dict.fromkeys(chain(analysed, *followed)) if n not in left_out]
    table = Table(
        columns=LazyColumns(analysed, chosen),
        subject=subject,
        left_out=left_out,
        excluded=dict(+excluded),
        undecided=dict(+undecided),
        bounds_sided=dataset.notes.bounds_sided,
        derived=_derived(analysed, names),
        followed=tuple(pair for pair in followed if left_out.keys().isdisjoint(pair)),
    )
    dates = [column.name for column in dataset.notes.dropped if column.reason == "date"]
    spec.check_beside(table, _types(dataset.notes), search, dates)
    return spec, table


def _refuse_mixed_conditions(
    notes: Summary, passes: Mapping[str, Mask], stated: Callable[[str], Column]
) -> None:
    """A condition may itself leave one unit, so it is judged on the rows that the others keep."""
    for name in passes:
        rows = np.ones(notes.rows, dtype=bool)
        for other in passes.keys() - {name}:
            rows &= passes[other]
        for _, refusal in mixed_units(notes, [name], partial(_rows_of, stated, rows)):
            raise refusal


def _rows_of(stated: Callable[[str], Column], rows: Mask, name: str) -> Column:
    return _take(stated(name), rows)


def _left_out(
    spec: Question, analysed: Sequence[str], faults: Sequence[tuple[str, Refusal]]
) -> dict[str, str]:
    """A job on all columns goes on without a faulty one, unless the request names it."""
    named = {name for name, _ in named_columns(spec)}
    left_out = {name: refusal.code for name, refusal in reversed(faults)}
    for name, refusal in faults:
        if name in named or len(set(analysed) - left_out.keys()) < 2:
            raise refusal
    return left_out


def _types(notes: Summary) -> dict[str, ColumnType]:
    return {column.name: column.type for column in notes.columns}


def _analysed(notes: Summary, spec: Question, selection: Selection, names: Names) -> list[str]:
    if (named := spec.column_names()) is not None:
        # Among dated readings, a further column could change which of the others are taken.
        beside = spec.companions(named, _types(notes)) if notes.layout == "wide" else []
        return list(dict.fromkeys([*named, *beside]))
    subject = subject_names(selection, names)
    usable = (c.name for c in notes.columns if c.type != "identifier" and c.name not in subject)
    return list(dict.fromkeys([*usable, *_used_together(spec)]))


def _derived(analysed: Sequence[str], names: Names) -> dict[str, tuple[str, ...]]:
    """Their sources' too, which show whether it is known which column is the computed one."""
    sources = (source for name in analysed for source in names.find(name).computed_from)
    return {n: found for n in (*analysed, *sources) if (found := names.find(n).computed_from)}


def _used_together(spec: Question) -> list[str]:
    """The columns that a row must all have. None for a question about a whole table."""
    named = [(name, role) for name, role in spec.named_columns() if role != "candidate"]
    variables = {name for name, role in named if role == "variable"}
    if None in variables or len(variables) > 2:
        return []
    return list(dict.fromkeys(name for name, _ in named if name is not None))


def _columns(
    dataset: Dataset,
    spec: Question,
    selection: Selection,
    analysed: Sequence[str],
    in_conditions: Sequence[str],
) -> tuple[Callable[[str], Column], dict[str, Mask]]:
    """What fetches a column without its missing-value codes, and the rows that pairing loses."""
    names, needed = Names(dataset.notes), list(dict.fromkeys([*analysed, *in_conditions]))
    codes: dict[str, list[float]] = defaultdict(list)
    for name, listed in selection.missing_values.items():
        summary = names.find(name)
        codes[summary.name] += as_stored(listed, summary, summary.levels, "missing_values")

    if dataset.notes.layout == "wide":
        if selection.window_days is not None:
            raise InputError("`window_days` is for OMOP and FHIR files only. Leave it out.")
        return lambda name: without_codes(find_column(dataset.columns, name), codes[name]), {}

    window = DEFAULT_WINDOW_DAYS if selection.window_days is None else selection.window_days
    together = _used_together(spec)
    required = [*together, *in_conditions] if together else []
    order = _once_each(spec.time_order(), required)
    paired, lost = pair_readings(dataset, Pairing(needed, window, codes, required, order))
    return paired.__getitem__, lost


def _once_each(groups: Iterable[Sequence[str]], names: Iterable[str]) -> list[list[str]]:
    """The groups cut down to these names, each in the first group that has it."""
    left, kept = set(names), []
    for group in groups:
        kept.append([name for name in dict.fromkeys(group) if name in left])
        left -= set(group)
    return kept


def _take(column: Column, keep: Mask) -> Column:
    """The kept rows. A level that none of them has goes, since it tells of someone left out."""
    if not keep.all():
        gaps = None if column.gaps is None else column.gaps[keep]
        column = replace(column, values=column.values[keep], gaps=gaps)
    if column.type != "category":
        return column
    known = ~np.isnan(column.values)
    used, index = np.unique(column.values[known], return_inverse=True)
    values = column.values.copy()
    values[known] = index
    return replace(column, values=values, levels=tuple(column.levels[int(at)] for at in used))
