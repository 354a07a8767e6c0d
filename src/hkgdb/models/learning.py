"""From records to a graph, whatever the model. Nothing here reads or writes the workspace."""

import logging
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.errors import listing
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance
from hkgdb.core.records import Records, column_counts
from hkgdb.models.absence import excluded_symptoms
from hkgdb.models.catalogue import make_estimator
from hkgdb.models.counting import Pairs, cooccurrences, pairs_of, values_at
from hkgdb.models.demographics import covariates
from hkgdb.models.estimator import Columns, Estimator
from hkgdb.models.filters import Filters
from hkgdb.models.patterns import identical_rows
from hkgdb.models.subgroups import subgroup_filters
from hkgdb.privacy.patients import with_patient_counts

log = logging.getLogger(__name__)


def learn_graph(
    records: Records,
    model: str | Estimator = "noisy_or",
    *,
    filters: Filters | None = None,
    demographics: bool = False,
    seed: int = 0,
) -> Graph:
    """Filter the records and fit the model. A model given by name gets ``seed``."""
    estimator = make_estimator(model, seed) if isinstance(model, str) else model
    filters = filters or Filters()
    kept = filters.applied_to(records)
    return with_patient_counts(fitted_graph(kept, filters, estimator, demographics, seed), kept)


def fitted_graph(
    kept: Records, filters: Filters, estimator: Estimator, demographics: bool, seed: int
) -> Graph:
    """Fit the estimator, in place, to the records that ``filters`` kept."""
    _report_inseparable(kept)
    inputs = kept.diseases, kept.symptoms, covariates(kept.details) if demographics else None
    estimator.fit(*inputs, excluded_symptoms(kept))
    pairs, columns = pairs_of(estimator.edges_), {"importance": estimator.edges_.data}
    if estimator.absences_.excluded.nnz:
        columns["excluded"] = values_at(estimator.absences_.by_input(kept.diseases), pairs)
    dataset = kept.provenance
    origin = "simulated records" if dataset.simulated else "records"
    diseases = _concepts(kept.disease_names, kept.diseases, estimator.disease_columns())
    symptoms = _concepts(kept.symptom_names, kept.symptoms, estimator.symptom_columns())
    chosen = _chosen(estimator, diseases) | _chosen(estimator, symptoms)
    provenance = Provenance(
        description=f"Learned from {origin}. Importance is {estimator.importance}.",
        dataset=dataset,
        records=len(kept),
        filters=filters.stated(),
        model=estimator.name,
        score=estimator.score,
        settings=estimator.settings() | {"demographics": demographics} | chosen,
        seed=estimator.get_params().get("seed", seed),
        terms=dataset.terms,
    )
    return Graph(
        name=graph_name(estimator.name, dataset.name, demographics, filters.age, filters.sex),
        kind="learned",
        edges=edge_table(kept, pairs, columns),
        diseases=diseases,
        symptoms=symptoms,
        provenance=provenance,
    )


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


def edge_table(records: Records, pairs: Pairs, columns: Columns) -> pd.DataFrame:
    """These pairs of disease and symptom as ranked edges, each with its value in ``columns``."""
    ends = {
        "disease": pd.array(records.disease_names, dtype="str")[pairs[0]],
        "symptom": pd.array(records.symptom_names, dtype="str")[pairs[1]],
    }
    both = values_at(cooccurrences(records.diseases, records.symptoms), pairs).astype(np.int64)
    return ranked(pd.DataFrame(ends | columns | {"cooccurrences": both}))


def _report_inseparable(records: Records) -> None:
    alike = defaultdict(list)
    groups, mentioned = identical_rows(records.diseases.T), column_counts(records.diseases)
    for disease in np.flatnonzero(mentioned):
        alike[groups[disease]].append(records.disease_names[disease])
    if twins := [" = ".join(names) for names in alike.values() if len(names) > 1]:
        log.warning(
            "These diseases are in exactly the same records, so no model can tell their "
            "symptoms apart: %s.",
            listing(twins),
        )
