"""The worked answers on spelled-out trees, and the laws on random ones."""

import math
from fractions import Fraction
from random import Random

import pytest
from support.search import (
    Diamond,
    Fractions,
    Subsets,
    random_shared_tree,
    random_tree,
    tree,
    worth,
    written,
)

from plyforge import NumericDomain, PairingError, PlyforgeError, Searcher, search, solve

PLAIN = "alphabeta:plain=true"
CLASSROOM = "max(min(3, 2), min(-2, -4, 6), min(7, 1), min(-1, -5))"
DICE = "max(chance(1/2: min(2, 2), 1/2: min(1, 2)), chance(1/2: min(0, 2), 1/2: min(-1, 0)))"
WITH_CHANCE = ("max", "min", "chance")


def digit(rng):
    return rng.randint(-4, 4)


def traced(text, algorithm, **options):
    searcher = Searcher(tree(text), algorithm, traced=True, **options)
    return searcher.search(), searcher.trace.root


def learnt(node):
    return [(relation, value) for _, relation, value in node.constraints]


def consulted(node):
    if node.source == "leaf":
        return [node.constraints[-1][2]]
    return [value for child in node.children for value in consulted(child)]


def test_the_classroom_tree():
    result, root = traced(CLASSROOM, PLAIN)
    assert (result.value, result.move, result.leaves, result.nodes) == (2, "1", 6, 11)
    assert consulted(root) == [3, 2, -2, 7, 1, -1]
    assert learnt(root) == [(">=", 2), ("=", 2)]
    assert [learnt(child) for child in root.children] == [
        [("<=", 3), ("=", 2)],
        [("<=", -2)],
        [("<=", 7), ("=", 1)],
        [("<=", -1)],
    ]


def test_minimax_records_every_leaf():
    result, root = traced(CLASSROOM, "minimax")
    assert (result.value, result.pv, result.exact) == (2, ("1", "2"), True)
    assert consulted(root) == [3, 2, -2, -4, 6, 7, 1, -1, -5]
    assert learnt(root.children[1]) == [("<=", -2), ("<=", -4), ("=", -4)]


@pytest.mark.parametrize(
    ("algorithm", "leaves"), [("expectimax", 8), (PLAIN, 7), (f"{PLAIN},low=-2,high=2", 5)]
)
def test_pruning_at_chance_nodes(algorithm, leaves):
    result = search(tree(DICE), algorithm)
    assert (result.value, result.move, result.leaves, result.exact) == (1.5, "1", leaves, True)


def test_a_chance_node_lies_in_an_interval():
    _, root = traced(DICE, f"{PLAIN},low=-2,high=2")
    assert learnt(root.children[0]) == [("in", (0, 2)), ("=", 1.5)]
    assert learnt(root.children[1]) == [("in", (-2, 1))]


@pytest.mark.parametrize("algorithm", ["expectimax", "alphabeta"])
def test_squaring_the_leaves_changes_a_choice_under_chance(algorithm):
    assert search(tree("max(chance(1/2: 0, 1/2: 10), 6)"), algorithm).move == "2"
    assert search(tree("max(chance(1/2: 0, 1/2: 100), 36)"), algorithm).move == "1"


@pytest.mark.parametrize("algorithm", ["expectimax", "alphabeta", PLAIN])
def test_chance_takes_no_depth(algorithm):
    result = search(tree("max(chance(1/2: 10, 1/2: 4), 6)"), algorithm, depth=1)
    assert (result.value, result.exact) == (7, True)


