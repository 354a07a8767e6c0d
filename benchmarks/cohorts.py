"""Indexing and ranking beside Lucene 10, on the same cores and with the same scores.

    python -m benchmarks.cohorts DATA WORK [--documents 1000000] [--only index|search|memory]

DATA holds records/mtsamples and retrieval/. WORK keeps the documents and both indexes. Lucene
needs Maven, and a JDK of version 21 or later in JAVA_HOME or on the path.
"""

import argparse
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import hkgdb
from benchmarks.cohort_collections import sigir2016
from benchmarks.timing import compare, process_cost, seconds
from hkgdb.cohorts.index.catalog import index_folder
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.ranking.choices import AGGREGATES, FORMS, GRID_MODELS, SUBSETS, Run
from hkgdb.cohorts.ranking.grid import plain_ranker, run_topics
from hkgdb.loaders.topics import read_topics

LUCENE = "10.3.1"
RUNS = 3
TOPICS = 56
DOCUMENTS_PER_PATIENT = 63  # As in the paper's collection.
WORDS = (10, 120)
# Lucene makes tokens of these symbols and keeps curly apostrophes. Quotes would need escaping.
SAME_TOKENS = str.maketrans("’‘：", "'' ", '®©™"')
JAVA_FLAGS = (
    "-Xmx4g",
    "-XX:+UseParallelGC",
    "--enable-native-access=ALL-UNNAMED",
    "--add-modules=jdk.incubator.vector",
)
HKGDB = (sys.executable, "-m", "hkgdb", "cohort")


