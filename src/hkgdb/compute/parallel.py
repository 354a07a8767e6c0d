"""The one place where work is spread over cores, or over a cluster's workers."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from hkgdb.compute.cluster import current_scheduler
from hkgdb.compute.pickling import on_a_worker

Task = TypeVar("Task")
Result = TypeVar("Result")

_sent: WeakKeyDictionary[Any, dict[Any, Callable[[Any], Any]]] = WeakKeyDictionary()


def cores() -> int:
    """The cores that this code may use. ``LOKY_MAX_CPU_COUNT`` lowers the number.

    A task on a cluster has one: its worker's other threads run other tasks.
    """
    return 1 if on_a_worker() else _cpu_count(os.environ.get("LOKY_MAX_CPU_COUNT"))


@cache
def _cpu_count(_limit: str | None) -> int:
    """Loky reads several files for this, which would be a tenth of a short search."""
    import loky

    return loky.cpu_count()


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
    workers = 1 if isinstance(tasks, Sequence) and len(tasks) < 2 else cores()
    if workers == 1:
        yield from map(function, tasks)
    elif processes:
        import loky

        submit = partial(loky.get_reusable_executor(workers).submit, function)
        yield from _in_order(submit, tasks, workers)
    elif isinstance(tasks, Sequence) and len(tasks) <= workers:
        yield from _at_once(function, tasks)
    else:
        with ThreadPoolExecutor(workers) as executor:
            yield from _in_order(lambda task: executor.submit(function, task), tasks, workers)


def spread_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, processes: bool = False
) -> Iterator[Result]:
    """``map_tasks``, on the workers of the cluster if one is on.

    The function, the tasks and the results are then pickled. A task may run twice, and sees
    neither the workspace nor the settings of this process. A ``partial`` that serves several
    rounds of tasks is sent only once.
    """
    if not (scheduler := current_scheduler()):
        return map_tasks(function, tasks, processes=processes)
    sent = _sent.setdefault(function, {}) if isinstance(function, partial) else {}
    if scheduler.client not in sent:
        sent[scheduler.client] = scheduler.submitter(function)
    return _in_order(sent[scheduler.client], tasks, scheduler.slots())


def _at_once(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """One round may be over before new threads are under way, so this thread and idle ones do it.

    A task that no thread has begun is taken back, so a busy or forked process cannot hang here.
    """
    others = [_standing_threads().submit(function, task) for task in tasks[1:]]
    try:
        first = list(map(function, tasks[:1]))
        begun = zip(tasks[1:], others, strict=True)
        return first + [function(task) if o.cancel() else o.result() for task, o in begun]
    finally:
        wait([other for other in others if not other.cancel()])


@cache
def _standing_threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores())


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
