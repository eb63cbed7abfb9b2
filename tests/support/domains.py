"""Plain versions of the value domains, random trees and posets, and brute force."""

import importlib.util
import itertools
import math
from functools import reduce
from pathlib import Path
from types import MappingProxyType

import plyforge

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "componentwise"


def example_domain():
    spec = importlib.util.spec_from_file_location("example", EXAMPLE / "plyforge_componentwise.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Componentwise()


def componentwise(a, b):
    return all(x <= y for x, y in zip(a, b, strict=True))


class FrozensetLattice(plyforge.Domain):
    """The linear lattice straight from its definition: a DNF of frozensets."""

    name = "frozensets"
    reads = ("vector", "outcome")
    distributive = True
    top = frozenset({frozenset()})
    bottom = frozenset()

    def __init__(self, below=componentwise):
        self.below = below

    def lift(self, score):
        return frozenset({frozenset({score})})

    def term_leq(self, s, t):
        return all(any(self.below(x, y) for x in s) for y in t)

    def minimal(self, leaves):
        return frozenset(x for x in leaves if not any(y != x and self.below(y, x) for y in leaves))

    def maximal(self, terms):
        return frozenset(s for s in terms if not any(t != s and self.term_leq(s, t) for t in terms))

    def join(self, a, b):
        return self.maximal(a | b)

    def meet(self, a, b):
        return self.maximal({self.minimal(s | t) for s in a for t in b})

    def leq(self, a, b):
        return all(any(self.term_leq(s, t) for t in b) for s in a)


class Finite(plyforge.Domain):
    """A lattice of five values, from the values at or below each. Scores 0 to 4 name them."""

    top, bottom = "1", "0"

    def lift(self, score):
        return "0abc1"[int(score)]

    def join(self, a, b):
        return min(
            (x for x, under in self.under.items() if a in under and b in under), key=self.size
        )

    def meet(self, a, b):
        return max(set(self.under[a]) & set(self.under[b]), key=self.size)

    def size(self, value):
        return len(self.under[value])


class M3(Finite):
    name = "m3"
    under = MappingProxyType(dict(zip("0abc1", ["0", "0a", "0b", "0c", "0abc1"], strict=True)))


class N5(Finite):
    name = "n5"
    under = MappingProxyType(dict(zip("0abc1", ["0", "0a", "0ab", "0c", "0abc1"], strict=True)))


# A tree is a leaf, or a list of "max" or "min" and the children. A chance node's are pairs.


def text(tree):
    if not isinstance(tree, list):
        return str(tree)
    if tree[0] == "chance":
        return f"chance({', '.join(f'{chance}: {text(child)}' for chance, child in tree[1:])})"
    return f"{tree[0]}({', '.join(map(text, tree[1:]))})"


def mapped(tree, change):
    if not isinstance(tree, list):
        return change(tree)
    if tree[0] == "chance":
        return ["chance", *((chance, mapped(child, change)) for chance, child in tree[1:])]
    return [tree[0], *(mapped(child, change) for child in tree[1:])]


def random_tree(chooser, leaves, depth, kind="max", widest=3):
    if depth == 0:
        return chooser.choice(leaves)
    children = (
        random_tree(
            chooser,
            leaves,
            depth - 1 if chooser.random() < 0.85 else 0,
            kind if chooser.random() < 0.15 else {"max": "min", "min": "max"}[kind],
            widest,
        )
        for _ in range(chooser.randint(2, widest))
    )
    return [kind, *children]


def fold(tree, lift, join, meet):
    if not isinstance(tree, list):
        return lift(tree)
    if tree[0] == "chance":
        return sum(chance * fold(child, lift, join, meet) for chance, child in tree[1:])
    values = [fold(child, lift, join, meet) for child in tree[1:]]
    return reduce(join if tree[0] == "max" else meet, values)


def random_poset(chooser, names, density):
    """Each pair (lower, higher), closed under transitivity."""
    names = chooser.sample(names, len(names))
    pairs = {pair for pair in itertools.combinations(names, 2) if chooser.random() < density}
    for middle in names:
        lower = [a for a in names if (a, middle) in pairs]
        pairs |= {(a, b) for b in names if (middle, b) in pairs for a in lower}
    return pairs


def declarations(names, pairs=()):
    return [f"outcomes {', '.join(names)}", *(f"prefer {b} > {a}" for a, b in sorted(pairs))]


def extensions(names, pairs):
    """Each linear extension, as the rank of every name."""
    for order in itertools.permutations(names):
        rank = {name: at for at, name in enumerate(order)}
        if all(rank[a] < rank[b] for a, b in pairs):
            yield rank


def scalar_reads(tree, rank, alpha=-math.inf, beta=math.inf, path=()):
    """The textbook's alpha-beta: the value, and the paths of the leaves that it reads."""
    if not isinstance(tree, list):
        return rank[tree], {path}
    best, read = -math.inf if tree[0] == "max" else math.inf, set()
    for at, child in enumerate(tree[1:]):
        value, more = scalar_reads(child, rank, alpha, beta, (*path, at))
        read |= more
        if tree[0] == "max":
            best, alpha = max(best, value), max(alpha, value)
        else:
            best, beta = min(best, value), min(beta, value)
        if alpha >= beta:
            break
    return best, read


def traced_reads(game, domain):
    """The result of plain alpha-beta, and the paths of the leaves that it read."""
    searcher = plyforge.Searcher(game, "alphabeta:plain=true", domain=domain, traced=True)
    result = searcher.search()

    def paths(node, state, path):
        if node.source == "leaf":
            yield path
        for child in node.children:
            yield from paths(child, state.after(child.code), (*path, state.codes.index(child.code)))

    return result, set(paths(searcher.trace.root, game.start, ()))


def game_of(tree, *header):
    return plyforge.loads(
        "\n".join([*header, f"tree {tree if isinstance(tree, str) else text(tree)}"])
    )


def form(*inners):
    return frozenset(map(frozenset, inners))
