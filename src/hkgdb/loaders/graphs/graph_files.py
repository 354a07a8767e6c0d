"""A file of edges as a graph on the vocabulary's concepts, with an account of every row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from hkgdb.core.concepts import KINDS, GraphKind, Kind
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.graphs.alignment import Alignment, TermNames, align
from hkgdb.loaders.graphs.biolink_rdf import read_biolink_rdf
from hkgdb.loaders.graphs.edge_rows import DENIED, UNSUPPORTED, EdgeRows
from hkgdb.loaders.graphs.edge_tables import read_edge_table
from hkgdb.loaders.graphs.hetionet import is_hetionet, read_hetionet
from hkgdb.loaders.graphs.hpoa import is_hpoa, read_hpoa
from hkgdb.loaders.graphs.kgx import read_kgx
from hkgdb.loaders.graphs.kgx_files import kgx_files
from hkgdb.loaders.graphs.packed_graphs import refuse_bomb
from hkgdb.loaders.graphs.primekg import is_primekg, read_primekg
from hkgdb.loaders.graphs.rdf import is_own, read_rdf
from hkgdb.loaders.graphs.triples import Triples
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.grid import format_suffix
from hkgdb.storage.files import StrPath
from hkgdb.vocabulary.rdf_terms import RDF_SUFFIXES
from hkgdb.vocabulary.vocabulary import Vocabulary

# What several rows of one pair each add to its edge.
_GATHERED = ("frequency", "onset", "evidence", "publications")


@dataclass(frozen=True)
class SetAside:
    """A row that gave no edge of its own. RDF and JSON have no ``line``."""

    line: int | None
    disease: str
    symptom: str
    reason: str


@dataclass(frozen=True)
class ImportReport:
    """``rows_read`` = ``edges_stored`` + the rows in ``set_aside`` + those ``left_out``.

    ``left_out`` counts, by reason, the rows about something else, such as other predicates.
    A cell that lists several symptoms counts as that many rows. Names that the vocabulary does
    not know stay in the graph as written; ids with an unknown prefix stay as text, unlinked.
    ``renamed_*`` give the vocabulary's name for each that the file spells otherwise.
    """

    rows_read: int
    edges_stored: int
    set_aside: list[SetAside] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
    unread_columns: list[str] = field(default_factory=list)
    unmatched_diseases: list[str] = field(default_factory=list)
    unmatched_symptoms: list[str] = field(default_factory=list)
    unknown_prefixes: list[str] = field(default_factory=list)
    renamed_diseases: dict[str, str] = field(default_factory=dict)
    renamed_symptoms: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ImportedGraph:
    graph: Graph
    report: ImportReport


def import_graph(
    path: StrPath,
    name: str,
    kind: GraphKind,
    vocabulary: Vocabulary,
    term_names: TermNames | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    predicates: Sequence[str] = (),
) -> ImportedGraph:
    """Read any supported graph file. Nothing is stored.

    With ``columns``, the file's names for ours, it is read as a plain table. Only rows with one of
    the ``predicates`` are edges; by default, those that say that a disease has a symptom.
    """
    path = Path(path)
    inputs: Sequence[Path] = [path]
    refuse_bomb(path)
    is_rdf = format_suffix(path) in RDF_SUFFIXES
    only_rdf = is_rdf and format_suffix(path) != ".json"
    if columns:
        read = read_edge_table(path, columns, predicates)
    elif not only_rdf and (files := kgx_files(path)):
        read, inputs = read_kgx(files, predicates), files.inputs
    elif not only_rdf and is_hetionet(path):
        read = read_hetionet(path, predicates)
    elif is_rdf:
        if is_own(triples := Triples(path)):
            return _exported(read_rdf(triples, name, kind))
        read = read_biolink_rdf(triples, predicates)
    elif is_primekg(path):
        read = read_primekg(path, predicates)
    else:
        read = read_hpoa(path) if is_hpoa(path) else read_edge_table(path, {}, predicates)
    return _imported(read, inputs, name, kind, vocabulary, term_names)


def _exported(graph: Graph) -> ImportedGraph:
    """hkgdb's own RDF holds a whole graph, which needs no matching."""
    marks = graph.edges.reindex(columns=["negated", "supported"])
    reasons = pd.Series("", marks.index)
    reasons[marks["supported"].eq(False) & (graph.kind == "reference")] = UNSUPPORTED
    reasons[marks["negated"].eq(True)] = DENIED
    aside = graph.edges.assign(reason=reasons)[reasons != ""]
    edges = ranked(graph.edges[reasons == ""].drop(columns=list(marks), errors="ignore"))
    set_aside = [SetAside(None, r.disease, r.symptom, r.reason) for r in aside.itertuples()]
    origin = graph.provenance
    if origin.private:  # It has already left the workspace where it was learned.
        origin = replace(origin, small_counts="drop")
    report = ImportReport(len(graph.edges), len(edges), set_aside)
    return ImportedGraph(replace(graph, edges=edges, provenance=origin), report)


