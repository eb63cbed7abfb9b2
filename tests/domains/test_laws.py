"""What must stay the same when the leaves, the domain or the opponent change."""

import math
import random
from fractions import Fraction

import pytest
from support.domains import declarations, fold, game_of, mapped, random_tree

from plyforge import search
from plyforge.plugins.domains.utility import Utility

LEAVES = list(range(-4, 5))
seeds = pytest.mark.parametrize("seed", range(25))


def with_chance(tree, chooser):
    if not isinstance(tree, list):
        return tree
    children = [with_chance(child, chooser) for child in tree[1:]]
    if chooser.random() < 0.6:
        return [tree[0], *children]
    weights = [chooser.randint(1, 4) for _ in children]
    chances = (Fraction(weight, sum(weights)) for weight in weights)
    return ["chance", *zip(chances, children, strict=True)]


def best(tree, **options):
    return set(search(game_of(tree), all_best=True, **options).best_moves)


@seeds
def test_without_chance_any_increasing_change_keeps_the_best_moves(seed):
    chooser = random.Random(seed)
    tree = random_tree(chooser, LEAVES, 4)
    changed = dict(zip(LEAVES, sorted(chooser.sample(range(-999, 999), len(LEAVES))), strict=True))
    assert best(mapped(tree, changed.get)) == best(tree)
    for domain in ("utility:aversion=2", "utility:aversion=-2", Utility(formula=math.atan)):
        assert best(tree, domain=domain) == best(tree)


@seeds
def test_with_chance_a_positive_affine_change_keeps_the_best_moves(seed):
    chooser = random.Random(seed)
    tree = ["max", *(with_chance(random_tree(chooser, LEAVES, 3), chooser) for _ in range(3))]
    scale, shift = chooser.randint(1, 9), chooser.randint(-50, 50)
    values = [fold(child, Fraction, max, min) for child in tree[1:]]
    expected = {str(number) for number, value in enumerate(values, 1) if value == max(values)}
    assert best(tree) == best(mapped(tree, lambda x: scale * x + shift)) == expected
    domain = f"utility:formula=x * {scale} / 7 + {shift},exact=true"
    assert best(tree, domain=domain) == expected
    assert search(game_of(tree), domain=domain).value == max(values) * scale / 7 + shift


def test_with_chance_squaring_can_change_the_best_move():
    game = game_of("max(chance(1/2: 0, 1/2: 10), 6)")
    assert search(game, domain="utility").move == "2"
    assert search(game, domain="utility:formula=x**2").move == "1"


@seeds
def test_following_minimax_gets_at_least_its_value_against_anyone(seed):
    chooser = random.Random(seed)
    game = game_of(random_tree(chooser, LEAVES, 5))
    promised, state = search(game).value, game.start
    while not state.over:
        state = state.play(chooser.choice(state.moves) if state.seat else search(state).move)
    assert state.evaluate() >= promised


@pytest.mark.parametrize("domain", ["real", "utility", "lattice", "pareto"])
@pytest.mark.parametrize(("branching", "depth"), [(2, 5), (3, 4), (4, 3), (5, 2)])
def test_with_the_best_move_first_alphabeta_reads_the_minimal_tree(domain, branching, depth):
    def grow(level, value):
        if level == depth:
            return value
        step = branching ** (depth - level - 1) * (1 if level % 2 else -1)
        children = (grow(level + 1, value + n * step) for n in range(branching))
        return ["min" if level % 2 else "max", *children]

    result = search(game_of(grow(0, 0)), "alphabeta:plain=true", domain=domain)
    assert result.leaves == branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1


@seeds
def test_over_a_total_order_the_lattice_is_plain_minimax(seed):
    tree = random_tree(random.Random(seed), list(range(6)), 4)
    value = fold(tree, int, max, min)
    assert search(game_of(tree), domain="lattice").to_json()["value"]["cnf"] == [[value]]
    assert best(tree, domain="lattice") == best(tree, domain="pareto") == best(tree)
    chain = declarations("abcdef", zip("abcde", "bcdef", strict=True))
    named = search(game_of(mapped(tree, "abcdef".__getitem__), *chain), domain="lattice")
    assert str(named.value) == "abcdef"[value]
