"""What a user's words in a named query's parameters stand for in the database."""

import logging
from collections.abc import Mapping
from typing import Any

from hkgdb.core.concepts import Kind, concept_id
from hkgdb.core.errors import NotFoundError, listing
from hkgdb.cypher.files import statement
from hkgdb.cypher.named import CONCEPT_PARAMETERS, GRAPH_PARAMETERS
from hkgdb.database.catalogue import LoadedGraph, find_among, loaded_graphs, require_hierarchy
from hkgdb.database.connection import Database
from hkgdb.database.schema import graph_id, topic_set_id
from hkgdb.database.topic_catalogue import find_topic_set, loaded_topic_sets
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.prefixes import standard_curie

log = logging.getLogger(__name__)


def resolved(
    db: Database, arguments: Mapping[str, Any], given: Mapping[str, Any]
) -> dict[str, Any]:
    """The arguments, with loaded graphs' names and concepts' ids. Anything else is an error."""
    loaded = {graph.name: graph for graph in loaded_graphs(db)}
    topics = _topics(db, arguments, "topic_set" in given) if "topic_set" in arguments else {}
    if arguments and not (loaded or topics):
        raise NotFoundError("No graph is loaded. Start with 'hkgdb load --graph noisy_or_ed'.")
    graphs = {
        key: _graph(loaded, key, arguments[key], key in given)
        for key in GRAPH_PARAMETERS
        if key in arguments
    }
    concepts = {
        key: _concept(db, kind, arguments[key], list(graphs.values()))
        for key, kind in CONCEPT_PARAMETERS.items()
        if key in arguments
    }
    terms = {"term": _term(db, arguments["term"])} if "term" in arguments else {}
    if terms or "levels" in arguments or arguments.get("credit_related"):
        require_hierarchy(db, "This query")
    for name in dict.fromkeys(graphs.values()):
        if loaded[name].model_labelled:
            log.info("%s is model-labelled.", name)
    return {**arguments, **graphs, **concepts, **terms, **topics}


def held_nodes(arguments: Mapping[str, Any]) -> list[str]:
    """The ids of the graphs and the topic set that must not change while the query runs."""
    ids = dict.fromkeys(GRAPH_PARAMETERS, graph_id) | {"topic_set": topic_set_id}
    return [node_id(arguments[key]) for key, node_id in ids.items() if key in arguments]


def _topics(db: Database, arguments: Mapping[str, Any], given: bool) -> dict[str, str]:
    sets = loaded_topic_sets(db)
    name = next(iter(sets)) if len(sets) == 1 and not given else arguments["topic_set"]
    found = find_topic_set(db, name)
    if arguments.get("topic") and arguments["topic"] not in found["topics"]:
        raise NotFoundError.among("topic", arguments["topic"], found["topics"])
    if found["set"]["simulated"]:
        log.info("The topic set %s is simulated.", name)
    return {"topic_set": name}


def _graph(loaded: dict[str, LoadedGraph], key: str, name: str, given: bool) -> str:
    if name in loaded:
        return name
    of_kind = [graph.name for graph in loaded.values() if graph.kind == GRAPH_PARAMETERS[key]]
    if given or not of_kind:
        return find_among(loaded.values(), name, key.removeprefix("other_")).name
    if len(of_kind) > 1:
        raise NotFoundError(f"Choose a {key} with --param {key}=NAME. Loaded: {listing(of_kind)}.")
    log.info("Using the %s %s.", key, of_kind[0])
    return of_kind[0]


def _concept(db: Database, kind: Kind, text: str, graphs: list[str]) -> str:
    """The name as written comes first: a graph may have its own concept of that name."""
    name = text.removeprefix(f"{kind}:")
    found, concept = _look_up(db, [concept_id(kind, name)], graphs), None
    if not any(row["covered"] or not graphs for row in found):
        vocabulary = current_vocabulary()
        if concept := vocabulary.match(name, kind) or vocabulary.match_term(name, kind):
            found += _look_up(db, [concept_id(kind, concept.name)], graphs)
            name = concept.name
    for row in found:
        if row["covered"] or not graphs:
            return row["id"]
    relatives = _covered_relatives(db, kind, concept, graphs) if concept else []
    if found or relatives:
        instead = f"Ask about {listing(relatives)}, or choose" if relatives else "Choose"
        raise NotFoundError(
            f"The {kind} {name!r} is not in {' or '.join(graphs)}. "
            f"{instead} another graph with --param graph=NAME."
        )
    names = [row["name"] for row in db.read(statement("lookup/concept_names"), kind=kind)]
    remedy = "Search with 'hkgdb query find --param text=...'."
    raise NotFoundError.among(f"loaded {kind}", name, names, remedy)


def _covered_relatives(db: Database, kind: Kind, concept: Concept, graphs: list[str]) -> list[str]:
    """The broader and narrower concepts that one of the graphs has."""
    vocabulary = current_vocabulary()
    relatives = [*vocabulary.ancestors(concept.key), *vocabulary.descendants(concept.key)]
    found = _look_up(db, [concept_id(kind, other.name) for other in relatives], graphs)
    return [repr(row["name"]) for row in found if row["covered"]]


def _term(db: Database, text: str) -> str:
    curie = standard_curie(text) or text
    if _look_up(db, [curie], []):
        return curie
    vocabulary = current_vocabulary()
    concept = vocabulary.match_term(text, "disease") or vocabulary.match(text, "disease")
    if concept and concept.curie:
        return concept.curie
    raise NotFoundError(
        f"The vocabulary and Neo4j have no term {curie!r}. Import its ontology with "
        "'hkgdb ontology import'."
    )


def _look_up(db: Database, ids: list[str], graphs: list[str]) -> list[dict[str, Any]]:
    return db.read(statement("lookup/concepts"), ids=ids, graphs=graphs)
