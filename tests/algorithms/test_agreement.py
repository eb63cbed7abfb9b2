"""The exact algorithms agree with each other, and with published answers."""

import random

import pytest
from support.algorithms import (
    ENDLESS,
    WEB,
    compiled,
    published_values,
    random_tree,
    values_with_cycles,
)

from plyforge import PairingError, RulesError, Searcher, loads, search, solve

EXACT = ("minimax", "expectimax", "alphabeta", "mcts", "pns", "policy")
STORING = ("mcts", "pns", "policy", "bestfirst", "astar", "idastar")


def fitting(game, names, **pairing):
    for name in names:
        try:
            yield Searcher(game, name, **pairing)
        except PairingError:
            continue


def assert_all_agree(state, names=EXACT, at_least=3):
    searchers = list(fitting(state.game, names, solving=True))
    assert len(searchers) >= at_least
    results = [searcher.search(state) for searcher in searchers]
    for result in results:
        assert result.exact, result.algorithm
        assert result.value == pytest.approx(results[0].value), result.algorithm
        if result.move is not None:
            after = searchers[0].search(state.play(result.move))
            assert after.value == pytest.approx(result.value), result.algorithm


@pytest.mark.parametrize("chance", [False, True])
def test_random_trees(chance):
    chooser = random.Random(5)
    for _ in range(60):
        assert_all_agree(random_tree(chooser, chance).start)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("nim", {}),
        ("tictactoe", {}),
        ("hexapawn", {}),
        ("connect4", {"files": 2, "ranks": 4}),
        ("breakthrough", {"files": 2, "ranks": 4}),
        ("othello", {"size": 4}),
        ("hex", {"files": 3, "ranks": 3}),
        ("kalah", {"pits": 3, "seeds": 2}),
        ("dots", {"files": 2, "ranks": 1}),
        ("go", {"files": 3, "ranks": 1}),
        ("portfolio", {"days": 3}),
    ],
)
def test_small_games(name, parameters):
    assert_all_agree(compiled(name, **parameters).start, EXACT[1:])


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["amazons", "checkers", "morris", "chess", "backgammon"])
def test_the_ends_of_games_that_have_no_small_size(name):
    chooser, state, line = random.Random(3), compiled(name).start, []
    while not state.over:
        line.append(state)
        state = state.play(chooser.choice(state.moves))
    before = [state for state in line if state.seat is not None][-2:]
    for state in before:
        searchers = fitting(state.game, EXACT[2:], solving=True)
        results = [searcher.search(state, nodes=20_000) for searcher in searchers]
        values = [result.value for result in results if result.exact]
        assert values == pytest.approx(values[:1] * len(values))
    assert len(values) >= 2


@pytest.mark.parametrize("name", ["mcts", "policy"])
def test_rolls_count_by_their_probability(name):
    mover, opponent = [13, 0, 1, 0, 0, 1], [14, 1]
    rows = (",".join(map(str, [*row, *[0] * (26 - len(row))])) for row in (mover, opponent))
    result = solve(compiled("backgammon").state(f"{'/'.join(rows)} x"), name)
    assert result.exact and result.move is None
    assert (result.value + 1) / 2 == pytest.approx(19 / 36)


def test_graphs_with_cycles():
    game, seen = compiled(WEB), set()
    for salt in range(300):
        state = game.state(f"first 0 {salt}")
        values = values_with_cycles(state)
        seen.add(values[state])
        for name in ("pns", "policy"):
            result = solve(state, name)
            assert (result.value, result.exact) == (values[state], True), (name, salt)
            assert values[state.play(result.move)] == result.value, (name, salt)
    assert seen == set(range(-3, 4))


def test_a_depth_gives_what_minimax_does():
    state = compiled("hexapawn").state("xxx/..o/oo. x")
    assert search(state, "mcts", depth=2).move == "b3xc2"
    result = search(state, "policy", depth=2)
    assert (result.move, result.value, result.exact) == ("b3xc2", 3, False)
    portfolio = compiled("portfolio", days=3)
    for name in ("mcts", "policy"):
        expected = search(portfolio, "expectimax", depth=2).value
        assert search(portfolio, name, depth=2).value == pytest.approx(expected)


@pytest.mark.parametrize("name", ["mcts", "pns", "policy"])
def test_other_domains(name):
    assert solve(compiled("othello", size=4), name, domain="winloss").to_json()["value"] == "loss"
    assert solve(compiled("tictactoe"), name, domain="winloss").to_json()["value"] == "draw"
    unfinished = solve(compiled("tictactoe"), name, domain="winloss", nodes=5)
    assert (unfinished.to_json()["value"], unfinished.exact) == ("unknown", False)
    with pytest.raises(
        PairingError, match=f"{name} cannot .* numbers, .* lattice .*; use alphabeta"
    ):
        search(loads("tree max((1, 2), (2, 1))"), name, domain="lattice")


