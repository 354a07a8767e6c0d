"""Marking what rests on few patients, while the records are at hand. The gate reads the marks.

Eleven visits can be one patient's, so patients are counted. Every pair in the records is judged,
whether or not it is an edge, so the graphs of two models never show what the other hides.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.graph import Graph
from hkgdb.core.records import Records
from hkgdb.privacy.disclosure import LEAK_MARK, MARK, cover, hidden_parts, is_small
from hkgdb.privacy.groups import Groups


def patient_numbers(records: Records, rows: slice = slice(None)) -> Integers:
    """A number for each record's patient. A record with no id stands alone."""
    numbers, patients = records.details["patient_id"].iloc[rows].factorize()
    unknown = numbers < 0
    numbers[unknown] = len(patients) + np.arange(unknown.sum())
    return numbers.astype(np.int32)


def with_patient_counts(graph: Graph, records: Records) -> Graph:
    """A private graph with its marks, given the very records that it was fitted to."""
    if not graph.provenance.private:
        return graph
    numbers = patient_numbers(records)
    diseases = _Concepts(records.disease_names, records.diseases, numbers)
    symptoms = _Concepts(records.symptom_names, records.symptoms, numbers)
    leaked, few_leaked = _leak_groups(records, numbers)
    edges, pairs = graph.edges, graph.comorbidities
    first, second = diseases.places(edges["disease"]), symptoms.places(edges["symptom"])
    small = _is_hidden(_shown_pairs(diseases, symptoms, leaked), first, second)
    if "excluded" in edges:  # The symptom was looked for and absent.
        unknown = diseases.groups.records[first] - edges["cooccurrences"] - edges["excluded"]
        small |= is_small(edges["excluded"]) | is_small(unknown)
    marked_symptoms = symptoms.marked(graph.symptoms)
    if "leak" in graph.symptoms:
        leaks, few = graph.symptoms["leak"], few_leaked[symptoms.places(graph.symptoms["name"])]
        marked_symptoms[LEAK_MARK] = few | is_small(np.round(leaks * len(records)))
        small |= few_leaked[second] & _spells_leak(graph, diseases.groups.records[first])
    small_pairs = np.zeros(0, bool)
    if len(pairs):
        shown = _shown_pairs(diseases, diseases)
        ends = diseases.places(pairs["disease"]), diseases.places(pairs["other"])
        small_pairs = _is_hidden(shown.multiply(shown.T).tocsr(), *ends)
    return replace(
        graph,
        edges=edges.assign(**{MARK: small}),
        comorbidities=pairs.assign(**{MARK: small_pairs}),
        diseases=diseases.marked(graph.diseases),
        symptoms=marked_symptoms,
        provenance=replace(graph.provenance, patients=len(diseases.groups.sizes)),
    )


class _Concepts:
    """Those of one kind."""

    def __init__(self, names: tuple[str, ...], mentions: csr_array, patients: Integers) -> None:
        self._names, self.groups = pd.Index(names), Groups.of(mentions, patients)
        self.exclusive = np.diff(mentions.indptr).max(initial=0) <= 1
        self.hidden = hidden_parts(self.groups.records, self.groups.fewest, len(patients))

    def places(self, names: pd.Series) -> Integers:
        return self._names.get_indexer(names)

    def marked(self, concepts: pd.DataFrame) -> pd.DataFrame:
        return concepts.assign(**{MARK: self.hidden[self.places(concepts["name"])]})


def _shown_pairs(first: _Concepts, second: _Concepts, leaked: Integers | int = 0) -> csr_array:
    """True for the pairs that may leave.

    One with no record may not either: else a pair's absence would tell of a small count.
    """
    pairs, fewest = first.groups.pairs_with(second.groups)
    rows, columns = np.repeat(np.arange(pairs.shape[0]), np.diff(pairs.indptr)), pairs.indices
    both = np.where((rows == columns) & (first is second), 0, pairs.data)
    hidden = is_small(fewest) | first.hidden[rows] | second.hidden[columns]
    exact = (pairs.sum(axis=1) == first.groups.records).any()
    if hidden.any() and exact and first.exclusive and second.exclusive:
        # Margins are then equations in the hidden counts. With two whole rows unknown, no chain
        # of them has a single solution.
        hidden |= np.isin(rows, np.bincount(rows, both * ~hidden, pairs.shape[0]).argsort()[:2])
    totals = second.groups.records
    margins = [(rows, first.groups.records), (columns, totals), (columns, totals - leaked)]
    while True:
        before = hidden.sum()
        for groups, margin in margins:
            hidden |= cover(hidden, both, fewest, groups, margin)
        if hidden.sum() == before:
            return csr_array((~hidden, pairs.indices, pairs.indptr), pairs.shape)


def _is_hidden(shown: csr_array, rows: Integers, columns: Integers) -> Booleans:
    return ~shown[rows, columns] if len(rows) else np.zeros(0, bool)


def _leak_groups(records: Records, patients: Integers) -> tuple[Integers, Booleans]:
    """By symptom, the records that noisy-OR's leak counts, and whether their patients are few.

    A leak is about the symptom's share of the records with no disease. Where each record has
    exactly one, it is the share in the disease with the lowest.
    """
    sizes = np.diff(records.diseases.indptr)
    if (sizes == 1).all():
        bases = pd.Series(sizes).groupby(records.diseases.indices).indices.values()
    else:
        bases = [np.flatnonzero(sizes == 0)]
    lowest = np.full(len(records.symptom_names), np.inf)
    leaked, fewest = np.zeros((2, len(lowest)), np.int64)
    for rows in filter(len, bases):
        base = Groups.of(records.symptoms[rows], patients[rows])
        lower = base.records / len(rows) < lowest
        lowest[lower] = base.records[lower] / len(rows)
        leaked[lower], fewest[lower] = base.records[lower], base.fewest[lower]
    return leaked, is_small(fewest) & (leaked > 0)


def _spells_leak(graph: Graph, disease_records: Integers) -> Booleans:
    """With no other disease at work, importance = (share - leak) / (1 - leak)."""
    edges = graph.edges
    leaks = graph.symptoms.set_index("name")["leak"].reindex(edges["symptom"]).to_numpy()
    share = edges["cooccurrences"] / np.maximum(disease_records, 1)
    error: Floats = np.abs(share - edges["importance"] - leaks * (1 - edges["importance"]))
    return np.asarray(error < max(0.5 / (graph.provenance.records or 1), 1e-5))
