"""Scores that only accumulate, which the solver leaves out of its keys, and bounds a payoff by."""

import random

import pytest
from exact.scores import LEAKS, TWISTS, random_scoring, random_sowing
from support.search import game, random_state

from plyforge import Game, Searcher, Stop, loads, solve

# Small jobs bring the proof forward.
EARLY = "alphabeta:job=1000"


@pytest.mark.parametrize("twist", TWISTS)
def test_a_score_must_be_unread_and_count_linearly(twist):
    played = loads(random_scoring(random.Random(0), twist, (2, 1)).text, backend="reference")
    assert played.accumulating_scores() == ({} if twist else {("points", 0): 2, ("points", 1): -1})


def test_the_stores_are_told_from_the_pits_of_one_array():
    kalah = game("kalah", pits=3, seeds=2)
    assert kalah.accumulating_scores() == {("pit", 3): 1, ("pit", 7): -1}
    text = kalah.recipe.text.replace("if end < store and", "if end <= store and")
    reads_a_store = loads(text.replace("store - end]", "max(store - end, 1)]"), backend="reference")
    assert not reads_a_store.accumulating_scores()


def test_values_and_distances_are_those_of_policy():
    kalah, rng = game("kalah", pits=3, seeds=2), random.Random(0)
    for state in [
        kalah.state("3,3,3,0/1,1,1,0 south"),
        *(random_state(rng, kalah, 2) for _ in "12"),
    ]:
        found, truth = (solve(state, by, all_best=True, distance=True) for by in (EARLY, "policy"))
        assert found.exact
        assert (found.value, found.best_moves) == (truth.value, truth.best_moves)
        assert found.plies == truth.plies or not truth.value


@pytest.mark.parametrize(
    ("proof", "pits", "seeds"), [("accumulating_scores", 4, 4), ("payoff_bounds", 5, 3)]
)
def test_each_proof_saves_nodes(monkeypatch, proof, pits, seeds):
    kalah = game("kalah", pits=pits, seeds=seeds)
    helped = solve(kalah, "alphabeta:job=100000")
    monkeypatch.setattr(Game, proof, lambda _game: {})
    plain = solve(kalah, "alphabeta:job=100000")
    assert (helped.exact, helped.value) == (True, plain.value)
    assert helped.nodes < 0.8 * plain.nodes


@pytest.mark.parametrize("leak", LEAKS[1:])
def test_a_lead_that_can_outrun_the_pot_or_never_be_paid_has_no_bound(leak):
    played = loads(random_sowing(random.Random(0), leak).text, backend="reference")
    assert played.accumulating_scores()
    assert not played.payoff_bounds()


@pytest.mark.parametrize("seed", range(6))
def test_every_ending_lies_between_the_sums_of_every_position_before_it(seed):
    model = random_sowing(random.Random(seed), None)
    weights = loads(model.text, backend="reference").payoff_bounds()
    for state in model.graph(model.starts[None]):
        pits, _, banks = state
        numbers = {None: 1, **{("pit", at): n for at, n in enumerate(pits)}}
        numbers |= {("bank", at): n for at, n in enumerate(banks)}
        low, high = (sum(weights[one][end] * n for one, n in numbers.items()) for end in (0, 1))
        ends = [node.scores["payoffs"][0] for node in model.graph(state).values() if node.scores]
        assert low <= min(ends) <= max(ends) <= high


def test_kalahs_lead_can_move_by_the_seeds_in_play():
    pits = {("pit", at): (-1, 1) for at in (0, 1, 3, 4)}
    stores = {("pit", 2): (1, 1), ("pit", 5): (-1, -1)}
    assert game("kalah", pits=2, seeds=2).payoff_bounds() == pits | stores | {None: (0, 0)}


def test_a_move_that_rounds_proves_no_bound():
    text = random_sowing(random.Random(0), None).text
    rounding = loads(text.replace("+= pit[n] + 0", "+= floor(sqrt(pit[n]))"), backend="reference")
    assert rounding.accumulating_scores()
    assert not rounding.payoff_bounds()


def test_a_bound_serves_where_margins_do_not_count():
    kalah = game("kalah", pits=3, seeds=3)
    for moves in ("", "2", "3"):
        state = kalah.state(moves=moves)
        found = solve(state, EARLY, domain="winloss", all_best=True)
        truth = solve(state, "alphabeta:job=1000000000", domain="winloss", all_best=True)
        assert (found.exact, found.value, found.best_moves) == (True, truth.value, truth.best_moves)


def test_the_interpreters_entries_stay_true_from_one_solve_to_the_next():
    """Its keys cannot leave a score out, so its entries must not be shifted by one."""
    kalah = loads(game("kalah").recipe.text, {"pits": 2, "seeds": 2}, backend="reference")
    searcher = Searcher(kalah, "alphabeta:job=1", solving=True, all_best=True)
    searcher.search()
    (stop := Stop()).set()
    for row in searcher.search(stop=stop).details["first_moves"]:
        assert row["low"] <= solve(kalah.state(moves=row["move"]), "policy").value <= row["high"]
