"""Numbers as people write them."""

import re
from collections.abc import Set
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from app.tables.errors import ambiguous
from app.tables.parsing.flags import FLAG, split_flag, true_flags
from app.tables.parsing.raw import Cells, matches
from core.base import Floats, Ints, Mask
from core.data.table import ABOVE_LIMIT, MISSING, PAST_LIMIT, TEXT

NO_VALUE = r"|na|n/a|n\.a\.|<na>|#n/a|#null!|nan|nat|null|\\n|\.[a-z_]?|[-–—?]"
"""Missing in any column. "None" is not here: it is an answer to many a question."""
ERROR = r"#[^#\s]{2,14}[!?]|#(?:n/?[vdb]|getting_data|error)|##+|err:5\d\d|[+-]?inf(?:inity)?"
"""A formula that failed, as spreadsheets in any language show it."""
SYMBOLS = r"[*._/\\?·–—-]+"
_AMOUNT = r"[\d.,]+(?: ?(?:years?|yrs?|y))?"
_OFF_SCALE = r"(?:the )?(?:limit|detection|range|l+o[dq]).*"
HIGH_BOUND = (
    rf"(?:=?[>≥]|greater than).+|above {_OFF_SCALE}|(?:above|over|(?:more|older) than) {_AMOUNT}"
    rf"|{_AMOUNT} ?\+(?: years)?|{_AMOUNT} (?:or|and|&) (?:older|over|more|above|higher|greater|up)"
)
"""Those of `BOUND` that lie above their limit."""
BOUND = (
    rf"{HIGH_BOUND}|(?:=?[<≤]|less than).+|below {_OFF_SCALE}|b[dlq][lqd]|bloq"
    rf"|not detected|undetect(?:ed|able)|(?:below|under|younger than) {_AMOUNT}"
    rf"|{_AMOUNT} (?:or|and|&) (?:younger|under|less|below|lower|fewer)"
)
PLAIN = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"

_MARKER = (
    rf"{SYMBOLS}|n[./]?[dkrt]\.?|k\.a\.|missing|unk(?:nown)?|refused|don[’']?t know|pending"
    r"|not (?:done|known|available|applicable|recorded|measured|tested)"
)
"""Among numbers these stand for no value. Elsewhere they may be answers."""
_SAS_ZERO = 16.0**-65
"""What some programs make of a transport file's 0, and then write into CSV."""
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("+"), ord("9") + 1)}
_DRESSED = re.compile(
    r"(?P<sign>[-+−–(]?)\s?(?P<currency>[$€£]?)\s?(?P<digits>[.,]?\d(?:[\d.,'’\s]*\d)?)"
    r"(?P<exponent>[eE][-+]?\d+)?(?P<closing>[-)]?)"
    r"(?P<unit>\s?[%‰$€£]|\s[^\W\d]|\s?(?:°|[^\W\d])[\w/%\[\]]{1,12})?"
)
_WITHIN = re.compile(r"[-−]?[.,]?\d+(?:[.,]\d+|['’\s]\d{3}\b)*(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]\d+)?"
)


@dataclass(frozen=True)
class Numbers:
    """For each of a column's distinct texts, its number or the reason why it has none."""

    values: Floats
    """Texts such as 1,234 stand here as decimals until `settled` has decided."""
    gaps: NDArray[np.uint8]
    is_marker: Mask
    """A sign or phrase that stands for no value."""
    is_word: Mask
    """Text that is no number, bound, marker or error."""
    is_sas_zero: Mask
    doubtful: dict[str, Mask]
    """For a mark, the texts in which it could be the decimal mark or group thousands."""
    decimal_marks: frozenset[str]
    group_marks: frozenset[str]
    units: frozenset[str]
    """Those written in the cells, if most cells have one."""

    def thousands(self, values: Floats) -> set[str]:
        """The marks that group thousands in a bound such as >1,000, given the settled values."""
        if not (values % 1 > 0).any():
            return set(".,")
        return set(".,") - (self.decimal_marks or self.doubtful.keys() - self.group_marks)

    def settled(self, name: str, stated: str | None, in_file: Set[str]) -> Floats:
        """The values, with doubtful marks decided by the user, the column or else the file.

        Other columns can show that a mark is decimal. That it groups thousands takes proof
        from this column.
        """
        values = self.values.copy()
        for mark, which in self.doubtful.items():
            is_decimal, groups = mark in self.decimal_marks, mark in self.group_marks
            if stated is not None:
                groups = mark != stated
            elif is_decimal == groups and (groups or self.decimal_marks or in_file != {mark}):
                raise ambiguous(
                    f"Column {name!r} is ambiguous: it has numbers with three digits after a "
                    f"{'comma' if mark == ',' else 'point'}, which may be the decimal mark or may "
                    "group thousands. Set `decimal` to the file's decimal mark, '.' or ','.",
                    "decimal",
                    ".,",
                )
            if groups:
                values[which] = np.rint(values[which] * 1000)
        return values


