"""The graphs that people have, in the forms in which they are published. All are made up."""

import bz2
import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hkgdb import InputError, NotFoundError, export
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.vocabulary.packaged import packaged_vocabulary

CASES = Path(__file__).with_name("cases")
ASTHMA, COUGH, FEVER, RASH = "MONDO:0004979", "HP:0012735", "HP:0001945", "HP:0000988"
HAS = "biolink:has_phenotype"
NODES = [
    {"id": ASTHMA, "name": "Asthma", "category": ["biolink:Disease", "biolink:NamedThing"]},
    {"id": "MONDO:0005393", "name": "gout", "category": ["biolink:Disease"]},
    {"id": COUGH, "name": "Cough", "category": ["biolink:PhenotypicFeature"]},
    {"id": "HGNC:1", "name": '"A1" gene', "category": ["biolink:Gene"]},
]
EDGES = [
    {"subject": ASTHMA, "predicate": HAS, "object": COUGH, "publications": ["PMID:1", "PMID:2"]},
    {"subject": FEVER, "predicate": "biolink:phenotype_of", "object": ASTHMA, "negated": False},
    {"subject": ASTHMA, "predicate": HAS, "object": RASH, "negated": True},
    {"subject": ASTHMA, "predicate": HAS, "object": RASH, "frequency_qualifier": "HP:0040285"},
    {"subject": ASTHMA, "predicate": HAS, "object": RASH, "has_count": 0, "has_total": 9},
    {"subject": "HGNC:1", "predicate": HAS, "object": COUGH},
    {"subject": ASTHMA, "predicate": "biolink:subclass_of", "object": "MONDO:0000001"},
]
BOTH = [["asthma", "cough"], ["asthma", "fever"]]


def imported(path, **options):
    found = import_graph(path, "g", "reference", packaged_vocabulary(), **options)
    report = found.report
    assert report.edges_stored == len(found.graph.edges)
    others = len(report.set_aside) + sum(report.left_out.values())
    assert report.rows_read == report.edges_stored + others
    return found


def pairs(found):
    return sorted(found.graph.edges[["disease", "symptom"]].to_numpy().tolist())


@pytest.fixture
def read(tmp_path):
    def run(name, text, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return imported(tmp_path / name, **options)

    return run


def tsv(rows):
    columns = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[row.get(key, "") for key in columns] for row in rows]
    lines = [["|".join(c) if isinstance(c, list) else str(c) for c in row] for row in cells]
    return "".join("\t".join(line) + "\n" for line in [columns, *lines])


@pytest.fixture
def folder(tmp_path):
    """The same KGX graph in each of its forms."""
    for suffix, text in (("tsv", tsv), ("jsonl", lambda rows: "\n".join(map(json.dumps, rows)))):
        (tmp_path / suffix).mkdir()
        for part, rows in (("nodes", NODES), ("edges", EDGES)):
            (tmp_path / suffix / f"kg_{part}.{suffix}").write_text(text(rows))
            (tmp_path / f"{part}.{suffix}.gz").write_bytes(gzip.compress(text(rows).encode()))
        for packing in ("zip", "gztar", "tar"):
            shutil.make_archive(tmp_path / suffix, packing, tmp_path, suffix)
    (tmp_path / "kg.json").write_text(json.dumps({"nodes": NODES, "edges": EDGES}))
    return tmp_path


@pytest.mark.parametrize(
    "name",
    [
        *("tsv", "tsv/kg_edges.tsv", "tsv/kg_nodes.tsv", "tsv/kg.kgx", "edges.tsv.gz", "tsv.zip"),
        *("tsv.tar.gz", "jsonl", "jsonl/kg_edges.jsonl", "nodes.jsonl.gz", "jsonl.tar", "kg.json"),
    ],
)
def test_kgx_in_every_form(folder, name):
    found = imported(folder / name)
    assert pairs(found) == BOTH
    assert found.graph.diseases[["source_name", "source_id"]].to_numpy().tolist() == [
        ["Asthma", ASTHMA]
    ]
    assert found.graph.edges.publications[0] == "PMID:1|PMID:2"
    assert [row.reason for row in found.report.set_aside] == [
        "the disease does not have this phenotype"
    ] * 3
    assert found.report.left_out == {
        "the predicate is biolink:subclass_of": 1,
        "the subject is no disease": 1,
    }


def test_kgx_edges_alone_go_by_their_ids(folder):
    (folder / "tsv" / "kg_nodes.tsv").unlink()
    assert pairs(imported(folder / "tsv" / "kg_edges.tsv")) == BOTH


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("edges.jsonl", '{"subject": "a"}\n\n[1', "line 3: this is not the JSON of a graph"),
        (
            "edges.jsonl",
            '{"subject": "a", "predicate": "has_phenotype"}',
            "line 1: object is empty",
        ),
        ("edges.jsonl", "", "no edges"),
        ("edges.tsv", tsv(EDGES[-1:]), "predicates are biolink:subclass_of.*--predicate"),
        ("edges.tsv", tsv(EDGES[-2:]), "no edges"),
        ("edges.tsv", tsv([EDGES[0] | {"negated": "perhaps"}]), "line 2: negated must be one of"),
        ("kg.tar", "no archive", "cannot be unpacked"),
        ("kg.json", '{"nodes": 1}', "not the JSON of a graph"),
    ],
)
def test_bad_kgx_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_a_folder_of_two_graphs_is_refused(folder):
    with pytest.raises(InputError, match=r"holds edges\.jsonl\.gz, edges\.tsv\.gz"):
        imported(folder)


