"""Freeze a simulated workspace of the installed hkgdb, with its answers, for later ones to open.

Run ``python -m tests.released.freeze`` at each release that changes a stored format, once the
version is set. The tests take every archive beside this file. To try it, name another archive.
"""

import contextlib
import io
import json
import os
import shlex
import sys
import tarfile
import tempfile
from pathlib import Path

import pandas as pd

import hkgdb
from hkgdb.cli import app
from hkgdb.cohorts.judging.store import Assessment
from hkgdb.storage.stores import DATASETS, GRAPHS

FILES = {
    "concepts.csv": "kind,name,synonyms\ndisease,dengue,breakbone fever\n",
    "terms.obo": "ontology: hp\n\n[Term]\nid: HP:0001945\nname: Fever\nis_a: HP:0000118\n\n"
    "[Term]\nid: HP:0000118\nname: Phenotypic abnormality\n",
    "zebra.obo": "ontology: zo\n\n[Term]\nid: ZO:1\nname: zebrosis\n\n"
    '[Term]\nid: ZO:2\nname: striped zebrosis\nsynonym: "banded zebrosis" EXACT []\nis_a: ZO:1\n',
    "results.csv": "note_id,patient_id,visit_id,date,type,text,code,"
    "value,comparator,unit,specimen\n"
    "v1,high,a,2020-01-01,lab,Glucose,loinc:2345-7,12,>,mmol/L,serum\n"
    "v2,low,b,2020-01-01,lab,Glucose,loinc:2345-7,90,,mg/dL,serum\n"
    "v3,low,b,2020-01-01,note,Striped zebrosis with acute cystitis. Takes warfarin.,,,,,\n",
    "spanish.csv": "note_id,patient_id,text\ns1,tagged,Tiene tos.\ns2,other,Sin tos.\n",
    "tags.csv": "note_id,concept,assertion\ns1,cough,affirmed\ns2,cough,negated\n",
    "textbook.csv": "disease,symptom,importance\nacute cystitis,dysuria,0.8\nZO:2,rash,0.5\n",
    "later.csv": "note_id,patient_id,text\nlater1,later,Breakbone fever with a rash.\n",
    "rows.csv": "note_id,patient_id,date,type,text,code,value\n"
    "r1,coded,2020-01-01,diagnosis,Follow-up,icd10:M10.9,\n"
    "r2,denied,2020-01-01,observation,Fever - no,snomed:386661006,\n"
    "r3,feverish,2020-01-01,observation,Fever,snomed:386661006,\n"
    "r4,tested,2020-01-01,lab,C reactive protein 12 mg/L,loinc:1988-5,12\n",
    # Made up, but not marked as simulated: the stores hold it as private.
    "private.csv": "record_id,patient_id,kind,concept\n"
    + "".join(
        f"{visit},P{visit // 2},disease,{'asthma' if visit % 3 else 'influenza'}\n"
        f"{visit},P{visit // 2},symptom,{'cough' if visit % 5 else 'fever'}\n"
        + f"{visit},P{visit // 2},symptom,own wobbliness\n"
        * (visit < 14)
        for visit in range(600)
    ),
}
GRAPH_TABLES = ("edges", "diseases", "symptoms", "links", "comorbidities", "calibration")
SIMULATE = "simulate --dataset sim --records 3000 --patients 300 --diseases 8 --symptoms 15"
STUDY = "study --dataset sim --reference truth_sim --model noisy_or --out study"
MAKING = [
    "vocabulary extend concepts.csv",
    "vocabulary extend zebra.obo --kind disease",
    SIMULATE,
    "learn --dataset sim --model noisy_or",
    STUDY,
    "cohort simulate --out c --patients 120",
    "ingest c/documents.csv --dataset clinic --unit episode",
    "cohort index c/documents.csv --index clinic",
    "cohort index later.csv --index clinic",
    "cohort grid --index clinic --topics c/topics.csv --out runs",
    "cohort score --qrels c/qrels.txt --run runs --out scores.csv",
    "cohort model --scores scores.csv --features c/features.csv --out model --simulated",
    "cohort pool --run runs --size 1 --out pool.csv",
    "load --graph noisy_or_sim",
    "load --reference truth_sim",
    "ontology import terms.obo",
    "ontology link --review review.sssom.tsv",
    "ontology export --out links.sssom.tsv",
    "ingest private.csv --dataset private",
    "learn --dataset private --model frequency",
    "learn --dataset private --model causal_naive_bayes",
    "load --graph causal_naive_bayes_private",
    "cohort index rows.csv --index rows",
    "cohort taxonomy load --topics c/topics.csv --features c/features.csv --scores scores.csv",
    "ingest private.csv --dataset public --public",
    "learn --dataset public --model noisy_or",
    "learn --dataset private --model pooled_noisy_or",
    "combine noisy_or_public pooled_noisy_or_private --name combined",
    "load --graph combined",
    "load --reference textbook --file textbook.csv",
    "cohort index results.csv --index results",
    "cohort select zebrosis --index results --dataset chosen",
    "cohort index spanish.csv --index tagged --mentions tags.csv",
]
QUESTIONS = [
    "list",
    "vocabulary show 'breakbone fever'",
    "ontology list",
    "evaluate --graph noisy_or_sim --reference truth_sim",
    "query strongest_edges --param graph=noisy_or_sim",
    "cohort search 'rheumatoid arthritis' --index clinic --model bm25",
    "cohort search 'breakbone fever' --index clinic --model lm_dirichlet",
    "cohort judge --index clinic --status",
    "cohort recommend 'rheumatoid arthritis on methotrexate'",
    "query topic_features",
    "vocabulary show 'banded zebrosis'",
    "query symptoms --param disease=asthma --param graph=combined",
    "query symptoms --param disease='acute cystitis' --param graph=textbook",
    "cohort select 'glucose > 200 mg/dL' --index results",
    "cohort select 'zebrosis AND warfarin' --index results",
    "cohort select cough --index tagged",
]


