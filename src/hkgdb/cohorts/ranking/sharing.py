"""Several cores for a job of a few milliseconds, which is over before new threads are under way."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from hkgdb.core.parallel import cores

Result = TypeVar("Result")


def share_out(work: Callable[[Iterator[int]], Result], steps: int, most: int) -> list[Result]:
    """Run ``work`` on up to ``most`` threads, this one included. Each takes the next free step."""
    remaining = iter(range(steps))
    others = [_standing_threads().submit(work, remaining) for _ in range(min(most, cores()) - 1)]
    own = work(remaining)
    # A thread that has not begun is not waited for, so a busy or forked process cannot hang here.
    return [own, *(other.result() for other in others if not other.cancel())]


@cache
def _standing_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores())
