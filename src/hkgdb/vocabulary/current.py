"""The vocabulary in force: the packaged one, with the workspace's changes."""

from pathlib import Path
from typing import TYPE_CHECKING

from hkgdb.core.concepts import KINDS, concept_id
from hkgdb.storage.home import home
from hkgdb.vocabulary.links import Link, link_table
from hkgdb.vocabulary.packaged import packaged_vocabulary
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd

    from hkgdb.core.graph import Graph


def changes_path() -> Path:
    return home() / "vocabulary" / "changes.json"


def current_vocabulary() -> Vocabulary:
    path = changes_path()
    if not path.exists():
        return packaged_vocabulary()
    from hkgdb.vocabulary.changed import changed_vocabulary

    status = path.stat()
    return changed_vocabulary(path, (status.st_ino, status.st_mtime_ns, status.st_size))


def current_links(graph: "Graph") -> "pd.DataFrame":
    """The links of a graph's concepts today: its own and the vocabulary's, as the user edited."""
    vocabulary = current_vocabulary()
    concepts = [(kind, name) for kind in KINDS for name in graph.concepts(kind)["name"]]
    names = {concept_id(kind, name): name for kind, name in concepts}
    listed = [link for kind, name in concepts for link in vocabulary.links_of(kind, name)]
    own = map(Link._make, graph.links[list(Link._fields)].itertuples(index=False))
    # A graph keeps the links of its day, some of which the vocabulary has since corrected.
    holding = [link for link in own if not vocabulary.contradicts(link)]
    return link_table(
        link._replace(concept=names[link.ends[0]])
        for link in vocabulary.edits.applied_to([*holding, *listed])
        if link.ends[0] in names
    )
