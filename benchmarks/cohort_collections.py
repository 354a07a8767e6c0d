"""The public test collections, as documents, topics and judgements."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

Qrels = dict[str, dict[str, int]]


@dataclass(frozen=True)
class Collection:
    """``texts`` by document id; ``topics`` by form, then by topic."""

    texts: dict[str, str]
    topics: dict[str, dict[str, str]]
    qrels: Qrels

    @property
    def documents(self) -> pd.DataFrame:
        return pd.DataFrame({"note_id": list(self.texts), "text": list(self.texts.values())})


def med(folder: Path) -> Collection:
    """The MED collection: 1,033 abstracts and 30 queries."""

    def entries(name: str) -> dict[str, str]:
        text = (folder / name).read_text("utf-8")
        return dict(re.findall(r"\.I (\d+)\s+\.W(.*?)(?=\n\.I |\Z)", text, re.DOTALL))

    return Collection(entries("MED.ALL"), {"query": entries("MED.QRY")}, _qrels(folder / "MED.REL"))


def sigir2016(folder: Path) -> Collection:
    """Koopman and Zuccon's patient cases, and the clinical trials that were judged for them."""
    texts = {}
    for part in ("dev", "test"):
        texts |= json.loads((folder / f"birco_{part}_set.json").read_text("utf-8"))["corpus"]
    qrels = _qrels(folder / "qrels-clinical_trials.txt")
    topics = {}
    for form in ("summary", "description"):
        text = (folder / f"topics-2014_2015-{form}.topics").read_text("utf-8")
        found = re.findall(r"<NUM>(\d+)</NUM>\s*<TITLE>(.*?)</TOP>", text, re.DOTALL)
        topics[form] = {topic: case.strip() for topic, case in found if topic in qrels}
    return Collection(texts, topics, qrels)


def _qrels(path: Path) -> Qrels:
    qrels: Qrels = {}
    for topic, *_, document, grade in map(str.split, path.read_text("utf-8").splitlines()):
        qrels.setdefault(topic, {})[document] = int(grade)
    return qrels
