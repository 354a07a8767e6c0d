"""What every reader of graphs gives: rows of text, one for each edge, and what they mean."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.errors import InputError, listing
from hkgdb.core.provenance import Provenance
from hkgdb.loaders.tables.cells import FLAGS, Table

MAX_NAME_LENGTH = 1_000
MAX_EDGE_ROWS = 10_000_000

# How Biolink, the Relation Ontology, PrimeKG and Hetionet say that a disease has a symptom.
HAS_SYMPTOM = (
    *("has_phenotype", "has_symptom", "RO:0002200", "RO:0002452"),
    *("disease_phenotype_positive", "presents", "DpS"),
)
DENIED = "the disease does not have this phenotype"
UNASSERTED = "it is marked as possible, past, hypothetical, someone else's or unknown"
UNSUPPORTED = "the data behind it do not support it"

# Columns that stay with an edge. Biolink's slots have its names, but for those of KGX_NAMES.
NUMBERS = (
    *("ci_low", "ci_high", "p_value", "q_value", "cooccurrences", "excluded"),
    *("has_total", "has_quotient", "has_percentage", "sources", "disagreement"),
)
TEXTS = (
    *("explained_by", "frequency", "onset", "evidence", "has_evidence_of_type", "sex_qualifier"),
    *("publications", "knowledge_level", "agent_type", "primary_knowledge_source"),
    *("aggregator_knowledge_source", "original_subject", "original_object"),
)
# Columns that say whether a row is an edge, and those in which an export describes its graph.
_ASSERTING = ("present", "polarity", "assertion")
MARKS = ("negated", "qualifier", *_ASSERTING, "supported")
FACTS = (
    *("model", "score_scale", "no_effect", "spells_counts", "small_counts"),
    *("caveat", "disease_records"),
)

_ENDS = ("disease", "symptom", "disease_id", "symptom_id")
_COUNTS = ("cooccurrences", "excluded", "has_total", "sources", "records", "disease_records")
_ZERO = r"0(?:[.,]0+)?"
# The term is the frequency "Excluded".
_NEVER_SEEN = rf"(?i)HP:0040285|excluded|never|0 ?/ ?\d+|{_ZERO} ?%?"
_DENIAL = r"not?|never|neg(?:ative|ated)?|absent|excluded|denied|refuted|ruled.?out"
_NO = rf"(?i){_DENIAL}|nt?|f(?:alse)?|{_ZERO}|-(?:1(?:\.0+)?)?"
_UNSURE = (
    r"(?i).*(?:possib|probab|suspect|uncertain|unknown|rule.?out|hypothetic|conditional|histor"
    r"|family|someone.else).*"
)


@dataclass(frozen=True, eq=False)
class EdgeRows:
    """``table`` has ``disease`` and ``symptom``, and any of these columns:

    - ``disease_id``, ``symptom_id``, ``importance``, and ``set_aside``, why the row is no edge;
    - those of ``NUMBERS``, ``TEXTS``, ``MARKS`` and ``FACTS``;
    - those in ``further``, which stay with the edge too.

    ``left_out`` counts the file's other rows, by reason. hkgdb's own KGX lists its ``concepts``
    and their ``links``, which then need no matching.
    """

    table: Table
    left_out: Counter[str] = field(default_factory=Counter)
    further: Collection[str] = ()
    unread: Collection[str] = ()
    concepts: dict[Kind, pd.DataFrame] | None = None
    links: pd.DataFrame | None = None

    def edges(self, as_reference: bool) -> tuple[pd.DataFrame, list[str]]:
        """The rows as values, under their labels in the file, and the columns that were not read.

        A reference counts every edge as true, so it takes none that its data do not support.
        """
        table = self.table
        if not len(table):
            found = listing(f"{rows:,} in which {why}" for why, rows in (+self.left_out).items())
            cause = f"among its rows: {found}." if found else "under the header. Add some rows."
            raise InputError.at(table.path, None, f"there are no edges {cause}")
        for kind in KINDS:
            table.filled(kind)
        edges = table.frame.reindex(columns=[*_ENDS, "set_aside"], fill_value="")
        refuse_long_names(replace(table, frame=edges), *_ENDS)
        reasons = {
            DENIED: _denied(table),
            UNASSERTED: _says(table, _UNSURE, *_ASSERTING),
            UNSUPPORTED: _says(table, _NO, "supported") & as_reference,
        }
        for reason, rows in reasons.items():
            edges["set_aside"] = edges["set_aside"].mask(rows & (edges["set_aside"] == ""), reason)
        edges["importance"] = _importance(table, edges["set_aside"] == "")
        details = typed_columns(table, [*NUMBERS, *TEXTS, *self.further, "disease_records"])
        unfit = [
            name
            for name in details
            if name in (*NUMBERS, *_COUNTS) and details[name].dtype == "str"
        ]
        kept = {name: values for name, values in details.items() if name not in unfit}
        return edges.assign(**kept), [*self.unread, *unfit]

    def provenance(self) -> Provenance:
        """What one of hkgdb's own tables says of its graph, the same on every row."""
        frame = self.table.frame.reindex(columns=FACTS, fill_value="")
        facts = {name: frame[name].iat[0] for name in FACTS if frame[name].nunique() == 1}
        fields: dict[str, Any] = {"model_labelled": "Model-labelled" in facts.get("caveat", "")}
        if facts.get("score_scale"):
            level = float(self.table.numbers("no_effect").iat[0]) if facts.get("no_effect") else 0
            counts = facts.get("spells_counts", "").lower() in ("true", "1")
            fields["score"] = {
                "scale": facts["score_scale"],
                "no_effect": level,
                "spells_counts": counts,
            }
            fields |= {name: facts.get(name) or None for name in ("model", "small_counts")}
        try:
            return msgspec.convert(fields, Provenance)
        except msgspec.ValidationError as error:
            message = f"its score_scale is damaged ({error}). Export it again."
            raise InputError.at(self.table.path, None, message) from error


