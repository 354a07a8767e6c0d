"""``hkgdb learn``: from a dataset to a stored graph."""

from dataclasses import replace

from hkgdb.analysis.annotation import annotated
from hkgdb.api.graphs import protect_reference, store_graph
from hkgdb.api.sharing import shareable
from hkgdb.compute.cluster import on_cluster
from hkgdb.core.concepts import KINDS
from hkgdb.core.graph import Graph
from hkgdb.core.records import Records
from hkgdb.models.catalogue import MIN_DISEASE_RECORDS, MIN_SYMPTOM_RECORDS, make_estimator
from hkgdb.models.estimator import Estimator
from hkgdb.models.filters import Filters
from hkgdb.models.learning import fitted_graph, graph_name
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.privacy.own_names import without_patient_text
from hkgdb.privacy.patients import with_patient_counts
from hkgdb.storage.datasets import get_dataset
from hkgdb.storage.files import StrPath
from hkgdb.storage.spreadsheet import check_table_path, write_table
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.links import link_table


def learn(
    dataset: str | Records,
    model: str | Estimator = "noisy_or",
    *,
    name: str | None = None,
    demographics: bool = False,
    age: str | None = None,
    sex: str | None = None,
    min_disease_records: int = MIN_DISEASE_RECORDS,
    min_symptom_records: int = MIN_SYMPTOM_RECORDS,
    subtypes: bool | None = None,
    scores_only: bool = False,
    seed: int = 0,
    out: StrPath | None = None,
    small_counts: SmallCounts = "drop",
    scheduler: str | None = None,
) -> Graph:
    """Learn a graph, store it and return it.

    dataset:
        A stored dataset's name, or records. A graph from records is stored only if it is given
        a ``name``: they may be just a part of the dataset whose name they carry.
    model:
        A model's name, or an estimator with settings of your own.
    name:
        By default ``<model>_<dataset>``, followed by any filter and by ``_demographics``.
    demographics:
        Add age bracket and sex as inputs, for noisy-OR and the causal models.
    age, sex:
        Learn from these records only: ``"21-44"``, ``"85+"``, ``"under 21"``; ``"female"``.
    min_disease_records, min_symptom_records:
        A concept is a node if this many of those records mention it. Otherwise it counts for its
        nearest ancestor that is one.
    subtypes:
        Let the subtypes of a core concept be nodes of their own. By default they count for it,
        except in phenopackets.
    scores_only:
        Leave out comorbidities, confounding, and noisy-OR's intervals and means to diagnose.
    out:
        A CSV, TSV or Parquet file for the edges.
    small_counts:
        ``drop`` from that file what rests on 1 to 10 patients of private records, or ``keep`` it,
        and let only you read the file.
    scheduler:
        The address of a Dask scheduler, whose workers then fit the model. The graph is the same.
    """
    estimator = make_estimator(model, seed) if isinstance(model, str) else model
    if name is None and isinstance(dataset, str):
        name = graph_name(estimator.name, dataset, demographics, age, sex)
    if name is not None:
        protect_reference(name)
    if out is not None:
        check_table_path(out)
    check_rule(small_counts)
    with on_cluster(scheduler):
        records = get_dataset(dataset) if isinstance(dataset, str) else dataset
        subtypes = Filters.keeps_subtypes(records) if subtypes is None else subtypes
        filters = Filters(age, sex, min_disease_records, min_symptom_records, subtypes)
        vocabulary = current_vocabulary()
        nodes = filters.rolled_up(without_patient_text(records, vocabulary), vocabulary)
        kept = nodes.records
        graph = fitted_graph(kept, filters, estimator, demographics, seed)
        if not scores_only:
            graph = annotated(graph, kept, estimator)
    concepts = [(kind, one) for kind in KINDS for one in graph.concepts(kind)["name"].tolist()]
    links = link_table(link for concept in concepts for link in vocabulary.links_of(*concept))
    origin = replace(graph.provenance, filters=graph.provenance.filters | nodes.counts())
    graph = replace(graph, name=name or graph.name, links=links, provenance=origin)
    graph = with_patient_counts(graph, kept)
    if name is not None:
        store_graph(graph)
    if out is not None:
        from hkgdb.exports.flat import edge_table

        write_table(edge_table(shareable(graph, small_counts)), out, private=small_counts == "keep")
    return graph
