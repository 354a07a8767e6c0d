"""Mondo, HPO and the ICD lists, read from the files of the libraries that ship them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import msgspec
import pyarrow as pa

from hkgdb.vocabulary.obo import parse_obo
from hkgdb.vocabulary.terms import Ontology, TermDraft, ontology_of

HUMAN_DISEASE, INJURY, PHENOTYPIC_ABNORMALITY = "MONDO:0700096", "MONDO:0021178", "HP:0000118"


class Rubric(NamedTuple):
    """A code or category without its dot. ``included`` are the terms that the list files there."""

    key: str
    title: str
    included: tuple[str, ...] = ()


class Equivalents(NamedTuple):
    """The ICD-10-CM codes that the CMS's General Equivalence Mappings give an ICD-9-CM code."""

    keys: list[str]
    exact: bool


class _MondoTerm(msgspec.Struct):
    label: str
    ancestors: dict[str, int]
    deprecated: bool = False
    description: str | None = None
    synonyms: list[str] = []
    replaced_by: str | None = None


def read_mondo(path: Path) -> Ontology:
    with pa.input_stream(path) as file:
        terms = msgspec.json.decode(file.read(), type=dict[str, _MondoTerm])
    drafts = {
        id_: TermDraft(
            term.label,
            term.description,
            {"exact": term.synonyms},
            parents=[ancestor for ancestor, steps in term.ancestors.items() if steps == 1],
            replaced_by=[term.replaced_by] if term.replaced_by else [],
            obsolete=term.deprecated,
        )
        for id_, term in terms.items()
    }
    version = path.name.removeprefix("MONDO-ontology-v").partition(".")[0]
    return ontology_of(drafts, version).branch(HUMAN_DISEASE, INJURY)


def read_hpo(path: Path) -> Ontology:
    with path.open(encoding="utf-8") as lines:
        return parse_obo(lines, path).branch(PHENOTYPIC_ABNORMALITY)


def read_icd10(path: Path) -> tuple[str, list[Rubric]]:
    """The release, and the rubrics, each after the category that holds it."""
    root = ElementTree.parse(path).getroot()
    rubrics = [
        Rubric(
            diag.findtext("name", "").replace(".", ""),
            diag.findtext("desc", ""),
            tuple(
                note.text or ""
                for part in diag
                if part.tag in ("inclusionTerm", "includes")
                for note in part
            ),
        )
        for diag in root.iter("diag")
    ]
    return root.findtext("version", ""), rubrics


def read_icd9(path: Path) -> tuple[str, list[Rubric]]:
    lines = path.read_text(encoding="latin-1").splitlines()
    release = re.sub(r"\D", "", path.name)
    return release, [Rubric(*line.split(maxsplit=1)) for line in lines if line.strip()]  # type: ignore[arg-type]


def read_equivalents(path: Path) -> dict[str, Equivalents]:
    found: dict[str, Equivalents] = {}
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        # The later codes of a combination add a detail, such as the organism.
        if row["no_map"] == "0" and row["choice_list"] in ("0", "1"):
            entry = found.setdefault(row["icd9cm"], Equivalents([], row["approximate"] == "0"))
            entry.keys.append(row["icd10cm"])
    return found
