"""Each syntax, as two parsers that share no code with the writers read it."""

import gzip
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from hkgdb import InputError, NotFoundError, export
from hkgdb.exports import resources
from hkgdb.exports.rdf import SCHEMA_FOLDER
from hkgdb.exports.topics import write_topic_rdf
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.loaders.graphs.rdf import read_rdf
from hkgdb.vocabulary.packaged import packaged_vocabulary
from hkgdb.vocabulary.rdf_terms import NAMESPACES
from tests.cohorts.taxonomy.planted import small_topic_set
from tests.database.graphs import graph_of, links_of, random_graph
from tests.exports.graphs import (
    AWKWARD_NAMES,
    PROVENANCE,
    SUFFIXES,
    assert_same_content,
    awkward_graph,
    combined_graph,
    full_graph,
    reference_graph,
)

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

HKG = rdflib.Namespace(NAMESPACES["hkg"])
SCORES = """SELECT ?disease ?symptom ?score ?source WHERE {
    ?edge rdf:subject/rdfs:label ?disease ; rdf:object/rdfs:label ?symptom ;
        hkg:importance ?score ; biolink:primary_knowledge_source/dcterms:title ?source }"""


@pytest.fixture
def written(tmp_path):
    def write(graphs, suffix=".ttl", **options):
        return export(graphs, tmp_path / f"graph{suffix}", **options).files[0]

    return write


def in_rdflib(path):
    return rdflib.Dataset(default_union=True).parse(path).store


def rdflib_union(path):
    union = rdflib.Graph()
    union += (triple for triple, _ in in_rdflib(path).triples((None, None, None)))
    return union


def ask(path, query):
    store = ox.Store()
    store.load(path=path)
    rows = store.query(query, prefixes=NAMESPACES, use_default_graph_as_union=path.suffix == ".nq")
    return sorted(tuple(value and value.value for value in row) for row in rows)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_syntax_holds_the_same_triples_for_both_parsers(written, suffix):
    graphs = [full_graph(), reference_graph()]
    path, plain = written(graphs, suffix, view="both"), written(graphs, ".nt", view="both")
    assert {q.triple for q in ox.parse(path=path)} == {q.triple for q in ox.parse(path=plain)}
    assert set(rdflib_union(path)) == set(rdflib_union(plain))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("make", [full_graph, awkward_graph])
def test_sparql_gives_back_every_edge_with_its_exact_score_and_source(written, suffix, make):
    graph = make()
    rows = rdflib_union(written(graph, suffix)).query(SCORES, initNs=NAMESPACES)
    found = {(str(d), str(s), score.toPython(), str(source)) for d, s, score, source in rows}
    expected = {(*edge[:3], graph.name) for edge in graph.edges.itertuples(index=False)}
    assert len(found) == len(expected)
    assert all({"\x07", "\r"} & set(edge[0]) and suffix == ".rdf" for edge in expected - found)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".nt.gz"])
@pytest.mark.parametrize(
    "make", [full_graph, awkward_graph, reference_graph, lambda: graph_of("empty", [])]
)
def test_our_rdf_reads_back_as_the_same_graph_and_the_same_bytes(written, suffix, make):
    graph = make()
    path = written(graph, suffix)
    before, found = path.read_bytes(), read_rdf(path)
    assert_same_content(found, graph)
    assert written(found, suffix).read_bytes() == before


@given(
    name=st.text(min_size=1).filter(str.strip),
    score=st.floats(allow_nan=False, allow_infinity=False),
    suffix=st.sampled_from(SUFFIXES),
)
def test_any_name_and_score_survive(written, name, score, suffix):
    graph = graph_of(name, [(name, name, score)])
    assert_same_content(read_rdf(written(graph, suffix)), graph)


def test_each_name_and_kind_has_its_own_iri(written):
    path = written(awkward_graph())
    concepts = ask(path, "SELECT DISTINCT ?concept { ?coverage hkg:concept ?concept }")
    assert len(concepts) == 2 * len(AWKWARD_NAMES)
    assert {f"https://hkgdb.example/{kind}/anemia" for kind in ("disease", "symptom")} < {
        iri for (iri,) in concepts
    }


def test_xml_stays_well_formed_with_a_control_character(written):
    texts = {element.text for element in ElementTree.parse(written(awkward_graph(), ".rdf")).iter()}
    assert "bell%07 5%2541" in texts


