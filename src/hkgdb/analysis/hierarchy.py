"""Which of a graph's concepts are subtypes of which."""

from collections.abc import Sequence

from hkgdb.core.concepts import Kind
from hkgdb.vocabulary.vocabulary import Vocabulary


def beneath(kind: Kind, names: Sequence[str], vocabulary: Vocabulary) -> dict[str, list[int]]:
    """For the names and then their ancestors, the positions of the names at or under each."""
    members = {name: [place] for place, name in enumerate(names)}
    for place, name in enumerate(names):
        for ancestor in vocabulary.ancestors((kind, name)):
            members.setdefault(ancestor.name, []).append(place)
    return members
