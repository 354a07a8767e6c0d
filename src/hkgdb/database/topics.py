"""Writing, reading and removing a topic set in Neo4j, all or nothing."""

from typing import Any
from urllib.parse import quote

import pandas as pd

from hkgdb.cohorts.ranking.choices import FORMS, Run
from hkgdb.cohorts.taxonomy.design import run_names, runs_of
from hkgdb.cohorts.taxonomy.features import DEFINITIONS, FEATURES
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.topic_set import MENTION_COLUMNS, TopicSet
from hkgdb.core.concepts import KINDS, concept_id
from hkgdb.core.errors import InputError
from hkgdb.core.provenance import SourceFile
from hkgdb.cypher.files import statement
from hkgdb.database.concepts import write_concepts
from hkgdb.database.connection import Database
from hkgdb.database.schema import Properties, holding_nodes, topic_set_id, writing
from hkgdb.database.topic_catalogue import find_topic_set
from hkgdb.vocabulary.current import current_vocabulary

MAX_SCORES = 100_000  # What one transaction holds with ease.

_TEXT_PROPERTIES = {form: f"text_{form.lower()}" for form in FORMS}


def write_topic_set(db: Database, topics: TopicSet) -> None:
    """Replace the set of this name."""
    if len(topics.scores) > MAX_SCORES:
        raise InputError(f"There are over {MAX_SCORES:,} scores. Load them as several topic sets.")
    origin, own = topics.origin, topic_set_id(topics.name)
    properties = {
        "id": own,
        "name": topics.name,
        "simulated": origin.simulated,
        "file_names": [file.name for file in origin.files],
        "file_sha256": [file.sha256 for file in origin.files],
        "software": origin.software,
        "created": origin.created,
    }
    mentions = topics.mentions.drop_duplicates(["kind", "concept"])
    names = {kind: mentions["concept"][mentions["kind"] == kind].tolist() for kind in KINDS}
    with writing(db) as tx:
        tx.run(statement("topics/clear"), properties=properties)
        write_concepts(tx, names, current_vocabulary())
        tx.run(statement("topics/create_nodes"), id=own, **_nodes(topics))
        tx.run(statement("topics/create_relationships"), **_relationships(topics))
        tx.run(statement("load/delete_unused_nodes"))


def remove_topic_set(db: Database, name: str) -> None:
    """Remove a set, with the concepts that nothing else uses."""
    find_topic_set(db, name)
    with writing(db) as tx:
        tx.run(statement("topics/delete"), id=topic_set_id(name))
        tx.run(statement("load/delete_unused_nodes"))


def read_topic_set(db: Database, name: str) -> TopicSet:
    with holding_nodes(db, topic_set_id(name)):
        own = find_topic_set(db, name)["set"]
        rows = db.read(statement("topics/read"), id=topic_set_id(name))
    features, scores, mentions, texts = [], [], [], []
    for row in rows:
        node, topic = row["topic"], row["topic"]["name"]
        features.append((topic, *(int(feature in row["features"]) for feature in FEATURES)))
        scores += [
            {"topic": topic, "relevant": node.get("relevant"), **score} for score in row["scores"]
        ]
        mentions += [(topic, *mention) for mention in row["mentions"]]
        texts += [(topic, form, node[key]) for form, key in _TEXT_PROPERTIES.items() if key in node]
    scored = pd.DataFrame(scores, columns=["topic", *Run._fields, "bpref", "relevant"])
    files = tuple(map(SourceFile, own["file_names"], own["file_sha256"]))
    return TopicSet(
        name,
        pd.DataFrame(features, columns=["topic", *FEATURES]),
        scored.dropna(axis="columns", how="all"),
        pd.DataFrame(mentions, columns=MENTION_COLUMNS),
        pd.DataFrame(texts, columns=["topic", "form", "text"]),
        Origin(files, own["simulated"], own["software"], own["created"]),
    )


def _id(topics: TopicSet, kind: str, name: str) -> str:
    """The set's name is escaped so that it holds no colon, and the parts stay apart."""
    return f"{kind}:{quote(topics.name, safe='')}:{name}"


def _nodes(topics: TopicSet) -> dict[str, list[Properties]]:
    runs = runs_of(topics.scores)
    relevant = topics.scores.reindex(columns=["topic", "relevant"]).groupby("topic")["relevant"]
    counts = relevant.max().dropna().map(int).to_dict()
    nodes = {topic: {"relevant": counts.get(topic)} for topic in topics.features["topic"]}
    for topic, form, text in topics.texts[["topic", "form", "text"]].itertuples(index=False):
        nodes[topic][_TEXT_PROPERTIES[form]] = text
    details = {
        "topic": nodes,
        "feature": {name: {"definition": text} for name, text in DEFINITIONS.items()},
        "run": dict(zip(run_names(runs), runs.to_dict("records"), strict=True)),
    }
    return {
        f"{kind}s": [
            {"id": _id(topics, kind, name), "name": name, **own} for name, own in named.items()
        ]
        for kind, named in details.items()
    }


def _relationships(topics: TopicSet) -> dict[str, list[list[Any]]]:
    held = topics.features.melt("topic").query("value == 1")
    scores = zip(
        run_names(topics.scores), topics.scores["topic"], topics.scores["bpref"], strict=True
    )
    return {
        "features": [
            [_id(topics, "topic", topic), _id(topics, "feature", feature)]
            for topic, feature, _ in held.itertuples(index=False)
        ],
        "scores": [
            [_id(topics, "run", run), _id(topics, "topic", topic), bpref]
            for run, topic, bpref in scores
        ],
        "mentions": [
            [_id(topics, "topic", topic), concept_id(kind, concept), assertion]
            for topic, kind, concept, assertion in topics.mentions.itertuples(index=False)
        ],
    }