@pytest.mark.parametrize("stem", ["rdf:", "biolink:", "oban:association_has_"])
def test_other_tools_biolink_rdf(read, stem):
    s, p, o = (stem + part for part in ("subject", "predicate", "object"))
    found = read(
        "kg.ttl",
        f"""PREFIX biolink: <https://w3id.org/biolink/vocab/> PREFIX oban: <http://purl.org/oban/>
        PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
        PREFIX obo: <http://purl.obolibrary.org/obo/>
        obo:MONDO_0004979 a biolink:Disease ; biolink:name "Asthma" ;
            biolink:has_phenotype obo:HP_0012735, obo:HP_0000988 ; obo:RO_0002452 obo:HP_0001945 ;
            biolink:subclass_of obo:MONDO_0000001 .
        <urn:gene:1> biolink:category biolink:Gene ; biolink:has_phenotype obo:HP_0012735 .
        <urn:uuid:1> {s} obo:MONDO_0004979 ; {p} biolink:has_phenotype ; {o} obo:HP_0012735 ;
            biolink:frequency_qualifier obo:HP_0040281 ; biolink:adjusted_p_value 1e-3 .
        [] {s} obo:MONDO_0004979 ; {p} biolink:has_phenotype ; {o} obo:HP_0000988 ;
            biolink:negated true .
        [] {s} obo:CHEBI_1 ; {p} biolink:treats ; {o} obo:MONDO_0004979 .""",
    )
    assert pairs(found) == BOTH
    cough = found.graph.edges[["id", "frequency", "q_value"]].iloc[0]
    assert cough.tolist() == ["urn:uuid:1", "HP:0040281", 0.001]
    assert [row.symptom for row in found.report.set_aside] == [RASH]
    assert found.report.left_out == {
        "the predicate is biolink:treats": 1,
        "the predicate is biolink:subclass_of": 1,
        "the subject is no disease": 1,
    }


def test_primekg(read):
    assert pairs(imported(CASES / "primekg.csv")) == BOTH[:1]
    asthma, cough = "1,4979,disease,asthma,MONDO", "2,12735,effect/phenotype,Cough,HPO"
    fever, group = "3,1945.0,effect/phenotype,Fever,HPO", "4,11_12,disease,zork group,MONDO_grouped"
    rows = [("positive", cough, asthma), ("positive", fever, group), ("negative", asthma, fever)]
    text = "".join(f"disease_phenotype_{sign},,{x},{y}\n" for sign, x, y in rows)
    found = read("kg.csv", (CASES / "primekg.csv").read_text() + text)
    assert pairs(found) == [["asthma", "cough"], ["zork group", "fever"]]
    assert found.graph.diseases.source_id.fillna("").tolist() == [ASTHMA, ""]
    assert found.report.left_out == {
        "the predicate is disease_phenotype_negative": 1,
        "the same edge in the other direction": 1,
    }


def test_hetionets_table_takes_its_names_from_the_nodes_beside_it(read, tmp_path):
    alone = imported(CASES / "hetionet-edges.sif").graph
    assert (alone.diseases.name[0], alone.symptoms.source_id[0]) == ("asthma", "MESH:D003371")
    (tmp_path / "v1-nodes.tsv").write_text("id\tname\tkind\nSymptom::D003371\tCough\tSymptom\n")
    found = read(
        "v1-edges.sif", (CASES / "hetionet-edges.sif").read_text() + "Gene::1\tGiG\tGene::2\n"
    )
    assert (pairs(found), found.report.left_out) == (BOTH[:1], {"the predicate is GiG": 1})


def test_hetionets_json(tmp_path):
    asthma = ["Disease", "DOID:2841"]
    graph = {
        "metanode_kinds": ["Disease", "Gene", "Symptom"],
        "nodes": [{"kind": "Symptom", "identifier": "D003371", "name": "Cough", "data": {}}],
        "edges": [
            {"source_id": asthma, "target_id": ["Symptom", "D003371"], "kind": "presents"},
            {"source_id": asthma, "target_id": ["Gene", 7], "kind": "associates"},
        ],
    }
    (path := tmp_path / "hetionet.json.bz2").write_bytes(bz2.compress(json.dumps(graph).encode()))
    assert pairs(imported(path)) == BOTH[:1]


