"""Documents and topics in real clinical language, which Lucene and hkgdb split alike."""

from pathlib import Path

import numpy as np

from benchmarks.cohort_collections import sigir2016
from benchmarks.inputs.public import transcriptions
from hkgdb.cohorts.ranking.choices import FORMS

TOPICS = 56
DOCUMENTS_PER_PATIENT = 6_273_137 / 99_965  # As in the paper's collection.
WORDS = (10, 120)
# Lucene makes tokens of these symbols and keeps curly apostrophes. Quotes would need escaping.
SAME_TOKENS = str.maketrans("’‘：", "'' ", '®©™"')


def write_documents(data: Path, path: Path, count: int) -> None:
    """Stretches of the MTSamples notes, given to patients at random. Half count as notes."""
    words = " ".join(transcriptions(data)).translate(SAME_TOKENS).split()
    text, starts = " ".join(words), np.cumsum([0, *(len(word) + 1 for word in words)]).tolist()
    random = np.random.default_rng(0)
    firsts, sizes = random.integers(0, len(words) - WORDS[1], count), random.integers(*WORDS, count)
    patients = random.integers(0, round(count / DOCUMENTS_PER_PATIENT), count)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("note_id\tpatient_id\ttype\ttext\n")
        for number, (first, size, patient) in enumerate(zip(firsts, sizes, patients, strict=True)):
            stretch = text[starts[first] : starts[first + size] - 1]
            file.write(f"{number}\t{patient}\t{('note', 'lab')[number % 2]}\t{stretch}\n")


def write_topics(data: Path, path: Path) -> None:
    """A: TREC Medical's cohort topics. B: SIGIR's cases. C: the first 60 words of its trials."""
    cohorts = (data / "retrieval/trec_medical/topics_text.tsv").read_text("utf-8").splitlines()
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
