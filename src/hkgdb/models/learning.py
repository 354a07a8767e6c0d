"""From records to a graph, whatever the model. Nothing here reads or writes the workspace."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hkgdb.core.errors import listing
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.core.records import Records, column_counts
from hkgdb.models.catalogue import MIN_DISEASE_RECORDS, MIN_SYMPTOM_RECORDS, make_estimator
from hkgdb.models.demographics import covariates, subgroup, subgroup_filters
from hkgdb.models.estimator import Columns, Estimator, cooccurrences
from hkgdb.models.patterns import identical_rows
from hkgdb.models.support import supported

if TYPE_CHECKING:
    from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)


def learn_graph(
    records: Records,
    model: str | Estimator = "noisy_or",
    *,
    name: str | None = None,
    demographics: bool = False,
    age: str | None = None,
    sex: str | None = None,
    min_disease_records: int = MIN_DISEASE_RECORDS,
    min_symptom_records: int = MIN_SYMPTOM_RECORDS,
    seed: int = 0,
    vocabulary: "Vocabulary | None" = None,
) -> Graph:
    """Filter the records, keep the concepts with enough support, and fit the model.

    A model given by name gets ``seed``; an estimator keeps its own, and is fitted in place.
    ``vocabulary`` links the concepts to ontology terms.
    """
    estimator = make_estimator(model, seed) if isinstance(model, str) else model
    kept = supported(subgroup(records, age, sex), min_disease_records, min_symptom_records)
    _report_inseparable(kept)
    estimator.fit(kept.diseases, kept.symptoms, covariates(kept.details) if demographics else None)
    thresholds = {
        "min_disease_records": min_disease_records,
        "min_symptom_records": min_symptom_records,
    }
    origin = "simulated records" if records.provenance.simulated else "records"
    diseases = _concepts(kept.disease_names, kept.diseases, estimator.disease_columns())
    symptoms = _concepts(kept.symptom_names, kept.symptoms, estimator.symptom_columns())
    chosen = _chosen(estimator, diseases) | _chosen(estimator, symptoms)
    provenance = Provenance(
        description=f"Learned from {origin}. Importance is {estimator.importance}.",
        dataset=records.provenance,
        records=len(kept),
        filters=subgroup_filters(age, sex) | thresholds,
        model=estimator.name,
        settings=estimator.settings() | {"demographics": demographics} | chosen,
        seed=estimator.get_params().get("seed", seed),
        terms=records.provenance.terms,
    )
    graph = Graph(
        name=name or graph_name(estimator.name, records.provenance.name, demographics, age, sex),
        kind="learned",
        edges=edge_table(kept, estimator.importances_, {"importance": estimator.importances_}),
        diseases=diseases,
        symptoms=symptoms,
        provenance=provenance,
    )
    return graph if vocabulary is None else _linked(graph, kept, vocabulary)


def graph_name(
    model: str,
    dataset: str,
    demographics: bool = False,
    age: str | None = None,
    sex: str | None = None,
) -> str:
    """The default name. A variant gets its own, so that it never replaces the plain graph.

    >>> graph_name("noisy_or", "ed", age="85+", sex="f")
    'noisy_or_ed_85_plus_female'
    """
    words = str.maketrans({" ": "_", "-": "_", "+": "_plus"})
    filters = [value.translate(words) for value in subgroup_filters(age, sex).values()]
    return "_".join([model, dataset, *filters, *(["demographics"] if demographics else [])])


def _concepts(names: tuple[str, ...], mentions: csr_array, fitted: Columns) -> pd.DataFrame:
    return pd.DataFrame({"name": names, "records": column_counts(mentions), **fitted})


def _chosen(estimator: Estimator, concepts: pd.DataFrame) -> dict[str, object]:
    """What the search chose, by concept name, if it chose anything for these concepts."""
    columns = [column for column in estimator.chosen if column in concepts]
    return {"chosen": concepts.set_index("name")[columns].to_dict("index")} if columns else {}


def edge_table(records: Records, present: NDArray[Any], columns: Columns) -> pd.DataFrame:
    """Ranked edges where ``present`` is not zero, with their values in the ``columns`` matrices."""
    pairs = np.nonzero(present)
    counts = cooccurrences(records.diseases, records.symptoms).astype(np.int64)
    ends = {
        "disease": pd.array(records.disease_names, dtype="str")[pairs[0]],
        "symptom": pd.array(records.symptom_names, dtype="str")[pairs[1]],
    }
    values = {key: matrix[pairs] for key, matrix in (columns | {"cooccurrences": counts}).items()}
    return ranked(pd.DataFrame(ends | values))


def _linked(graph: Graph, records: Records, vocabulary: "Vocabulary") -> Graph:
    links = [
        vocabulary.links("disease", records.disease_names),
        vocabulary.links("symptom", records.symptom_names),
    ]
    return replace(graph, links=pd.concat(links, ignore_index=True))


def _report_inseparable(records: Records) -> None:
    names = pd.Series(records.disease_names)[column_counts(records.diseases) > 0]
    groups = identical_rows(records.diseases.T)[names.index]
    if twins := [" = ".join(group) for _, group in names.groupby(groups) if len(group) > 1]:
        log.warning(
            "These diseases are in exactly the same records, so no model can tell their "
            "symptoms apart: %s.",
            listing(twins),
        )
