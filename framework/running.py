"""Running native work so that a clock, or Ctrl-C, can stop it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

from plyforge.native.core import Stop

Outcome = TypeVar("Outcome")
# Room for the deepest search allowed, whatever the platform's default is.
_STACK_BYTES = 256 * 2**20
_POLL_SECONDS = 0.1
_starting = threading.Lock()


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

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            stop.set()
            future.set_exception(error)

    with _starting:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=work, daemon=True).start()
        finally:
            threading.stack_size(usual)
    return future
