"""The taxonomy's two reports. Each is a folder with a page, CSV files, and figures."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from hkgdb.cohorts.taxonomy.explanation import Explanation
from hkgdb.cohorts.taxonomy.features import DEFINITIONS
from hkgdb.cohorts.taxonomy.glossary import GLOSSARY, factor_in_words
from hkgdb.cohorts.taxonomy.ratings import Agreement
from hkgdb.report import taxonomy_figures as draw
from hkgdb.report.figures import save_figure
from hkgdb.report.intervals import with_intervals
from hkgdb.report.page import write_page
from hkgdb.storage.spreadsheet import write_table

Tables = dict[str, pd.DataFrame]

_WIDTH = 8.5


class Drawing(NamedTuple):
    """Heights are in inches. Without a ``narrow_height``, a phone scrolls the wide figure."""

    draw: Callable[[Figure], None]
    height: float
    narrow_height: float | None = None


def write_explanation(explanation: Explanation, folder: Path, withheld: Collection[str]) -> Path:
    """Returns the page. No file has a score of the ``withheld`` topics."""
    tables, scores = dict(explanation.tables), explanation.regression.held_out
    if withheld:
        scores, tables["held_out"] = (
            table[~table["topic"].isin(withheld)] for table in (scores, tables["held_out"])
        )
        # An exact mean, less the scores that are shown, would give the others back.
        tables |= {name: tables[name].round(3) for name in ("runs", "validation")}
    effects = tables["effects"].assign(factor=tables["effects"]["factor"].map(factor_in_words))
    height = 2.2 + 0.11 * min(len(tables["runs"]), 90)
    drawings = {
        "effects": Drawing(partial(draw.effects, effects), 4.4, 8),
        "predictions": Drawing(
            partial(draw.prediction_heatmap, tables["predictions"]), max(height, 7)
        ),
    }
    if len(scores):
        drawings["scores"] = Drawing(partial(draw.topic_scores, draw.score_matrix(scores)), height)
    values = {"explanation": explanation, "definitions": DEFINITIONS, "glossary": GLOSSARY}
    values["withheld"] = len(withheld)
    shown = {name: with_intervals(table) for name, table in tables.items()}
    shown["effects"] = with_intervals(effects[effects["form"] == "all"])
    values["tables"] = shown | _in_words(shown, explanation.words)
    return _write(folder / "report.html", "taxonomy_model.html", values, tables, drawings)


def write_agreement(
    agreement: Agreement, scores: pd.DataFrame | None, folder: Path, *, built_in: bool
) -> Path:
    """Returns the page. With ``scores``, the raters' heatmap is paired with that of B-Pref."""
    heatmap, paired = Drawing(partial(draw.rater_choices, agreement.counts), 7.5), False
    if scores is not None and (paired := not scores.empty):
        matrix = draw.score_matrix(scores)
        heatmap = Drawing(partial(draw.paired_heatmaps, matrix, agreement.counts), 13.5)
    drawings = {"agreement": heatmap}
    if agreement.kappa["kappa"].notna().any():
        drawings["kappa"] = Drawing(partial(draw.kappa_by_topic, agreement.kappa), 3.2)
    values = {"agreement": agreement, "paired": paired, "built_in": built_in}
    values["tables"] = agreement.tables
    page = folder / "agreement.html"
    return _write(page, "taxonomy_agreement.html", values, agreement.tables, drawings)


def _in_words(tables: Tables, words: Mapping[str, str]) -> Tables:
    """Each run spelt out, and each B-Pref headed as observed or predicted."""
    headings = {
        "effects": {"without": "predicted without", "with": "predicted with"},
        "recommendations": {"bpref": "predicted B-Pref"},
        "runs": {"bpref": "observed B-Pref", "predicted": "predicted B-Pref"},
    }
    spelt = {run: f"{text} ({run})" for run, text in words.items()}
    return {
        name: tables[name]
        .drop(columns=["kind", "form"], errors="ignore")
        .replace({"run": spelt})
        .rename(columns=columns)
        for name, columns in headings.items()
    }


def _write(
    page: Path,
    template: str,
    values: Mapping[str, object],
    tables: Tables,
    drawings: Mapping[str, Drawing],
) -> Path:
    for name, table in tables.items():
        write_table(table, page.with_name(f"{name}.csv"))
    images = {
        name: save_figure(drawing, page.with_name("figures") / name, (_WIDTH, height), narrow)
        for name, (drawing, height, narrow) in drawings.items()
    }
    write_page(template, {**values, "images": images}, page)
    return page
