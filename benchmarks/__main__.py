"""Time every command and its Python call beside its peer, into docs/performance.md.

    python -m benchmarks [--peers PYTHON] [--only NAME...]

A NAME is a group of rows, or how their names start. The other rows stay as they are.
"""

import argparse
import logging
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.case import SIZES, Bench, Case
from benchmarks.cases.catalogue import GROUPS, chosen
from benchmarks.inputs.public import DATA
from benchmarks.page import PAGE, Row, caption
from benchmarks.race import TABLE, race, with_stopped_server
from benchmarks.workspace import new_workspace

PACKAGES = (
    *("numpy", "numba", "pandas", "pyarrow", "scipy", "scikit-learn", "statsmodels"),
    *("rdflib", "neo4j", "py2neo", "pytrec-eval-terrier"),
)


def warm_rows(case: Case, bench: Bench, cold: bool) -> Iterator[Row]:
    for size in case.sizes:
        trial = case.trial(bench, size == "large")
        cells = race(case, trial, size == "small", cold)
        yield {"Command": case.name, "Size": size, **cells}


def stopped_rows(case: Case, bench: Bench, cold: bool) -> Iterator[Row]:
    if cold and case.stopped_server:
        cells = with_stopped_server(case, case.trial(bench, False))
        yield {"Command": case.name, "Size": "small", **cells}


def run_group(cases: Sequence[Case], options: argparse.Namespace) -> Iterator[str]:
    """Write the cases' rows as they come, and give the names of those that fail."""
    order = [(case.name, size) for group in GROUPS.values() for case in group for size in SIZES]
    with new_workspace() as folder, ExitStack() as cleanup:
        bench = Bench(options.data.absolute(), folder, cleanup, options.peers)
        # Stopping Neo4j loses what Java has compiled, so those rows come last.
        for rows, case in ((rows, case) for rows in (warm_rows, stopped_rows) for case in cases):
            try:
                for row in rows(case, bench, not options.warm_only):
                    print(*filter(None, row.values()), sep=" | ", flush=True)
                    TABLE.update(options.page, caption(PACKAGES), row, order)
            except Exception:
                traceback.print_exc()
                yield case.name


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", default=GROUPS, help=f"groups: {', '.join(GROUPS)}")
    parser.add_argument("--peers", type=Path, help="a Python that has negspacy and medspacy")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public data")
    parser.add_argument("--page", type=Path, default=PAGE, help="another file for the table")
    parser.add_argument("--warm-only", action="store_true", help="keep the first uses' figures")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.only if not chosen([name])]:
        parser.error(f"no group or command is named {', '.join(unknown)}")
    logging.getLogger("hkgdb").setLevel(logging.ERROR)
    if failed := [name for cases in chosen(options.only) for name in run_group(cases, options)]:
        sys.exit(f"These failed, so their figures are old or missing: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
