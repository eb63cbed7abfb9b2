"""Our search behind the engine's side of UCI."""

from __future__ import annotations

import io
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import attrs

from plyforge import Game, PlyforgeError, Searcher, State, load

from ..chess_rules import is_chess
from .go import Go
from .thinking import NO_MOVE, Thinking


@attrs.frozen
class _Spin:
    default: int
    low: int
    high: int


_SPINS = {"Hash": _Spin(64, 1, 65536), "Threads": _Spin(1, 1, 256)}
_SELECTIVE = "reductions=true,passing=true,futility=100,loose=true"
_CLOCK_FIELD, _FIFTY_MOVES = 4, 100


class Engine:
    def __init__(self, name: str, evaluation: str | None, write: Callable[[str], None]) -> None:
        self._name, self._evaluation, self._write = name, evaluation, write
        self._settings = {name: spin.default for name, spin in _SPINS.items()}
        self._searcher: Searcher | None = None
        self._thinking: Thinking | None = None
        self._state: State | None = None
        self._position_is_bad = False
        self._writing = threading.Lock()
        self._commands: dict[str, Callable[[Sequence[str]], None]] = {
            "uci": self._identify,
            "debug": lambda _words: None,
            "register": lambda _words: None,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "ucinewgame": self._forget,
            "position": self._set_position,
            "go": self._go,
            "stop": lambda _words: self.stop(),
            "ponderhit": self._ponder_hit,
            "quit": lambda _words: self.stop(),
        }

    def obey(self, line: str) -> bool:
        """Whether to go on. Words before the first command are skipped, as the protocol asks."""
        words = line.split()
        for at, word in enumerate(words):
            if word in self._commands:
                self._commands[word](words[at + 1 :])
                return word != "quit"
        return True

    def stop(self) -> None:
        if self._thinking:
            self._thinking.stop()

    def finish(self) -> None:
        if self._thinking:
            self._thinking.finish()
        self._thinking = None

    @cached_property
    def _game(self) -> Game:
        """Loaded late, since a first compile is slower than `uciok` may be."""
        game = load(self._name)
        if not is_chess(game):
            raise PlyforgeError(f"UCI is for chess, and {game.name} does not begin as chess does")
        return game

    @cached_property
    def _game_without_draws(self) -> Game:
        """Only lists moves, so it is not worth a compile on the clock."""
        return load(self._name, {"draws": False}, backend="reference")

    def _say(self, text: str) -> None:
        with self._writing:
            self._write(" ".join(text.split()))

    def _identify(self, _words: Sequence[str]) -> None:
        self._say("id name Plyforge")
        self._say("id author the Plyforge project")
        for name, spin in _SPINS.items():
            self._say(
                f"option name {name} type spin default {spin.default}"
                f" min {spin.low} max {spin.high}"
            )
        self._say("option name Clear Hash type button")
        self._say("option name Ponder type check default false")
        self._say("uciok")

    def _new_searcher(self, *, reductions: bool) -> Searcher:
        selective = _SELECTIVE if reductions else ""
        spec = f"alphabeta:table={self._settings['Hash']},quiescence=true,{selective}"
        return Searcher(
            self._game,
            spec,
            eval=self._evaluation,
            distance=True,
            threads=self._settings["Threads"],
        )

    def _ready(self) -> Searcher:
        if self._searcher is None:
            self._searcher = self._new_searcher(reductions=True)
        return self._searcher

    def _get_ready(self, _words: Sequence[str]) -> None:
        self._ready()
        self._say("readyok")

    def _forget(self, _words: Sequence[str] = ()) -> None:
        self.finish()
        self._searcher = None

    def _set_option(self, words: Sequence[str]) -> None:
        name, _, value = " ".join(words).lower().removeprefix("name ").partition(" value ")
        if spin := _SPINS.get(name.title()):
            if value.isdecimal() and len(value) < 10 and spin.low <= int(value) <= spin.high:
                self._settings[name.title()] = int(value)
                self._forget()
            else:
                self._say(f"info string {name.title()} must lie in {spin.low}..{spin.high}")
        elif name == "clear hash":
            self._forget()
        elif name != "ponder":
            self._say(f"info string there is no option '{name[:60]}'")

    def _set_position(self, words: Sequence[str]) -> None:
        at = words.index("moves") if "moves" in words else len(words)
        game, head = self._game, words[:at]
        try:
            if "fen" not in head and "startpos" not in head:
                raise PlyforgeError("position needs startpos or fen")
            fen = " ".join(head[head.index("fen") + 1 :]) if "fen" in head else None
            state = self._unclaimed(game.state(fen))
            for move in words[at + 1 :]:
                state = self._unclaimed(state.play(move))
            self._state, self._position_is_bad = state, False
        except PlyforgeError as error:
            self._position_is_bad = True
            self._say(f"info string {error}")

    def _unclaimed(self, state: State) -> State:
        """Our chess ends at once where a draw can be claimed, but the other program may play on."""
        if state.payoffs != (0, 0) or "draws" not in state.game.parameters:
            return state
        fields = state.position.split()
        if int(fields[_CLOCK_FIELD]) >= _FIFTY_MOVES:
            fields[_CLOCK_FIELD] = "0"
        afresh = self._game.state(" ".join(fields))
        return self._game_without_draws.state(afresh.position) if afresh.over else afresh

    def _go(self, words: Sequence[str]) -> None:
        self.finish()
        if self._position_is_bad:
            self._say(f"bestmove {NO_MOVE}")
            return
        go = Go.read(words)
        # A reduced search could miss the mate that was asked for.
        searcher = self._new_searcher(reductions=False) if "mate" in go.numbers else self._ready()
        self._thinking = Thinking(searcher, self._state or self._game.start, go, self._say)

    def _ponder_hit(self, _words: Sequence[str]) -> None:
        if self._thinking:
            self._thinking.start_clock()


def _print(line: str) -> None:
    # If the other program has gone, our input ends too, and so do we.
    with suppress(BrokenPipeError):
        print(line, flush=True)


def serve(game: str, evaluation: str | None) -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)
    engine = Engine(game, evaluation, _print)
    try:
        for line in sys.stdin:
            if not engine.obey(line):
                break
        engine.finish()
    finally:
        engine.stop()
