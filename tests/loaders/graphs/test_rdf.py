"""Reading RDF that other tools have saved again, and RDF that is damaged."""

import bz2
import gzip
import lzma

import pytest
import rdflib

from hkgdb import InputError, StoreError, export
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.loaders.graphs.rdf import read_rdf
from hkgdb.vocabulary.vocabulary import Vocabulary
from tests.database.graphs import graph_of
from tests.exports.graphs import assert_same_content, full_graph, reference_graph


@pytest.fixture
def turtle(tmp_path):
    return export(full_graph(), tmp_path / "graph.ttl").files[0]


@pytest.mark.parametrize(("suffix", "module"), [(".GZ", gzip), (".bz2", bz2), (".xz", lzma)])
def test_it_may_be_compressed_in_any_way(turtle, suffix, module):
    packed = turtle.with_name(turtle.name + suffix)
    packed.write_bytes(module.compress(turtle.read_bytes()))
    imported = import_graph(packed, "g", "learned", Vocabulary([]))
    assert imported.report.rows_read == len(full_graph().edges)


@pytest.mark.parametrize(
    ("syntax", "suffix"), [("nt", ".nt"), ("xml", ".rdf"), ("json-ld", ".jsonld")]
)
@pytest.mark.filterwarnings("ignore:NTSerializer")
def test_a_copy_saved_by_rdflib_is_the_same_graph(turtle, syntax, suffix):
    # rdflib writes infinity in a way that is not JSON.
    turtle.write_text(turtle.read_text().replace('"INF"', '"0.9"'))
    copy = turtle.with_suffix(suffix)
    rdflib.Graph().parse(turtle).serialize(copy, format=syntax)
    assert_same_content(read_rdf(copy), read_rdf(turtle))


def test_a_copy_saved_on_windows_is_the_same_graph(turtle):
    turtle.write_text(turtle.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert_same_content(read_rdf(turtle), full_graph())


def test_the_caller_names_the_graph(turtle):
    graph = read_rdf(turtle, "mine", "reference")
    assert (graph.name, graph.kind, len(graph.edges)) == ("mine", "reference", 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.123456789012e0", '"NaN"^^xsd:double', "influenza -> fever has no finite importance"),
        ("0.123456789012e0", '"INF"^^xsd:double', "influenza -> fever has no finite importance"),
        ("0.123456789012e0", '"high"', "values of several types"),
        ("0.123456789012e0", '"high"^^xsd:double', "does not fit its datatype"),
        ("0.123456789012e0", "0.1e0, 0.2e0", "several values"),
        ("0.123456789012e0", "0.1 0.2", r"graph.ttl, line \d+: this cannot be read as Turtle"),
        (
            "rdf:object symptom:fever",
            "rdf:object symptom:cough",
            "influenza -> cough is there twice",
        ),
        ("rdf:object symptom:fever", "rdf:object symptom:other", "does not cover"),
        ("rdf:object symptom:fever ;", "", "lacks its symptom"),
        ("hkg:seed 0", 'hkg:seed "x"', "provenance is damaged"),
        ("hkg:LearnedGraph", "owl:Ontology", "no graph written by 'hkgdb export'"),
    ],
)
def test_damage_is_named(turtle, old, new, message):
    turtle.write_text(turtle.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_rdf(turtle)


@pytest.mark.parametrize(
    "before", ["edge/clinic:influenza:fever>", "coverage/clinic:symptom:cough>"]
)
def test_a_file_cut_short_at_a_line_end_is_refused(tmp_path, before):
    (path,) = export(full_graph(), tmp_path / "graph.nt").files
    path.write_text(path.read_text().partition(f"<https://hkgdb.example/{before}")[0])
    with pytest.raises(InputError, match="cut short"):
        read_rdf(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonld", '{"a:b":\n' * 5000 + "1" + "}" * 5000, "nests more than 64"),
        ("a.nt", "<a:a> <a:b> " + "<<( <a:a> <a:b> " * 5000, "nests more than 64"),
        ("a.rdf", '<!DOCTYPE r [<!ENTITY e "a">]><r/>', "declares XML entities"),
        ("a.ttl.gz", "plain text", "cannot be unpacked"),
        ("a.ttl", "", "no graph"),
    ],
    ids=range(5),
)
def test_files_past_the_limits_are_refused_before_parsing(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_rdf(tmp_path / name)


@pytest.mark.parametrize("suffix", [".ttl", ".jsonld", ".rdf"])
def test_brackets_in_a_name_are_not_nesting(tmp_path, suffix):
    graph = graph_of("g", [('"' + "{[<" * 70 + "<!ENTITY <<", "fever", 0.5)])
    assert_same_content(read_rdf(export(graph, tmp_path / f"g{suffix}").files[0]), graph)


def test_a_later_format_is_refused(turtle):
    turtle.write_text(turtle.read_text().replace("hkg:formatVersion 1", "hkg:formatVersion 2"))
    with pytest.raises(StoreError, match="Upgrade"):
        read_rdf(turtle)


def test_of_several_graphs_one_must_be_named(tmp_path):
    graphs = [full_graph(), reference_graph()]
    (path,) = export(graphs, tmp_path / "both.ttl").files
    with pytest.raises(InputError, match="Name one of clinic, textbook"):
        read_rdf(path, "other")
    assert_same_content(read_rdf(path, "textbook"), graphs[1])
    export(graphs, path, view="direct")
    with pytest.raises(InputError, match="--view associations"):
        read_rdf(path, "textbook")
