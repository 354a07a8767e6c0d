"""ontology import, link, export, list and drop."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import hkgdb
from benchmarks.case import Bench, Case, Trial

ONTOLOGIES = {False: ("SYMP", "symp.obo"), True: ("HP", "hp.obo.gz")}


def _file(bench: Bench, large: bool) -> Path:
    return bench.data / "ontologies" / ONTOLOGIES[large][1]


def _drop(large: bool) -> None:
    with suppress(hkgdb.NotFoundError):
        hkgdb.ontology.drop(ONTOLOGIES[large][0])


def _only(bench: Bench, large: bool) -> str:
    """Leave this ontology in Neo4j and not the other, and describe it."""
    _drop(not large)
    if not hkgdb.ontology.inventory():
        hkgdb.ontology.import_(_file(bench, large))
    (source,) = hkgdb.ontology.inventory()
    return f"{source.name}, {source.terms:,} terms"


def import_(bench: Bench, large: bool) -> Trial:
    what, file = _only(bench, large), _file(bench, large)
    return Trial(what, hkgdb.ontology.import_, [file], before=partial(_drop, large))


def link(bench: Bench, large: bool) -> Trial:
    hkgdb.load(reference="starter")
    return Trial(_only(bench, large), hkgdb.ontology.link)


def export(bench: Bench, large: bool) -> Trial:
    hkgdb.load(reference="starter")
    options = {"out": bench.folder / "links.sssom.tsv"}
    return Trial(_only(bench, large), hkgdb.ontology.export, [], options)


def inventory(bench: Bench, large: bool) -> Trial:
    return Trial(_only(bench, large), hkgdb.ontology.inventory)


def drop(bench: Bench, large: bool) -> Trial:
    name, before = ONTOLOGIES[large][0], partial(_only, bench, large)
    return Trial(before(), hkgdb.ontology.drop, [name], before=before)


OWN_LINKS = "hkgdb's own links"
CASES = [
    Case("ontology import", import_, no_peer="Neo4j has no reader of OBO"),
    Case("ontology link", link, no_peer=OWN_LINKS),
    Case("ontology export", export, no_peer=OWN_LINKS),
    Case("ontology list", inventory, no_peer="see `query`", sizes=["small"]),
    Case("ontology drop", drop, no_peer="see `drop`"),
]
