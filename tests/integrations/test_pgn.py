import io
import subprocess

import attrs
import chess.pgn
import pytest
from support.integrations import PLYFORGE, compiled

from plyforge import PlyforgeError
from plyforge.harness import Record, match, read_records
from plyforge.plugins.integrations.pgn import to_pgn


@pytest.fixture
def record():
    return Record(
        recipe=compiled("chess").recipe,
        match=1,
        index=2,
        seed=0,
        agents=("one", "other"),
        specs=("random", "random"),
        position=None,
        moves=("f2f3", "e7e5", "g2g4", "d8h4"),
        opening=0,
        payoffs=(-1, 1),
        seconds=(0, 0),
    )


def read(text):
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert not any(game.errors for game in games)
    return games


def test_moves_are_in_standard_algebraic_notation(record):
    text = to_pgn([record])
    assert '[Round "3"]\n[White "one"]\n[Black "other"]\n[Result "0-1"]\n' in text
    assert text.endswith("\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n")
    assert "FEN" not in text


def test_a_game_from_a_position_says_so(record):
    fen = "4k2r/8/8/8/8/8/1p6/4K3 b k - 0 30"
    moves = ("e8g8", "e1d2", "b2b1n")
    cut = attrs.evolve(record, position=fen, moves=moves, payoffs=(0, 0), ending="length")
    assert f'[FEN "{fen}"]' in to_pgn([cut])
    assert "30... O-O 31. Kd2 b1=N+ 1/2-1/2" in to_pgn([cut])


def test_names_and_reasons_stay_text(record):
    name = 'a "b" \\"]\n[Result "1-0"]'
    odd = attrs.evolve(record, agents=(name, "é"), ending="forfeit", reason="} 3. a3\n\n[X {")
    (game,) = read(to_pgn([odd]))
    assert (game.headers["White"], game.headers["Black"]) == (name.replace("\n", " "), "é")
    assert (game.headers["Result"], game.end().ply()) == ("0-1", 4)
    assert "3. a3 [X" in game.end().comments[0]


def test_other_games_are_left_out(record):
    nim = attrs.evolve(record, recipe=compiled("nim").recipe, moves=("2",))
    assert len(read(to_pgn([record, nim, record]))) == 2
    with pytest.raises(PlyforgeError, match="no game of chess"):
        to_pgn([nim])


def test_a_move_that_chess_forbids_is_named(record):
    with pytest.raises(PlyforgeError, match=r"game 3 of match 1 .* e2e5"):
        to_pgn([attrs.evolve(record, moves=("e2e5",))])


def test_the_command_exports_a_match(tmp_path):
    results = tmp_path / "run.sqlite"
    match(compiled("chess"), "random", "alphabeta:depth=2", games=2, results=results)
    games = read(subprocess.check_output([*PLYFORGE, "pgn", results], text=True))
    for game, played in zip(games, read_records(results), strict=True):
        assert tuple(move.uci() for move in game.mainline_moves()) == played.moves
        assert game.headers["White"] == played.agents[0]
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
    assert len(games) == 2
