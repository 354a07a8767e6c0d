"""Every command runs on a private clinic, and all that it writes or prints is searched."""

import io
import os
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import typer

import hkgdb
from hkgdb.cli.app import application, main
from hkgdb.cohorts.judging.store import Assessment
from tests.privacy import planted
from tests.privacy.planted import COUNTS, PATIENT_ID, RARE_DISEASE, SIZES, SMALL, WORDS
from tests.web_server import serving

MODELS = ("noisy_or", "frequency", "naive_bayes", "pooled_noisy_or")
LEAST = "--min-disease-records 10"

# What goes to out/ is made to be shared, and what goes to own/ is about patients, for its owner.
GRAPH_COMMANDS = [
    "ingest in/mentions.csv --dataset clinic",
    *(f"learn --dataset clinic --model {m} --name {m} {LEAST} --out out/{m}.csv" for m in MODELS),
    *(f"load --graph {model}" for model in MODELS),
    "load --reference known --file in/known.csv",
    *(f"export --graph {model} --all-edges --out out/{model}.graphml" for model in MODELS),
    *(
        f"export --graph noisy_or --all-edges --out out/graph.{suffix}"
        for suffix in ("nt", "jsonld", "rdf", "trig", "nq", "kgx", "tsv", "parquet")
    ),
    "export --graph frequency --schema --view both --out out/graph.ttl",
    "export --graph frequency --small-counts keep --out own/whole.csv",
    "export --graph noisy_or --top-k 2 --out out/site.ttl",
    "diff noisy_or frequency --out out/changes.csv",
    "combine noisy_or out/site.ttl --name combined",
    "load --graph combined",
    "export --graph combined --all-edges --out out/combined.csv",
    "evaluate --graph frequency --reference known --by-disease --curve --edges",
    f"study --dataset clinic --reference known --model noisy_or {LEAST} --out out/study",
    "simulate --graph frequency --records 300 --out out/simulated.csv",
    "load --reference truth_sim",
    "export --graph truth_sim --out out/truth.csv",
    "diagnose cough --graph noisy_or",
    "query --cypher 'MATCH (node)-[link]-() RETURN properties(node), keys(link)' --json",
    "list --json",
    "vocabulary export --out out/vocabulary.csv",
    "ontology import in/terms.obo",
    "ontology link --review out/review.sssom.tsv",
    "ontology export --out out/links.sssom.tsv",
    "ontology export --graph frequency --out out/graph.sssom.tsv",
    "db guide --out out/guide --jar",
    "fetch symp --mirror {mirror} --out out/fetched",
]
COHORT_COMMANDS = [
    "extract in/notes.csv --out own/mentions.csv --html own/mentions.html",
    "cohort simulate --patients 300 --out out/sim",
    "cohort index in/notes.csv --index clinic",
    "cohort index out/sim/documents.csv --index clinic",
    "cohort select asthma --index clinic --out own/asthma.csv",
    "cohort grid --index clinic --topics in/topics.csv --top 30 --out own/runs",
    "cohort pool --run own/runs --out own/pool.csv",
    "cohort judge --index clinic --export own/qrels.txt --verdicts own/verdicts.csv"
    " --agreement own/agreement.csv",
    "cohort score --qrels out/sim/qrels.txt --run own/runs --out own/scores.csv",
    "cohort taxonomy show --out out/taxonomy.csv",
    "cohort taxonomy tag --topics in/topics.csv --out own/features.csv",
    "cohort taxonomy sheets --topics in/topics.csv --rater a --rater b --out own/sheets",
    "cohort taxonomy agreement in/a.csv in/b.csv --scores own/scores.csv --out out/rated",
    "cohort model --scores own/scores.csv --features own/features.csv --out out/model",
    "cohort taxonomy load --topics in/topics.csv --features own/features.csv"
    " --scores own/scores.csv",
    "cohort taxonomy export --out out/topics.ttl",
]
# These write to the workspace or the screen alone.
NO_FILES = """
cohort recommend, cohort search, cohort taxonomy drop, db browser, db credentials,
db reset-password, db start, db status, db stop, drop, ontology drop, ontology list,
vocabulary extend, vocabulary replace, vocabulary reset, vocabulary show
"""
WRITING_OPTIONS = {"--out", "--html", "--export", "--verdicts", "--agreement", "--review", "--jar"}