def test_numpy_scalars_are_numbers(written):
    graph = graph_of("g", [("flu", "fever", 0.5)], provenance=replace(PROVENANCE, seed=np.int64(7)))
    edges = graph.edges.assign(
        single=np.float32(0.1), boxed=np.array([np.int64(3)], object), cooccurrences=40.0
    )
    triples = rdflib_union(written(replace(graph, edges=edges)))
    values = {p.fragment: o.toPython() for _, p, o in triples}
    found = [values[name] for name in ("single", "boxed", "cooccurrences", "seed")]
    assert found == [float(np.float32(0.1)), 3, 40, 7]
    assert list(map(type, found)) == [float, int, int, int]


def test_the_order_of_concepts_columns_and_graphs_does_not_change_the_bytes(written):
    graph, reference = full_graph(), reference_graph()
    before = written([graph, reference], ".trig.gz").read_bytes()
    turned = replace(
        graph,
        edges=graph.edges.iloc[:, ::-1],
        diseases=graph.diseases[::-1],
        links=graph.links[::-1],
    )
    assert written([reference, turned], ".trig.gz").read_bytes() == before
    assert gzip.decompress(before).startswith(b"@prefix")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_batches_join_up(written, suffix, monkeypatch):
    monkeypatch.setattr(resources, "_ROWS_AT_A_TIME", 7)
    graph = random_graph("g", 1, diseases=9, symptoms=9)
    assert_same_content(read_rdf(written(graph, suffix, view="both")), graph)


@pytest.mark.parametrize("suffix", [".trig", ".nq"])
def test_each_graph_is_a_named_graph_with_its_own_score(written, suffix):
    graphs = [graph_of("a", [("flu", "fever", 0.9)]), graph_of("b", [("Flu", "fever", 0.2)])]
    path = written(graphs, suffix)
    assert ask(path, "SELECT ?g ?score { GRAPH ?g { ?edge hkg:importance ?score } }") == [
        ("https://hkgdb.example/graph/a", "0.9"),
        ("https://hkgdb.example/graph/b", "0.2"),
    ]
    assert_same_content(read_rdf(path, "b"), graphs[1])


def test_provenance_leads_from_an_edge_to_the_files(written):
    query = """SELECT DISTINCT ?model ?dataset ?file ?sum {
        ?edge rdf:subject [] ; prov:wasGeneratedBy [ hkg:model ?model ; prov:used ?records ] .
        ?records dcterms:title ?dataset ;
            prov:wasDerivedFrom [ dcterms:title ?file ; schema:sha256 ?sum ] }"""
    assert ask(written(full_graph()), query) == [
        ("noisy_or", "ed", f"{letter}.csv", letter * 64) for letter in "ab"
    ]


def test_a_combined_graphs_edges_keep_each_sources_score(written):
    query = """SELECT ?symptom ?source ?score ?gap {
        ?graph prov:wasDerivedFrom [ dcterms:title ?source ; hkg:importanceProperty ?scored ] .
        ?edge ?scored ?score ; rdf:object/rdfs:label ?symptom ; hkg:disagreement ?gap }"""
    path = written(combined_graph(), all_edges=True)
    assert ask(path, query) == [("fever", "east", "0.5", "0.25"), ("fever", "west", "0.25", "0.25")]
    graph = import_graph(path, "pooled", "learned", packaged_vocabulary()).graph
    assert_same_content(graph, combined_graph())


@pytest.mark.parametrize("prefix", ["mesh", "umls"])
def test_an_export_joins_mondos_own_mappings(written, shared_data, prefix):
    path = shared_data / "ontologies" / f"mondo_exactmatch_{prefix}.sssom.tsv.gz"
    text = gzip.decompress(path.read_bytes()).decode()
    namespace = re.search(rf"(?i)#\s+{prefix}: (\S+)", text)[1]
    local = re.search(rf"(?i)MONDO:0004979\t.*\t{prefix}:(\w+)", text)[1]
    links = links_of(("disease", "asthma", f"{prefix.upper()}:{local}"))
    path = written(graph_of("g", [("asthma", "cough")], links=links))
    assert ask(path, "SELECT ?term { [] skos:exactMatch ?term }") == [(namespace + local,)]


