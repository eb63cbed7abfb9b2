"""An outside engine as an algorithm."""

from __future__ import annotations

import os
import shlex
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, ClassVar

import attrs

from plyforge import Algorithm, PlyforgeError, Result, State, Task, option, require_extra

from ..chess_rules import is_chess

if TYPE_CHECKING:
    import chess
    import chess.engine

_MOST_STOPS, _SECONDS_BETWEEN_STOPS = 100, 0.1
_START_SECONDS = 60.0
_POLL_SECONDS = 0.01
# An engine times a short move by its own clock, which starts after ours: it has to be launched.
_OWN_CLOCK_SECONDS = 1.0
_MATE = 100_000


@attrs.frozen
class Uci(Algorithm):
    """A chess engine in another process, such as Stockfish."""

    name: ClassVar[str] = "uci"
    runs_programs: ClassVar[bool] = True

    command: str = option("", "the engine's program and arguments; no shell reads them")
    uci_elo: int | None = option(None, "the rating that the engine limits itself to")
    uci_limitstrength: bool | None = option(None, "true if uci_elo is given")
    hash: int | None = option(None, "the engine's table, in MB")
    options: str = option("", "any others, as in Skill Level=3;Move Overhead=0")

    def objection(self, task: Task) -> str | None:
        if not is_chess(task.game):
            return "it plays only chess"
        if task.solving:
            return "an engine proves nothing"
        if task.domain.name != "real":
            return "an engine's scores are numbers of the domain real"
        return None

    def search(self, task: Task) -> Result:
        if task.state.over:
            return Result(value=task.evaluator(task.state), exact=True, nodes=1, leaves=1)
        require_extra("chess.engine", "chess")
        import chess.engine

        try:
            process = task.keep("engine", lambda: _Process(self._words(), self._settings(task)))
            return _ask(process.engine, task)
        except (chess.engine.EngineError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error) or "it does not answer in UCI"
            raise PlyforgeError(f"the engine '{self.command[:200]}' failed: {cause}") from None

    def _words(self) -> list[str]:
        try:
            is_file = os.path.isfile(os.path.expanduser(self.command))
            words = [self.command] if is_file else shlex.split(self.command)
        except ValueError as error:
            raise PlyforgeError(f"uci's command '{self.command[:200]}': {error}") from None
        if not words:
            raise PlyforgeError("uci needs an engine to run, as in uci:command=stockfish")
        return [os.path.expanduser(words[0]), *words[1:]]

    def _settings(self, task: Task) -> dict[str, str | int]:
        limited = self.uci_limitstrength
        if limited is None and self.uci_elo is not None:
            limited = True
        settings: dict[str, str | int | None] = {
            "UCI_LimitStrength": limited,
            "UCI_Elo": self.uci_elo,
            "Hash": self.hash,
            "Threads": task.threads if task.threads > 1 else None,
        }
        for item in filter(str.strip, self.options.split(";")):
            name, equals, value = (part.strip() for part in item.partition("="))
            if not equals:
                raise PlyforgeError(f"in uci's options, write '{name[:60]}' as name=value")
            settings[name] = value
        return {name: value for name, value in settings.items() if value is not None}


class _Process:
    """A running engine, which ends when this is collected or Python exits."""

    def __init__(self, words: list[str], settings: Mapping[str, str | int]) -> None:
        import chess.engine

        # In a group of its own the engine outlives a Ctrl-C, and can still give its move.
        self.engine = chess.engine.SimpleEngine.popen_uci(
            words, timeout=_START_SECONDS, setpgrp=True
        )
        close = weakref.finalize(self, _close, self.engine)
        try:
            self.engine.configure(_checked(self.engine.options, settings))
        except BaseException:
            close()
            raise


def _checked(
    offered: Mapping[str, chess.engine.Option], settings: Mapping[str, str | int]
) -> dict[str, str | int]:
    """python-chess would read any text but "false" as true."""
    checked = {}
    for name, value in settings.items():
        if name in offered and offered[name].type == "check":
            value = str(value).lower()
            if value not in ("true", "false"):
                raise PlyforgeError(f"the engine's {name} must be true or false, not '{value}'")
        checked[name] = value
    return checked


def _close(engine: chess.engine.SimpleEngine) -> None:
    engine.close()
    with suppress(TimeoutError):
        engine.returncode.result(timeout=1)


def _board(state: State) -> chess.Board:
    """With the moves that led to it, so that the engine sees repetitions."""
    import chess

    moves = []
    while (before := state.previous) is not None:
        moves.append(next(move for move in before.moves if before.play(move) == state))
        state = before
    board = chess.Board(state.position)
    for move in reversed(moves):
        board.push_uci(move)
    return board


def _ask(engine: chess.engine.SimpleEngine, task: Task) -> Result:
    import chess.engine

    budget = task.budget
    # Engines read a zero as no limit.
    limit = chess.engine.Limit(
        depth=None if budget.depth is None else max(budget.depth, 1),
        nodes=None if budget.nodes is None else max(budget.nodes, 1),
        time=None if budget.time is None else max(budget.time, 0.001),
    )
    with _watched(engine, task):
        played = engine.play(_board(task.state), limit, info=chess.engine.INFO_ALL)
    if played.move is None or played.move.uci() not in task.state.moves:
        raise chess.engine.EngineError(f'it gave no legal move in "{task.state.position}"')
    return _result(task, played.info, played.move)


@contextmanager
def _watched(engine: chess.engine.SimpleEngine, task: Task) -> Iterator[None]:
    """Passes our stop on, and ends an engine that ignores it."""
    done = threading.Event()
    earliest = time.monotonic() + min(task.budget.time or 0, _OWN_CLOCK_SECONDS)

    def watch() -> None:
        while not (task.stop and time.monotonic() >= earliest):
            if done.wait(_POLL_SECONDS):
                return
        # Again and again, since an engine ignores a stop that comes before its go.
        for _ in range(_MOST_STOPS):
            with suppress(RuntimeError):  # The engine has died, which `play` reports.
                engine.protocol.loop.call_soon_threadsafe(engine.protocol.send_line, "stop")
            if done.wait(_SECONDS_BETWEEN_STOPS):
                return
        engine.close()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _result(task: Task, info: chess.engine.InfoDict, move: chess.Move) -> Result:
    line = [step.uci() for step in info.get("pv", ())]
    if line[:1] != [move.uci()]:
        line = [move.uci()]
    # Our game may end before the engine's line does, since it draws without a claim.
    state, legal = task.state, []
    for text in line:
        if text not in state.moves:
            break
        legal.append(text)
        state = state.play(text)
    value: float | None = None
    if "score" in info:
        score = info["score"].white()
        value = score.score(mate_score=_MATE)
        if score.is_mate():
            value = _MATE if value > 0 else -_MATE
    return Result(
        value=value,
        move=move.uci(),
        pv=tuple(legal),
        depth=info.get("depth", 0),
        nodes=info.get("nodes", 0),
    )
