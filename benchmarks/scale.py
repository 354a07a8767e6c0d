"""Time and peak memory at a tenth and at all of the papers' sizes, into docs/performance.md.

    python -m benchmarks.scale WORK [--only PART...] [--share 0.1 1] [--job LABEL...]

WORK keeps the simulated inputs and a workspace for each part and share, so a later run can take
up single jobs. A part is a module ``scale_PART.py`` whose ``jobs(share, folder)`` writes the
inputs that ``folder`` lacks, and yields a label and the arguments of ``hkgdb`` for each job.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.page import PAGE, Table, caption, duration, size
from benchmarks.timing import HKGDB, Cost, process_cost

PARTS = ("records", "models", "search")
SHARES = {0.1: "1/10", 1: "Full size"}
MAX_MEGABYTES = 4000
TABLE = Table("scale", ["Job", *SHARES.values()])
PACKAGES = ("numpy", "numba", "pandas", "pyarrow")


def costs(part: str, share: float, work: Path, labels: Sequence[str]) -> Iterator[tuple[str, Cost]]:
    """Of the jobs whose label starts with one of ``labels``."""
    folder = work.absolute() / f"{part}-{share:g}"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["HKGDB_HOME"] = str(folder / "home")
    for label, arguments in importlib.import_module(f"benchmarks.scale_{part}").jobs(share, folder):
        if label.startswith(tuple(labels)):
            yield label, process_cost([*HKGDB, *arguments])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--share", nargs="+", type=float, choices=SHARES, default=SHARES)
    parser.add_argument("--job", nargs="*", default=[""], help="how their labels start")
    parser.add_argument("--page", type=Path, default=PAGE, help="another file for the table")
    options, too_large = parser.parse_args(arguments), []
    for part in options.only:
        for share in options.share:
            for label, cost in costs(part, share, options.work, options.job):
                print(f"{label}, {SHARES[share]}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")
                cell = f"{duration(cost.seconds)}, {size(cost.megabytes)}"
                TABLE.update(options.page, caption(PACKAGES), {"Job": label, SHARES[share]: cell})
                sys.stdout.flush()
                if cost.megabytes > MAX_MEGABYTES:
                    too_large.append(f"{label} ({SHARES[share]})")
    if too_large:
        sys.exit(f"Over {size(MAX_MEGABYTES)}: {', '.join(too_large)}")


if __name__ == "__main__":
    main()
