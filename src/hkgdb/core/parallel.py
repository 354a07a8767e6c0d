"""The one place where work is spread over cores, or over a cluster's workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import loky

from hkgdb.core.cluster import current_scheduler
from hkgdb.core.parcels import on_a_worker

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores() -> int:
    """The cores that this code may use. ``LOKY_MAX_CPU_COUNT`` lowers the number.

    A task on a cluster has one: its worker's other threads run other tasks.
    """
    return 1 if on_a_worker() else loky.cpu_count()


def slots() -> int:
    """How many of ``spread_tasks``'s tasks run at once."""
    scheduler = current_scheduler()
    return scheduler.slots() if scheduler else cores()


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
        submit = partial(loky.get_reusable_executor(workers).submit, function)
        yield from _in_order(submit, tasks, workers)
    else:
        with ThreadPoolExecutor(workers) as executor:
            yield from _in_order(partial(executor.submit, function), tasks, workers)


def spread_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Result]:
    """``map_tasks``, on the workers of the cluster if one is on.

    The function, the tasks and the results are then pickled. A task may run twice, and sees
    neither the workspace nor the settings of this process.
    """
    return spreader(function, processes=processes)(tasks)


def spreader(
    function: Callable[[Task], Result], *, processes: bool = False
) -> Callable[[Iterable[Task]], Iterator[Result]]:
    """``spread_tasks`` for several rounds of tasks, with the function sent only once."""
    if scheduler := current_scheduler():
        return partial(_in_order, scheduler.submitter(function), workers=scheduler.slots())
    return partial(map_tasks, function, processes=processes)


def _in_order(submit: Callable[[Task], Any], tasks: Iterable[Task], workers: int) -> Iterator[Any]:
    """``submit`` gives a future. Two tasks for each worker keep it busy between them."""
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
