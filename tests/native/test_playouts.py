"""Playouts pick each legal step equally often, and chance by its weights."""

from collections import Counter
from fractions import Fraction

import pytest
from scipy.stats import chisquare

import plyforge

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
IN_CHECK = "rnb1kbnr/pppp1ppp/8/4p3/7q/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 1"


def first_move_odds(state, ply):
    """The exact chance of each way through one whole move."""
    if state.over or state.ply > ply:
        return {(): Fraction(1)}
    steps = state.steps
    return {
        (step.code, *rest): (step.probability or Fraction(1, len(steps))) * chance
        for step in steps
        for rest, chance in first_move_odds(state.take(step), ply).items()
    }


@pytest.mark.parametrize(
    ("name", "parameters", "position", "moves"),
    [
        ("connect4", {}, None, "1 1 1 1 1 1"),
        ("breakthrough", {}, None, "d2-d3 e7-e6 d3-d4 e6-e5"),
        ("othello", {}, None, "d3 c3 c4"),
        ("checkers", {}, "8/4w3/8/2w1w3/8/2w1w3/1B1B4/8 b", ""),
        ("chess", {}, KIWIPETE, ""),
        ("chess", {}, IN_CHECK, ""),
        ("go", {"files": 3, "ranks": 3}, ".x./x.x/.x. w", ""),
        ("go", {"files": 3, "ranks": 3}, ".x./x../... w", ""),
        ("hex", {}, None, "a1 k11"),
        ("hex", {"files": 13, "ranks": 13, "swap": True}, None, "a1"),
        ("backgammon", {}, None, "6-1"),
        ("backgammon", {}, None, "6-6"),
        ("pig", {}, None, ""),
        ("nim", {"stones": 3000, "most": 1000}, "first 150", ""),
    ],
    ids=str,
)
def test_a_move_is_drawn_with_the_right_odds(name, parameters, position, moves):
    state = plyforge.load(name, parameters).state(position, moves)
    odds = first_move_odds(state, state.ply)
    cursor, draws = plyforge.Cursor(state, seed=1), 30_000
    drawn = Counter(tuple(cursor.playout_steps(1)) for _ in range(draws))
    assert drawn.keys() == odds.keys()
    if len(odds) > 1:
        expected = [float(draws * chance) for chance in odds.values()]
        assert chisquare([drawn[way] for way in odds], expected).pvalue > 1e-4


def test_a_double_is_rolled_half_as_often():
    start = plyforge.load("backgammon").start
    cursor = plyforge.Cursor(start, seed=1)
    drawn = Counter(cursor.playout_steps(1)[0] for _ in range(36_000))
    expected = [float(36_000 * step.probability) for step in start.steps]
    assert sorted(set(expected)) == [1000, 2000]
    assert chisquare([drawn[step.code] for step in start.steps], expected).pvalue > 1e-4


def test_whole_games_have_the_exact_mean_payoff():
    game, means = plyforge.load("tictactoe"), {}

    def mean(state):
        if state not in means:
            later = [mean(state.play(move)) for move in state.moves]
            means[state] = state.payoffs[0] if state.over else sum(later) / len(later)
        return means[state]

    played = plyforge.playout(game, 1_000_000, seed=3)
    assert played.payoffs[0] == pytest.approx(mean(game.start), abs=0.004)


def test_threads_and_seeds():
    game = plyforge.load("connect4")
    one, two, other = (
        plyforge.playout(game, 5001, seed=seed, threads=n) for seed, n in ((1, 1), (1, 2), (2, 1))
    )
    assert (one.games, one.moves, one.payoffs) == (two.games, two.moves, two.payoffs)
    assert one.games == 5001
    assert one.moves != other.moves
    assert plyforge.perft(game, 7, threads=2) == 823536


@pytest.mark.parametrize("backend", ["native", "reference"])
def test_a_game_that_never_ends_is_cut_short(backend):
    game = plyforge.loads(
        """
        players a, b
        board grid(4, 4)
        piece man "a" "b"
        start { put(man, lowest(home(1))) }
        move go { pick from in mine, to in neighbours(from) & empty; carry(from, to) }
        """,
        backend=backend,
    )
    limit = plyforge.GAME_LENGTH if backend == "native" else 50
    played = plyforge.playout(game, 3, limit=limit)
    assert (played.unfinished, played.moves, played.payoffs) == (3, 3 * limit, (0, 0))
