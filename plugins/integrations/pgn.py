"""Chess records in Portable Game Notation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from plyforge import Game, PlyforgeError, hookimpl, require_extra

from .chess_rules import is_chess

if TYPE_CHECKING:
    from plyforge.harness import Record

__all__ = ["to_pgn"]

_TERMINATIONS = {"rules": "normal", "length": "adjudication", "forfeit": "rules infraction"}


def to_pgn(records: Iterable[Record]) -> str:
    """Those of the records that are games of chess. If none is, that is an error."""
    require_extra("chess.pgn", "chess")
    games: dict[str, Game] = {}
    texts = []
    for record in records:
        if record.recipe.fingerprint not in games:
            games[record.recipe.fingerprint] = record.recipe.load()
        if is_chess(games[record.recipe.fingerprint]):
            texts.append(_game_text(record, games[record.recipe.fingerprint]))
    if not texts:
        raise PlyforgeError("PGN is for chess, and these results hold no game of chess")
    return "".join(f"{text}\n\n" for text in texts)


def _game_text(record: Record, game: Game) -> str:
    import chess.pgn

    board = chess.Board(game.state(record.position).position)
    for move in record.moves:
        try:
            board.push_uci(move)
        except ValueError:
            raise PlyforgeError(
                f"game {record.index + 1} of match {record.match} has the move {move}, which"
                f' standard chess forbids in "{board.fen()}"'
            ) from None
    written = chess.pgn.Game.from_board(board)
    white, black = record.payoffs
    written.headers.update(
        Event=f"Plyforge match {record.match}",
        Round=str(record.index + 1),
        White=_one_line(record.agents[0]),
        Black=_one_line(record.agents[1]),
        Result="1-0" if white > black else "0-1" if white < black else "1/2-1/2",
        Termination=_TERMINATIONS[record.ending],
    )
    if record.reason:
        written.end().comments = [_one_line(record.reason)]
    return written.accept(chess.pgn.StringExporter(columns=80))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def pgn(results: Path) -> None:
    """Print the chess games of a results file in PGN."""
    from plyforge.harness import read_records

    print(to_pgn(read_records(results)), end="")


@hookimpl
def plyforge_commands() -> dict[str, Callable[..., None]]:
    return {"pgn": pgn}