def of_predicates(batches: Iterable[Table], wanted: Collection[str]) -> tuple[Table, Counter[str]]:
    """The rows whose ``predicate`` is wanted, and a count of the others, which are not kept."""
    keys, others, kept = set(map(predicate_key, wanted)), Counter[str](), []
    for batch in batches:
        predicates = batch.frame["predicate"]
        counts = predicates.value_counts().to_dict()
        unwanted = {name: n for name, n in counts.items() if predicate_key(name) not in keys}
        others.update(unwanted)
        kept.append(batch.frame[~predicates.isin(unwanted)])
        if sum(map(len, kept)) > MAX_EDGE_ROWS:
            raise InputError.at(batch.path, None, f"it has over {MAX_EDGE_ROWS:,} edges. Split it.")
    if others and not sum(map(len, kept)):
        raise InputError.at(
            batch.path,
            None,
            f"no row says that a disease has a symptom. Its predicates are "
            f"{listing(name or 'empty' for name in others)}. Name the right one with --predicate.",
        )
    reasons = Counter({f"the predicate is {name or 'empty'}": n for name, n in others.items()})
    return replace(batch, frame=pd.concat(kept)), reasons


def predicate_key(predicate: str) -> str:
    """
    >>> predicate_key("biolink:has_phenotype") == predicate_key("Has Phenotype")
    True
    """
    local = re.split("[/#]", predicate)[-1].lower().removeprefix("biolink:")
    return re.sub(r"[\W_]", "", local)


def typed_columns(table: Table, names: Iterable[str]) -> dict[str, pd.Series]:
    """Those of these columns that hold something: as numbers if they all are, else as text."""
    columns = {}
    for name in dict.fromkeys(names):
        if name in table and (table.frame[name] != "").any():
            columns[name] = table.frame[name].replace("", None)
            if name not in (*TEXTS, "id", "source_id", "source_name"):
                with suppress(InputError):
                    columns[name] = _numbers(table, name)
    return columns


def refuse_long_names(table: Table, *columns: str) -> None:
    for column in columns:
        too_long = table.frame[column].astype("str").str.len() > MAX_NAME_LENGTH
        table.refuse(too_long, f"the {column} has over {MAX_NAME_LENGTH:,} characters. Shorten it.")


def _numbers(table: Table, column: str) -> pd.Series:
    """An interval may be unbounded. Counts stay whole where some are missing."""
    cells = table.frame[column]
    endless = cells.str.fullmatch("(?i)[-+]?inf(inity)?")
    numbers = replace(table, frame=cells.mask(endless, "").to_frame()).numbers(column)
    # Only of a column of the user's own must its cells tell whether it counts something.
    scores = column in NUMBERS or column.startswith(("importance", "leak"))
    if column not in _COUNTS and (scores or not cells.str.fullmatch(r"(-?\d{1,15})?").all()):
        return numbers.mask(endless, np.where(cells.str.startswith("-"), -np.inf, np.inf))
    table.refuse((numbers % 1 > 0) | (numbers.abs() > 2**53), f"{column} is not a whole number.")
    return numbers.astype("Int64")


def _importance(table: Table, wanted: pd.Series) -> pd.Series | float:
    if "importance" not in table or (table.frame["importance"] == "").all():
        return np.nan
    scores = table.numbers("importance")
    missing = scores.isna() & wanted
    table.refuse(missing, "importance is missing or NaN. Give every edge a number, or none.")
    return scores


def _denied(table: Table) -> pd.Series:
    """The rows that say that the disease lacks the symptom, in any of the usual ways."""
    denied = _says(table, _NO, *_ASSERTING) | _says(table, f"(?i){_DENIAL}", "qualifier")
    denied |= _says(table, _NEVER_SEEN, "frequency")
    # In hkgdb's own tables, ``excluded`` counts records.
    own = "cooccurrences" in table or "score_scale" in table
    for column in ["negated"] if own else ["negated", "excluded"]:
        if column in table:
            denied |= table.choices(column, FLAGS | {"not": True, column: True}).astype(bool)
    if "importance" not in table:
        denied |= _says(table, _ZERO, "cooccurrences", "has_percentage", "has_quotient")
    return denied


def _says(table: Table, pattern: str, *columns: str) -> pd.Series:
    """The rows that match in any of these columns, which the table need not have."""
    found = pd.Series(False, table.frame.index)
    for column in filter(table.__contains__, columns):
        found |= table.frame[column].astype("str").str.fullmatch(pattern)
    return found
