"""The bundled rules against counts that other people have published."""

from collections import Counter

import pytest
from support.integrations import (
    backgammon_position,
    chess_suite_rows,
    compiled,
    interpreted,
    perft_rows,
    table,
)

from plyforge import perft

QUICK_COUNT = 5_000_000
QUICK_SUITE_COUNT = 200_000
COUNTED = "amazons breakthrough checkers chess connect4 hex kalah morris othello tictactoe"


def wrong_counts(rows, most):
    rows = [row for row in rows if row[-1] <= most]
    assert rows
    return [
        (parameters, position, depth, count, found)
        for name, parameters, position, depth, count in rows
        if (found := perft(compiled(name, **parameters).state(position), depth)) != count
    ]


@pytest.mark.parametrize("name", COUNTED.split())
def test_perft(reference, name):
    assert not wrong_counts((r for r in perft_rows(reference) if r[0] == name), QUICK_COUNT)


def test_no_game_in_the_perft_table_is_left_out(reference):
    assert {row[0] for row in perft_rows(reference)} == set(COUNTED.split())


def test_chess_suite(reference):
    assert not wrong_counts(chess_suite_rows(reference), QUICK_SUITE_COUNT)


def test_backgammon_plays(reference):
    rows = table(reference / "backgammon_opening.tsv")
    assert len(rows) == 60
    for row in rows:
        position = backgammon_position(row["mover"], row["opponent"])
        rolled = compiled("backgammon").state(position, row["roll"])
        plays = [move for move in rolled.moves if move != "pass"]
        assert ("pass" in rolled.moves) == (not plays), row
        assert len(plays) == int(row["distinct_plays"]), row
        assert len({rolled.play(move) for move in plays}) == len(plays), row
        assert max((move.count("/") for move in plays), default=0) == int(row["dice_used"]), row


def whole_games(state):
    return 1 if state.over else sum(whole_games(state.play(move)) for move in state.moves)


@pytest.mark.parametrize(("length", "games"), [(1, 1), (2, 9), (3, 907)])
def test_go_games_on_a_line(length, games):
    """Tromp and Farnebäck, "Combinatorics of Go"."""
    assert whole_games(interpreted("go", files=length, ranks=1).start) == games
    load = compiled if length == 3 else interpreted
    assert whole_games(load("go", files=1, ranks=length).start) == games


def layers(game, most_plies):
    """For each ply, its positions, each with the number of ways to reach it."""
    layer = Counter([game.start])
    for _ in range(most_plies + 1):
        yield layer
        before, layer = layer, Counter()
        for state, ways in before.items():
            for move in state.moves:
                layer[state.play(move)] += ways


def published(reference, game, variant):
    return {
        (row["quantity"], row["ply"]): int(row["count"])
        for row in table(reference / "position_counts.tsv")
        if (row["game"], row["variant"]) == (game, variant)
    }


def test_tictactoe_positions_and_results(reference):
    known = published(reference, "tic_tac_toe", "3x3")
    ways = sum(layers(compiled("tictactoe"), 9), Counter())
    assert len(ways) == known["positions", "all"]
    for quantity, payoffs in [
        ("games_first_player_wins", (1, -1)),
        ("games_drawn", (0, 0)),
        ("games_second_player_wins", (-1, 1)),
    ]:
        assert sum(n for s, n in ways.items() if s.payoffs == payoffs) == known[quantity, "all"]


def test_connect_four_positions(reference):
    known = published(reference, "connect_four", "7x6")
    for ply, layer in enumerate(layers(compiled("connect4"), 5)):
        assert len(layer) == known["positions", str(ply)]


def test_othello_endgames_have_the_listed_moves(reference):
    rows = table(reference / "othello_ffo.tsv")
    assert len(rows) == 59
    for row in rows:
        cells = row["board"].lower().replace("-", ".")
        board = "/".join(cells[at : at + 8] for at in range(0, 64, 8))
        listed = {item.split(":")[0].lower() for item in row["move_scores"].split(",")}
        assert set(compiled("othello").state(f"{board} {row['to_move']}").moves) == listed
