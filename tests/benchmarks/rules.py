"""Compiled rules beside OpenSpiel and Stockfish: playouts, perft, threads and compile times."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

import pyspiel
from benchmarks.common import Row, openspiel_playout_seconds, seconds_each

import plyforge

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples" / "games"
PLAYOUTS = [
    ("connect4", "connect_four", 50),
    ("breakthrough", "breakthrough", 50),
    ("othello", "othello", 100),
    ("checkers", "checkers", 60),
    ("hex", "hex", 12),
    ("chess", "chess", 20),
    ("backgammon", "backgammon", 20),
    ("amazons", "amazons", 6),
    ("kalah", "mancala", 4),
]
GO = "go(board_size=9)"


def playout_seconds(game):
    return seconds_each(lambda count: plyforge.playout(game, count))


def mean_length(game):
    return plyforge.playout(game, 2000).moves / 2000


def openspiel_mean_length(name, games=200):
    game = pyspiel.load_game(name)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    moves = 0
    for seed in range(games):
        pyspiel.evaluate_bots(state := game.new_initial_state(), bots, seed)
        moves += len(state.history())
    return moves / games


def playouts():
    for name, theirs, target in PLAYOUTS:
        ours = playout_seconds(plyforge.load(name))
        ratio = openspiel_playout_seconds(theirs) / ours
        yield Row(f"playouts: {name}", ratio, "× OpenSpiel", target, detail=f"{1 / ours:,.0f}/s")
    go = plyforge.load("go")
    rate = mean_length(go) / playout_seconds(go)
    ratio = rate * openspiel_playout_seconds(GO) / openspiel_mean_length(GO)
    yield Row("playout moves: go 9×9", ratio, "× OpenSpiel", 4, detail=f"{rate:,.0f} moves/s")
    for path in sorted(EXAMPLES.glob("*.ply")):
        game = plyforge.load(path)
        rate = mean_length(game) / playout_seconds(game)
        yield Row(f"playout moves: {path.stem} (untuned example)", rate / 1e6, "million/s")


def stockfish_perft_seconds(depth):
    program = shutil.which("stockfish", path=f"{os.environ['PATH']}{os.pathsep}/usr/games")
    if program is None:
        return None

    def run(plies):
        began = time.perf_counter()
        done = subprocess.run(
            [program], input=f"go perft {plies}\nquit\n", capture_output=True, text=True, check=True
        )
        assert re.search(r"Nodes searched: \d+", done.stdout)
        return time.perf_counter() - began

    return min(run(depth) for _ in range(3)) - min(run(1) for _ in range(3))


def timed(work):
    return seconds_each(lambda count: [work() for _ in range(count)], clock=time.perf_counter)


def perft_and_threads():
    chess, four = plyforge.load("chess", {"draws": False}), plyforge.load("connect4")
    ours, theirs = timed(lambda: plyforge.perft(chess, 6)), stockfish_perft_seconds(6)
    if theirs is not None:
        yield Row(
            "perft 6: chess",
            theirs / ours,
            "× Stockfish",
            0.5,
            detail=f"{ours:.2f} s against {theirs:.2f} s",
        )
    yield Row(
        "perft on two threads", ours / timed(lambda: plyforge.perft(chess, 6, threads=2)), "×", 1.8
    )
    one, two = (timed(lambda n=n: plyforge.playout(four, 4_000_000, threads=n)) for n in (1, 2))
    yield Row("playouts on two threads", one / two, "×", 1.8)
    yield Row(
        "ten times the playouts",
        one / timed(lambda: plyforge.playout(four, 400_000)),
        "× the time",
        11,
        at_most=True,
    )


def first_compiles():
    for name, target in (
        ("tictactoe", 2),
        ("connect4", 2),
        ("othello", 2),
        ("checkers", 2),
        ("chess", 6),
    ):
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.dict(os.environ, PLYFORGE_CACHE=folder),
        ):
            began = time.perf_counter()
            plyforge.load(name)
            yield Row(
                f"first compile: {name}", time.perf_counter() - began, "s", target, at_most=True
            )


def measure(quick):
    yield from playouts()
    if not quick:
        yield from perft_and_threads()
        yield from first_compiles()
