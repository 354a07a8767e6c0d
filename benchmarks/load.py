"""Loading and exporting a simulated graph of 1,000,000 edges: python -m benchmarks.load"""

from pathlib import Path

import hkgdb
from benchmarks.inputs.graphs import dense_graph
from benchmarks.timing import HKGDB, process_cost
from benchmarks.workspace import new_workspace
from hkgdb.core.shelves import GRAPHS
from hkgdb.core.workspace import write_graph_file


def report(job: str, *arguments: object) -> None:
    cost = process_cost([*HKGDB, *arguments, "--graph", "million"])
    print(f"{job}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB in the client", flush=True)


def main(folder: Path) -> None:
    hkgdb.db.start()
    for job, seed in (("first load", 0), ("every edge changed", 1), ("nothing changed", 1)):
        write_graph_file(dense_graph("million", seed, 1000, 1000), GRAPHS.place("million"))
        report(job, "load")
    report("export as Turtle", "export", "--out", out := folder / "million.ttl")
    print(f"The file has {out.stat().st_size / 1e6:.0f} MB.")


if __name__ == "__main__":
    with new_workspace() as scratch:
        main(scratch)
