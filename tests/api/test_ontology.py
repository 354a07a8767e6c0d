import re

import pandas as pd
import pyarrow as pa
import pytest
import yaml

import hkgdb
from hkgdb.database.connection import connect

OBO = """
[Term]
id: HP:0000001
name: All

[Term]
id: HP:0001945
name: Fever
is_a: HP:0000001

[Term]
id: HP:9000001
name: Purple toes
is_a: HP:0000001

[Term]
id: HP:9000002
name: =Odd gait
synonym: "wobble" EXACT []

[Term]
id: HP:9000003
name: Odd voice
synonym: "wobble" EXACT []
"""
EDGES = "disease,symptom\nflu,fever\nflu,purple toe\nflu,wobble\nflu,Ménière’s a_b|50%\n"
HEADER = "subject_id\tpredicate_id\tobject_id\n"

pytestmark = pytest.mark.usefixtures("neo4j")


@pytest.fixture
def file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def linked(neo4j, file, tmp_path):
    hkgdb.load(reference="mine", file=file("edges.csv", EDGES))
    hkgdb.ontology.import_(file("hp.obo", OBO))
    return hkgdb.ontology.link(review=tmp_path / "review.sssom.tsv")


def rows(cypher):
    with connect() as db:
        return {tuple(row.values()) for row in db.read(cypher)}


def hpo_links():
    return rows(
        "MATCH (s:Symptom)-[m:MAPS_TO]->(t:Term) WHERE t.id STARTS WITH 'HP:' "
        "RETURN s.name, t.id, m.predicate, m.justification"
    )


def read(path):
    return pd.read_csv(path, sep="\t", comment="#", dtype=str, keep_default_na=False)


def test_a_new_release_takes_the_place_of_the_old(cli, file):
    assert "5 terms, 2 parent links" in cli("ontology", "import", file("hp.obo", OBO)).out
    newer = "[Term]\nid: HP:0001945\nname: Pyrexia\nis_a: HP:2\n[Term]\nid: HP:2\nname: Top\n"
    hkgdb.ontology.import_(file("new.obo", newer))
    assert rows("MATCH (t:Term) RETURN t.name") == {("Pyrexia",), ("Top",)}
    assert rows("MATCH (a:Term)-[:IS_A]->(b:Term) RETURN a.id, b.id") == {("HP:0001945", "HP:2")}
    assert [source["file"] for source in cli("ontology", "list", "--json").json] == ["new.obo"]
    assert cli("ontology", "drop", "HP").code == 0
    assert rows("MATCH (n) WHERE n:Term OR n:Ontology RETURN n.id") == set()


def test_mappings_with_unknown_prefixes_are_reported(file):
    text = HEADER + "HP:1\tskos:exactMatch\tmesh:D1\n" * 2 + "HPO:2\tskos:exactMatch\tSYMP:2\n"
    (_, result) = hkgdb.ontology.import_([file("m.sssom.tsv", text)] * 2)
    assert result.unknown_prefixes == ["HPO"]
    assert result.source.mappings + sum(result.set_aside.values()) == 3
    assert rows("MATCH (a)-[:MATCHES]->(b) RETURN a.id, b.id, count(*)") == {("HP:1", "MESH:D1", 1)}


def test_links_are_justified_and_ambiguity_is_left_open(linked, file):
    expected = {
        ("fever", "HP:0001945", "skos:exactMatch", "semapv:UnspecifiedMatching"),
        ("purple toe", "HP:9000001", "skos:exactMatch", "semapv:LexicalMatching"),
    }
    assert hpo_links() == expected
    assert [(c.concept, c.term) for c in linked.ambiguous] == [
        ("wobble", "HP:9000002"),
        ("wobble", "HP:9000003"),
    ]
    assert hkgdb.ontology.link() == linked
    hkgdb.load("second", file=file("second.csv", "disease,symptom\ngout,Purple toe\n"))
    assert hpo_links() == expected