@pytest.mark.parametrize(
    ("kind", "provenance", "expected"),
    [
        ("learned", PROVENANCE, ("statistical_association", "data_analysis_pipeline", None)),
        ("reference", PROVENANCE, ("not_provided", "not_provided", None)),
        (
            "reference",
            replace(PROVENANCE, model_labelled=True),
            ("prediction", "computational_model", "Model-labelled"),
        ),
        (
            "learned",
            replace(PROVENANCE, dataset=replace(PROVENANCE.dataset, simulated=True)),
            ("statistical_association", "data_analysis_pipeline", "Simulated"),
        ),
    ],
)
def test_an_edge_says_how_it_is_known(written, kind, provenance, expected):
    path = written(graph_of("g", [("flu", "fever")], kind, provenance=provenance))
    query = """SELECT ?level ?agent (STRBEFORE(?caveat, ":") AS ?word) {
        [] biolink:knowledge_level ?level ; biolink:agent_type ?agent ;
            biolink:primary_knowledge_source ?graph . OPTIONAL { ?graph rdfs:comment ?caveat } }"""
    assert ask(path, query) == [expected]


def test_the_direct_view_has_plain_triples_only(written):
    graph = reference_graph()
    path = written(graph, view="direct")
    query = "SELECT ?d ?s { [] rdfs:label ?d ; schema:signOrSymptom/rdfs:label ?s }"
    assert ask(path, query) == sorted(zip(graph.edges.disease, graph.edges.symptom, strict=True))
    assert ask(path, "SELECT ?edge { ?edge rdf:subject [] }") == []
    assert_same_content(read_rdf(path), graph)


def test_a_link_with_an_unknown_prefix_is_reported_and_gets_no_namespace(written, caplog):
    links = links_of(("symptom", "fever", "HPO:0001945"), ("symptom", "fever", "SYMP:0000613"))
    path = written(graph_of("g", [("flu", "fever", 0.5)], links=links))
    assert ask(path, "SELECT ?term { [] skos:exactMatch ?term }") == [
        ("http://purl.obolibrary.org/obo/SYMP_0000613",)
    ]
    assert "HPO:0001945" in caplog.text
    assert "HPO" not in path.read_text()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("base", ["https://kg.example.org/a&b", "urn:example:", "http://é.test/#"])
def test_the_base_iri_moves_the_data_but_not_our_terms(written, suffix, base):
    path = written(full_graph(), suffix, base_iri=base)
    assert all(quad.subject.value.startswith(base) for quad in ox.parse(path=path))
    assert_same_content(read_rdf(path), full_graph())


@pytest.mark.parametrize("base", ["kg/mine", "https://example.org/a b", "https://x.test/> . <a"])
def test_a_base_that_is_no_iri_is_refused(written, base):
    with pytest.raises(InputError, match="not an absolute IRI"):
        written(full_graph(), base_iri=base)


def test_unknown_options_are_refused(written):
    for option in ("view", "small_counts", "format"):
        with pytest.raises(NotFoundError, match="'other'"):
            written(full_graph(), **{option: "other"})


def conforms(triples):
    shapes = rdflib.Graph().parse(SCHEMA_FOLDER / "hkgdb-shapes.ttl")
    return pyshacl.validate(triples, shacl_graph=shapes)[::2]


@pytest.mark.parametrize(("suffix", "view"), [(".ttl", "both"), (".rdf", "direct")])
def test_exports_pass_the_shapes(written, suffix, view):
    graphs = [full_graph(), awkward_graph(), reference_graph()]
    passed, report = conforms(rdflib_union(written(graphs, suffix, view=view, top_k=5)))
    assert passed, report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.123456789012e0", '"0.12"'),
        ("rdf:object symptom:fever", "rdf:object disease:gout"),
        ('biolink:agent_type "data_analysis_pipeline" ;', ""),
        ("hkg:pValue 0.04e0", "hkg:pValue 4e0"),
    ],
)
def test_the_shapes_catch_a_damaged_export(written, old, new):
    text = written(full_graph()).read_text()
    assert not conforms(rdflib.Graph().parse(data=text.replace(old, new)))[0]


def test_the_owl_vocabulary_defines_every_term_that_we_use(written):
    graphs = [full_graph(), awkward_graph(), reference_graph(), combined_graph()]
    path = written(graphs, ".rdf", top_k=5, all_edges=True, schema=True)
    write_topic_rdf(small_topic_set(), topics := path.with_name("topics.nt"), "ntriples", "urn:x:")
    triples = [*rdflib_union(path), *rdflib_union(topics)]
    nodes = {getattr(n, "datatype", n) for triple in triples for n in triple}
    used = {node for node in nodes if node and node in HKG}
    vocabulary = rdflib.Graph().parse(path.with_name("hkgdb-terms.ttl"))
    defined = {subject for subject in vocabulary.subjects(rdflib.RDFS.comment) if subject in HKG}
    assert used - {HKG[""]} == defined - {HKG.Graph}
