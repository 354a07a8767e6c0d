"""Small graphs for the tests of the database."""

import numpy as np
import pandas as pd
from pandas.testing import assert_frame_equal

from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance


def graph_of(name, edges, kind="learned", diseases=(), symptoms=(), **parts):
    """From (disease, symptom[, importance]) rows or a frame, and concepts without edges."""
    if not isinstance(edges, pd.DataFrame):
        rows = [(*edge, np.nan)[:3] for edge in edges]
        edges = pd.DataFrame(rows, columns=["disease", "symptom", "importance"])
    edges = ranked(edges.astype({"disease": "str", "symptom": "str"}))
    return Graph(
        name=name,
        kind=kind,
        edges=edges,
        diseases=pd.DataFrame({"name": sorted({*edges.disease, *diseases})}, dtype="str"),
        symptoms=pd.DataFrame({"name": sorted({*edges.symptom, *symptoms})}, dtype="str"),
        **{"provenance": Provenance(), **parts},
    )


def random_graph(name, seed, diseases=20, symptoms=50, share=0.7):
    rng = np.random.default_rng(seed)
    pairs = np.argwhere(rng.random((diseases, symptoms)) < share)
    edges = [(f"d{d}", f"s{s}", rng.random()) for d, s in pairs]
    return graph_of(name, edges, provenance=Provenance(seed=seed, created="2020-01-01"))


def links_of(*rows):
    """From (kind, concept, term) rows."""
    links = pd.DataFrame(rows, columns=["kind", "concept", "term"], dtype="str")
    return links.assign(predicate="skos:exactMatch", justification="semapv:LexicalMatching")


def assert_same_graph(found, expected):
    assert (found.name, found.kind) == (expected.name, expected.kind)
    assert found.provenance == expected.provenance
    for table in ("edges", "diseases", "symptoms", "links", "comorbidities"):
        assert_frame_equal(getattr(found, table), getattr(expected, table), check_exact=True)