@dataclass
class Sweep:
    folder: Path
    printed: dict[str, str] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    scores: list[float] = field(default_factory=list)

    def run(self, command):
        screen = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        with redirect_stdout(screen), redirect_stderr(screen), pytest.raises(SystemExit) as ended:
            main(shlex.split(command))
        self.printed[command] = screen.buffer.getvalue().decode()
        if ended.value.code:
            self.failed[command] = self.printed[command]

    def files(self, folder):
        return [path for path in (self.folder / folder).rglob("[!.]*") if path.is_file()]

    @cached_property
    def texts(self):
        """Of each file to share. A figure is searched as its SVG."""
        return {
            str(path.relative_to(self.folder)): pd.read_parquet(path).to_csv()
            if path.suffix == ".parquet"
            else re.sub(r"base64,[\w+/=]+", "", path.read_text(errors="replace"))
            for path in self.files("out")
            if path.suffix not in (".png", ".pdf")
        }


def choose_topics(folder):
    """Three with few relevant patients, and the two with most."""
    sim = folder / "out" / "sim"
    qrels = pd.read_csv(sim / "qrels.txt", sep=" ", names=["topic", "_", "patient", "grade"])
    counts = qrels.query("grade > 0")["topic"].value_counts()
    chosen = [*counts.index[:2], *counts.index[counts.between(3, 10)][:3]]
    topics = pd.read_csv(sim / "topics.csv").query("form == 'A'")
    topics[topics["topic"].isin(chosen)].to_csv(folder / "in" / "topics.csv", index=False)


def rate(folder):
    for sheet in (folder / "own" / "sheets").glob("*.csv"):
        table = pd.read_csv(sheet, dtype=str)
        table = table.assign(**{name: "no" for name in table if table[name].isna().all()})
        table.to_csv(folder / "in" / sheet.name[-5:], index=False)


def judge(folder):
    pool, topics = folder / "own" / "pool.csv", folder / "in" / "topics.csv"
    with hkgdb.cohort.judge(index="clinic", pool=pool, topics=topics, assessor="a"):
        store = Assessment("clinic", "main")
        store.judge("a", store.queue("a", store.progress("a")[0][0])[0][0], 2)


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, module_neo4j):
    sweep = Sweep(folder := tmp_path_factory.mktemp("sweep"))
    (folder / "in").mkdir()
    planted.write_clinic(folder / "in")
    term = "[Term]\nid: SYMP:0000001\nname: fever\n"
    (folder / "in" / "terms.obo").write_text(f"ontology: symp\n\n{term}")
    before = {
        "cohort grid": choose_topics,
        "cohort judge": judge,
        "cohort taxonomy agreement": rate,
    }
    umask = os.umask(0o022)
    with pytest.MonkeyPatch.context() as patch, serving({"/symp.obo": term.encode()}) as (url, _):
        patch.setenv("HKGDB_HOME", str(folder / "workspace"))
        patch.setenv("no_proxy", "127.0.0.1")
        patch.chdir(folder)
        for command in GRAPH_COMMANDS + COHORT_COMMANDS:
            for step in (step for name, step in before.items() if command.startswith(name)):
                step(folder)
            sweep.run(command.replace("{mirror}", f"{url}/"))
        for model in MODELS:
            scores = hkgdb.get_graph(model).edges.set_index(["disease", "symptom"])["importance"]
            sweep.scores += scores[scores.index.isin(SMALL)].tolist()
    os.umask(umask)
    return sweep


