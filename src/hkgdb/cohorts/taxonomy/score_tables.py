"""A score for each topic and run, and the six features of each topic."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from hkgdb.cohorts.ranking.choices import AGGREGATES, FORMS, MODELS, SUBSETS, Run
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.retrieval.topics import TOPIC_ALIASES
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.reading import read_table
from hkgdb.loaders.tables.repeated_rows import distinct
from hkgdb.storage.files import StrPath

log = logging.getLogger(__name__)

MAX_TOPICS = 2_000
MAX_RUNS = 240
MAX_LEVELS = 12

# Forms named like the reports' rows for all forms are put in capitals, to stay apart from them.
_OUR_LEVELS = {
    "form": (*FORMS, "ALL", "ANY"),
    "subset": SUBSETS,
    "aggregate": AGGREGATES,
    "model": MODELS,
}
_NO_SCORES = "there are no scores. Write them with 'hkgdb cohort score'."

YES_OR_NO = {
    **dict.fromkeys(("1", "yes", "true", "y", "x", "✓"), 1),
    **dict.fromkeys(("0", "no", "false", "n"), 0),
}


def read_scores(path: StrPath) -> pd.DataFrame:
    """``topic``, the run's parameters that are given, ``bpref``, and ``relevant`` if given."""
    table = read_table(path, ["topic", "bpref"], [*Run._fields, "relevant"], aliases=TOPIC_ALIASES)
    if not len(table):
        raise InputError.at(path, None, _NO_SCORES)
    parameters = [name for name in Run._fields if name in table and table.frame[name].ne("").any()]
    if not parameters:
        message = f"no column says which run it is. Add one or more of: {listing(Run._fields)}."
        raise InputError.at(path, None, message)
    if (foreign := table.frame[parameters].eq("").all(axis=1)).any():
        # Such as the Boolean cohorts that 'cohort score' measured beside the grid.
        log.info("%s: %d rows are of runs outside the grid and are left out.", path, foreign.sum())
        table = replace(table, frame=table.frame[~foreign])
    levels = {name: standard_levels(name, table.filled(name)) for name in parameters}
    bpref = table.numbers("bpref")
    table.refuse((bpref < 0) | (bpref > 1), "bpref is not from 0 to 1. Give it as a fraction.")
    scores = pd.DataFrame({"topic": table.filled("topic"), **levels, "bpref": bpref})
    if unscored := int(bpref.isna().sum()):
        log.warning("%s: %s rows have no bpref and are left out.", path, f"{unscored:,}")
    scores = distinct(table, scores[bpref.notna()], ["topic", *parameters])
    if "relevant" in table:
        relevant = table.numbers("relevant").astype(float).rename("relevant")
        scores = _answerable(scores.join(relevant))
    _check_size(path, scores, parameters)
    return scores.reset_index(drop=True)


def read_features(path: StrPath, topics: Sequence[str]) -> pd.DataFrame:
    """``topic`` and the six features, for these topics in this order."""
    table = read_table(path, ["topic", *FEATURES], aliases=TOPIC_ALIASES)
    values = {name: yes_or_no(table, name).astype(int) for name in FEATURES}
    features = distinct(table, pd.DataFrame({"topic": table.filled("topic"), **values}), ["topic"])
    features = features.set_index("topic")
    if missing := [topic for topic in topics if topic not in features.index]:
        message = f"no row for the topics {listing(missing)}. Add them, spelled as in the scores."
        raise InputError.at(path, None, message)
    return features.loc[list(topics)].reset_index()


def yes_or_no(table: Table, column: str, *, blanks: bool = False) -> pd.Series:
    """1 or 0, also where a program wrote them as ``1.00`` or ``0,00E+00``."""
    plain = table.frame[column].str.replace(r"^([01])(?:[.,]0+)?(?:[eE]\+?0+)?$", r"\1", regex=True)
    meanings = {**YES_OR_NO, "": None} if blanks else YES_OR_NO
    return replace(table, frame=plain.to_frame()).choices(column, meanings).astype(float)


def standard_levels(parameter: str, levels: pd.Series) -> pd.Series:
    """One spelling for each level: ours, or for the user's own levels the first that is written.

    >>> standard_levels("model", pd.Series(["LM-Dirichlet", "My model", "my-model"])).tolist()
    ['lm_dirichlet', 'My model', 'My model']
    """
    spelt = (
        levels.map(name_key).astype("str").str.rstrip(".").str.replace(r"[\s\-]+", "_", regex=True)
    )
    spelt = spelt.str.upper() if parameter == "form" else spelt
    own = levels.str.strip().groupby(spelt).transform("first")
    return spelt.where(spelt.isin(_OUR_LEVELS[parameter]), own)


def _answerable(scores: pd.DataFrame) -> pd.DataFrame:
    """Without a relevant patient every run scores 0, which says nothing about the runs."""
    none = scores.groupby("topic")["relevant"].transform("max") == 0
    if none.any():
        topics = listing(scores["topic"][none].unique())
        log.warning("These topics have no relevant patient and are left out: %s.", topics)
    return scores[~none]


def _check_size(path: StrPath, scores: pd.DataFrame, parameters: list[str]) -> None:
    if scores.empty:
        raise InputError.at(path, None, _NO_SCORES)
    sizes = {
        "topics": (scores["topic"].nunique(), MAX_TOPICS),
        "runs": (len(scores[parameters].drop_duplicates()), MAX_RUNS),
        **{f"values of {name}": (scores[name].nunique(), MAX_LEVELS) for name in parameters},
    }
    for what, (found, most) in sizes.items():
        if found > most:
            raise InputError.at(path, None, f"there are {found:,} {what}. Keep at most {most:,}.")