def test_any_table_with_its_columns_and_predicate_named(read):
    text = "Dx,Link,Finding,disease,Note\nasthma,shows,cough,lung,x\nasthma,mimics,gout,lung,y\n"
    columns = {"disease": "dx", "symptom": "Finding", "predicate": "Link"}
    found = read("t.csv", text, columns=columns, predicates=["Shows"])
    assert (pairs(found), found.report.left_out) == (BOTH[:1], {"the predicate is mimics": 1})
    assert found.report.unread_columns == ["disease", "Note"]
    with pytest.raises(InputError, match=r"predicates are (shows, mimics|mimics, shows)"):
        read("t.csv", text, columns=columns)
    with pytest.raises(InputError, match="no column named Diagnosis"):
        read("t.csv", text, columns=columns | {"disease": "Diagnosis"})
    with pytest.raises(InputError, match="no column named predicate"):
        read("t.csv", text, columns={"symptom": "Finding"}, predicates=["shows"])
    with pytest.raises(NotFoundError, match="Did you mean 'symptom'"):
        read("t.csv", text, columns={"symptoms": "Finding"})


def test_columns_of_ids_are_enough(read):
    columns = {"disease_id": "from", "symptom_id": "to"}
    assert pairs(read("t.csv", f"from,to\n{ASTHMA},{COUGH}\n", columns=columns)) == BOTH[:1]


def test_a_negated_row_is_no_edge():
    found = imported(CASES / "negated.csv")
    assert (pairs(found), [row.line for row in found.report.set_aside]) == (BOTH[:1], [3])


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("Is Negated", "0", "1"),
        ("excluded", "no", "Yes"),
        ("qualifier", "mild", "NOT"),
        ("polarity", "positive", "negative"),
        ("assertion", "present", "absent"),
        ("assertion", "affirmed", "Ruled out"),
        ("assertion", "", "family"),
        ("assertion", "present", "Possible"),
        ("assertion", "present", "hypothetical"),
        ("assertion", "present", "historical"),
        ("assertion", "present", "associated_with_someone_else"),
        ("present", "sometimes", "unknown"),
        ("polarity,assertion", "1,present", "1,family"),
        ("present,polarity", "yes,1", "yes,-1"),
        ("present", "TRUE", "FALSE"),
        ("present", "1.0", "0.0"),
        ("qualifier", "severe", "negated"),
        ("frequency", "10/20", "0/5"),
        ("frequency", "0.05", "0"),
        ("frequency", "10 %", "0 %"),
        ("frequency", "Frequent", "Excluded"),
    ],
)
def test_nor_is_a_row_that_is_negated_in_other_words(read, column, yes, no):
    text = f"disease,symptom,{column}\nasthma,cough,{yes}\nasthma,rash,{no}\n"
    assert pairs(read("t.csv", text)) == BOTH[:1]


def test_an_id_counts_in_whichever_column_has_it(read):
    text = f"disease,symptom,disease_id,doid\nwheezy chest,cough,,{ASTHMA}\n"
    assert pairs(read("t.csv", text)) == BOTH[:1]


def test_a_column_of_numbers_that_are_none_is_listed_and_not_read(read):
    found = read("t.csv", "disease,symptom,p_value,q_value\nasthma,cough,<0.001,0.01\n")
    assert (found.report.unread_columns, found.graph.edges.q_value[0]) == (["p_value"], 0.01)


def test_counts_are_whole_however_they_were_saved(read):
    text = "disease,symptom,has_count,has_total\nasthma,cough,12.0,1.200\n"
    found = read("t.csv", text)
    assert (found.graph.edges.cooccurrences.dtype, found.report.unread_columns) == (
        "Int64",
        ["has_total"],
    )


def test_ids_come_out_as_they_went_in(tmp_path):
    written = export(imported(CASES / "ids.csv").graph, tmp_path / "g.kgx")
    ours = pd.read_csv(written.files[1], sep="\t")[["subject", "object"]]
    theirs = pd.read_csv(CASES / "ids.csv")[["disease_id", "symptom_id"]]
    assert sorted(ours.to_numpy().tolist()) == sorted(theirs.to_numpy().tolist())


def test_an_old_id_is_its_concept():
    assert ["asthma", "headache"] in pairs(imported(CASES / "old_ids.csv"))


def test_hpos_annotations_keep_frequency_onset_and_evidence(read):
    found = read(
        "phenotype.hpoa",
        "#version: 2025-01-16\n"
        "database_id\tdisease_name\tqualifier\thpo_id\tevidence\tonset\tfrequency\taspect\n"
        f"OMIM:1\tA\t\t{COUGH}\tPCS\tHP:0003577\t10/20\tP\nOMIM:1\tA\tNOT\tHP:2\tTAS\t\t\tP\n"
        "OMIM:1\tA\t\tHP:3\tPCS\t\t0/5\tP\nOMIM:1\tA\t\tHP:4\tPCS\t\t\tI\n",
    )
    kept = found.graph.edges[["symptom", "frequency", "onset", "evidence"]]
    assert kept.to_numpy().tolist() == [["cough", "10/20", "HP:0003577", "PCS"]]
    reasons = [(row.line, row.reason.split()[0]) for row in found.report.set_aside]
    assert reasons == [(4, "the"), (5, "the"), (6, "inheritance,")]
