"""A concept name that the vocabulary lacks is a patient's text, until 11 patients have it."""

import logging
from collections.abc import Iterable
from itertools import compress

import numpy as np

from hkgdb.core.concepts import Kind
from hkgdb.core.records import Records, column_counts
from hkgdb.privacy.disclosure import LARGEST_SMALL_COUNT
from hkgdb.privacy.groups import by_patient
from hkgdb.privacy.patients import patient_numbers
from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_FIRST_RECORDS = 20_000


def own_names(names: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    return {name for name in names if not vocabulary.candidates(name)}


def patient_text(records: Records, vocabulary: Vocabulary) -> dict[Kind, set[str]]:
    """The names that may reach no summary, log, database or file."""
    names: dict[Kind, tuple[str, ...]] = {
        "disease": records.disease_names,
        "symptom": records.symptom_names,
    }
    if not records.provenance.private:
        return {kind: set() for kind in names}
    own = {kind: own_names(names[kind], vocabulary) for kind in names}
    # In a large dataset, the first records clear most names.
    for rows in (slice(_FIRST_RECORDS), slice(None)):
        if any(own.values()):
            patients = patient_numbers(records, rows)
            for kind, mentions in zip(names, (records.diseases, records.symptoms), strict=True):
                counts = column_counts(by_patient(patients, mentions[rows]))
                own[kind] -= set(compress(names[kind], counts > LARGEST_SMALL_COUNT))
    return own


def without_patient_text(records: Records, vocabulary: Vocabulary) -> Records:
    """The records to learn from, so that no graph ever holds such a name."""
    hidden = patient_text(records, vocabulary)
    if not any(hidden.values()):
        return records
    report_patient_text(hidden)
    return records.with_concepts(
        np.flatnonzero([name not in hidden["disease"] for name in records.disease_names]).tolist(),
        np.flatnonzero([name not in hidden["symptom"] for name in records.symptom_names]).tolist(),
    )


def report_patient_text(hidden: dict[Kind, set[str]]) -> None:
    if count := sum(map(len, hidden.values())):
        log.info(
            "Left out %s of your own concept names, which may be a patient's words until 11 "
            "patients have them. 'hkgdb vocabulary extend' makes a name known, and "
            "'hkgdb ingest --public' marks records that are public.",
            f"{count:,}",
        )