def write_documents(data: Path, path: Path, count: int) -> None:
    """Stretches of the MTSamples notes, given to patients at random. Half count as notes."""
    notes = pd.read_csv(data / "records/mtsamples/mtsamples_unique.csv.gz")["text"].dropna()
    words = " ".join(notes).translate(SAME_TOKENS).split()
    text, starts = " ".join(words), np.cumsum([0, *(len(word) + 1 for word in words)]).tolist()
    random = np.random.default_rng(0)
    firsts, sizes = random.integers(0, len(words) - WORDS[1], count), random.integers(*WORDS, count)
    patients = random.integers(0, count // DOCUMENTS_PER_PATIENT, count)
    with path.open("w", encoding="utf-8") as file:
        file.write("note_id\tpatient_id\ttype\ttext\n")
        for number, (first, size, patient) in enumerate(zip(firsts, sizes, patients, strict=True)):
            stretch = text[starts[first] : starts[first + size] - 1]
            file.write(f"{number}\t{patient}\t{('note', 'lab')[number % 2]}\t{stretch}\n")


def write_topics(data: Path, path: Path) -> None:
    """A: TREC Medical's cohort topics. B: SIGIR's cases. C: the first 60 words of its trials."""
    cohorts = (data / "retrieval/trec_medical/topics_text.tsv").read_text().splitlines()
    sigir = sigir2016(data / "retrieval/sigir2016")
    forms = (
        [line.split("\t")[-1] for line in cohorts],
        list(sigir.topics["description"].values()),
        [" ".join(trial.split()[:60]) for trial in sigir.texts.values()],
    )
    rows = [
        f"{topic}\t{form}\t" + " ".join(texts[topic].translate(SAME_TOKENS).split())
        for topic in range(TOPICS)
        for form, texts in zip(FORMS, forms, strict=True)
    ]
    path.write_text("\n".join(["topic\tform\ttext", *rows]), encoding="utf-8")


def lucene(work: Path, job: str, file: Path) -> dict[str, list[float]]:
    jar = work / f"lucene-core-{LUCENE}.jar"
    if not jar.exists():
        options = f"-Dartifact=org.apache.lucene:lucene-core:{LUCENE}", f"-DoutputDirectory={work}"
        subprocess.run(["mvn", "-q", "dependency:copy", *options], check=True)
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    source = Path(__file__).with_name("LucenePeer.java")
    command = [java, *JAVA_FLAGS, "-cp", jar, source, job, work / "lucene", file]
    figures = defaultdict(list)
    for line in subprocess.check_output(command, text=True).splitlines():
        name, figure = line.split("\t")
        figures[name].append(float(figure))
    return figures


def race(job: str, call: Callable[[], object], theirs: list[float], share: int = 1) -> None:
    """Compare wall time, then processor time, which other work on the machine disturbs less."""
    used = sum(os.times()[:4])
    compare(job, seconds(call, RUNS) / share, "Lucene", theirs[0])
    compare("  processor time", (sum(os.times()[:4]) - used) / RUNS / share, "Lucene", theirs[1])


def megabytes(folder: Path, stored_text: str) -> float:
    return sum(path.stat().st_size for path in folder.iterdir() if path.suffix != stored_text) / 1e6


def time_indexing(work: Path, documents: Path) -> None:
    theirs = lucene(work, "index", documents)["index"]
    hkgdb.cohort.index(work / "few.tsv", index="warm", replace=True)
    race("indexing", lambda: hkgdb.cohort.index(documents, index="bench", replace=True), theirs)
    sizes = megabytes(index_folder("bench"), ".text"), megabytes(work / "lucene", ".fdt")
    print("index without stored text: hkgdb {:.0f} MB, Lucene {:.0f} MB".format(*sizes))


def time_searching(work: Path, topics_file: Path) -> None:
    theirs, topics = lucene(work, "search", topics_file), read_topics(topics_file)
    ranker = plain_ranker(open_index("bench"))
    runs = run_topics(ranker, topics)
    best = [
        runs[Run(row.form, subset, aggregate, model)][row.topic].scores[0]
        for row in topics.itertuples()
        for model, subset, aggregate in product(GRID_MODELS, SUBSETS, AGGREGATES)
    ]
    np.testing.assert_allclose(best, theirs["best"], rtol=1e-5)
    race("grid", lambda: run_topics(ranker, topics), theirs["grid"])
    command = [*HKGDB, "grid", "--index", "bench", "--topics", topics_file, "--out", work / "runs"]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    race("grid, the whole command", run, theirs["grid"])
    for forms in "ABC", *FORMS:
        texts = topics["text"][topics["form"].isin(list(forms))]
        searches = partial(search_each, texts, model="bm25", top=1000, passages=0)
        mean = np.mean([theirs[f"search {form}"] for form in forms], axis=0).tolist()
        race(f"a BM25 search, form {forms}", searches, mean, len(texts))
    search_each(topics["text"][:1], model="enhanced")
    for form, texts in topics.groupby("form")["text"]:
        ours = seconds(partial(search_each, texts[:8], model="enhanced"), runs=1) / 8
        print(f"an enhanced search with passages, form {form}: {ours:.2g} s")


def search_each(texts: pd.Series, **options: object) -> None:
    for text in texts:
        hkgdb.cohort.search(text, index="bench", **options)


def measure_commands(work: Path, documents: Path) -> None:
    request = "patients with rheumatoid arthritis on methotrexate"
    commands = {
        "index": ["index", documents, "--replace"],
        "search, BM25": ["search", request, "--model", "bm25"],
        "search, enhanced": ["search", request, "--model", "enhanced"],
        "add 100 documents": ["index", work / "few.tsv"],
        "remove a patient": ["index", "--remove-patient", "0"],
    }
    for job, arguments in commands.items():
        cost = process_cost([*HKGDB, *arguments, "--index", "commands"])
        print(f"cohort {job}: {cost.seconds:.3g} s, {cost.megabytes:,.0f} MB", flush=True)
    hkgdb.drop(index="commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["index", "search", "memory"])
    arguments = parser.parse_args()
    work = (arguments.work / str(arguments.documents)).absolute()
    work.mkdir(parents=True, exist_ok=True)
    os.environ["HKGDB_HOME"] = str(work / "home")
    documents, topics = work / "documents.tsv", work / "topics.tsv"
    if not topics.exists():
        write_documents(arguments.data, documents, arguments.documents)
        few = pd.read_csv(documents, sep="\t", nrows=100)
        few.assign(note_id=-1 - few.index).to_csv(work / "few.tsv", sep="\t", index=False)
        write_topics(arguments.data, topics)
    jobs = {
        "index": partial(time_indexing, work, documents),
        "search": partial(time_searching, work, topics),
        "memory": partial(measure_commands, work, documents),
    }
    for name in [arguments.only] if arguments.only else jobs:
        jobs[name]()


if __name__ == "__main__":
    main()
