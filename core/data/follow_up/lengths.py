"""Whether the length of follow-up depends on another column, by enough to matter."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from core.base import Floats, Mask
from core.data.follow_up import names
from core.data.follow_up.values import longest_followed
from core.data.sample import MAX_ROWS, MIN_ROWS, choose_rows
from core.data.table import Column, Table
from core.wording import fold, words_in

_LEVEL = 0.01
_DWARFS = 4  # In squares: the event's link is twice that of the end of follow-up.
_EQUAL_SHARE = 0.9
_SHORTER = 0.2
MOST_TERMS = 12


class Followed(NamedTuple):
    """A status and its time. `event_free` marks the rows whose follow-up ended with no event."""

    status: Column
    time: Column
    event_free: Mask


def count_states(status: Column) -> int:
    return len(np.unique(status.values[~np.isnan(status.values)]))


def find_followed(table: Table, asked: Collection[str]) -> Iterator[Followed]:
    """The statuses and times of which one is asked about: by their names, or else their values."""
    named = list(_followed_by_names(table, asked))
    yield from named
    left = set(asked).difference(*((found.status.name, found.time.name) for found in named))
    yield from followed_by_values(table, left)


def followed_by_values(table: Table, asked: Collection[str]) -> Iterator[Followed]:
    """The same, among those that were found in the file's values when the table was made."""
    for pair in (pair for pair in table.followed if any(name in asked for name in pair)):
        status, time = map(table.column, pair)
        known = ~np.isnan(status.values + time.values)
        if len(np.unique(status.values[known])) > 1:
            no_event = longest_followed(status.values[known], time.values[known])
            yield Followed(status, time, status.values == no_event)


def _followed_by_names(table: Table, asked: Collection[str]) -> Iterator[Followed]:
    types = {column.name: column.type for column in table.headings}
    for name, times in names.follow_ups_of(asked, types).items():
        if name not in asked and not any(time in asked for time in times):
            continue
        status = table.column(name)
        if not 1 < count_states(status) <= names.MOST_STATES:
            continue
        found = next(filter(None, (_as_followed(status, table.column(t)) for t in times)), None)
        if found and (name in asked or found.time.name in asked):
            yield found


def _as_followed(status: Column, time: Column) -> Followed | None:
    known = ~np.isnan(status.values + time.values)
    states, lengths = status.values[known], time.values[known]
    if len(np.unique(states)) < 2 or len(np.unique(lengths)) <= names.MOST_STATES:
        return None
    if lengths.min() >= 1900 and lengths.max() <= 2100:  # Calendar years.
        return None
    no_event = _no_event(status, states, lengths)
    free = np.isin(states, no_event)
    if free.all():
        return None
    # Where the names leave doubt, the events must show that they end follow-up.
    is_sure = names.is_plainly_follow_up(time.name) and (
        names.is_status_of(status.name, time.name) or names.is_named_after(time.name, status.name)
    )
    if not is_sure and np.corrcoef(free, stats.rankdata(lengths))[0, 1] < _SHORTER:
        return None
    return Followed(status, time, np.isin(status.values, no_event))


def _no_event(status: Column, states: Floats, lengths: Floats) -> list[float]:
    """The levels that say so, or else the one that was followed longest."""
    codes = np.unique(states).tolist()
    said = said_no_event(status, codes)
    return said or [max(codes, key=lambda code: float(np.median(lengths[states == code])))]


def said_no_event(status: Column, codes: Sequence[float]) -> list[float]:
    """Those of its codes that plainly mean no event, such as 0 or `alive`."""
    if names.MAY_MARK_NO_EVENT.search(words_in(status.name)):
        return []
    words = [fold(status.levels[int(c)]) if status.levels else f"{c:g}" for c in codes]
    return [c for c, w in zip(codes, words, strict=True) if names.NO_EVENT.fullmatch(w)]