def read_numbers(cells: Cells, name: str = "") -> Numbers:
    """Read each distinct text of the named column as a number if it is one."""
    texts = cells.texts
    is_number = matches(texts, PLAIN)
    is_word, is_marker = ~is_number, np.zeros_like(is_number)
    gaps = np.where(is_word, TEXT, MISSING).astype(np.uint8)
    # One pass sets aside the texts that need a second look, since free text can be plentiful.
    signs = np.flatnonzero(is_word)
    signs = signs[matches(texts.take(signs), f"{NO_VALUE}|none|{_MARKER}|{BOUND}|{ERROR}")]
    is_word[signs] = False
    is_marker[signs] = matches(texts.take(signs), _MARKER)
    reasons = {f"{NO_VALUE}|none|{_MARKER}": MISSING, HIGH_BOUND: ABOVE_LIMIT, BOUND: PAST_LIMIT}
    found = [matches(texts.take(signs), pattern) for pattern in reasons]
    gaps[signs] = np.select(found, list(reasons.values()), TEXT)

    candidates = np.flatnonzero(is_word)
    candidates = candidates[matches(texts.take(candidates), r"[^\pL]{0,5}\pN.{0,40}")]
    undressed = {
        place: number
        for place, text in zip(candidates.tolist(), texts.take(candidates).to_pylist(), strict=True)
        if (number := _undress(text))
    }
    if flagged := _flagged(texts, candidates):
        plain_values = np.append(
            _as_floats(texts.filter(is_number)),
            [number.value for place, number in undressed.items() if place not in flagged],
        )
        marked = ((number.value, mark) for number, mark in flagged.values())
        flags = true_flags(marked, plain_values, name)
        undressed |= {place: number for place, (number, mark) in flagged.items() if mark in flags}
    with_unit = [place for place, number in undressed.items() if number.unit]
    bare = cells.count(is_number) + sum(cells.counts[p] for p, n in undressed.items() if not n.unit)
    if cells.counts[with_unit].sum() <= bare:
        # Among bare numbers, a suffix may be another unit.
        undressed = {place: number for place, number in undressed.items() if not number.unit}
    if undressed:
        replaced = np.zeros(len(texts), dtype=bool)
        replaced[list(undressed)] = True
        plain = pa.array([undressed[place].plain for place in sorted(undressed)], pa.string())
        texts = pc.replace_with_mask(texts, pa.array(replaced), plain)
        is_number |= replaced

    values = np.full(len(texts), np.nan)
    values[is_number] = _as_floats(texts.filter(is_number))
    gaps[is_number] = np.where(np.isfinite(values[is_number]), MISSING, TEXT)
    values[np.isinf(values)] = np.nan

    is_sas_zero = np.isclose(values, _SAS_ZERO, rtol=0.001, atol=0)
    values[is_sas_zero] = 0

    either_way = is_number & matches(texts, _EITHER_WAY)
    has = {mark: is_number & (pc.find_substring(texts, mark).to_numpy() >= 0) for mark in ".,"}
    return Numbers(
        values=values,
        gaps=gaps,
        is_marker=is_marker,
        is_word=is_word & ~is_number,
        is_sas_zero=is_sas_zero,
        doubtful={mark: has[mark] & either_way for mark in has if (has[mark] & either_way).any()},
        decimal_marks=frozenset(mark for mark in has if (has[mark] & ~either_way).any()),
        group_marks=frozenset(number.group_mark for number in undressed.values()),
        units=frozenset(number.unit for number in undressed.values() if number.unit),
    )


def _as_floats(texts: pa.Array) -> Floats:
    return np.asarray(pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy())


def _flagged(texts: pa.Array, places: Ints) -> dict[int, tuple["_Undressed", str]]:
    """Among the texts at these places, the numbers that end in what may be a flag."""
    places = places[matches(texts.take(places), rf".*[\d%\s](?:{FLAG})")]
    return {
        place: (number, parts[1])
        for place, text in zip(places.tolist(), texts.take(places).to_pylist(), strict=True)
        if (parts := split_flag(text)) and (number := _undress(parts[0]))
    }


def written_result(text: str) -> tuple[float, str] | None:
    """A lone text's number and any mark after it, unless it has a unit or two readings."""
    body, mark = split_flag(text) or (text, "")
    number = _undress(body)
    if number is None or number.unit or re.fullmatch(_EITHER_WAY, number.plain):
        return None
    return (number.value, mark) if np.isfinite(number.value) else None


def looks_numeric(text: str) -> bool:
    """Whether one cell holds a number, or a bound on one."""
    return _undress(text.lstrip("<>=≤≥ ")) is not None


def first_number(text: str, thousands: Set[str]) -> float:
    """The first number within a text, or NaN. `thousands` are the marks that group in 1,234."""
    found = _WITHIN.search(text)
    if found is None or (number := _undress(found[0])) is None:
        return np.nan
    if re.fullmatch(_EITHER_WAY, number.plain) and number.plain[-4] in thousands:
        return round(number.value * 1000)
    return number.value if np.isfinite(number.value) else np.nan


@dataclass(frozen=True)
class _Undressed:
    plain: str
    unit: str
    group_mark: str

    @property
    def value(self) -> float:
        return float(self.plain.replace(",", "."))


def _undress(text: str) -> _Undressed | None:
    """Take a number out of its grouping, unit, brackets and a spreadsheet's text guard."""
    text = text.translate(_FULL_WIDTH)
    found = _DRESSED.fullmatch(text.removeprefix("'").removeprefix('="').removesuffix('"'))
    if found is None or (found["sign"] == "(") != (found["closing"] == ")"):
        return None
    digits, group_mark = found["digits"], ""
    if not re.fullmatch(r"[0-9]*[.,]?[0-9]+", digits):
        if (grouped := _GROUPED.fullmatch(digits)) is None:
            return None
        group_mark = grouped["mark"]
        digits = digits.replace(group_mark, "")
    sign = "" if found["sign"] in ("", "+") and not found["closing"] else "-"
    plain = f"{sign}{digits}{found['exponent'] or ''}"
    unit = found["currency"] or (found["unit"] or "").strip()
    return _Undressed(plain, unit, group_mark) if plain.isascii() else None
