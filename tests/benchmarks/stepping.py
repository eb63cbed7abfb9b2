"""Stepping through games from Python, beside the same loop through pyspiel."""

import random

import pyspiel
from benchmarks.common import Row, each, in_turns

import plyforge

# Those whose moves are single actions in OpenSpiel too, so that a step is the same work.
GAMES = {
    "tictactoe": "tic_tac_toe",
    "connect4": "connect_four",
    "breakthrough": "breakthrough",
    "othello": "othello",
    "checkers": "checkers",
    "hex": "hex",
    "kalah": "mancala",
    "go": "go(board_size=9)",
    "chess": "chess",
}
QUICK_GAMES = ("connect4", "breakthrough")


def our_steps(game, count):
    choose, state = random.Random(1).choice, game.start
    for _ in range(count):
        if state.over:
            state = game.start
        state = state.play(choose(state.moves))


def their_steps(game, count):
    choose, state = random.Random(1).choice, game.new_initial_state()
    for _ in range(count):
        if state.is_terminal():
            state = game.new_initial_state()
        state.apply_action(choose(state.legal_actions()))


def compare(name):
    game, counterpart = plyforge.load(name), pyspiel.load_game(GAMES[name])
    ratio, theirs, ours = in_turns(
        each(lambda count: their_steps(counterpart, count)),
        each(lambda count: our_steps(game, count)),
    )
    detail = f"{ours * 1e6:.2f} µs a move, against {theirs * 1e6:.2f} µs"
    return Row(f"stepping from Python: {name}", ratio, "× pyspiel", 1, detail=detail)


def measure(quick):
    yield from map(compare, QUICK_GAMES if quick else GAMES)
