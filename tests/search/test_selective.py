"""The options that guess: they save work, and never make a guess look like a proof."""

from random import Random

import pytest
from support.search import game, random_state

from plyforge import PairingError, load, loads, search, solve

PASSING = "alphabeta:passing=true"
EVERYTHING = "alphabeta:quiescence=true,reductions=true,passing=true,futility=3,loose=true"
MIDDLE_GAME = "r2q1rk1/1b2bppp/p1n1pn2/1p6/3P4/1BN1BN2/PP2QPPP/R4RK1 w - - 0 13"


def test_passing_saves_nodes():
    state = game("chess").state(MIDDLE_GAME)
    full, passing = (
        search(state, spec, depth=6, eval="material") for spec in ("alphabeta", PASSING)
    )
    assert passing.value == full.value and passing.nodes < 0.8 * full.nodes
    assert "passing" in passing.notes[0]


def test_a_player_who_cannot_pass_may_not_stop_at_the_horizon():
    fork = game("chess").state("q3k3/8/8/3N4/8/8/7P/4K3 w - - 0 1")
    options = {"depth": 1, "eval": "material"}
    assert search(fork, "alphabeta:quiescence=true", **options).value == -5
    careful = search(fork, "alphabeta:quiescence=true,passing=true", **options)
    assert (careful.move, careful.value) == ("d5c7", 4)


def test_a_fault_that_only_a_pass_can_reach_is_no_fault():
    played = loads("""
        players a, b
        var made: 0..99 = 0
        var total[player]: 0..999 = 0
        move add "{n}" {
            pick n in 1..20
            total[me] += n // (1 if (made % 2 == 0) == (me == a) else 0)
            made += 1
        }
        draw when made == 12
        eval lead = total[me] - total[foe]
    """)
    assert search(played, PASSING, depth=5).value == search(played, depth=5).value == 20


@pytest.mark.parametrize("spec", [PASSING, EVERYTHING])
def test_a_value_that_is_called_exact_is_the_true_one(spec):
    rng, played, proved = Random(5), game("tictactoe", files=5, ranks=4), 0
    for _ in range(40):
        state = random_state(rng, played, rng.randint(1, 5))
        result = search(state, spec, depth=rng.randint(2, 7))
        proved += result.exact
        if result.exact:
            assert result.value == played.evaluator().evaluation.win * solve(state).value
    assert 5 < proved < 40


def test_loose_takes_a_better_move_from_a_depth_that_was_cut_short():
    state, spec, newer = game("chess").state(MIDDLE_GAME), "alphabeta:loose=true", 0
    for nodes in range(100, 6000, 150):
        finished = []
        result = search(state, spec, nodes=nodes, on_progress=finished.append)
        assert (result.value, result.depth) == (finished[-1].value, finished[-1].depth)
        assert result.move == result.pv[0] and state.play_all(result.pv)
        newer += result.move != finished[-1].move
    assert newer


def test_passing_is_refused_where_it_means_nothing():
    for played in (game("pig"), game("tiles", size=3), load("nim", backend="reference")):
        with pytest.raises(PairingError, match="passing needs"):
            search(played, PASSING, depth=2)
