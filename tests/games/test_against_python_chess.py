import random

import chess
import pytest
from support.integrations import compiled

STARTS = [
    chess.STARTING_FEN,
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/pppppppp/8/1P2P1P1/p2p3p/8/1PP2P2/R3K2R b KQkq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",
    "n1n5/PPPk4/8/8/8/8/4Kppp/5N1N b - - 0 1",
    "k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1",
    "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1",
]


def ending(board):
    for name, has_happened in [
        ("mate", board.is_checkmate),
        ("stalemate", board.is_stalemate),
        ("bare material", board.is_insufficient_material),
        ("fifty moves", board.is_fifty_moves),
        ("repetition", board.is_repetition),
    ]:
        if has_happened():
            return name
    return None


def play_both(fen, seed):
    board, state, choose = (
        chess.Board(fen),
        compiled("chess").state(fen),
        random.Random(seed).choice,
    )
    while not (end := ending(board)):
        assert state.position == board.fen()
        legal = sorted(move.uci() for move in board.legal_moves)
        assert sorted(state.moves) == legal, state.position
        state = state.play(move := choose(legal))
        board.push_uci(move)
    paid = 0 if end != "mate" else -1 if board.turn == chess.WHITE else 1
    assert (state.position, state.payoffs) == (board.fen(), (paid, -paid))
    return end


def test_random_games_agree_move_for_move():
    endings = {play_both(fen, seed) for fen in STARTS for seed in range(5)}
    assert endings == {"mate", "stalemate", "bare material", "fifty moves", "repetition"}


@pytest.mark.parametrize("fen", STARTS)
def test_the_evaluation_favours_neither_colour(fen):
    game = compiled("chess")
    assert game.state(fen).evaluate() == -game.state(chess.Board(fen).mirror().fen()).evaluate()
