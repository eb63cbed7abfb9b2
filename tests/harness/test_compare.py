from pathlib import Path

import pytest
from support.cli import plyforge

from plyforge import PairingError, load, loads
from plyforge.harness import compare

TREE = "tree max(min(3, 5), min(2, 9))"


def test_algorithms_stand_side_by_side():
    Path("t.ply").write_text(TREE)
    arguments = "compare", "t.ply", "minimax", "--algorithm", "alphabeta:plain=true"
    rows = plyforge(*arguments, "--json").json["results"]
    assert [
        [row[key] for key in ("agent", "value", "move", "nodes", "leaves")] for row in rows
    ] == [
        ["minimax", 3, "1", 7, 4],
        ["alphabeta:plain=true", 3, "1", 6, 3],
    ]
    assert plyforge(*arguments).out.splitlines()[3].split()[:4] == ["minimax", "3", "(exact)", "1"]


def test_domains_stand_side_by_side(nim):
    result = compare(nim, domains=["real", "winloss"], solving=True)
    assert [row["value"] for row in result.to_json()["results"]] == [1, "win"]
    assert "win (exact)" in result._repr_html_()


def test_an_agents_own_budget_wins(tictactoe):
    results = compare(tictactoe, ["minimax", "minimax:depth=1"], depth=2).results
    assert [result.leaves for result in results.values()] == [72, 9]


def test_by_default_every_algorithm_that_fits_is_used():
    result = compare(load("pig"), nodes=50)
    assert {"expectimax", "mcts"} <= result.results.keys()
    assert "minimax" not in result.results


def test_a_refused_pairing_is_listed():
    game = loads("tree max(chance(1/2: 1, 1/2: 2))")
    assert list(compare(game, ["minimax", "expectimax"]).skipped) == ["minimax"]
    with pytest.raises(PairingError, match="minimax cannot"):
        compare(game, ["minimax"])