@pytest.mark.parametrize("name", ["mcts", "policy"])
def test_outcomes_as_utilities(name):
    game = loads(
        """outcomes best, middling, worst
        prefer best > middling > worst
        prefer middling ~ [7/10: best, 3/10: worst]
        tree max(middling, chance(4/5: best, 1/5: worst))""".replace("    ", "")
    )
    result = search(game, name, domain="utility")
    assert (result.value, result.move, result.exact) == (pytest.approx(0.8), "2", True)


def test_published_values_that_are_quick(reference):
    quick = {
        "hexapawn": lambda given: given["files"] * given["ranks"] <= 9,
        "kalah": lambda given: given["pits"] <= 2 and given["seeds"] <= 4,
        "dots": lambda given: given["files"] * given["ranks"] <= 2,
        "tictactoe": lambda given: given["files"] * given["ranks"] <= 6,
        "breakthrough": lambda given: given["files"] * given["ranks"] <= 8,
        "hex": lambda given: given["files"] == 2,
        "heaps": lambda _: True,
    }
    rows = [
        r for r in published_values(reference) if r.game in quick and quick[r.game](r.parameters)
    ]
    assert len(rows) > 20
    for row in rows:
        game = row.load(backend="reference")
        for name in ("pns", "policy"):
            result = solve(game, name)
            assert result.exact and row.agrees(result), (name, row)


@pytest.mark.parametrize("name", ["chess", "amazons", "backgammon", "pig", "tiles"])
@pytest.mark.parametrize("budget", [{"nodes": 0}, {"nodes": 1}, {"time": 0.001}, {"depth": 0}])
def test_a_tiny_budget_gives_a_legal_move(name, budget):
    state = compiled(name).start
    state = state.play(state.moves[0]) if state.is_chance else state
    for searcher in fitting(state.game, STORING):
        result = searcher.search(state, **budget)
        assert result.move in state.moves
        assert "time" in budget or not result.exact


@pytest.mark.parametrize("name", ["pns", "policy"])
def test_a_game_that_never_ends_is_a_draw(name):
    result = solve(compiled(ENDLESS), name)
    assert (result.value, result.exact) == (0, True)


@pytest.mark.parametrize("name", ["mcts", "pns", "policy"])
def test_the_memory_cap_ends_a_search_that_has_no_other_budget(name):
    result = solve(compiled("amazons"), f"{name}:memory=1")
    assert not result.exact and result.move in result.state.moves
    assert "memory cap of 1 MB" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("name", "parameters", "solving", "chosen"),
    [
        ("pig", {}, True, "policy"),
        ("portfolio", {"days": 3}, True, "policy"),
        ("pig", {"seats": 3, "target": 10}, True, "policy"),
        ("pig", {"seats": 3, "target": 10}, False, "mcts"),
        ("tiles", {}, True, "astar"),
        ("tiles", {}, False, "astar"),
        ("kalah", {"pits": 3, "seeds": 2}, True, "alphabeta"),
        ("hexapawn", {}, True, "alphabeta"),
        ("pig", {}, False, "alphabeta"),
        (ENDLESS, {}, False, "mcts"),
        ("\ntree max(1, chance(1: 2))", {}, True, "alphabeta"),
    ],
)
def test_what_is_chosen_when_nothing_is_named(name, parameters, solving, chosen):
    assert Searcher(compiled(name, **parameters), solving=solving).algorithm.name == chosen


@pytest.mark.parametrize(
    ("algorithm", "name", "reason"),
    [
        ("policy", "chess", "also depend on earlier ones"),
        ("pns", "pig", "no place for chance"),
        ("pns", "tiles", "two players"),
        ("astar", "nim", "one player"),
        ("idastar", "\nplayers p\nmove m { chance d in 1..2 }\nwin when false", "has chance"),
    ],
)
def test_a_pairing_that_makes_no_sense_is_refused(algorithm, name, reason):
    with pytest.raises(PairingError, match=f"{algorithm} cannot .*{reason}.*; use "):
        Searcher(compiled(name), algorithm)


@pytest.mark.parametrize("name", STORING)
def test_a_fault_in_the_rules_is_told_with_a_true_story(name):
    players = "solver" if name in STORING[3:] else "first, second"
    game = compiled(f"""
players {players}
var n: 0..9 = 0
move one {{ n += 1 }}
move three {{ n += 3 }}
win when n * n == 50""")
    with pytest.raises(RulesError, match="would leave its range") as caught:
        solve(game, name)
    with pytest.raises(RulesError):
        game.state(caught.value.position, caught.value.moves)
