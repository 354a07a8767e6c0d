"""A patient's record as an assessor sees it: filtered, highlighted and a page at a time."""

import re
from typing import Annotated, Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.cohorts.judging.highlights import pieces, search_patterns
from hkgdb.text.extractor import Extractor

PAGE_DOCUMENTS = 50
PAGE_CHARACTERS = 200_000
MAX_SEARCH_CHARACTERS = 200


class View(msgspec.Struct, kw_only=True):
    """Which documents to show. All conditions must hold, and the page begins at ``start``."""

    search: Annotated[str, msgspec.Meta(max_length=MAX_SEARCH_CHARACTERS)] = ""
    term: str = ""
    type: str = ""
    highlighted: bool = False
    newest_first: bool = False
    start: Annotated[int, msgspec.Meta(ge=0)] = 0


class Record:
    """Documents in the order of their dates. No id of a patient or document leaves it."""

    def __init__(self, documents: pd.DataFrame, extractor: Extractor) -> None:
        self._documents = documents.reset_index(drop=True)
        self._texts = pa.array(self._documents["text"])
        self._mentions = extractor.frame(extractor.mentions(self._documents["text"]))

    def summary(self) -> dict[str, Any]:
        """Who the patient is, and how many documents have each type and each term."""
        documents = self._documents
        ages, dates = documents["age"].dropna(), documents["date"].dropna()
        terms = self._mentions.groupby("concept", observed=True)["text"].nunique()
        return {
            "documents": len(documents),
            "sex": " or ".join(documents["sex"].dropna().unique()),
            "ages": sorted({int(ages.min()), int(ages.max())}) if len(ages) else [],
            "dates": sorted({_day(dates.min()), _day(dates.max())}) if len(dates) else [],
            "types": list(documents["type"].value_counts().to_dict().items()),
            "terms": list(terms.to_dict().items()),
        }

    def page(self, view: View) -> dict[str, Any]:
        """Whole documents, at least one, within the limits of a page."""
        patterns = search_patterns(view.search)
        rows = np.flatnonzero(self._chosen(view, patterns))
        if view.newest_first:
            undated = self._documents["date"].isna().to_numpy()[rows]
            rows = np.concatenate([rows[~undated][::-1], rows[undated]])
        documents = self._documents.iloc[rows[view.start : view.start + PAGE_DOCUMENTS]]
        before = documents["text"].str.len().cumsum().shift(fill_value=0)
        shown = [self._shown(r, patterns) for r in documents[before < PAGE_CHARACTERS].itertuples()]
        return {"matching": len(rows), "documents": shown}

    def _chosen(self, view: View, patterns: list[str]) -> NDArray[np.bool_]:
        documents, mentions = self._documents, self._mentions
        chosen = np.ones(len(documents), bool)
        if view.type:
            chosen &= (documents["type"] == view.type).to_numpy()
        if view.term:
            chosen &= documents.index.isin(mentions["text"][mentions["concept"] == view.term])
        if view.highlighted and not patterns:
            chosen &= documents.index.isin(mentions["text"])
        for pattern in patterns:
            in_text = pc.match_substring_regex(self._texts, pattern, ignore_case=True)
            in_code = documents["code"].str.contains(pattern, flags=re.IGNORECASE, na=False)
            chosen &= np.asarray(in_text) | in_code.to_numpy(bool)
        return chosen

    def _shown(self, row: Any, patterns: list[str]) -> dict[str, Any]:
        first, end = self._mentions["text"].searchsorted([row.Index, row.Index + 1])
        spans = zip(
            self._mentions["start"][first:end], self._mentions["end"][first:end], strict=True
        )
        return {
            "date": None if pd.isna(row.date) else row.date.isoformat(" ", "minutes"),
            "type": row.type,
            "age": None if pd.isna(row.age) else int(row.age),
            "code": [] if pd.isna(row.code) else pieces(row.code, (), patterns),
            "text": pieces(row.text, spans, patterns),
        }


def _day(moment: pd.Timestamp) -> str:
    return moment.date().isoformat()
