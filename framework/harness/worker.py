"""A process that plays games, so that an agent's crash or hang costs only its own game.

It is a plain subprocess, spoken to over pipes: `multiprocessing` would run the user's script
again, and is not allowed inside a Dask worker. It reports every turn, so the blame for a crash
falls on the agent that was thinking, and the moves so far are kept.
"""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Any

import attrs
import cloudpickle  # type: ignore[import-untyped]

from plyforge.dsl.errors import PlyforgeError
from plyforge.errors import RulesError
from plyforge.game import Game
from plyforge.harness.records import Played
from plyforge.harness.referee import Sheet, referee
from plyforge.harness.setups import Setup

_START = "from plyforge.harness.worker import serve; serve()"
_TICK_SECONDS = 0.1
# A worker that is merely late reports that itself, and need not be started again.
_SPARE_SECONDS = 0.5
_IN_PROCESS = "with workers=0, games are played in this process"


@attrs.frozen
class Parcel:
    """A setup as it travels. Only the playing process unpacks the agents' own code."""

    packed: bytes
    bare: Setup
    """The same with no agents, which is enough to write a forfeit down."""

    @classmethod
    def of(cls, setup: Setup) -> Parcel:
        try:
            return cls(cloudpickle.dumps(setup), attrs.evolve(setup, agents=()))
        except Exception as error:  # An object may refuse in any way.
            raise PlyforgeError(
                f"cannot send {' or '.join(setup.names)} to a worker ({error}); {_IN_PROCESS}"
            ) from None


class Worker:
    """For one thread at a time, except `close`. The process is started when it is needed."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._seconds_left: float | None = None
        self._overdue = self._closed = False
        self._lock = threading.Lock()

    def play(self, parcel: Parcel, index: int | None) -> Played | None:
        """With no index, only checks that the game and the agents can be made."""
        for _attempt in range(2):
            process, sheet, allowance = self._running(), Sheet(parcel.bare), 0.0
            assert process.stdin and process.stdout
            try:
                _send(process.stdin, (parcel.packed, index))
                while isinstance(message := pickle.load(process.stdout), tuple):
                    moves, sheet.opening, sheet.seconds, sheet.seat, allowance = message
                    sheet.moves += moves
                    self._seconds_left = allowance + _SPARE_SECONDS
            except (EOFError, OSError, pickle.UnpicklingError):
                cause = self._bury(process)
                if sheet.seat is None:
                    continue
                if self._overdue:
                    return sheet.overran(allowance)
                return sheet.forfeited(f"crashed its process ({cause})")
            finally:
                self._seconds_left = None
            if isinstance(message, PlyforgeError):
                raise message
            played: Played | None = message
            return played
        raise PlyforgeError(f"a worker process died before its game began ({cause})")

    def stop(self) -> None:
        """Ends the process at once, and refuses to start another."""
        with self._lock:
            self._closed = True
            if self._process is not None:
                _kill(self._process)

    def close(self) -> None:
        self.stop()
        if self._process is not None:
            self._bury(self._process)

    def _running(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise PlyforgeError("the run has been stopped")
            if self._process is None:
                try:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", "-c", _START],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                        # A signal to the whole run must not look like an agent's crash.
                        start_new_session=True,
                    )
                except OSError as error:
                    raise PlyforgeError(f"cannot start a worker process: {error}") from None
                self._overdue = False
                threading.Thread(target=self._watch, args=[self._process], daemon=True).start()
            return self._process

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        """Counts ticks, not the clock, so that a suspended run forfeits nothing on waking."""
        while self._process is process:
            time.sleep(_TICK_SECONDS)
            if (left := self._seconds_left) is not None and self._process is process:
                self._seconds_left = left - _TICK_SECONDS
                if left < 0:
                    self._overdue = True
                    _kill(process)

    def _bury(self, process: subprocess.Popen[bytes]) -> str:
        self._process = None
        _kill(process)
        with suppress(OSError), process:
            pass
        status = process.wait()
        names = {-known.value: known.name for known in signal.Signals}
        return names.get(status, f"exit status {status}")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With whatever its agents started, such as an engine, where there are process groups."""
    if sys.platform != "win32" and process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def serve() -> None:
    """The worker process's side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever an agent prints or reads must stay out of the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    jobs: queue.SimpleQueue[tuple[bytes, int | None]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(inbox))
        finally:
            os._exit(0)  # The run is gone, even if an agent is still thinking.

    threading.Thread(target=listen, daemon=True).start()
    known: dict[bytes, tuple[Setup, Game]] = {}
    games: dict[tuple[str, ...], Game] = {}
    with suppress(BrokenPipeError):
        while True:
            packed, index = jobs.get()
            answer: Any
            try:
                if packed not in known:
                    known[packed] = _unpack(packed, games)
                answer = None if index is None else _play(*known[packed], index, outbox)
            except PlyforgeError as error:
                answer = error if isinstance(error, RulesError) else PlyforgeError(str(error))
            _send(outbox, answer)
    os._exit(0)


def _unpack(packed: bytes, games: dict[tuple[str, ...], Game]) -> tuple[Setup, Game]:
    try:
        setup: Setup = pickle.loads(packed)
    except Exception as error:  # Unpacking imports the agents' own modules.
        raise PlyforgeError(
            f"a worker cannot load an agent ({type(error).__name__}: {error}); {_IN_PROCESS}"
        ) from None
    key = setup.recipe.name, setup.recipe.fingerprint, setup.backend
    if key not in games:
        games[key] = setup.recipe.load(backend=setup.backend)
    for name, agent in zip(setup.names, setup.agents, strict=True):
        try:
            agent.searcher(games[key])
        except PlyforgeError as error:
            raise PlyforgeError(
                f"a worker cannot make the agent '{name}': {error}. Is its plugin installed there?"
            ) from None
    return setup, games[key]


def _play(setup: Setup, game: Game, index: int, outbox: IO[bytes]) -> Played:
    told = 0

    def tell(sheet: Sheet, allowance: float) -> None:
        nonlocal told
        _send(outbox, (sheet.moves[told:], sheet.opening, sheet.seconds, sheet.seat, allowance))
        told = len(sheet.moves)

    return referee(setup, game, index, tell)
