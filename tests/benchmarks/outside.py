"""Trained players against GNU Backgammon and GNU Go, which Debian packages as gnubg and gnugo."""

import json
import os
import random
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from statistics import mean, stdev

from benchmarks.common import Row

from plyforge import load
from plyforge.agents import Agent
from plyforge.plugins.learning import train

THREADS = 2
# Runs in GNU Backgammon's own Python. Each line has a board and the dice, and is answered with the
# points that the move leaves and reaches. A call there sleeps for 10 ms, so there is one a move.
_JUDGE = """
import json, os, sys
import gnubg
gnubg.command("new session")
cube = gnubg.cubeinfo()
cube["jacoby"] = 0
settings = {"cubeful": 0, "plies": 0, "deterministic": 1, "prune": 0, "noise": 0.0}
with open(int(os.environ["ANSWERS"]), "w") as answers:
    for line in sys.stdin:
        board, dice = json.loads(line)
        move = gnubg.findbestmove(board, cube, settings, tuple(dice))
        print(json.dumps(move), file=answers, flush=True)
"""


def program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/games")


def men(state, seat):
    """By point, from those borne off to those on the bar."""
    return list(state.fields[state.game.outline.variables[0]][26 * seat : 26 * seat + 26])


@contextmanager
def gnu_backgammon():
    """A function from a state to the move of its 0-ply play."""
    reading, writing = os.pipe()
    with tempfile.NamedTemporaryFile("w", suffix=".py") as script, open(reading) as answers:
        script.write(_JUDGE)
        script.flush()
        with subprocess.Popen(
            [program("gnubg"), "--tty", "--quiet", "--no-rc", "--python", script.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            text=True,
            pass_fds=[writing],
            env={**os.environ, "ANSWERS": str(writing)},
        ) as process:
            os.close(writing)

            def choose(state):
                own, other = men(state, state.seat), men(state, 1 - state.seat)
                left = state.fields[state.game.outline.variables[1]]
                dice = [die for die, count in enumerate(left, 1) for _ in range(count)][:2]
                print(json.dumps([[other[1:], own[1:]], dice]), file=process.stdin, flush=True)
                points = json.loads(answers.readline())
                for start, end in zip_longest(points[::2], points[1::2], fillvalue=0):
                    own[start] -= 1
                    own[max(end, 0)] += 1
                    if end > 0 and other[25 - end]:
                        other[25 - end], other[25] = 0, other[25] + 1
                after = {move: state.play(move) for move in state.moves}
                return next(
                    move
                    for move, then in after.items()
                    if (men(then, state.seat), men(then, 1 - state.seat)) == (own, other)
                )

            yield choose


def backgammon(spec, pairs):
    """Each sequence of rolls is played from both seats."""
    game, agent = load("backgammon"), Agent.parse(spec)
    searcher = agent.searcher(game)

    def points(seed, seat):
        state, dice = game.start, [random.Random(f"{seed} {side}") for side in range(2)]
        while not state.over:
            if state.is_chance:
                move = dice[state.mover].choices(state.moves, state._weights())[0]
            elif len(state.moves) == 1:
                move = state.moves[0]
            else:
                move = agent.move(state, searcher) if state.seat == seat else theirs(state)
            state = state.play(move)
        return state.payoffs[seat]

    with gnu_backgammon() as theirs:
        lost = [-(points(seed, 0) + points(seed, 1)) / 2 for seed in range(pairs)]
    detail = f"{2 * pairs:,} games, standard error {stdev(lost) / pairs**0.5:.3f}"
    return Row("backgammon against GNU Backgammon", mean(lost), "points lost", 0.1, True, detail)


def go(spec, games):
    """GNU Go plays at its default level, and takes dead stones off before it passes."""
    game, agent = load("go"), Agent.parse(spec)
    rules = ["--boardsize=9", "--komi=7.5", "--chinese-rules", "--positional-superko"]
    command = [program("gnugo"), "--mode=gtp", "--capture-all-dead", "--never-resign", *rules]

    def wins(seed):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, f"--seed={seed + 1}"], **pipes) as process:

            def ask(line):
                print(line, file=process.stdin, flush=True)
                answer, _blank = process.stdout.readline(), process.stdout.readline()
                assert answer.startswith("="), answer
                return answer[1:].strip().lower()

            state, searcher, seat = game.start, agent.searcher(game), seed % 2
            while not state.over:
                if state.seat == seat:
                    move = agent.move(state, searcher, seed=1000 * seed + state.ply)
                    ask(f"play {state.player} {move}")
                else:
                    move = ask(f"genmove {state.player}")
                state = state.play(move)
        return state.payoffs[seat] > 0

    won = sum(map(wins, range(games)))
    return Row("go against GNU Go", 100 * won / games, "%", 50, detail=f"{won} of {games}")


def measure_long():
    matches = [("gnubg", "backgammon", backgammon, 0.01, 1000), ("gnugo", "go", go, 0.5, 200)]
    for opponent, name, play, seconds, count in matches:
        if program(opponent):
            with tempfile.TemporaryDirectory() as folder:
                file = train(load(name), Path(folder) / "player", time=600, threads=THREADS).file
                yield play(f"trained:file={file},time={seconds}", count)
