"""``hkgdb diagnose``: from symptoms to a ranked differential."""

from collections.abc import Sequence
from dataclasses import dataclass

from hkgdb.analysis.diagnosis.differential import Candidate, Question, differential
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.diagnosis.presentation import read_presentation
from hkgdb.api.graphs import get_graph
from hkgdb.core.errors import InputError
from hkgdb.vocabulary.current import current_vocabulary

NOTICE = "A research tool, not medical advice: these are the rates in the records behind the graph."


@dataclass(frozen=True)
class Diagnosis:
    """A record can have several diseases, so the probabilities need not add up to one.

    ``ignored`` lists what was recognised but plays no part, with the reason.
    """

    graph: str
    present: list[str]
    absent: list[str]
    age: float | None
    sex: str | None
    ignored: list[str]
    diseases: list[Candidate]
    next_question: Question | None
    notice: str = NOTICE


def diagnose(
    symptoms: str | Sequence[str],
    *,
    absent: str | Sequence[str] = (),
    age: float | None = None,
    sex: str | None = None,
    graph: str = "noisy_or_ed",
    top: int = 10,
) -> Diagnosis:
    """Rank a noisy-OR graph's diseases for one patient.

    symptoms:
        Names of symptoms, or a sentence such as "70 year old woman with fever and no rash".
    absent:
        Symptoms that the patient is known not to have.
    """
    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    learned = get_graph(graph)
    if learned.calibration.empty:
        raise InputError(
            f"The graph {graph!r} cannot diagnose. Use one from 'hkgdb learn --model noisy_or', "
            "made without --scores-only from records that have both symptoms and diseases."
        )
    network = Network.of(learned)
    given = ([words] if isinstance(words, str) else words for words in (symptoms, absent))
    patient, ignored = read_presentation(
        *given, age=age, sex=sex, known=network.symptoms, vocabulary=current_vocabulary()
    )
    candidates, question = differential(network, learned.calibration, patient, top)
    return Diagnosis(
        graph, **vars(patient), ignored=ignored, diseases=candidates, next_question=question
    )
