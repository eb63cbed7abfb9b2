"""`plyforge uci` against Stockfish limited to a rating, with python-chess as the referee."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import chess
import chess.engine
from benchmarks.common import Row
from support.integrations import PLYFORGE, STOCKFISH, compiled

ELO, SECONDS, OPENING_PLIES = 2000, 0.1, 2
# A game is given up once both engines have seen one side this far ahead for this long.
HOPELESS_CENTIPAWNS, HOPELESS_PLIES = 900, 8


def opening(pair):
    board, choose = chess.Board(), random.Random(pair).choice
    for _ in range(OPENING_PLIES):
        board.push(choose(list(board.legal_moves)))
    return board


def whites_points(board, engines):
    scores = []
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        limit = chess.engine.Limit(time=SECONDS)
        played = engines[board.turn].play(board, limit, info=chess.engine.INFO_SCORE)
        board.push(played.move)
        if "score" in played.info:
            scores.append(played.info["score"].white().score(mate_score=100_000))
        latest = scores[-HOPELESS_PLIES:]
        if len(latest) == HOPELESS_PLIES:
            if min(latest) >= HOPELESS_CENTIPAWNS:
                return 1
            if max(latest) <= -HOPELESS_CENTIPAWNS:
                return 0
    return float(board.turn == chess.BLACK) if board.is_checkmate() else 0.5


def our_points(number):
    """Each opening is played twice, with the colours swapped."""
    launch, colour = chess.engine.SimpleEngine.popen_uci, number % 2 == 0
    with launch([*PLYFORGE, "uci"], timeout=60) as ours, launch(STOCKFISH) as theirs:
        theirs.configure({"UCI_LimitStrength": True, "UCI_Elo": ELO})
        points = whites_points(opening(number // 2), {colour: ours, not colour: theirs})
    return points if colour == chess.WHITE else 1 - points


def play(games, target):
    if not STOCKFISH:
        return
    compiled("chess")
    with ThreadPoolExecutor(min(2, os.cpu_count())) as workers:
        points = list(workers.map(our_points, range(games)))
    tally = f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}"
    name = f"chess against Stockfish at Elo {ELO}, {games} games at {SECONDS} s a move"
    yield Row(name, 100 * sum(points) / games, "%", target, detail=tally)


def measure(quick):
    """Too few games to judge by."""
    if not quick:
        yield from play(6, target=None)


def measure_long():
    yield from play(100, target=50)
