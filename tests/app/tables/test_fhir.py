import json

import pytest

from core.base import InputError
from tests.support.tables import chosen, read, values


def loinc(code, display):
    local = {"system": "urn:local", "code": "z"}
    return {"coding": [local, {"system": "http://loinc.org", "code": code, "display": display}]}


def quantity(value, unit="mm[Hg]", **fields):
    return {"valueQuantity": {"value": value, "unit": unit, **fields}}


def observation(patient="Patient/1", **fields):
    return {
        "resourceType": "Observation",
        "status": "final",
        "code": loinc("8480-6", "Systolic"),
        "subject": {"reference": patient},
        "effectiveDateTime": "2020-01-01T09:00:00+01:00",
        **fields,
    }


def pressure(systolic, diastolic, patient="Patient/1", **fields):
    components = [
        {"code": loinc("8462-4", "Diastolic"), **quantity(diastolic)},
        {"code": loinc("8480-6", "Systolic"), **quantity(systolic)},
    ]
    return observation(patient, code=loinc("85354-9", "Panel"), component=components, **fields)


def ndjson(*resources):
    return "\n".join(map(json.dumps, resources))


def bundle(*resources):
    entries = [{"fullUrl": "urn:uuid:aa", "resource": resource} for resource in resources]
    return json.dumps({"entry": entries, "resourceType": "Bundle"}, indent=1)


def pairs(content):
    table = chosen(read(content), "systolic", "8462-4")
    return list(zip(*map(values, table.columns), strict=True))


@pytest.mark.parametrize("save", [ndjson, bundle, lambda *r: bundle(*r).encode("utf-8-sig")])
def test_components_become_columns(save):
    content = save(pressure(120, 80), {"resourceType": "Claim"}, pressure(140, 90, "Patient/2"))
    assert pairs(content) == [(120, 80), (140, 90)]
    columns = read(content).notes.columns
    assert [(c.name, c.unit) for c in columns[1:]] == [
        ("Diastolic", "mm[Hg]"),
        ("Systolic", "mm[Hg]"),
    ]


def test_every_way_of_pointing_at_a_patient_is_one_person():
    references = ["Patient/1", "urn:uuid:aa", "https://a.example/fhir/Patient/1/_history/2"]
    resources = [pressure(120, 80, reference) for reference in references]
    assert read(bundle({"resourceType": "Patient", "id": "1"}, *resources)).notes.rows == 1


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"status": "entered-in-error"}, "entered in error"),
        ({"status": "cancelled"}, "cancelled"),
        ({"modifierExtension": [{"url": "urn:x"}]}, "modifier"),
        ({"focus": [{"reference": "Patient/3"}]}, "other than the patient"),
        ({"subject": {"reference": "Group/1"}}, "no patient"),
        ({"effectiveDateTime": "2021-05", "issued": "2021-05-01T00:00:00Z"}, "no full date"),
    ],
)
def test_what_is_no_reading_of_the_patient_is_left_out(fields, why):
    content = ndjson(pressure(120, 80), pressure(9, 9, **fields))
    assert pairs(content) == [(120, 80)]
    assert why in read(content).notes.notices[-1]


def test_of_several_copies_a_retraction_or_else_the_newest_stands():
    old, new = ({"id": "x", "meta": {"lastUpdated": f"202{n}-01-01T00:00:00Z"}} for n in (0, 1))
    assert pairs(ndjson(pressure(125, 85, **new), pressure(9, 9, **old))) == [(125, 85)]
    retracted = pressure(9, 9, id="x", status="entered-in-error")
    assert pairs(ndjson(retracted, pressure(9, 9, id="x"), pressure(120, 80))) == [(120, 80)]


def test_each_kind_of_result():
    results = [
        quantity(120),
        quantity(60, comparator="<"),
        {"valueString": "cuff too small"},
        {"dataAbsentReason": {"text": "declined"}, "component": None},
    ]
    dataset = read(ndjson(*(observation(f"Patient/{n}", **r) for n, r in enumerate(results))))
    assert dataset.notes.columns[1].missing_by_reason == {"missing": 1, "censored": 1, "text": 1}
    assert "cuff" not in dataset.notes.model_dump_json()


def test_a_coded_answer_is_a_category():
    smoking = observation(code={"text": "Smoking"}, valueCodeableConcept=loinc("LA1", "Never"))
    assert read(ndjson(smoking)).notes.columns[1].levels == ("Never",)


def test_units_are_compared_by_their_codes():
    same = [quantity(120, "mmHg", code="mm[Hg]"), quantity(121, "mmHg"), quantity(122)]
    assert not read(ndjson(*(observation(**one) for one in same))).notes.dropped
    with pytest.raises(InputError, match=r"'Systolic' was not kept.*mixed units"):
        pairs(ndjson(pressure(120, 80), observation(**quantity(16, "kPa"))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ndjson(pressure(120, 80)) + '\n{"status": secret', "line 2"),
        (ndjson(observation(**quantity("secret"))), "number 1 .*`valueQuantity.value`"),
        ('[{"a": "secret"}]', "no FHIR Observation"),
        (ndjson(pressure(9, 9, status="cancelled")), "no reading.*cancelled"),
    ],
)
def test_a_file_that_gives_nothing_says_why(content, message):
    with pytest.raises(InputError, match=message) as error:
        read(content)
    assert "secret" not in str(error.value)
