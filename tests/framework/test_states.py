"""States as a program meets them."""

import pickle
import random

import pytest

import plyforge
from plyforge.registry import registry


@pytest.mark.parametrize("name", registry().games)
def test_every_position_that_is_printed_reads_back(name):
    game, chance = plyforge.load(name), random.Random(0)
    state = game.start
    for _ in range(60):
        again = game.state(state.position)
        assert (again, hash(again), again.position) == (state, hash(state), state.position)
        if state.over:
            break
        state = state.take(chance.choice(state.steps))


def test_states_do_not_change():
    start = plyforge.load("tictactoe").start
    after = start.play("b2")
    assert (start.position, after.position) == (".../.../... x", ".../.x./... o")
    assert after.previous is start
    with pytest.raises(AttributeError):
        after.ply = 0
    with pytest.raises(TypeError, match=r"game\.start"):
        plyforge.State()


def test_a_pickled_state_keeps_its_history():
    shuffle = "g1f3 g8f6 f3g1 f6g8 "
    state = plyforge.load("chess").state(moves=shuffle + "g1f3 g8f6 f3g1")
    assert pickle.loads(pickle.dumps(state)).play("f6g8").over
    assert not state.game.state(state.position).play("f6g8").over


def test_a_state_from_another_copy_of_the_game_can_be_searched():
    state = plyforge.load("tictactoe", backend="reference").state("xx./.o./... o")
    assert plyforge.Searcher(plyforge.load("tictactoe")).search(state, depth=2).move == "c3"
    with pytest.raises(plyforge.PlyforgeError, match="this searcher is for"):
        plyforge.Searcher(plyforge.load("nim")).search(state, depth=2)


def test_codes_that_were_not_listed_never_reach_native_code():
    start = plyforge.load("chess").start
    with pytest.raises(plyforge.IllegalMoveError):
        start.after(2**64 - 1)
    with pytest.raises(plyforge.IllegalMoveError):
        start.take(2**31)
    with pytest.raises(plyforge.IllegalMoveError):
        start.game.state(f"{start.position} @#99999")


def test_pieces_and_variables_by_name():
    state = plyforge.load("chess").state(moves="e2e4 e7e5 e1e2")
    assert state.pieces["e2"] == plyforge.Piece("king", "w", "K")
    assert state.variables == {"rights": {"a8", "h8"}, "passant": set(), "quiet": 1, "number": 2}
    assert plyforge.load("pig").state(moves="roll 5 hold").variables["banked"] == {
        "first": 5,
        "second": 0,
    }


@pytest.mark.parametrize(
    ("name", "position", "message"),
    [
        ("tictactoe", ".../...", "the board has 2 rows, and should have 3"),
        ("tictactoe", "..../.../...", "row 1 of the board has 4 cells"),
        ("tictactoe", "..q/.../...", "must be one of x, o, not 'q'"),
        ("tictactoe", ".../.../... z", "the player to move must be one of x, o"),
        ("tictactoe", ".../.../... x 1", "a field too many"),
        ("checkers", "b7/8/8/8/8/8/8/8", "a piece where there is no cell"),
        ("nim", "first 6", "'pile' must be a whole number in 0..5"),
        ("chess", "8/8/8/8/8/8/8/8 w", "each side has one king"),
        ("nim", "  ", "empty"),
    ],
)
def test_a_bad_position_names_its_field(name, position, message):
    with pytest.raises(plyforge.PositionError, match=message):
        plyforge.load(name).state(position)


def test_action_ids_cover_every_step_and_ignore_the_backend():
    game, chance = plyforge.load("checkers"), random.Random(0)
    codes, state = game.step_codes(), game.start
    assert codes == plyforge.load("checkers", backend="reference").step_codes()
    while not state.over:
        assert {step.code for step in state.steps} <= set(codes)
        state = state.take(chance.choice(state.steps))
