"""Every case, in the order of the table. The cases of a group share a workspace."""

from collections.abc import Collection

from benchmarks.case import Case
from benchmarks.cases import (
    graphs,
    judging,
    models,
    ontologies,
    records,
    search,
    server,
    taxonomy,
    vocabulary,
)

GROUPS = {
    "records": records.CASES,
    "models": models.CASES,
    "graphs": graphs.CASES,
    "ontologies": ontologies.CASES,
    "vocabulary": vocabulary.CASES,
    "server": server.CASES,
    "search": search.CASES,
    "judging": judging.CASES,
    "taxonomy": taxonomy.CASES,
}


def chosen(names: Collection[str]) -> list[list[Case]]:
    """By group: the cases of the groups named, and those whose name starts with a name."""
    groups = (
        [case for case in cases if group in names or case.name.startswith(tuple(names))]
        for group, cases in GROUPS.items()
    )
    return list(filter(None, groups))
