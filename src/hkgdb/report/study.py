"""The study as a folder: one HTML page, a CSV per table, and each figure in three formats."""

from functools import partial
from pathlib import Path

from hkgdb.analysis.study import Findings
from hkgdb.core.spreadsheet import write_table
from hkgdb.report.figures import save_figure
from hkgdb.report.intervals import with_intervals
from hkgdb.report.page import write_page
from hkgdb.report.study_figures import FIGURES
from hkgdb.report.study_summary import summary


def write_study(findings: Findings, folder: Path) -> Path:
    """Returns the page. Files of an earlier study that this one cannot support are removed."""
    tables = findings.tables
    for name in findings.unsupported:
        for stale in ("tables/{}.csv", "figures/{}.pdf", "figures/{}.png", "figures/{}.svg"):
            (folder / stale.format(name)).unlink(missing_ok=True)
    for name, table in tables.items():
        write_table(table, folder / "tables" / f"{name}.csv")
    images = {
        name: save_figure(partial(draw, tables[name]), folder / "figures" / name)
        for name, draw in FIGURES.items()
        if name in tables
    }
    values = {
        "study": findings,
        "summary": summary(findings),
        "tables": {name: with_intervals(table) for name, table in tables.items()},
        "images": images,
        "edges": dict(iter(tables["edges"].groupby("disease"))),
    }
    write_page("study.html", values, folder / "report.html")
    return folder / "report.html"
