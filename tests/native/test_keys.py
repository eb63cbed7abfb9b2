"""Keys tell apart exactly what play can tell apart."""

import pytest

import plyforge


def reachable(game):
    found, waiting = {game.start}, [game.start]
    while waiting:
        state = waiting.pop()
        fresh = {state.play(move) for move in state.moves} - found
        found |= fresh
        waiting += fresh
    return found


def test_tic_tac_toe_has_its_published_positions_with_and_without_symmetry():
    states = reachable(plyforge.load("tictactoe"))
    assert len(states) == len({state.key for state in states}) == 5478
    assert len({state._key(True) for state in states}) == 765


@pytest.mark.parametrize(
    ("name", "parameters"), [("pig", {"target": 8}), ("kalah", {"pits": 3, "seeds": 2})]
)
def test_different_positions_have_different_keys(name, parameters):
    states = reachable(plyforge.load(name, parameters))
    assert len(states) == len({state.key for state in states}) > 500


def test_a_counter_is_in_the_key_only_if_a_rule_reads_it():
    def keys(draws, *tails):
        game = plyforge.load("chess", {"draws": draws})
        return len({game.state(f"7k/8/8/5K2/8/8/8/R7 w - - {tail}").key for tail in tails})

    assert keys(True, "0 1", "0 80") == 1
    assert keys(True, "0 80", "97 80") == 2
    assert keys(False, "0 80", "97 80") == 1


def test_history_is_in_the_key_until_it_is_forgotten():
    chess = plyforge.load("chess")
    one, other = chess.state(moves="g1f3 g8f6 b1c3"), chess.state(moves="b1c3 g8f6 g1f3")
    assert one == other
    assert one.key != other.key
    assert one.play("e7e5").key == other.play("e7e5").key
