"""The private graphs of hkgdb 0.1 and 0.2, which did not count the patients behind each edge."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from hkgdb.api.graphs import graph_manifest, is_built_in
from hkgdb.core.concepts import KINDS
from hkgdb.core.errors import HkgdbError
from hkgdb.core.graph import Graph
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records, column_counts
from hkgdb.models.demographics import subgroup
from hkgdb.models.support import diseases_first
from hkgdb.privacy.disclosure import without_concepts
from hkgdb.privacy.own_names import own_names, patient_text, report_patient_text
from hkgdb.privacy.patients import with_patient_counts
from hkgdb.storage.datasets import get_dataset
from hkgdb.vocabulary.current import current_vocabulary


def recounted(graph: Graph, dataset: DatasetProvenance) -> Graph:
    """Without patients' words, and with the gate's marks if its ``dataset`` is still stored."""
    built_in = is_built_in(graph.name) and graph_manifest(graph.name).provenance.dataset
    if built_in and built_in.files == dataset.files:  # Loaded before datasets could be public.
        public = replace(graph.provenance, dataset=replace(dataset, public=True))
        return replace(graph, provenance=public)
    vocabulary, source = current_vocabulary(), _source(graph, dataset)
    if source is None:
        hidden = {kind: own_names(graph.concepts(kind)["name"], vocabulary) for kind in KINDS}
    else:
        rare = patient_text(source[0], vocabulary)
        hidden = {kind: rare[kind].intersection(graph.concepts(kind)["name"]) for kind in KINDS}
        graph = with_patient_counts(graph, source[1])
    report_patient_text(hidden)
    return without_concepts(graph, hidden)


def _source(graph: Graph, provenance: DatasetProvenance) -> tuple[Records, Records] | None:
    """The stored dataset and the part of it that was fitted, if it is still the same."""
    origin = graph.provenance
    with suppress(HkgdbError):
        dataset = get_dataset(provenance.name)
        kept = diseases_first(subgroup(dataset, *map(origin.filters.get, ("age", "sex"))))
        kept = kept.with_concepts(
            pd.Index(kept.disease_names).get_indexer(graph.diseases["name"]),
            pd.Index(kept.symptom_names).get_indexer(graph.symptoms["name"]),
        )
        same = dataset.provenance == provenance and len(kept) == origin.records
        counted = [(kept.diseases, graph.diseases), (kept.symptoms, graph.symptoms)]
        if same and all(np.array_equal(column_counts(m), t.get("records")) for m, t in counted):
            return dataset, kept
    return None
