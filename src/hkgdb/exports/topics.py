"""A topic set as RDF. Its concepts have the IRIs that they have in a graph's export."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hkgdb.cohorts.ranking.choices import FORMS
from hkgdb.cohorts.taxonomy.design import run_names, runs_of
from hkgdb.cohorts.taxonomy.features import DEFINITIONS
from hkgdb.cohorts.taxonomy.topic_set import TopicSet
from hkgdb.exports.iris import concept_slug, slug
from hkgdb.exports.lineage import entity
from hkgdb.exports.rdf import write_resources
from hkgdb.exports.resources import Iri, Resources, batches, term
from hkgdb.exports.text_files import output
from hkgdb.storage.files import StrPath, replacing
from hkgdb.vocabulary.rdf_terms import CATEGORIES, FORMAT_VERSION, NAMESPACES

_FOLDERS = ("topics", "topic", "feature", "run", "score", "mention", "disease", "symptom")


def write_topic_rdf(topics: TopicSet, path: StrPath, syntax: str, base: str) -> None:
    """``base`` ends in a separator."""
    prefixes = NAMESPACES | {folder: f"{base}{folder}/" for folder in _FOLDERS}
    described = _Description(topics, base)
    with replacing(path) as draft, output(draft) as sink:
        write_resources([(described.iri, described)], sink, syntax, prefixes)


class _Description:
    def __init__(self, topics: TopicSet, base: str) -> None:
        self._set, self._base = topics, base
        self.iri = self._own("topics")

    def __iter__(self) -> Iterator[Resources]:
        own = {
            "rdf:type": (term("hkg:TopicSet"), term("prov:Entity")),
            "dcterms:title": self._set.name,
            "hkg:formatVersion": FORMAT_VERSION,
        }
        yield from entity(self.iri, own, self._set.origin, self.iri, ())
        definitions = {"skos:definition": list(DEFINITIONS.values())}
        yield self._members("feature", list(DEFINITIONS), definitions)
        runs = runs_of(self._set.scores)
        levels = {f"hkg:run{name.title()}": runs[name].tolist() for name in runs}
        yield self._members("run", run_names(runs).tolist(), levels)
        yield self._topics()
        yield from map(self._scores, batches(self._set.scores))
        for rows in batches(self._set.mentions):
            yield from self._mentions(rows)

    def _own(self, folder: str, *parts: str) -> Iri:
        """No slug holds a colon, so the parts stay apart."""
        return Iri(f"{self._base}{folder}/{':'.join(map(slug, [self._set.name, *parts]))}")

    def _each(self, folder: str, *columns: Any) -> list[Iri]:
        return [self._own(folder, *parts) for parts in zip(*columns, strict=True)]

    def _members(self, kind: str, names: list[str], properties: dict[str, Any]) -> Resources:
        shared = {"rdf:type": term(f"hkg:{kind.title()}"), "rdfs:label": names}
        return Resources(
            self._each(kind, names), shared | properties | {"dcterms:isPartOf": self.iri}
        )

    def _topics(self) -> Resources:
        features = self._set.features.set_index("topic")
        held = [tuple(self._each("feature", row.index[row == 1])) for _, row in features.iterrows()]
        texts = self._set.texts.set_index(["topic", "form"])["text"].to_dict()
        forms = {f"hkg:text{f}": [texts.get((t, f)) for t in features.index] for f in FORMS}
        return self._members("topic", features.index.tolist(), {"hkg:hasFeature": held, **forms})

    def _scores(self, rows: pd.DataFrame) -> Resources:
        runs = run_names(rows)
        properties = {
            "rdf:type": term("hkg:Score"),
            "hkg:topic": self._each("topic", rows["topic"]),
            "hkg:run": self._each("run", runs),
            "hkg:bpref": rows["bpref"].tolist(),
        }
        return Resources(self._each("score", rows["topic"], runs), properties)

    def _mentions(self, rows: pd.DataFrame) -> Iterator[Resources]:
        named = zip(rows["kind"], rows["concept"], strict=True)
        concepts = [Iri(f"{self._base}{kind}/{concept_slug(name)}") for kind, name in named]
        yield Resources(
            self._each("mention", *(rows[column] for column in rows)),
            {
                "rdf:type": term("hkg:Mention"),
                "hkg:topic": self._each("topic", rows["topic"]),
                "hkg:mentions": concepts,
                "hkg:assertion": rows["assertion"].tolist(),
            },
        )
        distinct = rows.assign(iri=pd.Series(concepts, rows.index, object)).drop_duplicates("iri")
        classes = [term(CATEGORIES[kind]) for kind in distinct["kind"]]
        labels = distinct["concept"].tolist()
        yield Resources(distinct["iri"].tolist(), {"rdf:type": classes, "rdfs:label": labels})
