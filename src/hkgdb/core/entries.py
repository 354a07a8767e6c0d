"""What every reader of records yields: a row for each thing that a source says once."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # A search needs only the constants, and is over before pandas would have loaded.
    import pandas as pd

NOTE = "note"
VISIT = "visit"  # A row of a plain table: the visit's details, its codes and its text at once.
SIMULATED_BY = "simulated_by"

# The types whose text and codes may say that the patient has a disease or a symptom.
FINDING_TYPES = (NOTE, VISIT, "complaint", "diagnosis", "observation")
RECORD_TYPES = (*FINDING_TYPES, "encounter")
TEST_TYPES = ("lab", "vital")
DRUG_TYPES = ("medication",)
OTHER_TYPES = ("encounter", "demographics", "procedure", "allergy", "death", "observation period")
TYPES = (*FINDING_TYPES, *TEST_TYPES, *DRUG_TYPES, *OTHER_TYPES)

NEXT_FINDING, SAME_FINDING = "\n", "\t"
COMPARATORS = ("<", "<=", ">=", ">")

COLUMNS = {
    "note_id": "str",
    "text": "str",
    "patient_id": "str",
    "date": "datetime64[s]",
    "type": "str",
    "age": "float32",
    "sex": "category",
    "codes": "str",
    "value": "float64",
    "comparator": "str",
    "unit": "str",
    "specimen": "str",
    "status": "str",
    "name": "str",
    "visit_id": "str",
    "end_date": "datetime64[s]",
    "part_of": "str",
}


@dataclass(frozen=True, eq=False)
class Entries:
    """Some rows of an input. ``rows`` has those of ``COLUMNS`` that the source has.

    note_id:
        The entry's own id, whatever its type.
    type:
        One of ``TYPES``, or a type of the user's own, which is read like a note.
    codes:
        A line for each finding. On it, with tabs between, that finding's codes as ``system:code``,
        the best first. The systems ``disease`` and ``symptom`` take a name in place of a code.
    name:
        What the source calls the thing that is coded or measured, without its answer or value. The
        text of a finding that has a name is not read as prose.
    value, comparator, unit, specimen:
        Of a test. "<5" is the value 5 with one of ``COMPARATORS``; an exact value has none.
    status:
        Missing for a fact. Else what the source says of it, as one of ``core.mentions.ASSERTIONS``.
    end_date:
        Of what lasts, such as an observation period.
    part_of:
        The note in whose row of a table the entry stood, as a chief complaint may.

    An OMOP export adds ``broader``, the ids of the ancestors of a row's concept, with tabs between.
    A reader may add the column ``aside``, with the reason why a row says nothing of the patient,
    such as "entered in error". Those rows go no further, and are counted in ``set_aside``.
    Rows of a plain table have a ``layout``, which names its columns, and ``line_of`` a row's label.
    """

    rows: pd.DataFrame
    set_aside: Mapping[str, int] = field(default_factory=dict)
    file: str = ""
    line_of: Callable[[int], int] | None = None
    layout: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    def complete(self, columns: Collection[str] = COLUMNS) -> pd.DataFrame:
        """These columns, typed. An entry with no id is known by what it says."""
        from hkgdb.core.records import DETAILS

        rows = self.rows.reset_index(drop=True)
        types = {name: DETAILS.get(name, COLUMNS[name]) for name in columns}
        whole = rows.reindex(columns=list(types)).astype(types).fillna({"text": "", "type": NOTE})
        if (unnamed := whole["note_id"].isna()).any():
            said = rows[unnamed].reindex(columns=list(COLUMNS)).astype(COLUMNS)
            whole.loc[unnamed, "note_id"] = "entry/" + row_hashes(said)
        return whole


def split_code(written: str) -> tuple[str, str]:
    """The system, or "" if none is written, and the code.

    >>> split_code("ICD-10-CM:j45.9"), split_code("E11")
    (('icd10', 'J45.9'), ('', 'E11'))
    """
    system, _, code = written.rpartition(":")
    return re.sub(r"[\W_]|c[mt]$", "", system.strip().lower()), " ".join(code.upper().split())


def row_hashes(rows: pd.DataFrame) -> pd.Series:
    """Ids for rows that have none, which stay the same when the rows are read again."""
    import pandas as pd

    return pd.util.hash_pandas_object(rows, index=False).astype("uint64[pyarrow]").astype("str")


def joined_findings(findings: pd.Series, index: pd.Index) -> pd.Series:
    r"""The column ``codes`` for the rows of ``index``, from findings that each have a row's label.

    >>> import pandas as pd
    >>> joined_findings(pd.Series(["icd10:R05", "rfv:10100"], [7, 7]), pd.Index([6, 7])).tolist()
    [nan, 'icd10:R05\nrfv:10100']
    """
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = index.get_indexer(findings.index)
    counts = np.bincount(rows, minlength=len(index))
    texts = pa.chunked_array(findings.astype("str"), pa.large_string()).combine_chunks()
    lists = pa.LargeListArray.from_arrays(
        np.append(0, counts.cumsum()), texts.take(np.argsort(rows, kind="stable"))
    )
    joined = pc.binary_join(lists, pa.scalar(NEXT_FINDING, pa.large_string()))
    return pd.Series(joined, index, "str").where(counts > 0)