def test_a_reviewed_file_settles_an_ambiguity(linked, tmp_path):
    review = read(path := tmp_path / "review.sssom.tsv")
    assert review["object_label"][0] == "'=Odd gait"
    review[1:].to_csv(path, sep="\t", index=False)
    hkgdb.ontology.import_(path)
    assert hkgdb.ontology.link().ambiguous == []
    assert {link[1:] for link in hpo_links() if link[0] == "wobble"} == {
        ("HP:9000003", "skos:closeMatch", "semapv:ManualMappingCuration")
    }


def test_edits_and_removals_hold_until_they_are_undone(linked, tmp_path):
    before = {link[:3] for link in hpo_links()}
    hkgdb.ontology.export(original := tmp_path / "links.sssom.tsv", graph="mine")
    (unedited,) = hkgdb.ontology.import_(original)
    assert (unedited.added, unedited.changed, unedited.removed) == (0, 0, 0)

    links = read(original).query("object_id != 'HP:0001945'")
    links.loc[links["object_id"] == "HP:9000001", "predicate_id"] = "skos:broadMatch"
    links.loc[-1] = {"subject_id": "symptom:Ménière’s a%5Fb|50%", "object_id": "HP:0000001"} | {
        "predicate_id": "skos:relatedMatch"
    }
    links.to_csv(edited := tmp_path / "edited.csv", sep=";", index=False, encoding="utf-8-sig")
    (result,) = hkgdb.ontology.import_(edited)
    assert (result.added, result.changed, result.removed) == (1, 1, 1)
    expected = {
        ("purple toe", "HP:9000001", "skos:broadMatch", "semapv:ManualMappingCuration"),
        ("Ménière’s a_b|50%", "HP:0000001", "skos:relatedMatch", "semapv:ManualMappingCuration"),
    }
    assert hpo_links() == expected

    hkgdb.ontology.link()
    hkgdb.load(reference="mine")
    assert hpo_links() == expected
    hkgdb.ontology.export(again := tmp_path / "again.sssom.tsv")
    assert list(read(again).query("predicate_modifier == 'Not'")["object_id"]) == ["HP:0001945"]
    (repeated,) = hkgdb.ontology.import_(again)
    assert (repeated.added, repeated.changed, repeated.removed) == (0, 0, 0)

    hkgdb.ontology.import_(original)
    assert {link[:3] for link in hpo_links()} == before


def test_an_export_is_complete_sssom(linked, tmp_path):
    hkgdb.ontology.export(path := tmp_path / "links.sssom.tsv")
    lines = path.read_text(encoding="utf-8").splitlines()
    header = yaml.safe_load("\n".join(line[1:] for line in lines if line.startswith("#")))
    assert header["mapping_set_id"]
    assert header["license"]
    ids = read(path)[["subject_id", "predicate_id", "object_id", "mapping_justification"]].stack()
    assert set(ids.str.partition(":")[0]) <= header["curie_map"].keys()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("symptom:fever\tskos:exactMatch\tHPO:1", "no prefix that hkgdb knows"),
        ("symptom:fevr\tskos:exactMatch\tHP:1", "neither the vocabulary nor"),
        ("symptom:fever\tsame\tHP:1", "predicate_id must be"),
        ("symptom:cough\tskos:broadMatch\tHP:1", "line 2 says otherwise"),
    ],
)
def test_a_bad_edit_is_named_and_changes_nothing(cli, file, workspace, row, message):
    path = file("e.sssom.tsv", f"{HEADER}symptom:cough\tskos:exactMatch\tHP:1\n{row}\n")
    outcome = cli("ontology", "import", path)
    assert "line 3" in outcome.err
    assert message in outcome.err
    assert not (workspace / "vocabulary/changes.json").exists()