def is_unequal(followed: Followed, own: str, other: Column, subject: Floats | None) -> bool:
    """Whether unequal follow-up may make, hide or reverse the link of `own` with `other`."""
    if not (found := _unequal_ending(followed, other, subject)):
        return False
    time, free, terms, ending = found
    event, p_event = _log_rank(time, ~free, terms)
    # A status follows the ratio of the two rates, and a time their sum.
    power = -1 if own == followed.status.name else 1
    ending, event = ending * float(free.sum()) ** power, event * float((~free).sum()) ** power
    return not (p_event < _LEVEL and event > _DWARFS * ending)


def ends_unequally(followed: Followed, other: Column, subject: Floats | None) -> bool:
    """Whether follow-up depends on `other` at all, which biases the size of even a plain link."""
    return _unequal_ending(followed, other, subject) is not None


def _unequal_ending(
    followed: Followed, other: Column, subject: Floats | None
) -> tuple[Floats, Mask, Floats, float] | None:
    """The times, the event-free, the terms and chi-squared, if follow-up depends on `other`.

    The test is of the rate at which follow-up ends. The survivors' own times would not serve: a
    real effect shortens them too, by taking away those who are followed longest.
    """
    values = np.column_stack([followed.time.values, followed.event_free, other.values])
    known = ~np.isnan(values).any(axis=1) & ~np.isnan(followed.status.values)
    if subject is not None:
        known &= ~np.isnan(subject)
    values = values[known]
    if subject is not None and len(values):
        values = values[choose_rows(values, subject[known], limit=MAX_ROWS, seed=0)[0]]
    time, free = values[:, 0], values[:, 1] > 0
    if len(values) < MIN_ROWS or free.all() or not free.any():
        return None
    shortest, longest = np.quantile(time[free], [0.02, 0.98])
    if shortest >= _EQUAL_SHARE * longest:
        return None
    terms = terms_of(values[:, 2], nominal=other.type == "category")
    ending, p_value = _log_rank(time, free, terms)
    return (time, free, terms, ending) if p_value < _LEVEL else None


def terms_of(values: Floats, *, nominal: bool) -> Floats:
    """A column's commonest levels, or a trend and a bend in its ranks."""
    if nominal:
        levels, counts = np.unique(values, return_counts=True)
        commonest = levels[np.argsort(-counts, kind="stable")[:MOST_TERMS]]
        return np.asarray(values[:, None] == commonest, dtype=np.float64)
    ranks = stats.rankdata(values) / len(values) - 0.5
    return np.column_stack([ranks, ranks**2])


def _log_rank(time: Floats, ends: Mask, terms: Floats) -> tuple[float, float]:
    """The score test that the rate of `ends` does not vary with the terms: chi-squared, and p."""
    score, variance = log_rank_scores(time, ends, terms)
    sizes, directions = np.linalg.eigh(variance)
    kept = sizes > 1e-9 * len(time)
    chi_squared = float(((score @ directions[:, kept]) ** 2 / sizes[kept]).sum())
    return chi_squared, float(special.chdtrc(max(kept.sum(), 1), chi_squared))


def log_rank_scores(time: Floats, ends: Mask, terms: Floats) -> tuple[Floats, Floats]:
    """For each term, its excess among those who end over those at risk; and their covariance."""
    order = np.argsort(-time)
    time, ends, terms = time[order], ends[order], terms[order] - terms.mean(axis=0)
    _, step, tied = np.unique(-time, return_inverse=True, return_counts=True)
    at_risk, ended = np.cumsum(tied), np.bincount(step, ends)
    means = np.cumsum(terms, axis=0)[at_risk - 1] / at_risk[:, None]
    score = terms[ends].sum(axis=0) - ended @ means
    weight = ended * (at_risk - ended) / np.maximum(at_risk - 1, 1)
    exposure = np.cumsum((weight / at_risk)[::-1])[::-1][step]
    return score, (terms.T * exposure) @ terms - (means.T * weight) @ means