def rows_of(records):
    return records.details.assign(
        diseases=[str(row) for row in records.diseases.tolil().rows],
        symptoms=[str(row) for row in records.symptoms.tolil().rows],
    )


def contents():
    """What the stored datasets and graphs hold, through the Python API."""
    graph = hkgdb.get_graph("noisy_or_sim")
    tables = {name: getattr(graph, name) for name in ("edges", "diseases", "calibration")}
    for name, ungrouped in [("sim", False), ("clinic", False), ("clinic", True)]:
        tables[f"{name} {ungrouped}"] = rows_of(hkgdb.get_dataset(name, ungrouped=ungrouped))
    found = {name: table.to_csv(index=False, lineterminator="\n") for name, table in tables.items()}
    for name in GRAPHS.names():
        graph = hkgdb.get_graph(name)
        found[f"graph {name}"] = {table: columns(getattr(graph, table)) for table in GRAPH_TABLES}
    for name in DATASETS.names():
        records = hkgdb.get_dataset(name)
        names = {"disease_names": records.disease_names, "symptom_names": records.symptom_names}
        found[f"dataset {name}"] = columns(rows_of(records)) | {k: [*v] for k, v in names.items()}
    return found


def columns(table):
    """By name, so that a later release may add some."""
    return {
        name: json.loads(table[name].to_json(orient="values", date_format="iso")) for name in table
    }


def run(command):
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
        try:
            app.main(shlex.split(command))
        except SystemExit as ended:
            assert not ended.code, command
    return printed.detach().getvalue()


def make():
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("workspace/neo4j").mkdir(parents=True)
    Path("workspace/neo4j/account.json").write_text('{"format_version":1,"password":"for-tests"}')
    for command in MAKING:
        run(command)
    hkgdb.cohort.judge(index="clinic", pool="pool.csv", topics="c/topics.csv").close()
    store = Assessment("clinic", "main")
    topic = store.progress("first")[0][0]
    for number, (item, _) in enumerate(store.queue("first", topic)[:6]):
        store.judge("first", item, number % 3)
    patient = pd.read_csv("c/documents.csv", dtype=str)["patient_id"].iloc[-1]
    run(f"cohort index --index clinic --remove-patient {patient}")
    run("cohort judge --index clinic --export qrels.txt")
    answers = {question: json.loads(run(f"{question} --json")) for question in QUESTIONS}
    kept = {"answers": answers, "contents": contents(), "qrels": Path("qrels.txt").read_text()}
    Path("expected.json").write_text(json.dumps(kept))


def stores_only(member):
    """Neo4j's settings and logs name this machine's paths. They and the caches are made again."""
    parts = Path(member.name).parts
    if parts[1:3] == ("vocabulary", "compiled"):
        return None
    if parts[1:2] == ("neo4j",) and parts[2:3] not in [(), ("data",), ("account.json",)]:
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    if "dev" in hkgdb.__version__ and not sys.argv[1:]:
        sys.exit(f"{hkgdb.__version__} is no release. Set the version first.")
    beside = Path(__file__).with_name(f"{hkgdb.__version__}.tar.xz")
    archive = Path(sys.argv[1] if sys.argv[1:] else beside).resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["HKGDB_HOME"] = str(Path("workspace").resolve())
        try:
            make()
        finally:
            run("db stop")
        with tarfile.open(archive, "w:xz") as frozen:
            frozen.add("workspace", filter=stores_only)
            frozen.add("expected.json", filter=stores_only)


if __name__ == "__main__":
    main()
