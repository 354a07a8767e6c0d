"""Writing a simulated graph of 1,000,000 edges as Turtle: python -m benchmarks.export"""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

import hkgdb
from benchmarks.inputs.graphs import dense_graph
from benchmarks.timing import timed
from benchmarks.workspace import new_workspace


def main(out: Path) -> None:
    """Memory is sampled, since the process's high-water mark is that of making the graph."""
    export = partial(hkgdb.export, dense_graph("million", 0, 1000, 1000), out)
    process = psutil.Process()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(timed, export)
        while not job.done():
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    print(
        f"{job.result().seconds:.1f} s, a file of {out.stat().st_size / 1e6:.0f} MB, "
        f"{(peak - before) / 1e6:.0f} MB beyond the graph"
    )


if __name__ == "__main__":
    with new_workspace() as folder:
        main(folder / "graph.ttl")
