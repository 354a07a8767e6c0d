"""Scores of the enhanced search.

Each part of the request is scored per patient, by the DFR formula, so that parts count wherever
in the record they are. Feedback then reorders the patients found, and meeting every part
multiplies a score by up to three. Little is left of it for a patient whom the request excludes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.index.annotated import annotated
from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT, NEGATED
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.ranking.enhanced.demographics import asked_demographics
from hkgdb.cohorts.ranking.enhanced.evidence import Evidence, find_evidence
from hkgdb.cohorts.ranking.enhanced.feedback import shared_words
from hkgdb.cohorts.ranking.enhanced.knowledge import Knowledge
from hkgdb.cohorts.ranking.enhanced.request import Part, Role, concept_part, read_request
from hkgdb.cohorts.ranking.formulas import Numbers, Statistics, h2, informativeness
from hkgdb.cohorts.ranking.order import best_patients
from hkgdb.cohorts.ranking.passages import Words
from hkgdb.cohorts.ranking.search import Mask, counted_documents
from hkgdb.compute.kernels import kernel
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.mentions import CODED, ConceptKey
from hkgdb.core.ordered import among, run_starts, spans_between

FEEDBACK_PATIENTS = 10
COMPLETENESS_BONUS = 2
COMPLETENESS_POWER = 4
EXCLUDED_SHARE = 0.05
_REPEAT_SHARE = 0.01


class Sought(NamedTuple):
    """A part, its worth in this index, and its normalised count in each document that has it."""

    part: Part
    evidence: Evidence
    worth: float
    strengths: Numbers


class EnhancedQuery:
    def __init__(self, index: Index, text: str, knowledge: Knowledge) -> None:
        self._index, self._knowledge = index, knowledge
        self._annotated = annotated(index, knowledge.vocabulary)
        self._factors, settled = asked_demographics(index, text)
        self._found: dict[Part, Evidence] = {}
        parts = read_request(text, self._annotated.annotator, knowledge, settled)
        self._sought = self._seek_all(parts, places=True)
        self._wanted = [s for s in self._sought if s.part.role in (Role.ASKED, Role.RELATED)]

    def patient_scores(self, subset: str, aggregate: str, allowed: Mask) -> Numbers:
        counted = counted_documents(self._index, subset, allowed)
        scores = self._scores(self._wanted, counted, aggregate)
        if not scores.any():
            return scores
        factors = self._factors * np.where(self._excluded(counted), EXCLUDED_SHARE, 1)
        shared = self._feedback(scores * factors, counted)
        feedback = self._scores(shared, counted, aggregate) * (scores > 0)
        if feedback.any():
            scores = (scores + feedback * scores.max() / feedback.max()) / 2
        bonus = COMPLETENESS_BONUS * self._completeness(counted) ** COMPLETENESS_POWER
        return scores * (1 + bonus) * factors

    def document_scores(self, documents: NDArray[np.int64]) -> Numbers:
        """A part counts in full only in a patient's best document for it, so passages differ."""
        scores, patients = np.zeros(len(documents)), self._index.patients[documents]
        for sought in self._wanted:
            at, found = among(sought.evidence.documents, documents)
            if found.any():
                own = np.where(found, sought.worth * _saturated(sought.strengths[at]), 0)
                shares = np.full(len(documents), _REPEAT_SHARE)
                shares[_best_of_each(patients, own)] = 1
                scores += own * shares
        return scores

    def mark(self, words: Words) -> tuple[NDArray[np.integer], Numbers]:
        wanted = sorted(self._wanted, key=lambda sought: sought.worth)
        labels = np.zeros(len(words.places), np.int64)
        shown = np.unique(words.places >> DOCUMENT_SHIFT)
        for label, sought in enumerate(wanted, 1):
            for places, length in sought.evidence.phrases:
                starts = np.flatnonzero(among(places, words.places)[1])
                labels[np.add.outer(starts, np.arange(length))] = label
            found = sought.evidence.mentions
            found = found.take(np.isin(found.entry, shown) & (found.start != CODED))
            origins, order = found.entry << DOCUMENT_SHIFT, np.argsort(words.starts)
            firsts = np.searchsorted(words.ends[order], origins + found.start, "right")
            stops = np.searchsorted(words.starts[order], origins + found.end)
            labels[order[spans_between(firsts, np.maximum(firsts, stops))]] = label
        return labels, np.array([0, *(sought.worth for sought in wanted)])

    def _seek_all(self, parts: list[Part], *, places: bool) -> list[Sought]:
        """Only passages need the ``places``."""
        diseases = [part.sign_of for part in parts if part.sign_of]
        wanted = [*map(_bare, parts), *(form for d in diseases for form in self._stances(d))]
        if new := [part for part in dict.fromkeys(wanted) if part not in self._found]:
            found = find_evidence(self._index, self._annotated, new, places=places)
            self._found.update(zip(new, found, strict=True))
        return list((map_tasks if len(self._index.segments) > 1 else map)(self._seek, parts))

    def _seek(self, part: Part) -> Sought:
        index, evidence = self._index, self._found[_bare(part)]
        sizes = np.array([len(evidence.documents), evidence.counts.sum()], float)
        # An entry with only codes has no tokens, and counts as one of the usual length.
        documents = max(index.searchable, len(evidence.documents), 1)
        statistics = Statistics(sizes[0], sizes[1], documents, max(index.tokens, documents))
        lengths = index.lengths[evidence.documents]
        worth = part.weight * float(informativeness(statistics))
        strengths = h2(
            evidence.counts, np.where(lengths, lengths, statistics.avgdl), statistics.avgdl
        )
        if part.sign_of is not None:
            strengths *= ~self._ruled_out(part.sign_of)[index.patients[evidence.documents]]
        return Sought(part, evidence, worth, strengths)

    def _ruled_out(self, concept: ConceptKey) -> NDArray[np.bool_]:
        """Patients whose record only ever negates the disease. Its symptoms say nothing of them."""
        ruled_out = np.zeros(len(self._index.patient_ids), bool)
        for part, verdict in zip(self._stances(concept), (True, False), strict=True):
            ruled_out[self._index.patients[self._found[part].documents]] = verdict
        return ruled_out

    def _scores(self, parts: list[Sought], counted: NDArray[np.bool_], aggregate: str) -> Numbers:
        scores = np.zeros(len(self._index.patient_ids))
        for sought in parts:
            scores += sought.worth * _saturated(self._per_patient(sought, counted, aggregate))
        return scores

    def _per_patient(self, sought: Sought, counted: NDArray[np.bool_], aggregate: str) -> Numbers:
        evidence, strengths = sought.evidence, np.zeros(len(self._index.patient_ids))
        found = evidence.documents, sought.strengths
        _combine(*found, self._index.patients, counted, aggregate == "sum", strengths)
        return strengths

    def _completeness(self, counted: NDArray[np.bool_]) -> Numbers:
        """The share of the request that each patient meets, of the parts that the index has."""
        met, total = np.zeros(len(self._index.patient_ids)), 0.0
        for sought in self._sought:
            if sought.part.need and len(sought.strengths):
                has = self._per_patient(sought, counted, "max") > 0
                met += sought.part.need * (has == (sought.part.role == Role.ASKED))
                total += sought.part.need
        return met / (total or 1)

    def _excluded(self, counted: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The patients who have an excluded concept, or all the excluded words of no concept."""
        excluded, has_words = np.zeros(len(self._index.patient_ids), bool), []
        for sought in self._sought:
            if sought.part.role == Role.EXCLUDED and sought.part.need:
                has = self._per_patient(sought, counted, "max") > 0
                if sought.part.concepts:
                    excluded |= has
                elif sought.part.need == 1:
                    has_words.append(has)
        return excluded | (bool(has_words) and np.logical_and.reduce(has_words))

    def _stances(self, disease: ConceptKey) -> tuple[Part, Part]:
        """The disease negated, and affirmed."""
        affirmed = concept_part(disease, self._knowledge)
        return replace(affirmed, state=NEGATED), affirmed

    def _feedback(self, scores: Numbers, counted: NDArray[np.bool_]) -> list[Sought]:
        patients = best_patients(scores, FEEDBACK_PATIENTS).patients
        candidates = self._index.documents_of(patients, counted)
        owners = self._index.patients[candidates]
        best = _best_of_each(owners, self.document_scores(candidates))
        best = best[np.argsort(candidates[best])]
        words = shared_words(self._index, candidates[best], scores[owners[best]] / scores.max())
        return self._seek_all(words, places=False)


def _bare(part: Part) -> Part:
    """Without what makes no difference to where it is found."""
    return Part(1, part.words, part.concepts, part.state, part.within)


@kernel
def _combine(
    documents: NDArray[np.int64],
    strengths: Numbers,
    patients: NDArray[np.int32],
    counted: NDArray[np.bool_],
    summed: bool,
    combined: Numbers,
) -> None:
    for at, document in enumerate(documents):
        if counted[document]:
            before = combined[patients[document]]
            after = before + strengths[at] if summed else max(before, strengths[at])
            combined[patients[document]] = after


def _saturated(strengths: Numbers) -> Numbers:
    return strengths / (strengths + 1)


def _best_of_each(patients: NDArray[np.int32], scores: Numbers) -> NDArray[np.int64]:
    """The place of each patient's highest score, the first among equals."""
    order = np.lexsort((-scores, patients))
    return order[run_starts(patients[order])]
