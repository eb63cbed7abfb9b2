"""Where games are played: in this process, on local cores, or on a Dask cluster."""

from __future__ import annotations

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from plyforge.dsl.errors import PlyforgeError
from plyforge.extras import require_extra
from plyforge.harness.records import Played
from plyforge.harness.referee import referee
from plyforge.harness.setups import Setup, check_range
from plyforge.harness.worker import Parcel, Worker

MOST_WORKERS = 1024
_DASK_LOGS = ("distributed", "distributed.client", "tornado.application")
_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 30


class Pool(ABC):
    """Plays the games of the setups that it was made for, each known by its place among them."""

    width: int
    """How many games to have under way, so that no worker waits."""

    def check(self) -> None:  # noqa: B027
        """Raises if a worker could not play."""

    @abstractmethod
    def submit(self, which: int, index: int) -> Future[Any]: ...

    def outcome(self, future: Future[Any]) -> Played:
        played: Played = future.result()
        return played

    def close(self) -> None:  # noqa: B027
        """Abandons whatever is under way."""


def check_pool(workers: int) -> None:
    check_range("workers", workers, 0, MOST_WORKERS)


def open_pool(setups: Sequence[Setup], workers: int, scheduler: str | None) -> Pool:
    if scheduler is not None:
        return _Cluster(setups, scheduler)
    return _Cores(setups, workers) if workers else _Here(setups)


class _Here(Pool):
    width = 1

    def __init__(self, setups: Sequence[Setup]) -> None:
        self._setups = setups
        recipes = {setup.recipe.fingerprint: setup for setup in setups}
        self._games = {key: s.recipe.load(backend=s.backend) for key, s in recipes.items()}

    def submit(self, which: int, index: int) -> Future[Any]:
        setup = self._setups[which]
        future: Future[Any] = Future()
        future.set_result(referee(setup, self._games[setup.recipe.fingerprint], index))
        return future


class _Cores(Pool):
    def __init__(self, setups: Sequence[Setup], workers: int) -> None:
        self.width = 2 * workers
        self._parcels = [Parcel.of(setup) for setup in setups]
        self._workers = [Worker() for _ in range(workers)]
        self._idle = list(self._workers)
        self._threads = ThreadPoolExecutor(workers)

    def _play(self, which: int, index: int) -> Played | None:
        worker = self._idle.pop()
        try:
            return worker.play(self._parcels[which], index)
        finally:
            self._idle.append(worker)

    def check(self) -> None:
        def check_all(worker: Worker) -> None:
            for parcel in self._parcels:
                worker.play(parcel, None)

        # One match is checked by its first game, and its workers then start side by side.
        if len(self._parcels) > 1:
            self._threads.submit(check_all, self._idle[-1]).result()

    def submit(self, which: int, index: int) -> Future[Any]:
        return self._threads.submit(self._play, which, index)

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()


_on_this_thread = threading.local()


def _play_remotely(parcel: Parcel, index: int | None) -> Played | None:
    """Dask runs a lost worker's games again, so an agent's crash must not take one down."""
    if not hasattr(_on_this_thread, "worker"):
        _on_this_thread.worker = Worker()
    worker: Worker = _on_this_thread.worker
    return worker.play(parcel, index)


def _check_remotely(parcels: Sequence[Parcel]) -> str | None:
    try:
        for parcel in parcels:
            _play_remotely(parcel, None)
    except PlyforgeError as error:
        return str(error)
    return None


class _Cluster(Pool):
    def __init__(self, setups: Sequence[Setup], address: str) -> None:
        distributed = require_extra("distributed", "cluster")
        self._address, self._parcels = address, [Parcel.of(setup) for setup in setups]
        if not address.strip():
            raise PlyforgeError("give the scheduler's address, such as tcp://127.0.0.1:8786")
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except Exception as error:  # Dask has no base class for its errors.
            raise PlyforgeError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        # A lost scheduler is reported in one sentence, so its tracebacks need not be logged.
        self._levels = {log: log.level for log in map(logging.getLogger, _DASK_LOGS)}
        for log in self._levels:
            log.setLevel(logging.CRITICAL)

    def check(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
            threads = self._client.nthreads()
            checks = {
                worker: self._client.submit(
                    _check_remotely,
                    self._parcels,
                    workers=[worker],
                    allow_other_workers=True,
                    pure=False,
                )
                for worker in threads
            }
            problems = {worker: check.result() for worker, check in checks.items()}
        except Exception as error:
            raise PlyforgeError(
                f"the cluster at {self._address} is not ready ({type(error).__name__}: {error});"
                " it needs a worker, and Plyforge on every machine"
            ) from None
        for worker, problem in problems.items():
            if problem:
                raise PlyforgeError(f"{worker}: {problem}")
        # The spare games go to workers that join later.
        self.width = 4 * sum(threads.values()) + 16

    def submit(self, which: int, index: int) -> Future[Any]:
        try:
            future: Future[Any] = self._executor.submit(_play_remotely, self._parcels[which], index)
        except Exception as error:
            raise self._failure(error) from None
        return future

    def outcome(self, future: Future[Any]) -> Played:
        try:
            return super().outcome(future)
        except PlyforgeError:
            raise
        except Exception as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> PlyforgeError:
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        return PlyforgeError(f"lost the cluster at {self._address} ({cause})")

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
        for log, level in self._levels.items():
            log.setLevel(level)
