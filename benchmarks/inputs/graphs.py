"""Simulated graphs of any size."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance


def dense_graph(name: str, seed: int, diseases: int = 156, symptoms: int = 491) -> Graph:
    """Every pair has an edge, with three numbers that all differ from one seed to the next."""
    random = np.random.default_rng(seed)
    names = {
        kind: pd.DataFrame({"name": [f"{kind} {i}" for i in range(count)]})
        for kind, count in (("disease", diseases), ("symptom", symptoms))
    }
    edges = pd.MultiIndex.from_product([n["name"] for n in names.values()], names=names).to_frame()
    edges["importance"] = random.random(len(edges))
    edges["cooccurrences"] = random.integers(11, 2000, len(edges))
    return Graph(
        name=name,
        kind="learned",
        edges=ranked(edges.reset_index(drop=True)),
        diseases=names["disease"],
        symptoms=names["symptom"],
        provenance=Provenance(seed=seed),
    )


def top_edges(graph: Graph, count: int) -> Graph:
    """With each disease's strongest edges alone."""
    return replace(graph, edges=graph.edges[graph.edges["rank"] <= count])
