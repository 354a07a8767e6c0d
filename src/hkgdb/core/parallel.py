"""The one place where work is spread over cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

import loky

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    """The cores that this process may use. ``LOKY_MAX_CPU_COUNT`` lowers the number."""
    return loky.cpu_count()


def map_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Result]:
    """``function`` of each task, in order, with only a few tasks in memory at a time.

    Threads suit work that releases the GIL, as Numba kernels and Arrow do. Pure Python needs
    ``processes``.
    """
    workers = cores()
    if workers == 1:
        yield from map(function, tasks)
    elif processes:
        yield from _in_order(loky.get_reusable_executor(workers), function, tasks, 2 * workers)
    else:
        with ThreadPoolExecutor(workers) as executor:
            yield from _in_order(executor, function, tasks, 2 * workers)


def _in_order(
    executor: Executor, function: Callable[[Task], Result], tasks: Iterable[Task], window: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(function, task))
            if len(pending) > window:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
