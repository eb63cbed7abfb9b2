"""Running native work so that a clock, or Ctrl-C, can stop it."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from plyforge.native.core import Stop

Outcome = TypeVar("Outcome")
# Room for the deepest search allowed, whatever the platform's default is.
_STACK_BYTES = 256 * 2**20
_POLL_SECONDS = 0.1
_starting = threading.Lock()

# Starting a thread with such a stack costs more than a quick search, so a few are kept.
_Inbox: TypeAlias = SimpleQueue[Callable[[], Callable[[], None]]]
_MOST_IDLE = 4
_idle: list[_Inbox] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def run_in_threads(
    jobs: Sequence[Callable[[], Outcome]], stop: Stop, seconds: float | None = None
) -> tuple[list[Outcome], bool]:
    """Each job's outcome, and whether the user interrupted.

    `stop` is set when the time is up, on Ctrl-C and when a job raises; the jobs must then return.
    """
    deadline = None if seconds is None else time.monotonic() + seconds
    if seconds == 0:
        stop.set()
    futures = [_start(job, stop) for job in jobs]
    interrupted = False
    for future in futures:
        while not future.done():
            left = _POLL_SECONDS if deadline is None or stop else deadline - time.monotonic()
            try:
                if left <= 0:
                    stop.set()
                future.exception(min(max(left, 0), _POLL_SECONDS))
            except TimeoutError:
                continue
            except KeyboardInterrupt:
                stop.set()
                if interrupted:
                    raise
                interrupted = True
    return [future.result() for future in futures], interrupted


def _start(job: Callable[[], Outcome], stop: Stop) -> Future[Outcome]:
    future: Future[Outcome] = Future()

    def work() -> Callable[[], None]:
        try:
            return partial(future.set_result, job())
        except BaseException as error:
            stop.set()
            return partial(future.set_exception, error)

    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _new_thread()
    inbox.put(work)
    return future


def _new_thread() -> _Inbox:
    inbox: _Inbox = SimpleQueue()

    def serve() -> None:
        kept = True
        while kept:
            announce = inbox.get()()
            if kept := len(_idle) < _MOST_IDLE:
                _idle.append(inbox)
            announce()
            del announce

    with _starting:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=serve, daemon=True).start()
        finally:
            threading.stack_size(usual)
    return inbox