def commands(group=None, words=()):
    for name, command in (group or typer.main.get_command(application())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def test_every_command_and_every_option_that_writes_is_in_the_sweep():
    silent = set(re.split(r",\s", NO_FILES.strip()))
    for name, command in commands():
        runs = [run for run in GRAPH_COMMANDS + COHORT_COMMANDS if run.startswith(f"{name} ")]
        assert bool(runs) != (name in silent), f"Add '{name}' to the sweep."
        for option in command.params:
            says = re.match(r"(Also )?write .*(file|table)", option.help or "", re.IGNORECASE)
            if option.opts[0] in WRITING_OPTIONS or says:
                assert any(option.opts[0] in run.split() for run in runs), (name, option.opts)


def test_the_sweep_ran_and_its_files_hold_the_large_groups(sweep):
    assert not sweep.failed, "\n".join(f"{run}: {text}" for run, text in sweep.failed.items())
    assert str(COUNTS["pneumonia"]["nausea"] / SIZES["pneumonia"]) in sweep.texts["out/graph.ttl"]


def test_what_is_about_patients_is_for_its_owner_alone(sweep):
    assert [path.name for path in sweep.files("own") if path.stat().st_mode & 0o077] == []


def test_one_patients_words_are_in_no_shared_file_no_message_and_not_in_neo4j(sweep):
    texts = sweep.texts | sweep.printed
    assert [name for name, text in texts.items() if re.search("(?i)zebulon|quixby", text)] == []
    assert WORDS in (sweep.folder / "own" / "mentions.html").read_text()


def test_no_shared_file_has_a_patients_id_or_one_patients_disease(sweep):
    texts = sweep.texts
    assert [name for name, text in texts.items() if PATIENT_ID in text] == []
    of_the_clinic = {n: t for n, t in texts.items() if not re.search("vocab|sim/|links", n)}
    assert [name for name, text in of_the_clinic.items() if RARE_DISEASE in text] == []


def test_no_number_is_a_small_groups_score_or_fraction(sweep):
    shares = np.array([COUNTS[disease][symptom] / SIZES[disease] for disease, symptom in SMALL])
    secrets = np.concatenate([sweep.scores, shares, 1 - shares])

    def tells(text):
        numbers = np.array(re.findall(r"-?\d\.\d{7,}(?:[eE]-?\d+)?", text), dtype=float)
        return np.isclose(numbers[:, None], secrets, rtol=1e-7, atol=0).any()

    assert len(sweep.scores) >= 3 * len(SMALL)
    assert [name for name, text in sweep.texts.items() if tells(text)] == []


def test_no_table_has_a_row_for_a_small_group(sweep):
    def rows(path):
        table = pd.read_csv(
            path, sep="\t" if path.suffix == ".tsv" else ",", comment="#", dtype=str
        )
        if "status" in table:  # The reference's own edges tell nothing.
            table = table[table["status"].isin(["shared", "extra"]) | table["importance"].notna()]
        return set(table.reindex(columns=["disease", "symptom"]).itertuples(index=False, name=None))

    tables = [path for path in sweep.files("out") if path.suffix in (".csv", ".tsv")]
    assert [path.name for path in tables if rows(path).intersection(SMALL)] == []


def test_no_report_has_the_scores_of_a_topic_with_few_patients(sweep):
    scores, texts = pd.read_csv(sweep.folder / "own" / "scores.csv"), sweep.texts
    few = set(scores.query("relevant <= 10")["topic"])
    others = set(scores["topic"]) - few
    assert few and others
    for name in "model/held_out.csv", "model/figures/scores.svg":
        assert {topic for topic in few | others if topic in texts[f"out/{name}"]} == others
    assert set(re.findall(r"^score:default:(\w+):", texts["out/topics.ttl"], re.M)) == others
    means = pd.read_csv(sweep.folder / "out" / "model" / "runs.csv")["bpref"]
    assert means.equals(means.round(3))
    assert "Left out the scores" in next(v for k, v in sweep.printed.items() if "out/rated" in k)


def shown_counts(sweep):
    """The records of each pair and each concept, from all models' exports together."""
    pairs, concepts = {}, {}
    for model in MODELS:
        network = nx.read_graphml(sweep.folder / "out" / f"{model}.graphml")
        names = dict(network.nodes(data="name"))
        concepts |= {names[node]: n for node, n in network.nodes(data="records") if n}
        pairs |= {(names[d], names[s]): n for d, s, n in network.edges(data="cooccurrences") if n}
    return pd.Series(pairs), pd.Series(concepts)


def test_no_small_count_follows_by_subtraction_even_across_files(sweep):
    pairs, concepts = shown_counts(sweep)
    rest = concepts - pairs.groupby(level=1).sum()
    assert not any(rest.get(symptom) == COUNTS[disease][symptom] for disease, symptom in SMALL)
    assert not rest.between(1, 10).any()
    assert len(planted.visits()) - concepts.reindex(list(SIZES)).sum() > 10


def test_nor_from_the_studys_tables(sweep):
    def table(name):
        return pd.read_csv(sweep.folder / "out" / "study" / "tables" / f"{name}.csv")

    ages = table("medians").query("unit == unit.iloc[0] and age != 'all'")["records"]
    assert len(planted.visits()) - ages.sum() > 10
    assert not ages.between(1, 10).any()
    means = table("diseases").set_index("disease")
    mentions = (means["mean_symptoms"] * means["records"]).round(6)
    assert mentions["influenza"] != sum(COUNTS["influenza"].values())
