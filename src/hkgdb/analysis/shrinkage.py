"""Importances that lean on the hierarchy, for diseases with too few records of their own."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array

from hkgdb.analysis.evidence import weight_of
from hkgdb.analysis.hierarchy import beneath
from hkgdb.core.arrays import Floats
from hkgdb.core.concepts import Kind
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph, positions, ranked
from hkgdb.core.records import incidence
from hkgdb.models.counting import pairs_of, values_at
from hkgdb.vocabulary.vocabulary import Vocabulary

PRIOR_RECORDS = 30  # A disease with this many rests half on them.
PARENT_SHARE = 0.5  # Of a parent's importance, what a disease without records gets.
SUBTYPE_SHARE = 0.3  # Of the importance of a symptom's subtypes, what counts for it too.
LEAST_NEW_EDGE = 0.005


def shrunk(graph: Graph, vocabulary: Vocabulary) -> Graph:
    """Each disease drawn toward its parent, and each symptom raised by its subtypes.

    An edge that only the hierarchy gives has no records and no source, and a p-value of 1.
    """
    score = graph.provenance.score
    if not (score and score.scale == "probability" and "records" in graph.diseases):
        raise InputError(
            "--shrink needs scores that are probabilities, and each disease's records. "
            "Leave it out, or combine noisy-OR graphs."
        )
    diseases, symptoms = pd.Index(graph.diseases["name"]), pd.Index(graph.symptoms["name"])
    ends = positions(graph.edges["disease"], diseases), positions(graph.edges["symptom"], symptoms)
    own = csr_array((graph.edges["importance"], ends), (len(diseases), len(symptoms)))
    records = graph.diseases["records"].to_numpy(float)
    trust = (records / (records + PRIOR_RECORDS))[:, None]
    inherited = _relatives(diseases, records, vocabulary) @ own
    leaning = csr_array(own * trust + inherited * (PARENT_SHARE * (1 - trust)))
    with_subtypes = leaning @ _subsumption("symptom", symptoms, vocabulary)[: len(symptoms)].T
    importances = (leaning + SUBTYPE_SHARE * (with_subtypes - leaning)).minimum(1)
    rows, columns = pairs_of((importances >= LEAST_NEW_EDGE) > incidence(*ends, own.shape))
    new = pd.DataFrame({"disease": diseases[rows], "symptom": symptoms[columns]})
    unseen = {"sources": 0, "cooccurrences": 0, "p_value": 1.0, "q_value": 1.0}
    new = new.assign(**{name: value for name, value in unseen.items() if name in graph.edges})
    edges = pd.concat([graph.edges, new], ignore_index=True)
    ends = positions(edges["disease"], diseases), positions(edges["symptom"], symptoms)
    origin = replace(
        graph.provenance,
        description=f"{graph.provenance.description} It is then shrunk along the hierarchy.",
        settings=graph.provenance.settings | {"shrink": True},
    )
    edges = ranked(edges.assign(importance=values_at(importances, ends)))
    return replace(graph, edges=edges, provenance=origin)


def _relatives(diseases: pd.Index, records: Floats, vocabulary: Vocabulary) -> csr_array:
    """By disease, the shares of the others that stand for its parent.

    They are those at or under its narrowest ancestor that has enough records besides its own.
    """
    under = _subsumption("disease", diseases, vocabulary)
    (terms, members), sizes = pairs_of(under), under @ records
    options = pd.DataFrame({"term": terms, "member": members, "size": sizes[terms]})
    usable = (terms != members) & (sizes[terms] - records[members] >= PRIOR_RECORDS)
    chosen = options[usable].sort_values("size", kind="stable").drop_duplicates("member")
    families = incidence(chosen["member"], chosen["term"], under.shape[::-1]) @ under
    itself = eye_array(len(diseases), dtype=bool, format="csr")
    weights = csr_array((families > itself) * weight_of(records))
    return csr_array(weights / np.maximum(weights.sum(axis=1), 1e-300)[:, None])


def _subsumption(kind: Kind, names: pd.Index, vocabulary: Vocabulary) -> csr_array:
    """For the names and then their ancestors, a row that marks the names at or under it."""
    members = pd.Series(beneath(kind, names.tolist(), vocabulary).values()).explode()
    return incidence(members.index, members, (members.index[-1] + 1, len(names)))
