"""The solver's compiled short cut past moves that lose at once, against searches without it."""

from random import Random

import pytest
from support.search import random_state

from plyforge import loads, solve

ROWS = """
game "Rows"
players x, o
board grid({files}, {ranks})
piece disc "x" "o"
def field = cells - step(cells, north, 3) - step(cells, east, 4)
move drop "{{to}}" {{
    pick to in field & empty - step(empty, north)
    put(disc, to)
    {more}
}}
{ending}
draw when not field & empty
"""
WIN, HINT = "win when line(mine, 3)", "hint order -9 if by(foe, threats(mine, 3)) else rank(to)"
VARIANTS = {
    "plain": ("", WIN),
    "hinted": (HINT, WIN),
    "misleading hints": ("hint order 9 if by(foe, threats(mine, 3)) else 0", WIN),
    "misere": (HINT, "lose when line(mine, 3)"),
    "margins": (HINT, "win (1 + count(mine & on_file(2))) when line(mine, 3)"),
    "extra turns": (f"if file(to) == 2 {{ next me }}\n{HINT}", WIN),
    "early draws": (HINT, f"draw when count(mine & on_file(1)) == 2\n{WIN}"),
    "either wins": ("", f"{WIN}\nlose when count(mine & on_rank(2)) == 2"),
}


@pytest.mark.parametrize(
    ("variant", "files", "ranks"), [*((name, 4, 3) for name in VARIANTS), ("hinted", 4, 20)]
)
def test_solving_agrees_with_plain_search(variant, files, ranks):
    more, ending = VARIANTS[variant]
    rng, played = Random(1), loads(ROWS.format(files=files, ranks=ranks, more=more, ending=ending))
    for _ in range(40):
        state = random_state(rng, played, rng.randint(0, 6))
        wanted = solve(state, "alphabeta:plain=true", all_best=True, distance=True)
        result = solve(state, "alphabeta", all_best=True, distance=True)
        assert (result.value, result.best_moves) == (wanted.value, wanted.best_moves)
        assert result.plies == wanted.plies or not wanted.value
        assert state.play_all(result.pv).payoffs[0] == wanted.value


def test_the_short_cut_keeps_to_a_budget():
    played = loads(ROWS.format(files=4, ranks=3, more=HINT, ending=WIN))
    for nodes in range(1, solve(played, "alphabeta", distance=True).nodes, 7):
        assert solve(played, "alphabeta", distance=True, nodes=nodes).nodes <= nodes
