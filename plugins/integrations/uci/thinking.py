"""One `go`: a search in the background, which ends in one `bestmove`."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

import attrs

from plyforge import PlyforgeError, Result, Searcher, State, Stop

from .go import Go

NO_MOVE = "0000"
# The next depth takes about as long as all before it, so past this there is no use in starting.
_SHARE_TO_GO_ON = 0.6


def _plies(result: Result) -> int:
    return len(result.pv) if result.plies is None else result.plies


class Thinking:
    def __init__(
        self, searcher: Searcher, state: State, go: Go, say: Callable[[str], None]
    ) -> None:
        self._searcher, self._state, self._go, self._say = searcher, state, go, say
        self._began = time.monotonic()
        self._stop = Stop()
        self._may_answer = threading.Event()
        self._timer: threading.Timer | None = None
        self._last_start: float | None = None
        self._pondering = True
        if not go.ponder:
            self.start_clock()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def start_clock(self) -> None:
        if not self._pondering:
            return
        self._pondering, seat = False, self._state.mover
        if (share := self._go.share(seat)) is not None:
            is_forced = len(self._state.moves) == 1
            self._last_start = time.monotonic() + (0 if is_forced else _SHARE_TO_GO_ON * share)
        if (seconds := self._go.seconds(seat)) is not None:
            self._timer = threading.Timer(seconds, self._stop.set)
            self._timer.daemon = True
            self._timer.start()
        if not self._go.infinite:
            self._may_answer.set()

    def stop(self) -> None:
        self._stop.set()
        self._may_answer.set()
        self._thread.join()

    def finish(self) -> None:
        """Waits for a search that will end, and stops one that will not."""
        if not self._pondering and self._go.ends_by_itself(self._state.mover):
            self._thread.join()
        self.stop()

    def _run(self) -> None:
        line: tuple[str, ...] = ()
        try:
            result = self._search()
            line = result.pv or ((result.move,) if result.move else ())
            self._say(self._info(result))
        except (PlyforgeError, MemoryError) as error:
            self._say(f"info string {error or 'out of memory'}")
        finally:
            self._may_answer.wait()
            if self._timer:
                self._timer.cancel()
            self._say(f"bestmove {' ponder '.join(line[:2]) or NO_MOVE}")

    def _search(self) -> Result:
        state, go = self._state, self._go
        allowed = [move for move in state.moves if move in go.searchmoves]
        if state.game != self._searcher.game:
            return Result(value=0, pv=tuple(allowed or state.moves)[:1])
        if allowed:
            return self._search_among(allowed)
        return self._searcher.search(
            state,
            depth=go.depth,
            nodes=go.numbers.get("nodes"),
            stop=self._stop,
            on_progress=self._report,
        )

    def _search_among(self, moves: list[str]) -> Result:
        best, spent = Result(pv=(moves[0],)), 0
        most = self._go.numbers.get("nodes", 2**62)
        for depth in range(self._go.depth):
            replies = {}
            for move in moves:
                replies[move] = self._searcher.search(
                    self._state.play(move), depth=depth, nodes=most - spent, stop=self._stop
                )
                spent += replies[move].nodes
                if self._stop or spent >= most:
                    return attrs.evolve(best, nodes=spent)
            lines = [
                attrs.evolve(
                    reply,
                    pv=(move, *reply.pv),
                    plies=_plies(reply) + 1,
                    depth=depth + 1,
                    nodes=spent,
                )
                for move, reply in replies.items()
            ]
            best = max(lines, key=self._merit)
            self._report(best)
            if all(line.exact for line in lines):
                break
        return best

    def _merit(self, result: Result) -> tuple[float, int]:
        """For the side to move, which hurries to a win and delays a loss."""
        value = -result.value if self._state.mover else result.value
        return value, -_plies(result) if value > 0 else _plies(result)

    def _report(self, result: Result) -> None:
        self._say(self._info(result))
        if self._last_start is not None and time.monotonic() >= self._last_start:
            self._stop.set()

    def _info(self, result: Result) -> str:
        seconds = max(time.monotonic() - self._began, 1e-3)
        score = "" if result.value is None else f" score {self._score(result)}"
        line = f" pv {' '.join(result.pv)}" if result.pv else ""
        return (
            f"info depth {result.depth}{score} nodes {result.nodes}"
            f" nps {int(result.nodes / seconds)} time {int(seconds * 1000)}{line}"
        )

    def _score(self, result: Result) -> str:
        value, _ = self._merit(result)
        win = self._searcher.game.evaluator(result.evaluation or None).evaluation.win
        if win is None or abs(value) < win:
            return f"cp {round(value)}"
        plies = _plies(result)
        return f"mate {(plies + 1) // 2 if value > 0 else -(plies // 2)}"
