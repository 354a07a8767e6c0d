"""How a command takes a graph out of the workspace: through the gate, saying what stayed in."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from hkgdb.core.concepts import KINDS, concept_id
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.provenance import Provenance
from hkgdb.privacy.disclosure import COUNTED_TABLES, SmallCounts, disclosed

log = logging.getLogger(__name__)


def shareable(graph: Graph, small_counts: SmallCounts = "drop") -> Graph:
    """The graph for a file, or for anything else that others may get."""
    whole = nameable(graph)
    shown = disclosed(whole, small_counts)
    sizes = {
        name: (len(getattr(whole, name)), len(getattr(shown, name))) for name in COUNTED_TABLES
    }
    if parts := [f"{n - kept:,} of {n:,} {what}" for what, (n, kept) in sizes.items() if kept < n]:
        log.info(
            "Left out of %r, to hide counts of 1 to 10 patients: %s. "
            "--small-counts keep writes them, for you alone.",
            graph.name,
            ", ".join(parts),
        )
    return shown


def was_kept_whole(origin: Provenance) -> bool:
    """Whether a graph was imported from a file that has the small counts of private records."""
    return bool(origin.dataset and origin.dataset.private and origin.small_counts == "keep")


def is_for_the_owner(small_counts: SmallCounts, origins: Mapping[str, Provenance]) -> bool:
    """Whether a file made from the graphs of these names may hold small counts."""
    if small_counts == "keep":
        return True
    kept = [name for name, origin in origins.items() if was_kept_whole(origin)]
    for name in kept:
        log.warning("%r was imported with its small counts, so only you can read this.", name)
    return bool(kept)


def withheld_concepts(graph: Graph) -> set[str]:
    """The ids of the concepts that no file may name as this graph's."""

    def ids(one: Graph) -> set[str]:
        return {concept_id(kind, name) for kind in KINDS for name in one.concepts(kind)["name"]}

    with suppress(InputError):  # Its patients cannot be counted.
        return ids(graph) - ids(disclosed(nameable(graph)))
    return ids(graph)


def nameable(graph: Graph) -> Graph:
    """The graph for Neo4j or the screen: with every count, and no patient's words.

    That is any graph that this release learned. An earlier one's patients are counted now.
    """
    origin = graph.provenance
    if not (origin.dataset and origin.private) or origin.patients is not None:
        return graph
    from hkgdb.api.earlier_graphs import recounted

    return recounted(graph, origin.dataset)
