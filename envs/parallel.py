"""Runs work side by side. Threads are enough, since kernels release the GIL."""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any, Self, TypeVar

_Task = TypeVar("_Task")
_Done = TypeVar("_Done")

_MOST_AT_ONCE = 8  # tasks, since each re-solve holds its own copy of a graph's weights

_lock = threading.Lock()
_lent = 0  # the cores that are at work beside the first
_sharers = 1
# By process, since threads do not survive a fork, and by size
_idle: dict[tuple[int, int], list[ThreadPoolExecutor]] = defaultdict(list)


def share_machine(workers: int) -> None:
    """Say that this process is one of so many that work side by side."""
    global _sharers
    _sharers = max(1, workers)


def sharers() -> int:
    return _sharers


def cores() -> int:
    """This process's share of those that it may use."""
    from loky import cpu_count

    return max(1, int(cpu_count()) // _sharers)


class Threads:
    """The caller's thread, and as many more as the cores that other work has left idle."""

    def __init__(self, wanted: int) -> None:
        self._wanted = wanted
        self._futures: set[Future[Any]] = set()
        self._queue: deque[tuple[Future[Any], Callable[[], Any]]] = deque()
        self.is_stopping = False  # for long tasks to look at

    def __enter__(self) -> Self:
        global _lent
        with _lock:
            self.size = max(1, self._wanted - _lent)
            _lent += self.size - 1
            self._home = _idle[os.getpid(), self.size]
            self._pool = (
                self._home.pop() if self._home else ThreadPoolExecutor(max(1, self.size - 1))
            )
        return self

    def __exit__(self, *_: object) -> None:
        global _lent
        self.is_stopping = True
        try:
            wait([future for future in self._futures.copy() if not future.cancel()])
        finally:
            with _lock:
                _lent -= self.size - 1
                self._home.append(self._pool)

    def submit(self, work: Callable[[], _Done]) -> Future[_Done]:
        future = Future[_Done]()
        self._queue.append((future, work))
        self._futures.add(turn := self._pool.submit(self._do_next))
        turn.add_done_callback(self._futures.discard)
        return future

    def while_waiting(self, wanted: Future[_Done]) -> _Done:
        """Its result. Until then, this thread does work that no other has begun."""
        while not wanted.done() and self._do_next():
            pass
        return wanted.result()

    def shares(self, first: int, end: int) -> list[tuple[int, int]]:
        """A first and an end for each thread."""
        return list(pairwise(first + (end - first) * n // self.size for n in range(self.size + 1)))

    def map(self, work: Callable[[_Task], _Done], tasks: Sequence[_Task]) -> list[_Done]:
        """The results come in the order of the tasks. The first error stops those not begun."""
        done: dict[int, _Done] = {}
        left = enumerate(tasks)

        def take_tasks() -> None:
            try:
                for number, task in left:
                    done[number] = work(task)
            finally:
                for _ in left:
                    pass

        others = [self.submit(take_tasks) for _ in range(1, min(self.size, len(tasks)))]
        take_tasks()
        for other in others:
            if not other.cancel():
                other.result()
        return [done[number] for number in range(len(tasks))]

    def _do_next(self) -> bool:
        """False if nothing was waiting."""
        try:
            future, work = self._queue.popleft()
        except IndexError:
            return False
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)
                if not isinstance(error, Exception):  # Ctrl-C is not kept until its turn
                    raise
        return True


def side_by_side(work: Callable[[_Task], _Done], tasks: Sequence[_Task]) -> list[_Done]:
    """`map`, on every idle core."""
    if len(tasks) < 2:
        return list(map(work, tasks))
    with Threads(min(cores(), _MOST_AT_ONCE)) as threads:
        return threads.map(work, tasks)


def meanwhile(work: Callable[[], _Done]) -> Future[_Done]:
    """Begins work that the caller will want later."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(work)
    finally:
        pool.shutdown(wait=False)
