"""The enhanced model, with the workspace's vocabulary and graphs."""

from collections.abc import Sequence
from functools import lru_cache

from hkgdb.api.graphs import get_graph
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.ranking.choices import DEFAULT_GRAPHS
from hkgdb.cohorts.ranking.enhanced.knowledge import Knowledge
from hkgdb.cohorts.ranking.enhanced.query import EnhancedQuery
from hkgdb.core.workspace import GRAPHS
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.vocabulary import Vocabulary


def enhanced_query(
    index: Index, text: str, graphs: str | Sequence[str] = DEFAULT_GRAPHS
) -> EnhancedQuery:
    names = (graphs,) if isinstance(graphs, str) else tuple(graphs)
    stored = [GRAPHS.find(name).stat() for name in names if name in GRAPHS.names()]
    versions = tuple((status.st_ino, status.st_mtime_ns) for status in stored)
    return EnhancedQuery(index, text, _knowledge(current_vocabulary(), names, versions))


@lru_cache(maxsize=1)
def _knowledge(vocabulary: Vocabulary, graphs: tuple[str, ...], _versions: object) -> Knowledge:
    return Knowledge(vocabulary, [get_graph(name) for name in graphs])
