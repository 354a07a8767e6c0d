"""The enhanced model, with the workspace's vocabulary and graphs."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import msgspec
from xxhash import xxh3_64_hexdigest

from hkgdb.api.graphs import get_graph, graph_manifest, is_built_in
from hkgdb.cohorts.index.annotated import annotated
from hkgdb.cohorts.index.checksums import sealed, unsealed
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.ranking.choices import DEFAULT_GRAPHS
from hkgdb.cohorts.ranking.enhanced.knowledge import Edges, Knowledge
from hkgdb.cohorts.ranking.enhanced.query import EnhancedQuery
from hkgdb.core.version import __version__
from hkgdb.storage.stores import GRAPHS
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.vocabulary import Vocabulary


def enhanced_reader(
    index: Index, graphs: str | Sequence[str] = DEFAULT_GRAPHS
) -> Callable[[str], EnhancedQuery]:
    """It carries what it needs of the workspace, so it also works on a cluster."""
    names = (graphs,) if isinstance(graphs, str) else tuple(graphs)
    stored = [GRAPHS.find(name).stat() for name in names if name in GRAPHS.names()]
    versions = tuple((status.st_ino, status.st_mtime_ns) for status in stored)
    knowledge = _knowledge(current_vocabulary(), names, versions)
    _ = annotated(index, knowledge.vocabulary).mentions  # Found again here, not by each task.
    return partial(EnhancedQuery, index, knowledge=knowledge)


@lru_cache(maxsize=1)
def _knowledge(vocabulary: Vocabulary, graphs: tuple[str, ...], _versions: object) -> Knowledge:
    """What built-in graphs say is kept beside the vocabulary, since reading them takes long."""
    if not all(map(is_built_in, graphs)):
        return Knowledge(vocabulary, _edges(vocabulary, graphs))
    origin = repr((__version__, vocabulary.digest, [*map(graph_manifest, graphs)]))
    edges = vocabulary.derived(
        f"edges-{xxh3_64_hexdigest(origin.encode())}",
        lambda: sealed(msgspec.msgpack.encode(_edges(vocabulary, graphs))),
        lambda contents: msgspec.msgpack.decode(unsealed(contents), type=Edges),
    )
    return Knowledge(vocabulary, edges)


def _edges(vocabulary: Vocabulary, graphs: Sequence[str]) -> Edges:
    from hkgdb.api.sharing import nameable

    return Edges.of(vocabulary, [nameable(get_graph(name)) for name in graphs])
