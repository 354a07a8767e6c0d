"""One graph from several, each weighted by its evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from hkgdb.analysis.discoveries import q_values
from hkgdb.analysis.evidence import Evidence
from hkgdb.core.arrays import Floats
from hkgdb.core.concepts import KINDS, Kind, name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance, Score

MODEL = "combined"


def combined(graphs: Sequence[Graph], name: str) -> Graph:
    """The weighted mean of the scores that the graphs give each pair. Their names must differ."""
    for kind in KINDS:
        graphs = _spelled_alike(graphs, kind)
    score, evidence = _shared_score(graphs), Evidence.of(graphs)
    scores = evidence.column("importance")
    scores[np.isnan(scores) & evidence.covered & [[_is_whole(g)] for g in graphs]] = score.no_effect
    weights = evidence.weights[:, evidence.ends[0]] * ~np.isnan(scores)
    on_log_scale = score.scale == "ratio"  # So that twice and half as likely cancel out.
    terms = np.log(np.maximum(scores, 1e-300)) if on_log_scale else scores
    mean = np.nansum(weights * terms, axis=0) / weights.sum(axis=0)
    spread = np.nanmax(scores, axis=0) - np.nanmin(scores, axis=0)
    sources = (weights > 0).sum(axis=0)
    edges = {
        "disease": evidence.diseases[evidence.ends[0]],
        "symptom": evidence.symptoms[evidence.ends[1]],
        "importance": np.exp(mean) if on_log_scale else mean,
        **{f"importance_{graph.name}": own for graph, own in zip(graphs, scores, strict=True)},
        "sources": sources,
        "disagreement": np.where(sources > 1, spread, np.nan),
    }
    return Graph(
        name=name,
        kind="learned",
        edges=ranked(pd.DataFrame(edges | _counts(evidence) | _tests(evidence))),
        diseases=_concepts(evidence, "disease"),
        symptoms=_concepts(evidence, "symptom"),
        links=pd.concat([graph.links for graph in graphs]).drop_duplicates(
            ["kind", "concept", "term"], ignore_index=True
        ),
        calibration=evidence.groups(),
        provenance=_provenance(graphs, score),
    )


def _spelled_alike(graphs: Sequence[Graph], kind: Kind) -> list[Graph]:
    """Two sites may have typed a name of their own differently. The first spelling stands."""
    first: dict[str, str] = {}
    alike = []
    for graph in graphs:
        concepts, links = graph.concepts(kind), graph.links
        names = {name: first.setdefault(name_key(name), name) for name in concepts["name"]}
        linked = links["concept"].mask(links["kind"] == kind, links["concept"].map(names))
        tables: dict[str, Any] = {
            "edges": graph.edges.assign(**{kind: graph.edges[kind].map(names)}),
            f"{kind}s": concepts.assign(name=concepts["name"].map(names)),
            "links": links.assign(concept=linked),
        }
        alike.append(replace(graph, **tables))
    return alike


def _shared_score(graphs: Sequence[Graph]) -> Score:
    """A weight has no scale of its own, so weights must also come from one model."""
    meanings = {}
    for graph in graphs:
        origin = graph.provenance
        if origin.score is None or graph.edges["importance"].isna().any():
            raise InputError(
                f"{graph.name!r} does not say what its scores mean, so they cannot be averaged. "
                "Give a learned graph, or a file that 'hkgdb export' wrote from one."
            )
        meanings[origin.score, origin.model if origin.score.scale == "weight" else None] = graph
    if len(meanings) > 1:
        kinds = [
            f"{g.name!r} has a {key[0].scale} by {g.provenance.model}"
            for key, g in meanings.items()
        ]
        raise InputError(
            f"The scores have unlike meanings: {'; '.join(kinds)}. "
            "Learn every source with the same model."
        )
    return next(iter(meanings))[0]


def _is_whole(graph: Graph) -> bool:
    """Whether a pair without an edge has no effect. An export or the gate may have left it out."""
    origin = graph.provenance
    return bool(origin.dataset and not origin.files and not origin.small_counts)


def _counts(evidence: Evidence) -> dict[str, pd.Series]:
    """The records behind the edges that the sources have."""
    counts = pd.DataFrame(evidence.column("cooccurrences")).sum(min_count=1)
    return {"cooccurrences": counts.astype(np.int64)} if counts.notna().all() else {}


def _tests(evidence: Evidence) -> dict[str, Floats]:
    """Fisher's method. A source that could have shown an edge, and does not, has a p-value of 1."""
    if not all({"p_value", "q_value"} & set(graph.edges) for graph in evidence.graphs):
        return {}
    own = np.fmin(np.fmin(evidence.column("p_value"), evidence.column("q_value")), 1)
    statistic = -2 * np.log(np.maximum(own, 1e-300)).sum(axis=0)
    p_values = chdtrc(2 * evidence.covered.sum(axis=0), statistic)
    tests = len(evidence.diseases) * len(evidence.symptoms)
    return {"p_value": p_values, "q_value": q_values(p_values, tests)}


def _concepts(evidence: Evidence, kind: Kind) -> pd.DataFrame:
    names = (evidence.diseases, evidence.symptoms)[KINDS.index(kind)]
    table = pd.DataFrame({"name": names, "records": evidence.total_records(kind)})
    return (
        table.astype({"records": np.int64}) if table["records"].notna().all() else table[["name"]]
    )


def _provenance(graphs: Sequence[Graph], score: Score) -> Provenance:
    origins = [graph.provenance for graph in graphs]
    facts = "model", "records", "description", "terms"
    sources = [{"name": g.name} | {f: getattr(g.provenance, f) for f in facts} for g in graphs]
    simulated = any(origin.dataset and origin.dataset.simulated for origin in origins)
    counts = [origin.records for origin in origins if origin.records is not None]
    return Provenance(
        description=f"Combined from {', '.join(graph.name for graph in graphs)}"
        f"{', with simulated records' * simulated}. Importance is the mean of their scores, "
        "weighted by each one's records of the disease.",
        files=tuple(file for origin in origins for file in origin.files),
        records=sum(counts) if len(counts) == len(origins) else None,
        small_counts="drop" if any(origin.small_counts == "drop" for origin in origins) else None,
        model=MODEL,
        score=score,
        settings={"sources": sources},
        terms=" ".join(dict.fromkeys(origin.terms for origin in origins if origin.terms)) or None,
        model_labelled=any(origin.model_labelled for origin in origins),
    )
