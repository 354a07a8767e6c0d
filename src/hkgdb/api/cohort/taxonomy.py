"""``hkgdb cohort taxonomy``: describe topics by raters or from text, and keep them in Neo4j."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

from hkgdb.cohorts.ranking.choices import FORMS
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME, DEFAULT_RATERS
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.ratings import BUILT_IN_TAXONOMY, rating_sheet, summarise_ratings
from hkgdb.cohorts.taxonomy.score_tables import read_features, read_scores
from hkgdb.cohorts.taxonomy.sheets import read_ratings, read_taxonomy
from hkgdb.cohorts.taxonomy.tagger import feature_table
from hkgdb.cohorts.taxonomy.topic_set import TopicSet, is_withheld, mentioned
from hkgdb.core.errors import InputError, listing
from hkgdb.core.files import StrPath, check_not_an_input, path_list
from hkgdb.core.home import file_name
from hkgdb.core.rdf_terms import DEFAULT_BASE_IRI
from hkgdb.core.spreadsheet import write_table
from hkgdb.loaders.topics import MAX_REQUEST_CHARACTERS, read_topics
from hkgdb.text.extractor import Extractor
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Rated:
    """``kappa`` is per topic; ``counts`` has the pairs chosen by 0, 1, 2... raters."""

    report: Path
    raters: list[str]
    kappa: pd.DataFrame
    counts: pd.DataFrame
    features: pd.DataFrame


@dataclass(frozen=True)
class TopicCounts:
    """What a topic set holds."""

    name: str
    topics: int
    scores: int
    mentions: int
    texts: int
    simulated: bool


def show(*, taxonomy: StrPath | None = None, out: StrPath | None = None) -> pd.DataFrame:
    """The characteristics: the 59 that are built in, or yours. ``out`` gets a copy to edit."""
    if taxonomy is None:
        log.info("The characteristics are a model-labelled reconstruction of the paper's list.")
    characteristics = read_taxonomy(taxonomy or BUILT_IN_TAXONOMY)
    if out is not None:
        write_table(characteristics, out)
    return characteristics


def sheets(
    *,
    topics: StrPath,
    out: StrPath,
    rater: str | Sequence[str] = DEFAULT_RATERS,
    taxonomy: StrPath | None = None,
) -> list[Path]:
    """Write an empty sheet, ``<rater>.csv``, for each rater. No sheet is ever overwritten."""
    raters = list(dict.fromkeys([rater] if isinstance(rater, str) else rater))
    if odd := [name for name in raters if not name.strip() or Path(name).name != name]:
        raise InputError(f"--rater is {odd[0]!r}. Give a name that can be a file's.")
    paths = [Path(out) / f"{name}.csv" for name in raters]
    if present := [path for path in paths if path.exists()]:
        raise InputError(f"{listing(present)} may hold answers. Give another folder or rater.")
    sheet = rating_sheet(read_topics(topics), show(taxonomy=taxonomy))
    for path in paths:
        write_table(sheet, path, private=True)
    return paths


def agreement(
    sheets: StrPath | Sequence[StrPath],
    *,
    out: StrPath,
    scores: StrPath | None = None,
    taxonomy: StrPath | None = None,
) -> Rated:
    """Read raters' sheets, and write their agreement and their majority's features to ``out``.

    scores:
        B-Pref by topic and run, to draw above the raters' choices.
    """
    from hkgdb.report.taxonomy import write_agreement

    paths = path_list(sheets)
    if not paths:
        raise InputError("Give the raters' sheets. 'hkgdb cohort taxonomy sheets' writes them.")
    characteristics = show(taxonomy=taxonomy)
    found = summarise_ratings(read_ratings(paths, characteristics), characteristics)
    scored = None if scores is None else read_scores(scores)
    if scored is not None and not scored["topic"].isin(found.kappa["topic"]).any():
        raise InputError(f"{scores} has none of the rated topics. Spell their ids alike.")
    report = write_agreement(found, scored, Path(out), built_in=taxonomy is None)
    return Rated(report, found.raters, found.kappa, found.distribution, found.features)


def tag(
    text: str | None = None, *, topics: StrPath | None = None, out: StrPath | None = None
) -> pd.DataFrame:
    """The six features of a text, or of each of a table of ``topics``, and the words for each.

    The table, written to ``out`` if that is given, is the ``features`` that ``model`` takes.
    """
    check_not_an_input(out, [topics])
    if topics is not None and text is None:
        requests = read_topics(topics)
    elif text is not None and topics is None:
        if not text.strip() or len(text) > MAX_REQUEST_CHARACTERS:
            raise InputError(f"Give a topic of 1 to {MAX_REQUEST_CHARACTERS:,} characters.")
        requests = pd.DataFrame({"topic": ["1"], "form": "A", "text": text})
    else:
        raise InputError("Give either a topic's text or --topics.")
    features = feature_table(requests, _extractor(current_vocabulary()))
    if out is not None:
        write_table(features, out, private=True)
    return features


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
    from hkgdb.database.connection import connect
    from hkgdb.database.topics import write_topic_set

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
        mentioned(requests[~withheld], _extractor(current_vocabulary())),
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
) -> TopicCounts:
    """Write a topic set of Neo4j as RDF. The syntax follows the suffix, or else ``format``."""
    from hkgdb.database.connection import connect
    from hkgdb.database.topics import read_topic_set
    from hkgdb.exports.formats import chosen_format
    from hkgdb.exports.iris import checked_base
    from hkgdb.exports.rdf import SYNTAXES
    from hkgdb.exports.topics import write_topic_rdf

    syntax, base = chosen_format(out, format), checked_base(base_iri)
    if syntax not in SYNTAXES:
        raise InputError(f"Topics are exported as RDF. Choose one of: {listing(SYNTAXES)}.")
    with connect() as db:
        topic_set = read_topic_set(db, name)
    write_topic_rdf(topic_set, out, syntax, base)
    return _counts(topic_set)


def drop(*, name: str = DEFAULT_NAME) -> None:
    """Take a topic set out of Neo4j."""
    from hkgdb.database.connection import connect
    from hkgdb.database.topics import remove_topic_set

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


@lru_cache(maxsize=1)
def _extractor(vocabulary: Vocabulary) -> Extractor:
    return Extractor.from_vocabulary(vocabulary)
