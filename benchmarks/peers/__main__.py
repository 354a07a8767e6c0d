"""Run a peer's function, with the arguments that ``benchmarks.peer.ask`` describes.

Each module imports only what a user's own script would, since its process is timed whole.
"""

import importlib
import json
import sys
from functools import partial
from pathlib import Path

from benchmarks.timing import fastest


def main(function: str, answer: str, budget: str, *words: str) -> None:
    module, name = function.split(".")
    job = getattr(importlib.import_module(f"benchmarks.peers.{module}"), name)
    arguments = dict(word.split("=", 1) for word in words)
    Path(answer).write_text(json.dumps(fastest(partial(job, **arguments), float(budget))), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
