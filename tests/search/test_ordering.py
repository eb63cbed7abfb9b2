"""The solver's own move ordering, and the symmetries that it finds. Neither may change a value."""

import re

import pytest
from support.search import game

from plyforge import loads, solve
from plyforge.plugins.algorithms.alphabeta.solver import engine, tuning
from plyforge.plugins.algorithms.alphabeta.solver.ordering import Ordering, Term
from plyforge.plugins.algorithms.alphabeta.solver.windows import windows_of

# Small jobs bring the rounds of tuning forward.
TUNED = "alphabeta:job=100"
THREE = """
players x, o
board grid(4, 4)
piece mark "x" "o"
var weight[cell]: 0..3 = 0
move place "{to}" { pick to in empty; put(mark, to); weight[to] = count(neighbours(to) & mine) % 4 }
score sum(weight[c] for c in mine) - sum(weight[c] for c in theirs) when count(occupied) == 6
eval faulty = 1 / (count(mine) - 2)
"""


@pytest.fixture(scope="module")
def bare():
    """Connect four with no hint and no symmetry."""
    text = re.sub(r"(?m)^ *(hint order|symmetry) .*\n", "", game("connect4").recipe.text)
    return loads(text, {"files": 5, "ranks": 4})


@pytest.fixture
def rounds(monkeypatch):
    """What each round of tuning chose."""
    chosen, hold = [], tuning.Tuning.hold_round

    def record(self):
        hold(self)
        chosen.append(self._engine.advice)

    monkeypatch.setattr(tuning.Tuning, "hold_round", record)
    return chosen


def test_a_tuned_solve_agrees_with_policy_and_repeats(bare, rounds):
    state = bare.state(moves="3 3")
    first, second = (solve(state, "alphabeta:job=20", all_best=True) for _ in range(2))
    truth = solve(state, "policy", all_best=True)
    assert (first.exact, first.value, first.best_moves) == (True, truth.value, truth.best_moves)
    assert first.nodes == second.nodes
    _, weights, image_levels = rounds[-1]
    assert weights and image_levels


def test_a_small_solve_holds_no_round(bare, rounds):
    assert solve(bare.state(moves="3 3 3 3 2 2")).exact
    assert not rounds


def test_the_rules_alone_beat_the_files_order(bare, monkeypatch):
    ordered = solve(bare)
    nothing = Ordering(success=0, mobility=Term(), evaluation=Term())
    monkeypatch.setattr(engine, "first_ordering", lambda _task: nothing)
    assert not solve(bare, nodes=2 * ordered.nodes).exact


def test_patterns_save_nodes(monkeypatch):
    text = re.sub(r"(?m)^ *(hint order|eval) .*\n", "", game("hex").recipe.text)
    played = loads(text, {"files": 4, "ranks": 5})
    learnt = solve(played)
    monkeypatch.setattr(engine, "windows_of", lambda _game: [([0, 0, 0], 0)])
    blind = solve(played)
    assert (learnt.exact, learnt.value) == (True, blind.value)
    assert learnt.nodes < 0.8 * blind.nodes


@pytest.mark.parametrize("name", ["kalah", "quarto", "amazons", "tak", "nim", "shogi"])
def test_windows_lie_within_the_state(name):
    played = game(name)
    found = windows_of(played)
    assert found
    for words, mask in found:
        assert 0 < mask < 2**64
        assert all(24 <= 8 * word < played.layout.size for word in words)


def test_a_misleading_evaluation_is_dropped(rounds):
    text = re.sub(r"(?m)^ *hint order .*\n", "", game("kalah").recipe.text)
    misled = loads(text.replace("eval stores =", "eval wrong = -lead\ndef lead ="), {"seeds": 2})
    solve(misled, nodes=1_700_000)
    assert [ordering.evaluation.weight for ordering, *_ in rounds][-1] == 0


def test_a_plugins_evaluation_orders_moves_and_scores_the_win():
    state = game("connect4").state(moves="4 4 4 4 4 4 3 2 3 3 6 5 1")
    guided = solve(state, "alphabeta", eval="derived")
    assert (guided.exact, guided.value) == (True, 10_000 * solve(state).value)
    assert "first_moves" in solve(state, "alphabeta", eval="derived", nodes=9).details


def test_only_proved_mappings_that_keep_the_root_are_used(bare):
    assert len(bare.undeclared_symmetries(bare.start)) == 1  # Gravity rules out the other two.
    assert not bare.undeclared_symmetries(bare.state(moves="1"))
    assert not game("connect4").undeclared_symmetries(game("connect4").start)


def test_a_long_solve_waits_for_a_hard_proof_of_symmetry(monkeypatch, rounds):
    othello = game("othello", size=6)
    assert not othello.undeclared_symmetries(othello.start)
    monkeypatch.setattr(tuning, "_PATIENT_ROUND", 40_000)
    solve(othello, TUNED, nodes=60_000)
    assert [bool(image_levels) for *_, image_levels in rounds] == [False, False, True]


def test_arrays_by_cell_are_mirrored_and_a_faulty_evaluation_stops_nothing(rounds):
    played = loads(THREE)
    assert len(played.undeclared_symmetries(played.start)) == 7
    merged, plain = (solve(played, spec, all_best=True) for spec in (TUNED, "alphabeta:table=0"))
    assert rounds[-1][2]
    assert (merged.exact, merged.value, merged.best_moves) == (True, plain.value, plain.best_moves)
