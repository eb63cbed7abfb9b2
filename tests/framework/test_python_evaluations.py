"""An evaluation given as a function searches as the same one in the file does."""

import pytest

import plyforge


def material(state):
    worth = {"b": 1, "B": 2, "w": -1, "W": -2}
    return sum(worth[piece.letter] for piece in state.pieces.values())


def test_a_function_gives_the_value_of_the_files_own():
    state = plyforge.load("checkers").state(moves="11-15 22-18 15x22 25x18 12-16 18-14")
    given = plyforge.search(state, "alphabeta", depth=4, eval=material)
    assert given.value == plyforge.search(state, "minimax", depth=4, eval="material").value


def test_finished_positions_are_scored_for_the_function():
    def unfinished_only(state):
        assert not state.over
        return 0

    evaluation = plyforge.PythonEvaluation(unfinished_only, win=7)
    result = plyforge.search(plyforge.load("nim"), depth=5, eval=evaluation)
    assert (result.value, result.move) == (7, "2")


def test_an_exception_in_the_function_comes_out_of_the_search():
    with pytest.raises(ZeroDivisionError):
        plyforge.search(plyforge.load("nim"), depth=2, eval=lambda state: 1 / (state.ply - 2))


def test_a_value_that_is_no_number_is_named():
    with pytest.raises(plyforge.PlyforgeError, match="gave None"):
        plyforge.search(plyforge.load("nim"), depth=1, eval=lambda s: None if s.ply else 0)
