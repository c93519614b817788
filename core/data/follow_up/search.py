"""Searching a file's values for the status or the time that goes with a column."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.optimize import linear_sum_assignment

from core.base import Floats
from core.data.follow_up.values import Fit, fit, longest_followed, may_be_time
from core.data.sample import MIN_ROWS

Pair = tuple[str, str]
"""A status and its time."""

_MOST_ROWS = 20_000
_MOST_CELLS = 4_000_000
_CHANCE = 0.02
_NEARLY = 0.8
_NESTED = 0.98


def search_values(
    asked: Collection[str],
    statuses: Sequence[str],
    numbers: Sequence[str],
    fetch: Callable[[str], Floats],
    rows: int,
) -> tuple[Pair, ...]:
    """Each column that is asked about and has a partner among these, with the likeliest one.

    Columns are fetched one at a time, and only a draw of their rows is kept.
    """
    if rows < MIN_ROWS or not statuses or not numbers:
        return ()
    size = min(rows, _MOST_ROWS, _MOST_CELLS // (len(statuses) + len(numbers)))
    # Not the request's seed, which must never decide a refusal.
    drawn = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
    search = _Search(statuses, numbers, lambda name: fetch(name)[drawn])
    fits: dict[Pair, Fit] = {}
    seen, waiting = set[str](), set(asked)
    # A partner may go better with a third column, as a time to relapse does beside two statuses.
    while waiting:
        fits |= search.fits_of(waiting)
        seen |= waiting
        waiting = {name for pair in fits for name in pair} - seen
    return _likeliest(asked, fits)


def is_nested(own: Floats, status: Floats, time: Floats) -> bool:
    """Whether a level of `own` lies among the status's events, as a cause of death does."""
    known = ~np.isnan(own + status + time)
    if not known.any():
        return False
    own, event = own[known], status[known] != longest_followed(status[known], time[known])
    return any(event[own == code].mean() >= _NESTED for code in np.unique(own))


class _Search:
    def __init__(
        self, statuses: Sequence[str], numbers: Sequence[str], draw: Callable[[str], Floats]
    ) -> None:
        self.statuses, self.numbers, self.draw = statuses, numbers, draw
        # The more partners are tried, the plainer a fit must be.
        self.least = float(stats.norm.isf(_CHANCE / max(len(statuses), len(numbers))))
        self.codes = cache(self._codes)
        self.time = cache(self._time)
        self.fit = cache(self._fit)

    def fits_of(self, names: Collection[str]) -> Iterator[tuple[Pair, Fit]]:
        own = _Statuses([name for name in self.statuses if name in names], self.codes)
        every = _Statuses(self.statuses, self.codes)
        for number in self.numbers:
            statuses = every if number in names else own
            if statuses.names and (time := self.time(number)) is not None:
                for status in statuses.linked_with(time, _NEARLY * self.least):
                    if (found := self.fit(status, number)) and found.score > self.least:
                        yield (status, number), found

    def _codes(self, name: str) -> NDArray[np.int8]:
        """Its levels from 1 up, and 0 for a gap."""
        values = self.draw(name)
        known = ~np.isnan(values)
        return np.where(known, np.searchsorted(np.unique(values[known]), values) + 1, 0).astype("b")

    def _time(self, name: str) -> Floats | None:
        return values if may_be_time(values := self.draw(name)) else None

    def _fit(self, status: str, number: str) -> Fit | None:
        codes, time = self.codes(status), self.time(number)
        return None if time is None else fit(np.where(codes > 0, codes, np.nan), time)


class _Statuses:
    """Many at once, since a screen of a wide file has too many pairs to fit one by one."""

    def __init__(self, names: Sequence[str], codes: Callable[[str], NDArray[np.int8]]) -> None:
        self.names, self._codes = names, codes

    @cached_property
    def levels(self) -> tuple[list[str], NDArray[np.float32]]:
        """Each level's status, and its indicator. One level of two says all."""
        names, indicators = [], []
        for name in self.names:
            codes = self._codes(name)
            for code in range(1, (codes.max() if codes.max() > 2 else 1) + 1):
                names.append(name)
                indicators.append(_standardised(np.where(codes > 0, codes == code, np.nan)))
        return names, np.stack(indicators)

    def linked_with(self, time: Floats, score: float) -> Iterable[str]:
        names, indicators = self.levels
        ranks = _standardised(stats.rankdata(time, nan_policy="omit"))
        scores = np.abs(indicators @ ranks) * np.sqrt(len(time))
        return dict.fromkeys(names[place] for place in np.flatnonzero(scores > score).tolist())


def _standardised(values: Floats) -> NDArray[np.float32]:
    """Centred and of unit length, with zero for a gap."""
    known = ~np.isnan(values)
    centred = np.where(known, values - values[known].sum() / max(known.sum(), 1), 0)
    return (centred / (np.linalg.norm(centred) or 1)).astype(np.float32)


def _likeliest(asked: Collection[str], fits: Mapping[Pair, Fit]) -> tuple[Pair, ...]:
    if not fits:
        return ()
    statuses, times = (sorted(set(side)) for side in zip(*fits, strict=True))
    squares = [[fits[s, t].score ** 2 if (s, t) in fits else 0 for t in times] for s in statuses]
    places = zip(*linear_sum_assignment(squares, maximize=True), strict=True)
    matched = [(statuses[s], times[t]) for s, t in places if squares[s][t]]
    own = {name: fits[pair] for pair in matched for name in pair}

    def may_share(status: str, time: str) -> bool:
        found = fits[status, time]
        if status in own:  # As a time in months does beside one in days.
            return found.score >= _NEARLY * own[status].score
        # A cause of death shares the time to death. A risk factor only shortens it.
        return bool(own[time].event[found.event].mean() >= _NESTED)

    spare = sorted((p for p in fits if may_share(*p)), key=lambda p: (-fits[p].score, p))
    ranked = (*matched, *spare)
    firsts = {name: pair for pair in reversed(ranked) for name in pair if name in asked}
    # A day of entry can fit as well as the time itself, and must not hide it from the guard.
    unasked = {pair[0]: pair for pair in reversed(ranked) if pair[1] not in asked}
    kept = {*firsts.values(), *(pair for status, pair in unasked.items() if status in asked)}
    return tuple(dict.fromkeys(pair for pair in ranked if pair in kept))
