"""Solved positions from the public suites."""

from itertools import islice

import pytest
from support.search import ffo_rows, game, pons_rows, pons_score, table_rows

from plyforge import solve

SIGNS = {"win": 1, "draw": 0, "loss": -1}


@pytest.mark.parametrize(
    ("name", "count"), [("Test_L3_R1", 200), ("Test_L2_R1", 100), ("Test_L2_R2", 15)]
)
def test_connect_four_scores(reference, name, count):
    for state, score in islice(pons_rows(reference, name), count):
        assert pons_score(solve(state, "alphabeta", distance=True)) == score


def test_othello_endgames(reference):
    rows = list(ffo_rows(reference, range(1, 8)))
    assert len(rows) == 7
    for state, score, best in rows:
        result = solve(state, "alphabeta", all_best=True)
        assert (result.value, set(result.best_moves)) == (score, set(best))
        verdict = solve(state, "alphabeta", domain="winloss").value_text
        assert SIGNS[verdict] == (score > 0) - (score < 0)


@pytest.mark.parametrize(("files", "ranks"), [(4, 4), (5, 4), (6, 4)])
def test_connect_four_by_size(reference, files, ranks):
    (row,) = (
        row
        for row in table_rows(reference / "connect4_by_size.tsv")
        if (int(row["width"]), int(row["height"])) == (files, ranks)
    )
    result = solve(game("connect4", files=files, ranks=ranks), "alphabeta", distance=True)
    assert (result.value, result.plies) == (SIGNS[row["result"]], int(row["last_ply"]))


@pytest.mark.parametrize(
    ("title", "written", "name", "parameters"),
    [
        ("hexapawn", "rows=3,cols=3", "hexapawn", {}),
        ("hexapawn", "rows=4,cols=4", "hexapawn", {"files": 4, "ranks": 4}),
        ("mnk", "m=3,n=3,k=3", "tictactoe", {}),
        ("mnk", "m=4,n=4,k=4", "tictactoe", {"files": 4, "ranks": 4, "length": 4}),
        ("breakthrough", "rows=5,cols=3,pawn_rows=1", "breakthrough", {"files": 3, "ranks": 5}),
        ("hex", "size=3", "hex", {"files": 3, "ranks": 3}),
        ("kalah", "pits=3,seeds=2,empty_capture=no", "kalah", {"pits": 3, "seeds": 2}),
        ("kalah", "pits=4,seeds=3,empty_capture=no", "kalah", {"pits": 4, "seeds": 3}),
        ("othello", "size=4,empties=to_winner", "othello", {"size": 4}),
        ("dots_and_boxes", "box_rows=2,box_cols=2", "dots", {"files": 2, "ranks": 2}),
    ],
)
def test_game_values(reference, title, written, name, parameters):
    (row,) = (
        row
        for row in table_rows(reference / "game_values.tsv")
        if (row["game"], row["parameters"]) == (title, written)
    )
    played = game(name, **parameters)
    result = solve(played, "alphabeta")
    assert result.exact
    assert result.value == (SIGNS[row["result"]] if row["value"] == "-" else int(row["value"]))
    assert solve(played, "alphabeta", domain="winloss").value_text == row["result"]
