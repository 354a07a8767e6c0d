"""``hkgdb study``: every model on one dataset, and how robust the graphs are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import pandas as pd
from scipy.sparse import csr_array

from hkgdb.analysis.fits import LEAD_MODEL, Fits, Variant
from hkgdb.analysis.robustness import BASELINE, Robustness
from hkgdb.analysis.study import Scope, run_study
from hkgdb.api.graphs import get_graph
from hkgdb.api.sharing import shareable
from hkgdb.compute.cluster import on_cluster
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.records import Records, incidence
from hkgdb.core.selection import DEFAULT_TOP_K, Selection
from hkgdb.core.unit_choices import GAP_DAYS, check_unit
from hkgdb.database.catalogue import refuse_absent_ghkg
from hkgdb.database.connection import connect
from hkgdb.database.writing import write_graph
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.models.catalogue import MIN_DISEASE_RECORDS, MIN_SYMPTOM_RECORDS, MODELS, make_estimator
from hkgdb.models.filters import Filters
from hkgdb.models.support import diseases_first
from hkgdb.privacy.disclosure import SmallCounts, check_rule, is_small
from hkgdb.privacy.own_names import without_patient_text
from hkgdb.privacy.tables import TableGate
from hkgdb.report.study import check_report_folder, write_study
from hkgdb.report.study_summary import summary
from hkgdb.storage.datasets import get_dataset_with_parts
from hkgdb.storage.files import StrPath, owner_only
from hkgdb.storage.stores import GRAPHS
from hkgdb.vocabulary.current import current_links, current_vocabulary
from hkgdb.vocabulary.roll_up import Nodes

_LONG_TABLES = ("edges", "curves", "comorbidities", "faded_edges")


@dataclass(frozen=True, eq=False)
class Study:
    """``tables`` are those of the report's CSV files, without the long ones that list pairs."""

    subject: str
    report: Path
    summary: list[str]
    scope: Scope
    tables: dict[str, pd.DataFrame]
    unsupported: dict[str, str]
    fitted: int
    reused: int
    loaded: list[str]


def study(
    dataset: str,
    reference: StrPath | Graph,
    out: StrPath,
    *,
    model: str | Sequence[str] | None = None,
    top_k: int = DEFAULT_TOP_K,
    gap_days: int = GAP_DAYS,
    min_disease_records: int = MIN_DISEASE_RECORDS,
    min_symptom_records: int = MIN_SYMPTOM_RECORDS,
    load: bool = False,
    seed: int = 0,
    small_counts: SmallCounts = "drop",
    scheduler: str | None = None,
) -> Study:
    """Run the analysis of Chen et al., and write its report, tables and figures to ``out``.

    reference:
        A stored or built-in graph's name, a file of edges, or a graph.
    model:
        The models to fit beside ``noisy_or`` and ``frequency``. By default, all.
    top_k:
        How many of a disease's edges its F1 counts.
    load:
        Put the reference and the graphs into Neo4j, under names that start with ``study_``.
    small_counts:
        ``drop`` what rests on 1 to 10 patients of private records, or ``keep`` it, in files that
        only you can read.
    scheduler:
        The address of a Dask scheduler, whose workers then fit the models. The report is the same.
    """
    Selection(top_k=top_k)
    check_rule(small_counts)
    check_unit("episode", gap_days)
    asked = [model] if isinstance(model, str) else model or MODELS
    wanted = {LEAD_MODEL, BASELINE, *(make_estimator(name).name for name in asked)}
    known = _reference(reference)
    if known.provenance.private:  # The report lists its edges.
        known = shareable(known, small_counts)
    models = [name for name in MODELS if name in wanted]
    filters = Filters(None, None, min_disease_records, min_symptom_records)
    with on_cluster(scheduler):
        records, finest = _records(dataset, filters)
        fits = Fits(records, finest, dataset, seed, gap_days)
        check_report_folder(Path(out))
        lead = fits.graph(Variant(LEAD_MODEL))
        gate = TableGate(records, records.provenance.private and small_counts == "drop")
        if gate.closed and is_small(lead.provenance.patients or 0):
            raise InputError(
                f"{dataset!r} has at most 10 patients, so nothing of a study may leave the "
                "workspace. --small-counts keep writes it, for you alone."
            )
        shown = shareable(lead, small_counts)
        findings = run_study(Robustness(fits, known, models, gate), shown, top_k)
        with owner_only(small_counts == "keep"):
            report = write_study(findings, Path(out))
        graphs = (fits.graph(variant) for variant in list(fits.used) if not variant.sample)
        loaded = _load(chain([known], graphs)) if load else []
    fitted = sum(fits.used.values())
    return Study(
        subject=findings.subject,
        report=report,
        summary=summary(findings),
        scope=findings.scope,
        tables={name: t for name, t in findings.tables.items() if name not in _LONG_TABLES},
        unsupported=findings.unsupported,
        fitted=fitted,
        reused=len(fits.used) - fitted,
        loaded=loaded,
    )


def _reference(reference: StrPath | Graph) -> Graph:
    if isinstance(reference, Graph):
        return reference
    if isinstance(reference, str) and not Path(reference).is_file():
        if reference not in GRAPHS.names():
            refuse_absent_ghkg(reference)
        return get_graph(reference)
    return import_graph(reference, Path(reference).stem, "reference", current_vocabulary()).graph


def _records(dataset: str, filters: Filters) -> tuple[Records, Records]:
    """The nodes that ``learn`` would choose: in the dataset's unit, and before that grouping."""
    grouped, finest = get_dataset_with_parts(dataset)
    vocabulary = current_vocabulary()
    filters = replace(filters, subtypes=Filters.keeps_subtypes(grouped))
    nodes = filters.rolled_up(without_patient_text(grouped, vocabulary), vocabulary)
    records = nodes.records
    if finest is grouped:
        return records, records
    finest = diseases_first(finest)
    finest = diseases_first(
        replace(
            finest,
            diseases=_in_nodes(finest.diseases, finest.disease_names, nodes.diseases),
            symptoms=_in_nodes(finest.symptoms, finest.symptom_names, nodes.symptoms),
            disease_names=tuple(nodes.diseases.members),
            symptom_names=tuple(nodes.symptoms.members),
        )
    )
    return records, finest.with_concepts(
        pd.Index(finest.disease_names).get_indexer(records.disease_names),
        pd.Index(finest.symptom_names).get_indexer(records.symptom_names),
    )


def _in_nodes(mentions: csr_array, names: tuple[str, ...], nodes: Nodes) -> csr_array:
    members = pd.Series(list(nodes.members.values())).explode()
    columns = pd.Index(names).get_indexer(members)
    return mentions @ incidence(columns, members.index, (len(names), len(nodes.members)))


def _load(graphs: Iterable[Graph]) -> list[str]:
    names = []
    with connect() as db:
        for graph in graphs:
            write_graph(db, replace(graph, links=current_links(graph)), current_vocabulary())
            names.append(graph.name)
    return names
