"""Order-preserving parallel maps, over threads and over processes."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import Any

MAX_THREADS = 256

_worker_function: Callable[[Any], Any]


def map_in_threads[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task], thread_count: int
) -> list[Result]:
    """Map a `function` that releases the GIL over `tasks`. The calling thread is a worker too."""
    task_list = list(tasks)
    results: list[Any] = [None] * len(task_list)
    pending_indices = iter(range(len(task_list)))

    def run_pending_tasks() -> None:
        for index in pending_indices:
            results[index] = function(task_list[index])

    pool = _get_thread_pool(os.getpid())
    futures = [pool.submit(run_pending_tasks) for _ in range(min(thread_count, len(results)) - 1)]
    try:
        run_pending_tasks()
    finally:
        deque(pending_indices, maxlen=0)  # start no further task after an error or Ctrl-C
        for future in futures:
            if not future.cancel():
                future.result()
    return results


def map_in_processes[Batch, Result](
    function: Callable[[Batch], Result], batches: Iterable[Batch], process_count: int
) -> Iterator[Result]:
    """Lazily map `function` over `batches` in forked processes, in constant memory.

    The first batch runs in the calling process, so that workers inherit the data that it loads,
    and so that a small input starts no worker.
    """
    global _worker_function
    batches = iter(batches)
    yield from map(function, islice(batches, 1))
    prefetched = list(islice(batches, 2))
    can_fork = "fork" in multiprocessing.get_all_start_methods()
    if process_count < 2 or len(prefetched) < 2 or not can_fork:
        yield from map(function, chain(prefetched, batches))
        return
    _worker_function = function
    with ProcessPoolExecutor(process_count, multiprocessing.get_context("fork")) as pool:
        futures: deque[Future[Result]] = deque()
        for batch in chain(prefetched, batches):
            futures.append(pool.submit(_call_worker_function, batch))
            if len(futures) > 2 * process_count:
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()


@cache
def _get_thread_pool(_process_id: int) -> ThreadPoolExecutor:
    """Threads are reused, as a new one often starts on a busy core. A fork needs its own pool."""
    return ThreadPoolExecutor(MAX_THREADS, "siyaq")


def _call_worker_function(batch: Any) -> Any:
    return _worker_function(batch)
