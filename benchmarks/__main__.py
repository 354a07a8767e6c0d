"""Time every command and its Python call beside its peer.

    python -m benchmarks [--peers PYTHON] [--only NAME...]

The whole table goes to benchmarks/results.md, and its leading rows to docs/performance.md. A NAME
is a group of rows, or how their names start. The other rows stay as they are.
"""

import argparse
import logging
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks import headlines
from benchmarks.case import SIZES, Bench, Case
from benchmarks.cases.catalogue import GROUPS, chosen
from benchmarks.headlines import HEADLINES, ROUNDS
from benchmarks.inputs.public import DATA
from benchmarks.page import PAGE, Row, caption, duration
from benchmarks.race import TABLE, cells, race, with_stopped_server
from benchmarks.workspace import new_workspace

RESULTS = Path(__file__).with_name("results.md")
PACKAGES = (
    *("numpy", "numba", "pandas", "pyarrow", "scipy", "scikit-learn", "statsmodels"),
    *("rdflib", "neo4j", "py2neo", "pytrec-eval-terrier"),
)


def warm_rows(case: Case, bench: Bench) -> Iterator[tuple[Row, Row | None]]:
    """Each row of the whole table, with its headline if it has one."""
    for size in case.sizes:
        trial, headline = case.trial(bench, size == "large"), HEADLINES.get((case.name, size))
        result = race(case, trial, size == "small", headline.rounds if headline else 1)
        row = {"Command": case.name, "Size": size, **cells(case, trial, result)}
        yield row, headline and headline.cells(result)


def stopped_rows(case: Case, bench: Bench) -> Iterator[tuple[Row, Row | None]]:
    if case.stopped_server:
        leads = case.name == headlines.FROM_A_STOPPED_SERVER[0]
        times = with_stopped_server(case, case.trial(bench, False), ROUNDS if leads else 1)
        row = {"Command": case.name, "Size": "small", "Neo4j stopped": duration(times[0])}
        yield row, headlines.stopped_cells(*times) if leads else None


def run_group(cases: Sequence[Case], options: argparse.Namespace) -> Iterator[str]:
    """Write the cases' rows as they come, and give the names of those that fail."""
    order = [(case.name, size) for group in GROUPS.values() for case in group for size in SIZES]
    with new_workspace() as folder, ExitStack() as cleanup:
        bench = Bench(options.data.absolute(), folder, cleanup, options.peers)
        # Stopping Neo4j loses what Java has compiled, so those rows come last.
        for rows, case in ((rows, case) for rows in (warm_rows, stopped_rows) for case in cases):
            try:
                for row, headline in rows(case, bench):
                    print(*filter(None, row.values()), sep=" | ", flush=True)
                    TABLE.update(options.page or RESULTS, caption(PACKAGES), row, order)
                    if headline:
                        page = options.page or PAGE
                        headlines.TABLE.update(page, caption(()), headline, headlines.ORDER)
            except Exception:
                traceback.print_exc()
                yield case.name


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", default=GROUPS, help=f"groups: {', '.join(GROUPS)}")
    parser.add_argument("--peers", type=Path, help="a Python that has negspacy and medspacy")
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public data")
    parser.add_argument("--page", type=Path, help="another file for both tables")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.only if not chosen([name])]:
        parser.error(f"no group or command is named {', '.join(unknown)}")
    logging.getLogger("hkgdb").setLevel(logging.ERROR)
    if failed := [name for cases in chosen(options.only) for name in run_group(cases, options)]:
        sys.exit(f"These failed, so their figures are old or missing: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