def test_hpo_annotations_align_through_the_links(linked, file):
    annotations = file(
        "phenotype.hpoa",
        "#version: 1\ndatabase_id\tdisease_name\tqualifier\thpo_id\n"
        "ORPHA:536\tSome other name\t\tHP:0001945\nORPHA:536\tSome other name\t\tHP:9000001\n"
        "ORPHA:536\tSome other name\tNOT\tHP:0012735\n",
    )
    report = hkgdb.load(reference="hpoa", file=annotations).report
    assert (report.rows_read, report.edges_stored, len(report.set_aside)) == (3, 2, 1)
    assert rows("MATCH (d)-[:KNOWN_SYMPTOM {graph: 'hpoa'}]->(s) RETURN d.name, s.name") == {
        ("systemic lupus erythematosus", "fever"),
        ("systemic lupus erythematosus", "purple toe"),
    }


@pytest.mark.parametrize(
    "header", ["database_id,disease_name,hpo_id", "disease_id,disease,symptom"]
)
def test_a_bare_id_takes_its_terms_name_once_the_ontology_is_imported(file, header):
    ids = ["HP:9000003", "HP:9000004", "HP:9999999"]
    edges = file("ids.csv", header + "".join(f"\nOMIM:1,rare,{one}" for one in ids))
    symptoms = "MATCH (:Graph {name: 'r'})-[:COVERS]->(s:Symptom) RETURN s.name"
    hkgdb.load(reference="r", file=edges)
    assert rows(symptoms) == {(one,) for one in ids}
    hkgdb.ontology.import_(file("hp.obo", OBO + "\n[Term]\nid: HP:9000004\nname: Pyrexia\n"))
    hkgdb.load(reference="r", file=edges)
    assert rows(symptoms) == {("Odd voice",), ("Pyrexia",), ("HP:9999999",)}  # Not HPO's fever.
    assert ("HP:9000003",) in rows("MATCH ({name: 'Odd voice'})-[:MAPS_TO]->(t) RETURN t.id")


def test_roll_ups_need_no_import(file):
    edges = "disease,symptom\nglioblastoma,productive cough\nrectal cancer,fever\ngout,rash\n"
    hkgdb.load("mine", file=file("edges.csv", edges))
    symptoms = hkgdb.query("roll_up_symptoms", param={"disease": "glioblastoma", "graph": "mine"})
    assert symptoms[["term", "name"]].to_numpy().tolist() == [["HP:0012735", "cough"]]
    cancers = hkgdb.query("roll_up_diseases", param={"term": "MONDO:0004992", "graph": "mine"})
    assert set(cancers["symptom"]) == {"productive cough", "fever"}


def test_the_published_graph_links(cli, shared_data, file):
    """Of each ontology, only the terms that could matter are imported: the rest take a while."""
    hkgdb.load("bidmc_2017", file=shared_data / "graphs/DerivedKnowledgeGraph_final.csv")
    found = rows("MATCH (:Graph)-[:COVERS]->(c) RETURN c.name")
    wanted = {word.lower() for (word,) in found | rows("MATCH (t:Term) RETURN t.id")}
    for name in ("hp.obo.gz", "symp.obo", "doid-2016.obo.gz"):
        text = pa.input_stream(shared_data / "ontologies" / name).read().decode()
        header, *stanzas = text.split("\n\n")
        named = re.compile(r'^(?:id: |name: |synonym: ")([^"\n]+)', re.MULTILINE)
        kept = [one for one in stanzas if wanted.intersection(named.findall(one.lower()))]
        hkgdb.ontology.import_(file(name.removesuffix(".gz"), "\n\n".join([header, *kept])))
    mapped = pa.input_stream(shared_data / "ontologies" / "mondo_exactmatch_umls.sssom.tsv.gz")
    lines = mapped.read().decode().splitlines(keepends=True)
    kept = [x for x in lines if x[:6] != "MONDO:" or wanted.intersection(x.lower().split("\t"))]
    hkgdb.ontology.import_(file("umls.sssom.tsv", "".join(kept)))
    coverage = cli("ontology", "link", "--json").json["coverage"]
    share = {c["kind"]: c["linked"] / c["concepts"] for c in coverage if c["graph"] == "bidmc_2017"}
    assert share["disease"] >= 0.90
    assert share["symptom"] >= 0.75


def test_linking_needs_an_ontology(cli):
    assert "ontology import" in cli("ontology", "link").err
