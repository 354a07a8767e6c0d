"""The figures of docs/taxonomy.md that no command prints.

python -m benchmarks.taxonomy tagger DATA      the tagger on the 85 TREC Medical topics
python -m benchmarks.taxonomy sigir DATA OUT   SIGIR 2016 as documents, topics and qrels
python -m benchmarks.taxonomy coverage         how often the 95% intervals hold the truth
python -m benchmarks.taxonomy noise            how often recommending wins or loses on noise
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.cohort_collections import sigir2016
from hkgdb.cohorts.taxonomy.beta import squeezed
from hkgdb.cohorts.taxonomy.design import design_matrix
from hkgdb.cohorts.taxonomy.regression import regress
from hkgdb.cohorts.taxonomy.validation import WIDENING, comparison, held_out_choices
from tests.cohorts.taxonomy.planted import planted, tagged_and_labelled


def tagger(data: str) -> None:
    tagged, labels = tagged_and_labelled(Path(data))
    both = (tagged & labels).sum()
    table = {
        "labelled": labels.sum(),
        "precision": both / tagged.sum(),
        "recall": both / labels.sum(),
        "accuracy": (tagged == labels).mean(),
        "commonest": np.maximum(labels.mean(), 1 - labels.mean()),
    }
    print(pd.DataFrame(table).round(3))
    print("all six right:", (tagged == labels).all(axis=1).sum(), "of", len(labels))
    print("commonest combination:", labels.value_counts().iloc[0])


def sigir(data: str, out: str) -> None:
    """A trial stands for a patient. The forms are the summary, the case, and all keywords."""
    source, folder = Path(data) / "retrieval" / "sigir2016", Path(out)
    collection = sigir2016(source)
    queries = json.loads((source / "adhoc-queries.json").read_text("utf-8"))
    keywords = {
        query["qId"].removeprefix("trec").replace("-", ""): "; ".join(
            dict.fromkeys(phrase["keywords"] for phrase in query["keywords"])
        )
        for query in queries
    }
    forms = {"A": collection.topics["summary"], "B": collection.topics["description"]}
    rows = [
        (topic, form, texts[topic])
        for form, texts in (forms | {"C": keywords}).items()
        for topic in forms["A"]
    ]
    folder.mkdir(parents=True, exist_ok=True)
    collection.documents.to_csv(folder / "documents.csv", index=False)
    pd.DataFrame(rows, columns=["topic", "form", "text"]).to_csv(folder / "topics.csv", index=False)
    (folder / "qrels.txt").write_bytes((source / "qrels-clinical_trials.txt").read_bytes())


def coverage(collections: int = 60) -> None:
    """Of the features' effects on simulated scores, where topics differ and no feature matters."""
    from statsmodels.othermod.betareg import BetaModel

    clustered, independent = [], []
    for seed in range(collections):
        scores, features = planted(seed, effects={}, topic_sd=0.7)
        fit = regress(scores, features)
        table = fit.predictor.coefficient_table()
        own = table["term"].isin(features.columns).to_numpy()
        clustered += list(table["p_value"][own] > 0.05)
        design = design_matrix(fit.held_out, fit.predictor.terms)
        start = np.append(fit.predictor.coefficients, np.log(fit.precision))
        peer = BetaModel(squeezed(fit.held_out["bpref"].to_numpy()), design)
        errors = np.sqrt(np.diag(np.linalg.inv(-peer.hessian(start))))[:-1]
        independent += list((np.abs(start[:-1]) < 1.96 * errors)[own])
    print(f"{len(clustered)} intervals: jackknife {np.mean(clustered):.3f}")
    print(f"runs taken as independent {np.mean(independent):.3f}")


def noise(collections: int = 200) -> None:
    """No run is better than another on any topic. The seeds are not those that set the widening."""
    fits = (regress(*planted(1000 + seed, effects={})) for seed in range(collections))
    rows = pd.DataFrame(comparison(held_out_choices(fit.held_out)).iloc[0] for fit in fits)
    half = rows["gain_high"] - rows["gain"]
    for name, margin in {"ours": half, "paired t-test": half / WIDENING}.items():
        print(f"{name}: {(rows['gain'].abs() <= margin).mean():.3f} of the intervals hold 0")


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    {run.__name__: run for run in (tagger, sigir, coverage, noise)}[job](*arguments)
