"""A cohort's documents as a dataset for ``learn``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hkgdb.cohorts.index.annotated import annotated
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.errors import InputError
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.storage.stores import DATASETS
from hkgdb.vocabulary.current import current_vocabulary


@dataclass(frozen=True)
class SavedDataset:
    name: str
    records: int


def check_dataset(dataset: str | None, replace: bool) -> None:
    """Refuse, before the work starts, a name that is unusable or taken."""
    if dataset is not None and DATASETS.place(dataset).exists() and not replace:
        raise InputError(
            f"There is a dataset named {dataset!r} already. Choose another name, or add --replace."
        )


def save_cohort(
    index: Index, patient_ids: Sequence[str], dataset: str, *, replace: bool
) -> SavedDataset:
    """A record for each visit, or where there is none for each day of each patient.

    Provenance reaches Neo4j and exports. A request can name a patient, so it is no part of it.
    """
    from hkgdb.annotation.pipeline import assemble_records, vocabulary_settings
    from hkgdb.cohorts.records import cohort_pieces, recorded_documents
    from hkgdb.storage.datasets import save_dataset

    read = annotated(index, current_vocabulary())
    chosen = np.isin(index.patients, index.find_patients(patient_ids))
    chosen &= recorded_documents(index, read)
    if not chosen.any():
        lack = "no notes or diagnoses" if len(patient_ids) else "no patients"
        raise InputError(f"The cohort has {lack}, so no dataset was saved. Widen it.")
    provenance = DatasetProvenance(
        name=dataset,
        format="cohort",
        terms="\n".join(index.sources.terms) or None,
        simulated=index.sources.simulated,
        settings=vocabulary_settings(read.vocabulary),
    )
    with DATASETS.lock(dataset):
        check_dataset(dataset, replace)
        assembled, _ = assemble_records(cohort_pieces(index, read, chosen), provenance)
        save_dataset(assembled.records)
    return SavedDataset(dataset, len(assembled.records))
