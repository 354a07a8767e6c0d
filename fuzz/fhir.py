"""FHIR resources become rows of well-formed text, or are refused."""

import json

from hkgdb.loaders.ehr.fhir_passes import rows, survey
from hkgdb.loaders.ehr.fhir_referents import Referents
from hkgdb.loaders.ehr.fhir_rows import READERS

_CODE = {"coding": [{"system": "icd-10", "code": "J45", "display": "Asthma"}], "text": "a"}
_FORM = {"contentType": "text/html; charset=utf-7", "data": "PHA+RmV2ZXI8L3A+"}
_RESOURCES = [
    {"resourceType": "Patient", "id": "p", "birthDate": "1980-06", "identifier": [{"value": "7"}]},
    {
        "resourceType": "Encounter",
        "subject": {"reference": "Patient?identifier=a%7C7"},
        "period": {"start": "2020-06-14T23:30:00-05:00"},
        "reasonCode": [_CODE],
        "contained": [{"resourceType": "Condition", "id": "c", "code": _CODE}],
    },
    {"resourceType": "Observation", "code": _CODE, "component": [{"valueInteger": 3}]},
    {"resourceType": "MedicationRequest", "medicationReference": {"reference": "#m"}},
    {"resourceType": "DocumentReference", "content": [{"attachment": _FORM}]},
    {"resourceType": "DiagnosticReport", "presentedForm": [_FORM], "issued": "2020"},
]
_BUNDLE = {"resourceType": "Bundle", "entry": [{"fullUrl": "u", "resource": _RESOURCES[0]}]}
SEEDS = [
    *(json.dumps(resource).encode() for resource in (*_RESOURCES, _BUNDLE, _RESOURCES[:1])),
    b'{"resourceType":"Observation","valueInteger":1' + b"0" * 400 + b"}",
]


def one_input(data: bytes) -> None:
    jsons = [("fuzzed", 1, data)]
    referents, found = Referents([survey(jsons)]), rows(READERS, None, jsons)
    for frame in [*referents.rows(["demographics", "death"]), referents.complete(found)]:
        assert frame[["note_id", "text"]].notna().all(axis=None)
