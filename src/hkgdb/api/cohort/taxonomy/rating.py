"""Topics described by raters: the characteristics, the sheets, and how far they agree."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hkgdb.cohorts.taxonomy.features import DEFAULT_RATERS
from hkgdb.cohorts.taxonomy.ratings import BUILT_IN_TAXONOMY, rating_sheet, summarise_ratings
from hkgdb.cohorts.taxonomy.score_tables import read_scores
from hkgdb.cohorts.taxonomy.sheets import read_ratings, read_taxonomy
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.retrieval.topics import read_topics
from hkgdb.privacy.disclosure import SmallCounts, check_rule
from hkgdb.privacy.topics import withheld_topics
from hkgdb.storage.files import StrPath, owner_only, path_list
from hkgdb.storage.spreadsheet import table_writer, write_table

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Rated:
    """``kappa`` is per topic; ``counts`` has the pairs chosen by 0, 1, 2... raters."""

    report: Path
    raters: list[str]
    kappa: pd.DataFrame
    counts: pd.DataFrame
    features: pd.DataFrame
    summary: str


def show(*, taxonomy: StrPath | None = None, out: StrPath | None = None) -> pd.DataFrame:
    """The characteristics: the 59 that are built in, or yours. ``out`` gets a copy to edit."""
    if taxonomy is None:
        log.info("The characteristics are a model-labelled reconstruction of the paper's list.")
    characteristics = read_taxonomy(taxonomy or BUILT_IN_TAXONOMY)
    if out is not None:
        write_table(characteristics, out)
    return characteristics


def sheets(
    *,
    topics: StrPath,
    out: StrPath,
    rater: str | Sequence[str] = DEFAULT_RATERS,
    taxonomy: StrPath | None = None,
) -> list[Path]:
    """Write an empty sheet, ``<rater>.csv``, for each rater. No sheet is ever overwritten."""
    raters = list(dict.fromkeys([rater] if isinstance(rater, str) else rater))
    if odd := [name for name in raters if not name.strip() or Path(name).name != name]:
        raise InputError(f"--rater is {odd[0]!r}. Give a name that can be a file's.")
    if len({name.casefold() for name in raters}) < len(raters):
        raise InputError("Two raters differ only in letter case, so may share a file. Rename one.")
    paths = [Path(out) / f"{name}.csv" for name in raters]
    if present := [path for path in paths if path.exists()]:
        raise InputError(f"{listing(present)} may hold answers. Give another folder or rater.")
    sheet = rating_sheet(read_topics(topics), show(taxonomy=taxonomy))
    with ExitStack() as drafts:  # A sheet left by a failed try would be refused by the next.
        for path in paths:
            drafts.enter_context(table_writer(path, private=True))(sheet)
    return paths


def agreement(
    sheets: StrPath | Sequence[StrPath],
    *,
    out: StrPath,
    scores: StrPath | None = None,
    taxonomy: StrPath | None = None,
    small_counts: SmallCounts = "drop",
) -> Rated:
    """Read raters' sheets, and write their agreement and their majority's features to ``out``.

    scores:
        B-Pref by topic and run, to draw above the raters' choices.
    small_counts:
        As for ``model``.
    """
    from hkgdb.report.taxonomy import write_agreement

    check_rule(small_counts)
    paths = path_list(sheets)
    if not paths:
        raise InputError("Give the raters' sheets. 'hkgdb cohort taxonomy sheets' writes them.")
    characteristics = show(taxonomy=taxonomy)
    found = summarise_ratings(read_ratings(paths, characteristics), characteristics)
    scored = None if scores is None else read_scores(scores)
    if scored is not None:
        if not scored["topic"].isin(found.kappa["topic"]).any():
            raise InputError(f"{scores} has none of the rated topics. Spell their ids alike.")
        scored = scored[~scored["topic"].isin(withheld_topics(scored, small_counts))]
    with owner_only(small_counts == "keep"):
        report = write_agreement(found, scored, Path(out), built_in=taxonomy is None)
    return Rated(
        report, found.raters, found.kappa, found.distribution, found.features, found.summary
    )
