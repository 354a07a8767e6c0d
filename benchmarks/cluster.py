"""Where the CPU time of a job goes on a cluster, into docs/cluster.md.

    python -m benchmarks.cluster WORK

WORK is the folder of ``benchmarks.scale``, whose inputs at a tenth of full size are used. The
scheduler runs in this process, and the workers are its children.
"""

import argparse
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import psutil
from distributed import LocalCluster

from benchmarks import scale_records, scale_search
from benchmarks.page import PAGE, Table, caption, duration
from benchmarks.timing import HKGDB, timed

SHARE = 0.1
ROLES = ("Client's CPU", "Scheduler's CPU", "Workers' CPU")
WORKER_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "67108864"}
TABLE = Table("cluster", ["Job", "Without a cluster", "With one", *ROLES])


def jobs(work: Path) -> Iterator[tuple[str, list[object]]]:
    notes, documents = work / f"records-{SHARE}", work / f"search-{SHARE}"
    for folder in (notes, documents):
        folder.mkdir(parents=True, exist_ok=True)
    ingest = next(scale_records.jobs(SHARE, notes))[1]
    grid = dict(scale_search.jobs(SHARE, documents))
    yield "`extract`", ["extract", ingest[1], "--out", work / "mentions.parquet"]
    yield "`ingest`, by note", ingest
    for model in ("noisy_or", "logistic"):
        yield f"`learn`, {model}", ["learn", "--dataset", "by_note", "--model", model]
    yield "`cohort index`", ["cohort", "index", ingest[1], "--index", "scale", "--replace"]
    yield "`cohort grid`", grid["cohort grid, 48 runs"]
    yield "`cohort search`, BM25", grid["cohort search, BM25"]


def cpu_seconds() -> list[float]:
    """So far, for each of ``ROLES``. Children count as the client once they have ended."""
    own = psutil.Process().cpu_times()
    workers = [sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True)]
    return [own.children_user + own.children_system, own.user + own.system, sum(workers)]


def seconds(arguments: Sequence[object], environment: Mapping[str, str]) -> float:
    command = [*HKGDB, *map(str, arguments)]
    run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
    return timed(run).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--page", type=Path, default=PAGE.with_name("cluster.md"))
    options = parser.parse_args()
    work = options.work.absolute()
    os.environ["HKGDB_HOME"] = str(work / "cluster")
    plain = dict(os.environ)  # Dask changes this process's, for its workers to inherit.
    os.environ.update(WORKER_SETTINGS)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0") as dask:
        for label, arguments in jobs(work):
            spread = [*arguments, "--scheduler", dask.scheduler_address]
            seconds(spread, plain)  # Kernels compile, and the workers import their modules.
            alone, before = seconds(arguments, plain), cpu_seconds()
            together = seconds(spread, plain)
            used = [now - then for now, then in zip(cpu_seconds(), before, strict=True)]
            cells = [label, *map(duration, [alone, together, *used])]
            row = dict(zip(TABLE.columns, cells, strict=True))
            TABLE.update(options.page, caption(["distributed"]), row)
            print(*cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
