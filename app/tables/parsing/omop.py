"""The MEASUREMENT table of the OMOP Common Data Model, versions 5.3 and 5.4.

Field meanings: https://ohdsi.github.io/CommonDataModel/cdm54.html#measurement
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa

from app.tables.dataset import CENSORED, MISSING
from app.tables.options import ReadOptions
from app.tables.parsing.dates import read_days
from app.tables.parsing.long import Extract, Measurement
from app.tables.parsing.numbers import BEYOND_LIMIT, NO_VALUE, read_numbers
from app.tables.parsing.raw import Cells, RawColumn, RawTable, matches
from core.base import Floats, InputError, Ints

_REQUIRED = {"person_id", "measurement_concept_id", "value_as_number"}
_EQUALS = "4172703"
"""The operator concept for "=". The others are <, <=, >= and >."""


def is_omop(table: RawTable) -> bool:
    """Whether the table has the fields that mark OMOP measurements."""
    return _by_field(table).keys() >= _REQUIRED


def _by_field(table: RawTable) -> dict[str, RawColumn]:
    return {column.name.lower().replace(" ", "_"): column for column in table.columns}


class _Field:
    """One field's cells. A field that the extract lacks is empty in every row."""

    def __init__(self, columns: Mapping[str, RawColumn], *names: str) -> None:
        found = [columns[n].cells for n in names if n in columns and columns[n].cells is not None]
        size = max(len(column.cells or ()) for column in columns.values())
        self.cells = Cells.of(found[0] if found else pa.chunked_array([pa.nulls(size)]))
        self.rows = self.cells.rows

    @cached_property
    def texts(self) -> list[str]:
        empty = matches(self.cells.texts, NO_VALUE)
        listed = self.cells.texts.to_pylist()
        return ["" if absent else text for absent, text in zip(empty, listed, strict=True)]

    @cached_property
    def concepts(self) -> list[str]:
        """Concept 0 means that no concept matched."""
        whole = (text.removesuffix(".0") for text in self.texts)
        return ["" if text == "0" else text for text in whole]


def read_omop(table: RawTable, options: ReadOptions) -> Extract:
    """The readings in an OMOP measurement table."""
    columns = _by_field(table)
    person = _Field(columns, "person_id")
    codes = np.array([place if text else np.nan for place, text in enumerate(person.texts)])
    value, gap = _values(columns, table, options)
    measurement, measurements = _measurements(columns)
    unit, units = _units(columns)
    answer = _Field(columns, "value_as_concept_id")
    answers = np.array([place if text else -1 for place, text in enumerate(answer.concepts)])
    day = _days(columns, options.day_first)
    unnamed = np.array([not one.name for one in measurements])[measurement]
    keep = ~unnamed
    return Extract(
        format="omop",
        person_name=columns["person_id"].name,
        person=codes[person.rows][keep],
        day=day[keep],
        measurement=measurement[keep],
        unit=unit[keep],
        value=value[keep],
        gap=gap[keep].astype(np.uint8),
        answer=answers[answer.rows][keep],
        measurements=measurements,
        units=units,
        answers=answer.concepts,
        left_out=Counter({"with no code": int(unnamed.sum())}),
    )


def _values(
    columns: Mapping[str, RawColumn], table: RawTable, options: ReadOptions
) -> tuple[Floats, Ints]:
    raw, field = columns["value_as_number"], _Field(columns, "value_as_number")
    numbers = read_numbers(field.cells)
    stated = options.decimal if raw.is_text else "."
    value = numbers.settled(raw.name, stated, set(table.usual_decimal or ""))[field.rows]
    gap = numbers.gaps[field.rows].astype(np.int64)

    operator, source = _Field(columns, "operator_concept_id"), _Field(columns, "value_source_value")
    bounded = np.array([concept not in ("", _EQUALS) for concept in operator.concepts])
    # Many loaders keep the bound of "<5" as the number, and leave the operator empty.
    censored = bounded[operator.rows] | matches(source.cells.texts, BEYOND_LIMIT)[source.rows]
    return np.where(censored, np.nan, value), np.where(censored & (gap == MISSING), CENSORED, gap)


def _days(columns: Mapping[str, RawColumn], day_first: bool | None) -> Floats:
    names = [name for name in ("measurement_date", "measurement_datetime") if name in columns]
    if not names:
        raise InputError(
            "An OMOP extract needs `measurement_date` or `measurement_datetime`, by which "
            "readings are paired. Export it with one of them."
        )
    fields = {name: _Field(columns, name) for name in names}
    days = [read_days(f.texts, columns[name].name, day_first)[f.rows] for name, f in fields.items()]
    date, moment = days[0], days[-1]
    # The date is the required field. The other adds the time of day, if it agrees.
    return np.where(np.isnan(date) | (np.floor(moment) == np.floor(date)), moment, date)


def _combinations(*fields: _Field) -> tuple[Ints, Ints]:
    """Each row's combination of the fields' values, and a row that has each combination."""
    key = np.zeros(len(fields[0].rows), dtype=np.int64)
    for field in fields:
        _, example, key = np.unique(
            key * len(field.texts) + field.rows, return_index=True, return_inverse=True
        )
    return key, example


def _measurements(columns: Mapping[str, RawColumn]) -> tuple[Ints, list[Measurement]]:
    """A measurement is a concept; where none matched, it is the source's own code."""
    concept = _Field(columns, "measurement_concept_id")
    source = _Field(columns, "measurement_source_value")
    title = _Field(columns, "measurement_concept_name", "concept_name")
    combination, examples = _combinations(concept, source, title)
    keys, titles = [], {}
    sources: dict[tuple[str, str], set[str]] = {}
    for row in examples:
        code, own = concept.concepts[concept.rows[row]], source.texts[source.rows[row]]
        keys.append(key := (code, "" if code else own))
        sources.setdefault(key, set()).update([own] if own else [])
        if code and title.texts[title.rows[row]]:
            titles[key] = title.texts[title.rows[row]]

    measurements = []
    for key, own_codes in sources.items():
        only = list(own_codes) if len(own_codes) == 1 else []
        name = titles.get(key) or next(iter(only), key[0])
        measurements.append(Measurement(name, tuple(filter(None, dict.fromkeys([key[0], *only])))))
    place = {key: index for index, key in enumerate(sources)}
    return np.array([place[key] for key in keys])[combination], measurements


def _units(columns: Mapping[str, RawColumn]) -> tuple[Ints, list[str]]:
    """A unit is its concept, shown as the source spelled it; with no concept, that spelling."""
    concept, source = _Field(columns, "unit_concept_id"), _Field(columns, "unit_source_value")
    combination, examples = _combinations(concept, source)
    pairs = [(concept.concepts[concept.rows[r]], source.texts[source.rows[r]]) for r in examples]
    # A spelling under two concepts was converted on loading, and so names neither.
    concepts_of = Counter(spelling for code, spelling in set(pairs) if code)
    by_use = [pairs[index] for index in np.argsort(np.bincount(combination), kind="stable")]
    shown = {code: text for code, text in by_use if code and text and concepts_of[text] == 1}
    labels = [shown.get(code, f"unit concept {code}") if code else text for code, text in pairs]
    units, index = np.unique(labels, return_inverse=True)
    return index[combination], units.tolist()
