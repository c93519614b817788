"""FHIR R4 Observations, as NDJSON or in Bundles."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from app.tables.dataset import CENSORED, MISSING, TEXT
from app.tables.parsing.dates import iso_day
from app.tables.parsing.fhir_resources import (
    LOINC,
    Concept,
    Observation,
    Reference,
    Result,
    observations,
)
from app.tables.parsing.long import Extract, Measurement
from app.tables.parsing.numbers import BEYOND_LIMIT
from core.base import Ints

_Key = TypeVar("_Key", bound=Hashable)

_UNUSABLE = {
    "entered-in-error": "marked as entered in error",
    "cancelled": "marked as cancelled",
    "registered": "with no result yet",
}
_TYPED_REFERENCE = re.compile(r"(?:.*/)?(?P<type>[A-Z]\w+)/(?P<id>[^/]+)(?:/_history/[^/]+)?")


class _Reading(NamedTuple):
    measurement: str
    value: float
    gap: int
    unit: tuple[str, str] = ("", "")
    """Its code, and how it is shown."""
    answer: str = ""


class _Entry(NamedTuple):
    """What is kept of one Observation."""

    patient: str
    day: float
    updated: str
    unusable: str
    readings: tuple[_Reading, ...]


class _Vocabulary:
    """The concepts that the file uses, and what it calls them."""

    def __init__(self) -> None:
        self.codes: dict[str, str] = {}
        self._names: dict[str, Counter[str]] = defaultdict(Counter)

    def key(self, concept: Concept, within: str = "") -> str:
        coding = concept.main()
        # A component's local code has its meaning only within its Observation.
        within = "" if coding.system == LOINC else within
        key = f"{within}|{coding.system}|{coding.code or coding.display}"
        name = concept.text or coding.display or coding.code
        self._names[key][f"{self.name(within)}: {name}" if within else name] += 1
        self.codes[key] = coding.code
        return key

    def name(self, key: str) -> str:
        uses = self._names[key]
        return min(uses, key=lambda name: (-uses[name], name))


def read_fhir(text: str) -> Extract:
    """The readings in Observations and in their components."""
    vocabulary = _Vocabulary()
    patients: dict[str, str] = {}
    entries: dict[Hashable, _Entry] = {}
    for place, observation in enumerate(observations(text, patients)):
        entry = _entry(observation, vocabulary)
        # Exports overlap, so an Observation may recur: a retraction stands, else the newest copy.
        key = (observation.id, entry.patient) if observation.id else place
        entries[key] = max(entry, entries.get(key, entry), key=_authority)

    usable = [entry for entry in entries.values() if not entry.unusable]
    sizes = [len(entry.readings) for entry in usable]
    readings = [reading for entry in usable for reading in entry.readings]
    person, people = _indexed([patients.get(entry.patient, entry.patient) for entry in usable])
    known = np.array([place if who else np.nan for place, who in enumerate(people)])
    measurement, keys = _indexed([reading.measurement for reading in readings])
    code_for = {shown: code for code, shown in (r.unit for r in readings) if code and shown}
    unit, units = _indexed([r.unit[0] or code_for.get(r.unit[1], r.unit[1]) for r in readings])
    answer, answers = _indexed(["", *(reading.answer for reading in readings)])
    return Extract(
        format="fhir",
        person_name="subject",
        person=np.repeat(known[person], sizes),
        day=np.repeat([entry.day for entry in usable], sizes),
        measurement=measurement,
        unit=unit,
        value=np.array([reading.value for reading in readings], dtype=np.float64),
        gap=np.array([reading.gap for reading in readings], dtype=np.uint8),
        answer=answer[1:] - 1,
        measurements=[
            Measurement(vocabulary.name(key), tuple(filter(None, [vocabulary.codes[key]])))
            for key in keys
        ],
        units=units,
        answers=[vocabulary.name(key) for key in answers[1:]],
        left_out=Counter(entry.unusable for entry in entries.values() if entry.unusable),
    )


def _authority(entry: _Entry) -> tuple[bool, str]:
    return entry.unusable == _UNUSABLE["entered-in-error"], entry.updated


def _indexed(items: list[_Key]) -> tuple[Ints, list[_Key]]:
    places: dict[_Key, int] = {}
    index = np.array([places.setdefault(item, len(places)) for item in items], dtype=np.int64)
    return index, list(places)


def _entry(observation: Observation, vocabulary: _Vocabulary) -> _Entry:
    unusable = _UNUSABLE.get(observation.status.lower(), "")
    parts: tuple[Result, ...] = (observation, *observation.component)
    if not unusable and any(part.modifier_extension for part in parts):
        unusable = "with a modifier extension, which may change the meaning"
    if not unusable and observation.focus:
        unusable = "of something other than the patient, such as a fetus"
    return _Entry(
        patient=_patient(observation.subject),
        day=iso_day(observation.effective),
        updated=observation.meta.last_updated,
        unusable=unusable,
        readings=() if unusable else tuple(_readings(observation, vocabulary)),
    )


def _patient(subject: Reference) -> str:
    """The same text for each way of pointing at one patient; empty for a group or a device."""
    if subject.type != "Patient" or subject.reference.startswith("#"):
        return ""
    if found := _TYPED_REFERENCE.fullmatch(subject.reference):
        return found["id"] if found["type"] == "Patient" else ""
    if subject.reference or not subject.identifier.value:
        return subject.reference.removeprefix("urn:uuid:")
    return f"{subject.identifier.system}|{subject.identifier.value}"


def _readings(observation: Observation, vocabulary: _Vocabulary) -> Iterator[_Reading]:
    key = vocabulary.key(observation.code)
    own = _reading(key, observation, vocabulary)
    # A panel, such as blood pressure, has its values in its components alone.
    if not observation.component or own.answer or own.gap != MISSING or not np.isnan(own.value):
        yield own
    for component in observation.component:
        yield _reading(vocabulary.key(component.code, within=key), component, vocabulary)


def _reading(key: str, result: Result, vocabulary: _Vocabulary) -> _Reading:
    if (quantity := result.value_quantity) and quantity.value is not None:
        unit = (quantity.code, quantity.unit)
        if quantity.comparator or not np.isfinite(quantity.value):
            return _Reading(key, np.nan, CENSORED if quantity.comparator else TEXT, unit)
        return _Reading(key, quantity.value, MISSING, unit)
    if result.value_integer is not None and np.isfinite(result.value_integer):
        return _Reading(key, result.value_integer, MISSING)
    if result.value_boolean is not None:
        answer = vocabulary.key(Concept(text=str(result.value_boolean).lower()))
        return _Reading(key, np.nan, MISSING, answer=answer)
    if (concept := result.value_codeable_concept) and concept.main().code:
        return _Reading(key, np.nan, MISSING, answer=vocabulary.key(concept))
    if result.value_range or re.fullmatch(BEYOND_LIMIT, result.value_string or "", re.IGNORECASE):
        return _Reading(key, np.nan, CENSORED)
    is_text = result.value_string or result.value_ratio or concept
    return _Reading(key, np.nan, TEXT if is_text else MISSING)
