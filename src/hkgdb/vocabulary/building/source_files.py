"""The ontologies' files, which installing hkgdb copies from the libraries that ship them."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hkgdb.core.errors import HkgdbError


class SourceFiles(NamedTuple):
    mondo: Path
    hpo: Path
    icd10: Path
    icd9: Path
    icd9_to_icd10: Path


_PATTERNS = "MONDO-*.json.zst hp.obo icd10c*tabular*.xml CMS*_DESC_LONG_DX.txt icd9toicd10cmgem.csv"


def source_files() -> SourceFiles:
    spec = find_spec("hkgdb_ontologies")
    folders = (spec and spec.submodule_search_locations) or []
    files = sorted(file for folder in folders for file in Path(folder).iterdir())
    newest = {one: file for one in _PATTERNS.split() for file in files if file.match(one)}
    if missing := [pattern for pattern in _PATTERNS.split() if pattern not in newest]:
        raise HkgdbError(f"The vocabulary's file {missing[0]} is missing. Install hkgdb again.")
    return SourceFiles(*newest.values())
