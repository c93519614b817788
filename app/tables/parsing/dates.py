"""The dates of readings, as days on the calendar and clock of the place where they were taken."""

import contextlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from dateutil import parser

from core.base import Floats, InputError

_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SERIAL = re.compile(r"\d{5}([.,]\d+)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?\d{2}")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{8}")
_NAMED_MONTH = re.compile(r"\d{1,2}[- ]?[a-z]{3,9}[-, ]*\d{2}|[a-z]{3,9}\.? \d{1,2},? \d{4}", re.I)


def iso_day(text: str) -> float:
    """Days since 1970, or NaN unless the text is a whole ISO 8601 date."""
    try:
        return _day(datetime.fromisoformat(text))
    except ValueError:
        return np.nan


def _day(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(days=1)


def read_days(texts: Sequence[str], column: str, day_first: bool | None) -> Floats:
    """Days since 1970 for a column's distinct texts, as a database or spreadsheet writes them."""
    days = np.array([iso_day(text) for text in texts], dtype=np.float64)
    others = np.flatnonzero(np.isnan(days)).tolist()
    pairs = [(int(m[1]), int(m[2])) for place in others if (m := _YEAR_LAST.match(texts[place]))]
    if pairs:
        first_is_day, second_is_day = (np.max(pairs, axis=0) > 12).tolist()
        if first_is_day and second_is_day:
            raise InputError(
                f"Column {column!r} has dates with the day first and dates with the month first. "
                "Export them as YYYY-MM-DD."
            )
        if day_first is None and not (first_is_day or second_is_day):
            raise InputError(
                f"Column {column!r} is ambiguous: its dates may have the day or the month first. "
                "Say which with `day_first`."
            )
        day_first = first_is_day or (bool(day_first) and not second_is_day)
    for place in others:
        text = texts[place]
        year_last = _YEAR_LAST.match(text) is not None
        if _SERIAL.fullmatch(text):
            days[place] = float(text.replace(",", ".")) + _day(_SPREADSHEET_EPOCH)
        elif year_last or _YEAR_FIRST.match(text) or _NAMED_MONTH.match(text):
            with contextlib.suppress(ValueError, OverflowError):
                # SAS writes 17MAY2013:09:30:00.
                spaced = re.sub(r"(?<=\d{4}):(?=\d\d:)", " ", text)
                days[place] = _day(parser.parse(spaced, dayfirst=year_last and bool(day_first)))
    return days