def _imported(
    read: EdgeRows,
    inputs: Sequence[Path],
    name: str,
    kind: GraphKind,
    vocabulary: Vocabulary,
    term_names: TermNames | None,
) -> ImportedGraph:
    table = read.table
    every, unread = read.edges(as_reference=kind == "reference")
    rows, no_edges = every[every["set_aside"] == ""], every[every["set_aside"] != ""]
    diseases, symptoms = (
        _as_listed(read, rows, end) or align(rows, end, vocabulary, term_names) for end in KINDS
    )
    if read.concepts is None:
        rows = _with_original_ids(rows, "disease_id", "original_subject", diseases)
        rows = _with_original_ids(rows, "symptom_id", "original_object", symptoms)
    rows = rows.drop(columns=["disease_id", "symptom_id", "set_aside"]).assign(
        disease=diseases.names, symptom=symptoms.names
    )
    totals = rows.filter(["disease", "disease_records"]).groupby("disease").first()
    edges, repeats = _distinct_edges(
        rows.drop(columns=list(totals)), [diseases.spellings, symptoms.spellings], table
    )
    set_aside = repeats + [
        SetAside(table.line(row.Index), row.disease, row.symptom, row.set_aside)
        for row in no_edges[[*KINDS, "set_aside"]].itertuples()
    ]
    graph = Graph(
        name=name,
        kind=kind,
        edges=ranked(edges),
        diseases=diseases.concepts.join(totals.rename(columns=lambda _: "records"), on="name"),
        symptoms=symptoms.concepts,
        links=pd.concat([diseases.links, symptoms.links], ignore_index=True),
        provenance=replace(read.provenance(), files=tuple(map(SourceFile.of, inputs))),
    )
    report = ImportReport(
        rows_read=len(every) + read.left_out.total(),
        edges_stored=len(edges),
        set_aside=set_aside,
        left_out=dict((+read.left_out).most_common()),
        unread_columns=unread,
        unmatched_diseases=diseases.unmatched,
        unmatched_symptoms=symptoms.unmatched,
        unknown_prefixes=sorted(diseases.unknown_prefixes | symptoms.unknown_prefixes),
        renamed_diseases=diseases.renamed,
        renamed_symptoms=symptoms.renamed,
    )
    return ImportedGraph(graph, report)


def _with_original_ids(rows: pd.DataFrame, ids: str, slot: str, end: Alignment) -> pd.DataFrame:
    """A concept keeps one ``source_id``. A row that gave it another keeps that on its edge."""
    if (rows[ids] == "").all():
        return rows
    kept = end.names.map(end.concepts.set_index("name")["source_id"])
    others = rows[ids].where((rows[ids] != "") & (rows[ids] != kept))
    if others.isna().all():
        return rows
    return rows.assign(**{slot: rows[slot].fillna(others) if slot in rows else others})


def _as_listed(read: EdgeRows, rows: pd.DataFrame, kind: Kind) -> Alignment | None:
    """For a file that lists its concepts as hkgdb had them."""
    if read.concepts is None or read.links is None:
        return None
    names, concepts = rows[kind], read.concepts[kind]
    fault = f"the {kind} is not in the file of nodes. Export the graph again."
    read.table.refuse(~names.isin(concepts["name"]), fault)
    return Alignment(names, names, concepts, read.links[read.links["kind"] == kind], {}, [], set())


def _distinct_edges(
    rows: pd.DataFrame, spellings: Sequence[pd.Series], table: Table
) -> tuple[pd.DataFrame, list[SetAside]]:
    """One edge per pair. Where synonyms make two rows one pair, the higher score stands."""
    pair, edges = list(KINDS), rows.reset_index(drop=True)
    repeats = edges[[*pair, "importance"]].assign(
        row=rows.index, disease_spelling=spellings[0].array, symptom_spelling=spellings[1].array
    )[edges.duplicated(pair, keep=False)]
    _refuse_contradictions(repeats, table)
    repeats = repeats.sort_values("importance", ascending=False, kind="stable")
    repeats["kept"] = repeats.groupby(pair)["row"].transform("first")
    dropped = repeats[repeats.duplicated(pair)].sort_index()
    set_aside = [
        SetAside(table.line(r.row), r.disease, r.symptom, _repeated(table, r.row, r.kept))
        for r in dropped.itertuples()
    ]
    for column in edges.columns.intersection(_GATHERED):
        edges[column] = _gathered(edges[column], repeats.sort_index())
    return edges.drop(index=dropped.index), set_aside


def _gathered(column: pd.Series, repeats: pd.DataFrame) -> pd.Series:
    """Each cell with its pair's values. Two studies may each find 1/2 patients, so both stay."""
    cells = column.to_numpy(object, na_value="", copy=True)
    for places in repeats.groupby(list(KINDS)).indices.values():
        rows = repeats.index.to_numpy()[places]
        values = [value for cell in cells[rows] for value in cell.split("|") if value]
        distinct = dict.fromkeys((v, v[0].isdigit() and i) for i, v in enumerate(values, 1))
        cells[rows] = "|".join(value for value, _ in distinct)
    return pd.Series(cells, dtype="str").replace("", None)


def _repeated(table: Table, row: int, kept: int) -> str:
    if row == kept:
        return "a synonym on this line"
    return f"the same pair as line {line}" if (line := table.line(kept)) else "the same pair again"


def _refuse_contradictions(repeats: pd.DataFrame, table: Table) -> None:
    same_words = repeats.dropna(subset="importance").groupby([f"{end}_spelling" for end in KINDS])
    first = same_words[["row", "importance"]].transform("first")
    differing = first.index[first["importance"] != repeats.loc[first.index, "importance"]]
    if len(differing):
        earlier, later = first.loc[differing[0]], repeats.loc[differing[0]]
        line = table.line(int(earlier["row"]))
        raise table.error(
            later["row"],
            f"{later['disease']} -> {later['symptom']} has importance {later['importance']} here "
            f"and {earlier['importance']} {f'on line {line}' if line else 'elsewhere'}. Keep one.",
        )
