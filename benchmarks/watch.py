"""Run a command, and print its exit code, wall time and peak memory as JSON.

This is a small process of its own because Linux starts a child's high-water mark of memory at
its parent's.
"""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

SAMPLE_SECONDS = 0.1


def _high_water_mark() -> int:
    """The kernel's, of the largest process that has ended. Windows has none for those."""
    if sys.platform == "win32":
        return 0
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit


def _sample(ended: threading.Event, samples: list[list[int]]) -> None:
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.Error):
            tree = psutil.Process().children(recursive=True)
            samples.append(sorted(process.memory_info().rss for process in tree) or [0])


def main(command: list[str]) -> None:
    ended, samples = threading.Event(), [[0]]
    threading.Thread(target=_sample, args=(ended, samples), daemon=True).start()
    start = time.perf_counter()
    code = subprocess.call(command, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    ended.set()
    largest = max(_high_water_mark(), *(sizes[-1] for sizes in samples))
    others = max(sum(sizes[:-1]) for sizes in samples)
    print(json.dumps([code, seconds, largest + others]))


if __name__ == "__main__":
    main(sys.argv[1:])
