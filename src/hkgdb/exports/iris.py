"""The IRIs of a graph's resources. They come from names alone, so exports merge."""

from collections.abc import Sequence
from urllib.parse import quote, unquote

import pandas as pd
from pyoxigraph import NamedNode

from hkgdb.core.concepts import KINDS, Kind, name_key
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.exports.resources import Iri
from hkgdb.vocabulary.prefixes import PREFIXES
from hkgdb.vocabulary.rdf_terms import NAMESPACES

_FOLDERS = ("graph", "disease", "symptom", "edge", "comorbidity", "coverage", "link", "origin")


def checked_base(base_iri: str) -> str:
    """The base, ending in a separator."""
    base = base_iri if base_iri.endswith(("/", "#", ":")) else f"{base_iri}/"
    try:
        NamedNode(f"{base}graph/name")
    except ValueError as error:
        raise InputError(
            f"--base-iri {base_iri!r} is not an absolute IRI ({error}). "
            "Give one such as https://example.org/graphs/."
        ) from error
    return base


def prefixes(base: str, graphs: Sequence[Graph]) -> dict[str, str]:
    """The namespaces of our terms, of the resources under ``base`` and of the linked ontologies."""
    linked = {curie.partition(":")[0] for graph in graphs for curie in graph.links["term"]}
    ontologies = {prefix: PREFIXES[prefix] for prefix in sorted(linked & PREFIXES.keys())}
    # Turtle escapes a full stop at the end of a prefixed name, which rdflib then cannot read.
    names = (n for g in graphs for k in KINDS for n in (g.name, *g.concepts(k)["name"]))
    readable = not any(name_key(name).endswith(".") for name in names)
    own = {folder: f"{base}{folder}/" for folder in _FOLDERS if readable}
    return NAMESPACES | {"semapv": PREFIXES["semapv"]} | ontologies | own


def slug(name: str) -> str:
    """A name as one segment of an IRI. Dots alone would be read as a step up or in place."""
    escaped = quote(name, safe="")
    return escaped if name.strip(".\0") else f"{escaped}%00"


def concept_slug(name: str) -> str:
    """Concepts have spaces and seldom underscores, so the two swap spellings.

    >>> concept_slug("Crohn's disease"), concept_slug("a_b/c")
    ('crohn%27s_disease', 'a%5Fb%2Fc')
    """
    return slug(name_key(name)).replace("_", "%5F").replace("%20", "_")


def concept_name(local: str) -> str:
    """The inverse of ``concept_slug``. It takes a name typed with its spaces too."""
    name = unquote(local.replace("_", " "))
    return name if name.strip(".\0") else name.removesuffix("\0")


def graph_iri(graph: Graph, base: str) -> Iri:
    return Iri(f"{base}graph/{slug(graph.name)}")


class Iris:
    """Concepts are shared by all graphs. Everything else carries its graph's name."""

    def __init__(self, graph: Graph, base: str) -> None:
        self.base = base
        self._graph = slug(graph.name)
        self.graph = graph_iri(graph, base)
        self.slugs = {
            kind: {name: concept_slug(name) for name in graph.concepts(kind)["name"].tolist()}
            for kind in KINDS
        }
        self._concepts = {
            kind: {name: Iri(f"{base}{kind}/{local}") for name, local in slugs.items()}
            for kind, slugs in self.slugs.items()
        }

    def concepts(self, kind: Kind, names: pd.Series) -> list[Iri]:
        return list(map(self._concepts[kind].__getitem__, names.tolist()))

    def own(self, folder: str, *parts: str) -> Iri:
        """A resource of this graph. No slug holds a colon, so the parts stay apart."""
        return Iri(f"{self.base}{folder}/{':'.join([self._graph, *parts])}")

    def pairs(self, folder: str, diseases: pd.Series, kind: Kind, others: pd.Series) -> list[str]:
        start, first, second = self.own(folder), self.slugs["disease"], self.slugs[kind]
        names = zip(diseases.tolist(), others.tolist(), strict=True)
        return [f"{start}:{first[one]}:{second[other]}" for one, other in names]
