"""Scored topics in Neo4j and RDF."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hkgdb.annotation.annotator import Annotator
from hkgdb.cohorts.ranking.choices import FORMS
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.score_tables import read_features, read_scores
from hkgdb.cohorts.taxonomy.topic_set import TopicSet, is_withheld, mentioned
from hkgdb.core.errors import InputError, listing
from hkgdb.database.connection import connect
from hkgdb.database.topics import read_topic_set, remove_topic_set, write_topic_set
from hkgdb.exports.formats import chosen_format
from hkgdb.exports.iris import checked_base
from hkgdb.exports.topics import write_topic_rdf
from hkgdb.loaders.retrieval.topics import read_topics
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.privacy.topics import withheld_topics
from hkgdb.storage.files import StrPath, owner_only
from hkgdb.storage.home import file_name
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI, SYNTAXES

log = logging.getLogger(__name__)

_UNCOUNTED = ("hkgdb 0.1.", "hkgdb 0.2.")  # These did not store the column ``relevant``.


@dataclass(frozen=True)
class TopicCounts:
    """What a topic set holds."""

    name: str
    topics: int
    scores: int
    mentions: int
    texts: int
    simulated: bool


def load(
    *,
    topics: StrPath,
    features: StrPath,
    scores: StrPath,
    name: str = DEFAULT_NAME,
    text: str | Sequence[str] = (),
    simulated: bool = False,
) -> TopicCounts:
    """Put the scored topics into Neo4j as the topic set ``name``, in place of any before.

    text:
        The forms whose text holds no real patient's details, and is to be stored. By default no
        text is, and a clinical case is not linked to the concepts that it mentions either.
    simulated:
        Mark the set as simulated.
    """
    file_name(name)
    cleared = {form.strip().upper() for form in ([text] if isinstance(text, str) else text)}
    if not cleared <= set(FORMS):
        raise InputError(f"--text takes a form: one of {listing(FORMS)}. Repeat it for more.")
    scored, requests = read_scores(scores), read_topics(topics)
    held = read_features(features, scored["topic"].unique())
    if missing := sorted(set(held["topic"]) - set(requests["topic"])):
        raise InputError.at(topics, None, f"no text for the topics {listing(missing)}. Add them.")
    requests = requests[requests["topic"].isin(held["topic"])]
    if (withheld := is_withheld(requests, cleared)).any():
        log.info("%d texts read as cases, so their concepts are not linked.", withheld.sum())
    topic_set = TopicSet(
        name,
        held,
        scored,
        mentioned(requests[~withheld], Annotator(current_vocabulary())),
        requests[requests["form"].isin(cleared)],
        Origin.of(topics, features, scores, simulated=simulated),
    )
    with connect() as db:
        write_topic_set(db, topic_set)
    return _counts(topic_set)


def export(
    *,
    out: StrPath,
    name: str = DEFAULT_NAME,
    format: str | None = None,
    base_iri: str = DEFAULT_BASE_IRI,
    small_counts: SmallCounts = "drop",
) -> TopicCounts:
    """Write a topic set of Neo4j as RDF. The syntax follows the suffix, or else ``format``.

    small_counts:
        As for ``model``.
    """
    check_rule(small_counts)
    syntax, base = chosen_format(out, format), checked_base(base_iri)
    if syntax not in SYNTAXES:
        raise InputError(f"Topics are exported as RDF. Choose one of: {listing(SYNTAXES)}.")
    with connect() as db:
        topic_set = read_topic_set(db, name)
    scores, origin = topic_set.scores, topic_set.origin
    if origin.software.startswith(_UNCOUNTED) and not origin.simulated and small_counts != "keep":
        raise InputError(
            f"{origin.software} loaded {name!r} without the number of each topic's patients, so "
            "its scores could give a few away. Load it again with 'hkgdb cohort taxonomy load', "
            "or write it for you alone with --small-counts keep."
        )
    withheld = withheld_topics(scores, small_counts, simulated=origin.simulated)
    topic_set = replace(topic_set, scores=scores[~scores["topic"].isin(withheld)])
    with owner_only(small_counts == "keep"):
        write_topic_rdf(topic_set, out, syntax, base)
    return _counts(topic_set)


def drop(*, name: str = DEFAULT_NAME) -> None:
    """Take a topic set out of Neo4j."""
    with connect() as db:
        remove_topic_set(db, name)


def _counts(topics: TopicSet) -> TopicCounts:
    return TopicCounts(
        name=topics.name,
        topics=len(topics.features),
        scores=len(topics.scores),
        mentions=len(topics.mentions),
        texts=len(topics.texts),
        simulated=topics.origin.simulated,
    )