def test_minimax_refuses_chance():
    with pytest.raises(PairingError, match="expectimax"):
        search(tree(DICE), "minimax")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("low=0,high=1", "a leaf is worth 2"),
        ("low=3,high=1", "must not be above"),
        ("table=-1", "table must lie between"),
        ("plain=true,loose=true", "textbook"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(PlyforgeError, match=message):
        search(tree(DICE), f"alphabeta:{options}")


@pytest.mark.parametrize(("wide", "deep"), [(2, 5), (3, 4), (4, 3), (5, 2)])
def test_a_perfectly_ordered_tree(wide, deep):
    def node(level, value):
        if level == deep:
            return value
        worse = (1 if level % 2 else -1) * wide ** (deep - level)
        kind = "min" if level % 2 else "max"
        return kind, [node(level + 1, value + n * worse) for n in range(wide)]

    least = wide ** math.ceil(deep / 2) + wide ** (deep // 2) - 1
    assert search(tree(written(node(0, 0))), PLAIN).leaves == least


def textbook_leaves(node, alpha=-math.inf, beta=math.inf):
    if not isinstance(node, tuple):
        return node, [node]
    kind, read, values = node[0], [], []
    for child in node[1]:
        value, more = textbook_leaves(child, alpha, beta)
        read, values = read + more, [*values, value]
        alpha, beta = (max(alpha, value), beta) if kind == "max" else (alpha, min(beta, value))
        if alpha >= beta:
            break
    return (max if kind == "max" else min)(values), read


def test_plain_reads_the_textbooks_leaves():
    rng = Random(1)
    for _ in range(60):
        node = random_tree(rng, 5, digit)
        result, root = traced(written(node), PLAIN)
        assert (result.value, consulted(root)) == textbook_leaves(node)


@pytest.mark.parametrize("kinds", [("max", "min"), WITH_CHANCE])
def test_values_and_best_moves_are_the_definitions(kinds):
    rng = Random(2)
    for _ in range(100):
        node = "max", [random_tree(rng, 4, digit, kinds) for _ in range(3)]
        played, value = tree(written(node)), worth(node)
        best = tuple(str(n) for n, child in enumerate(node[1], 1) if worth(child) == value)
        for algorithm in ("expectimax", "alphabeta", PLAIN, f"{PLAIN},low=-4,high=4"):
            result = search(played, algorithm)
            assert result.value == pytest.approx(value)
            assert result.exact and result.move in best
            assert search(played, algorithm, all_best=True).best_moves == best
        for algorithm in ("expectimax", "alphabeta"):
            assert search(played, algorithm, domain=Fractions()).value == value


def test_every_recorded_constraint_is_true():
    def check(recorded, node, state):
        value = float(worth(node))
        for _, relation, said in recorded.constraints:
            low, high = {"<=": (-99, said), ">=": (said, 99), "=": (said, said)}.get(relation, said)
            assert low - 1e-9 <= value <= high + 1e-9
        for child in recorded.children:
            below = node[1][state.codes.index(child.code)]
            check(child, below[1] if node[0] == "chance" else below, state.after(child.code))

    rng = Random(3)
    for _ in range(50):
        node = random_tree(rng, 5, digit, WITH_CHANCE)
        for algorithm in ("expectimax", PLAIN, "alphabeta:low=-4,high=4"):
            result, root = traced(written(node), algorithm)
            check(root, node, result.state)
            assert learnt(root)[-1] == ("=", result.value)


@pytest.mark.parametrize(
    ("kinds", "change"),
    [(("max", "min"), lambda x: x**3 + 7), (WITH_CHANCE, lambda x: 3 * x + 7)],
)
def test_rescaling_keeps_the_best_moves(kinds, change):
    rng = Random(4)
    for _ in range(40):
        node = "min", [random_tree(rng, 3, digit, kinds) for _ in range(3)]
        before = search(tree(written(node)), all_best=True)
        after = search(tree(written(node, lambda x: str(change(x)))), all_best=True)
        assert before.best_moves == after.best_moves


def test_following_the_search_earns_at_least_its_value():
    rng = Random(5)
    for _ in range(40):
        state = tree(written(random_tree(rng, 5, digit))).start
        promised = search(state).value
        while not state.over:
            state = state.play(search(state).move if state.seat == 0 else rng.choice(state.moves))
        assert state.payoffs[0] >= promised


@pytest.mark.parametrize(
    "domain", ["real", "winloss", Subsets(), Subsets(1), Subsets(3), Diamond()], ids=str
)
def test_shared_nodes_agree_with_minimax_in_every_kind_of_domain(domain):
    rng = Random(6)
    for _ in range(60):
        played = tree(random_shared_tree(rng, lambda rng: rng.randint(-7, 8)))
        wanted = search(played, "minimax", domain=domain, all_best=True)
        for algorithm in ("alphabeta", PLAIN):
            result = search(played, algorithm, domain=domain)
            assert (result.value, result.exact) == (wanted.value, True)
            assert result.move in wanted.best_moves
            listed = search(played, algorithm, domain=domain, all_best=True)
            assert listed.best_moves == wanted.best_moves


def test_shared_nodes_under_chance_agree_with_expectimax():
    rng = Random(7)
    for _ in range(80):
        played = tree(random_shared_tree(rng, digit, kinds=WITH_CHANCE))
        wanted = search(played, "expectimax").value
        for algorithm in ("alphabeta", "alphabeta:low=-4,high=4"):
            assert search(played, algorithm).value == pytest.approx(wanted)


def test_the_table_makes_shared_nodes_cheap():
    lines = [f"node n{n + 1} = {('max', 'min')[n % 2]}(n{n}, n{n}, n{n})" for n in range(60)]
    played = tree("\n".join(["node n0 = max(1, 6)", *lines, "tree max(n60)"]))
    for domain in ("real", Subsets(), Subsets(1)):
        assert search(played, domain=domain, nodes=20_000).exact


def test_a_domain_that_is_not_distributive_gets_shallow_cuts_and_a_note():
    result = search(tree("max(1, min(2, max(3, 1)))"), PLAIN, domain=Diamond())
    assert result.value == 4
    assert any("only shallow cuts" in note for note in result.notes)


def test_distance_agrees_with_minimax():
    rng = Random(8)
    for _ in range(60):
        played = tree(random_shared_tree(rng, lambda rng: rng.choice([-2, -1, 1, 2])))
        for domain in ("real", "winloss"):
            wanted = solve(played, "minimax", distance=True, domain=domain)
            result = solve(played, "alphabeta", distance=True, domain=domain)
            assert (result.value, result.plies) == (wanted.value, wanted.plies)
            assert len(result.pv) == result.plies


def test_a_rescaling_domain_is_asked_once_for_each_score():
    asked = []

    class Cubes(NumericDomain):
        name = "cubes"

        def lift(self, score):
            asked.append(score)
            return float(score**3)

    result = search(tree("max(min(2, 3), min(3, 2), min(3, 3))"), "alphabeta", domain=Cubes())
    assert (result.value, sorted(asked)) == (27, [2, 3])


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
@pytest.mark.parametrize("operation", ["lift", "meet"])
def test_an_error_in_a_domain_reaches_the_caller(algorithm, operation):
    def fail(*_):
        raise ZeroDivisionError("from the domain")

    broken = type("Broken", (Diamond,), {operation: fail})()
    with pytest.raises(ZeroDivisionError, match="from the domain"):
        search(tree("max(min(1, 2), 3)"), algorithm, domain=broken)


def test_fractions_that_round_alike_stay_apart():
    tiny = Fraction(1, 10**25)
    played = tree(f"max(1, {1 + tiny})")
    assert search(played, "alphabeta", domain=Fractions()).value == 1 + tiny
