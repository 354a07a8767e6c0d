"""SNOMED CT's conditions and their hierarchy, from the OMOP vocabulary tables of OHDSI's Athena."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from hkgdb.core.errors import InputError
from hkgdb.loaders.ehr.table_set import table_name
from hkgdb.loaders.records.files import files_in
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.grid import Source
from hkgdb.loaders.tables.reading import iter_tables
from hkgdb.vocabulary.terms import Ontology, TermDraft, ontology_of

_CONCEPT = ["concept_id", "concept_name", "domain_id", "vocabulary_id", "concept_code"]
_ANCESTOR = ["descendant_concept_id", "ancestor_concept_id", "min_levels_of_separation"]
_SEMANTIC_TAG = r" \((?:disorder|finding)\)$"
_ENGLISH = "4180186"


def is_athena(path: Path) -> bool:
    if path.is_dir():
        return True
    is_zip = path.suffix.lower() == ".zip" and path.is_file()
    return is_zip and any(table_name(file, ["concept_ancestor"]) for file in files_in(path))


def read_athena(path: Path) -> Ontology:
    """A folder or zip with ``concept`` and ``concept_ancestor``. Synonyms are read if there."""
    files = files_in(path)
    for name in ("concept", "concept_ancestor"):
        if not any(table_name(file, [name]) for file in files):
            remedy = "Give the folder that Athena's download unpacks to, or a file."
            raise InputError.at(path, None, f"there is no {name.upper()}.csv here. {remedy}")
    conditions = pd.concat(map(_conditions, _tables(files, "concept", _CONCEPT, "invalid_reason")))
    if conditions.empty:
        message = "there is no SNOMED CT condition here. Tick SNOMED in Athena, and download again."
        raise InputError.at(path, None, message)
    curies = "SNOMEDCT:" + conditions["concept_code"]
    terms = dict(zip(conditions["concept_id"], curies, strict=True))
    names = zip(conditions["concept_id"], conditions["concept_name"], strict=True)
    drafts = {id_: TermDraft(name) for id_, name in names}
    ids = pd.Index(list(terms), dtype="str")
    for child, parent in _parents(files, ids):
        drafts[child].parents.append(terms[parent])
    for id_, synonym in _synonyms(files, ids):
        drafts[id_].synonyms.setdefault("exact", []).append(synonym)
    return ontology_of({terms[id_]: draft for id_, draft in drafts.items()}, _release(files))


def _tables(
    files: Sequence[Source], name: str, required: Sequence[str], *optional: str
) -> Iterator[Table]:
    for file in files:
        if table_name(file, [name]):  # Athena leaves the quotes in names unpaired.
            yield from iter_tables(file, required, optional, plain_tabs=True)


def _conditions(table: Table) -> pd.DataFrame:
    rows = table.frame
    wanted = (rows["vocabulary_id"] == "SNOMED") & (rows["domain_id"] == "Condition")
    return rows[wanted & (rows.get("invalid_reason", "") == "")]


def _parents(files: Sequence[Source], ids: pd.Index) -> Iterator[tuple[str, str]]:
    """Each condition's nearest ancestors among the conditions, as a sample may skip levels."""
    child, parent, levels = _ANCESTOR
    parts = []
    for table in _tables(files, "concept_ancestor", _ANCESTOR):
        rows = table.frame
        rows = rows[(ids.get_indexer(rows[child]) >= 0) & (rows[child] != rows[parent])]
        rows = rows[ids.get_indexer(rows[parent]) >= 0]
        steps = pd.to_numeric(rows[levels], errors="coerce")
        if steps.isna().any():
            raise table.error(steps.isna().idxmax(), f"give {levels} as a whole number.")
        parts.append(rows.assign(**{levels: steps}))
    pairs = pd.concat(parts)
    nearest = pairs[pairs[levels] == pairs.groupby(child)[levels].transform("min")]
    return zip(nearest[child], nearest[parent], strict=True)


def _synonyms(files: Sequence[Source], ids: pd.Index) -> Iterator[tuple[str, str]]:
    columns = ["concept_id", "concept_synonym_name"]
    for table in _tables(files, "concept_synonym", columns, "language_concept_id"):
        rows = table.frame
        english = rows.get("language_concept_id", _ENGLISH) == _ENGLISH
        rows = rows[(ids.get_indexer(rows["concept_id"]) >= 0) & english]
        names = rows["concept_synonym_name"].str.replace(_SEMANTIC_TAG, "", regex=True)
        yield from zip(rows["concept_id"], names, strict=True)


def _release(files: Sequence[Source]) -> str | None:
    for table in _tables(files, "vocabulary", ["vocabulary_id", "vocabulary_version"]):
        rows = table.frame
        for version in rows.loc[rows["vocabulary_id"] == "SNOMED", "vocabulary_version"]:
            return str(version) or None
    return None
