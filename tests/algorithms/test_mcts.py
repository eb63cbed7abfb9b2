import pytest
from support.algorithms import ENDLESS, compiled

from plyforge import PlyforgeError, Searcher, loads, search, solve


def visits(result):
    return {row["move"]: row["visits"] for row in result.details["moves"]}


@pytest.mark.parametrize("seed", range(8))
def test_each_player_takes_their_own_view(seed):
    state = compiled("tictactoe").state("xx./.o./... o")
    assert search(state, "mcts", nodes=1000, seed=seed).move == "c3"


def test_an_extra_turn_does_not_flip_the_sign():
    result = solve(compiled("dots", files=2, ranks=1), "mcts")
    assert (result.value, result.exact) == (0, True)
    assert solve(compiled("kalah", pits=3, seeds=2), "mcts").value == 4


def test_outcomes_count_by_their_probability():
    game = loads("tree max(chance(9/10: 0, 1/10: 10), 2)")
    result = search(game, "mcts")
    assert (result.move, result.value) == ("2", 2)
    assert {row["move"]: row["mean"] for row in result.details["moves"]} == {"1": 1, "2": 2}


def test_sampled_means_approach_the_value_under_chance():
    game = compiled("pig", target=10)
    result = search(game, "mcts", nodes=300_000)
    assert result.move == "roll" and not result.exact
    assert (result.value + 1) / 2 == pytest.approx(0.70942, abs=0.02)


def test_each_of_three_players_plays_for_themselves():
    game = compiled("pig", seats=3, target=10)
    for position in ("0/0/0 first 0", "0/0/0 second 3", "8/8/0 third 8"):
        state = game.state(position)
        exact, sampled = solve(state, "policy"), search(state, "mcts", nodes=200_000)
        assert sampled.move == exact.move
        assert sampled.value == pytest.approx(exact.value, abs=0.08)


def test_the_range_of_the_payoffs_makes_no_difference():
    def tree(scale, shift):
        leaves = [[(n * 37 + m * m * 11) % 23 * scale + shift for m in range(12)] for n in range(9)]
        return loads(f"tree max({', '.join(f'min{tuple(row)}' for row in leaves)})")

    plain, scaled = (search(tree(*way), "mcts", nodes=50) for way in ((1, 0), (4096, -8192)))
    assert visits(plain) == visits(scaled)
    assert scaled.value == pytest.approx(plain.value * 4096 - 8192)


def test_a_win_is_proved_and_ends_the_search():
    result = search(compiled("chess").state("7k/8/8/5K2/8/8/8/R7 w - - 0 80"), "mcts", nodes=10**6)
    assert (result.move, result.value, result.exact) == ("f5g6", 1, True)
    assert result.nodes < 10**6
    assert result.state.play_all(result.pv).payoffs == (1, -1)


def test_visits_add_up_and_a_seed_repeats():
    game = compiled("pig")
    first, again, other = (search(game, "mcts", nodes=777, seed=seed) for seed in (1, 1, 2))
    assert sum(visits(first).values()) == first.nodes == 777
    assert first.details == again.details != other.details


def test_threads_share_the_simulations_and_still_repeat():
    game = compiled("pig")
    first, again = (search(game, "mcts", nodes=5001, threads=3) for _ in range(2))
    assert sum(visits(first).values()) == first.nodes == 5001
    assert first.details == again.details
    solved = solve(compiled("kalah", pits=3, seeds=2), "mcts", threads=2)
    assert (solved.value, solved.exact) == (4, True)


def test_the_tree_is_kept_between_moves():
    searcher, state = Searcher(compiled("othello", size=4), "mcts"), None
    first = searcher.search(nodes=2000)
    state = first.state.play_all(first.pv[:2])
    second = searcher.search(state, nodes=100)
    assert 50 < second.details["reused"] < 2000
    assert sum(visits(second).values()) >= second.details["reused"] + 95
    assert searcher.search(state, nodes=10**6).value == solve(state, "policy").value
    assert searcher.search(nodes=10).details["reused"] == 0


def test_a_kept_tree_does_not_forget_the_path():
    game = compiled("chess")
    searcher = Searcher(game, "mcts")
    assert searcher.search(game.state("7k/8/8/5K2/8/8/8/R7 w - - 4 80"), nodes=10**6).move == "f5g6"
    state = game.state("7k/8/6K1/8/8/8/8/R7 b - - 0 1", "h8g8 g6f5 g8h8 f5g6 h8g8 g6f5 g8h8")
    result = searcher.search(state, nodes=2000)
    assert result.details["reused"] == 0
    assert {"move": "f5g6", "visits": 1, "mean": 0, "exact": True} in result.details["moves"]


def test_a_cutoff_lets_the_evaluation_steer():
    state = compiled("chess").state("4k3/8/8/3q4/4P3/8/PPP5/4K3 w - - 0 1")
    result = search(state, "mcts:cutoff=0", nodes=2000)
    assert result.move == "e4d5" and result.value > 0
    assert "cut off after 0 moves" in result.notes[0]


def test_an_error_in_a_python_evaluation_comes_through():
    def broken(state):
        return 1 / (2 - state.ply)

    with pytest.raises(ZeroDivisionError):
        search(compiled("tictactoe"), "mcts:cutoff=1", eval=broken, nodes=100)


def test_playouts_of_an_endless_game_stop_and_say_so():
    result = search(compiled(ENDLESS), "mcts", nodes=20)
    assert (result.value, result.exact) == (0, False)
    assert "20 playouts were stopped at the limit of 10,000 moves" in result.notes[0]


def test_a_wide_game_is_searched_in_depth():
    game = compiled("amazons")
    result = search(game, "mcts:cutoff=0", nodes=6000)
    assert len(game.start.moves) > 2000 and result.depth > 1
    assert sum(visits(result).values()) == 6000
    assert max(visits(result).values()) > 20


def test_a_full_tree_goes_on_sampling():
    result = search(compiled("pig"), "mcts:memory=1", nodes=150_000)
    assert result.nodes == 150_000
    assert "memory cap" in result.notes[0]


@pytest.mark.parametrize("spec", ["exploration=-1", "cutoff=-1", "memory=0", "exploration=inf"])
def test_bad_options(spec):
    with pytest.raises(PlyforgeError, match=spec.split("=")[0]):
        search(compiled("nim"), f"mcts:{spec}")
