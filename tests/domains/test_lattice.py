"""The linear lattice as a library."""

import itertools
import pickle
import random
from xml.etree import ElementTree

import pytest
from support.domains import (
    FrozensetLattice,
    componentwise,
    declarations,
    fold,
    form,
    game_of,
    random_poset,
    random_tree,
)

from plyforge import PlyforgeError, search
from plyforge.plugins.domains.lattice import Lattice, hasse

FREE = Lattice.declare("outcomes a, b, c")
N = Lattice.declare("outcomes a, b, c, d", "prefer c > a", "prefer c > b", "prefer d > b")
a, b, c = map(FREE.lift, "abc")


def pairs_of(count):
    pairs = [[f"a{n}", f"b{n}"] for n in range(count)]
    return Lattice.declare(*declarations([name for pair in pairs for name in pair])), pairs


@pytest.mark.parametrize(("count", "size"), [(1, 1), (2, 4), (3, 18), (4, 166), (5, 7579)])
def test_sizes_over_an_antichain_are_dedekinds_less_the_bounds(count, size):
    assert len(set(Lattice.declare(*declarations("abcde"[:count])).values())) == size


def test_sizes_over_other_posets():
    assert len(N.values()) == 12
    assert len(Lattice().values(itertools.product(range(2), range(2)))) == 6
    assert len(Lattice().values(itertools.product(range(2), range(3)))) == 14
    assert len(Lattice().values(range(9))) == 9


def test_both_normal_forms():
    assert (a | b & c).dnf == form("a", "bc")
    assert (a | b & c).cnf == form("ab", "ac")
    value = N.lift("a") | N.lift("c") & N.lift("d")
    assert (value.dnf, value.cnf) == (form("a", "cd"), form("c", "ad"))


def test_the_bounds_lie_strictly_outside_every_leaf():
    chain = Lattice.declare("outcomes a, b", "prefer a > b")
    assert chain.bottom < chain.lift("b") < chain.lift("a") < chain.top
    assert (chain.bottom.dnf, chain.bottom.cnf) == (form(), form(""))
    assert (chain.top.dnf, chain.top.cnf) == (form(""), form())


def test_forms_are_unique_and_convert_both_ways():
    values = Lattice.declare("outcomes a, b, c, d").values()
    lattice = Lattice.declare("outcomes a, b, c, d")
    assert len({value.cnf for value in values}) == len(values)
    for value in values:
        assert lattice.from_cnf(value.cnf) == lattice.from_dnf(value.dnf) == value
    assert N.from_dnf(["cab", "a", "b", "bd"]).dnf == form("a", "b")


def test_a_bit_set_has_one_bit_for_each_up_set():
    grid = Lattice.declare(*declarations("abcdef", ["ab", "bc", "de", "ef", "ad", "be", "cf"]))
    antichain = Lattice.declare(*declarations("abcdefghij"))
    for lattice, bits, words in ((N, 8, 1), (grid, 10, 1), (FREE, 8, 1), (antichain, 1024, 16)):
        native = lattice.native()
        assert (native.address, native.words) == (None, words)
        assert native.encode(lattice.top) == 2**bits - 1
    native = grid.native()
    assert [native.decode(native.encode(value)) for value in grid.values()] == grid.values()
    assert Lattice.declare(*declarations("abcdefghijk")).native().address is not None


def test_printing():
    assert str(a | b & c) == repr(a | b & c) == "a ∨ (b ∧ c)"
    assert f"{a | b & c:cnf}" == "(a ∨ b) ∧ (a ∨ c)"
    assert f"{a & b:>6}|{FREE.top}|{FREE.bottom:cnf}" == " a ∧ b|⊤|⊥"
    assert ((a | b) & c).to_json() == {"cnf": [["a", "b"], ["c"]], "dnf": [["a", "c"], ["b", "c"]]}
    assert Lattice().lift((1.0, 2.5)).to_json() == {"cnf": [[[1, 2.5]]], "dnf": [[[1, 2.5]]]}


@pytest.mark.parametrize("count", [8, 12])
def test_few_clauses_can_make_many_terms(count):
    lattice, pairs = pairs_of(count)
    value, dual = lattice.from_cnf(pairs), lattice.from_dnf(pairs)
    assert (len(value.cnf), len(value.dnf)) == (count, 2**count)
    assert (len(dual.dnf), len(dual.cnf)) == (count, 2**count)


@pytest.mark.parametrize("count", [13, 60])
def test_a_form_past_the_limit_is_refused(count):
    lattice, pairs = pairs_of(count)
    with pytest.raises(PlyforgeError, match="limit of 5,000 terms or clauses"):
        lattice.from_cnf(pairs)
    with pytest.raises(PlyforgeError, match="limit of 5,000 terms or clauses"):
        lattice.from_dnf(pairs).to_json()


def test_the_limit_is_exact_and_covers_the_leaves_of_one_term():
    vectors = [(n, -n) for n in range(5)]
    for shape in (lambda leaves: [leaves], lambda leaves: [[leaf] for leaf in leaves]):
        assert len(Lattice(limit=4).from_dnf(shape(vectors[:4])).leaves) == 4
        with pytest.raises(PlyforgeError, match="limit of 4 "):
            Lattice(limit=4).from_dnf(shape(vectors))


def test_an_operation_has_a_limit_on_its_work_and_leaves_the_lattice_usable():
    lattice = Lattice()
    left, right = (
        lattice.from_dnf([[(n, -n, side, -side), (9 + n % 2, -9, 9, -9)] for n in range(count)])
        for side, count in ((0, 3000), (1, 3))
    )
    with pytest.raises(PlyforgeError, match="limit of 100,000,000 comparisons"):
        left & right
    assert right | right == right


def test_a_list_of_values_has_a_limit():
    with pytest.raises(PlyforgeError, match="limit of 10,000 values"):
        Lattice.declare(*declarations("abcdef")).values()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["vectors", "function", "declared"])
def test_operations_agree_with_frozensets(kind, seed):
    """With more than 64 leaves, signatures no longer settle every comparison."""
    chooser = random.Random(seed)
    leaves = [tuple(chooser.randrange(12) for _ in range(2 + seed % 2)) for _ in range(100)]
    lattice, below = Lattice(componentwise) if kind == "function" else Lattice(), componentwise
    if kind == "declared":
        leaves = [f"x{n}" for n in range(90)]
        pairs = random_poset(chooser, leaves, 0.1)
        lattice = Lattice.declare(*declarations(leaves, pairs))

        def below(x, y):
            return x == y or (x, y) in pairs

    plain, native = FrozensetLattice(below), lattice.native()
    for _ in range(6):
        trees = [random_tree(chooser, leaves, 3) for _ in range(2)]
        ours = [fold(tree, lattice.lift, lattice.join, lattice.meet) for tree in trees]
        theirs = [fold(tree, plain.lift, plain.join, plain.meet) for tree in trees]
        assert [value.dnf for value in ours] == theirs
        assert (ours[0] <= ours[1]) == plain.leq(*theirs)
        assert native.decode(native.encode(ours[0])) == ours[0] == lattice.from_cnf(ours[0].cnf)
    wide = [chooser.sample(leaves, 3) for _ in range(80)]
    assert lattice.from_dnf(wide).dnf == plain.maximal({plain.minimal(set(t)) for t in wide})


def test_resolving_under_a_later_ranking():
    assert (a | b & c).resolve(["b", "c", "a"]) == "c"
    assert (a | b & c).resolve(["b", "a", "c"]) == "a"
    value = Lattice().from_dnf([[(3, 1), (1, 3)], [(2, 0)]])
    assert value.resolve(lambda v: 3 * v[0] + v[1] / 2) == (2, 0)
    assert value.resolve(lambda v: v[0] + 2 * v[1]) == (3, 1)


def test_a_ranking_must_be_whole_and_respect_the_order():
    with pytest.raises(PlyforgeError, match="leaves out c"):
        (a | b & c).resolve(["a", "b"])
    with pytest.raises(PlyforgeError, match="puts a above c"):
        N.lift("d").resolve(["d", "a", "c", "b"])
    with pytest.raises(PlyforgeError, match="'z' is not one of the outcomes"):
        a.resolve(["z", "a"])


def test_indifferent_outcomes_merge_and_lotteries_are_ignored():
    lattice = Lattice.declare(
        "outcomes a, b, c, d, e",
        "prefer b ~ a >= c",
        "prefer d >= e >= d",
        "prefer c > [1/2: a, 1/2: d]",
    )
    assert lattice.lift("c") < lattice.lift("b") == lattice.lift("a")
    assert str(lattice.from_dnf(["b", "c", "e"])) == "a ∨ d"
    assert lattice.lift("b").resolve(["b", "e", "c"]) == "a"


def test_a_cycle_is_refused_with_its_lines():
    lines = ["outcomes a, b, c, d", "prefer a > b", "prefer a > d", "prefer b >= c", "prefer a ~ c"]
    with pytest.raises(PlyforgeError, match="cycle") as refusal:
        search(game_of("max(a, d)", *lines), domain="lattice")
    assert str(refusal.value).splitlines()[1:] == [
        "  game.ply:2:1: a > b",
        "  game.ply:4:1: b >= c",
        "  game.ply:5:1: a ~ c",
    ]
    with pytest.raises(PlyforgeError, match="2:1: a > a"):
        Lattice.declare("outcomes a", "prefer a > a")


def test_a_long_chain_needs_no_recursion():
    names = [f"x{n}" for n in range(3000)]
    lattice = Lattice.declare(*declarations(names, itertools.pairwise(names)))
    assert str(lattice.from_cnf([["x5", "x2000"], ["x2999"]])) == "x2000"


def test_an_order_given_in_python():
    lattice = Lattice(leq=lambda low, high: high % low == 0)
    value = search(game_of("max(min(4, 6), 2, 3)"), domain=lattice).value
    assert value.dnf == form([4, 6], [3])
    by_sum = Lattice(leq=lambda low, high: sum(low) <= sum(high))
    assert by_sum.lift((1, 2)) == by_sum.lift((2, 1)) < by_sum.lift((4, 0))


def test_faults_of_a_given_order_reach_the_caller():
    with pytest.raises(PlyforgeError, match="must mean ≤"):
        Lattice(leq=lambda low, high: low < high).lift(1)
    broken = []
    lattice = Lattice(leq=lambda low, high: 1 / 0 if broken else low == high)
    one, two = lattice.lift(1), lattice.lift(2)
    broken.append(True)
    with pytest.raises(ZeroDivisionError):
        one | two


def test_values_that_do_not_belong_together_are_refused():
    with pytest.raises(PlyforgeError, match="different orders"):
        a | N.lift("b")
    with pytest.raises(PlyforgeError, match="different lengths"):
        Lattice().lift((1, 2)) | Lattice().lift((1, 2, 3))
    for leaf in ("a", float("nan"), (), (1, None)):
        with pytest.raises(PlyforgeError, match="not a finite number or a vector"):
            Lattice().lift(leaf)


def test_values_outlive_their_lattice():
    assert pickle.loads(pickle.dumps(a | b)) & c == (a | b) & c
    assert Lattice.declare("outcomes a, b, c").lift("a") | b == a | b


def test_a_hasse_diagram_joins_only_neighbours():
    diagram = hasse([a & b, a, b, a | b, a | b | c])
    assert set(diagram.covers) == {
        (a & b, a),
        (a & b, b),
        (a, a | b),
        (b, a | b),
        (a | b, a | b | c),
    }
    labels = ElementTree.fromstring(diagram._repr_svg_()).findall("{*}text")
    height = {label.text: float(label.get("y")) for label in labels}
    assert height["a ∨ b ∨ c"] < height["a ∨ b"] < height["a"] == height["b"] < height["a ∧ b"]
    assert len(ElementTree.fromstring(N._repr_svg_()).findall("{*}text")) == 4


def test_labels_stay_text_in_a_diagram():
    lattice = Lattice(leq=lambda low, high: low == high)
    drawn = ElementTree.fromstring(hasse([lattice.lift("<b>&\0")]).svg)
    assert drawn.find("{*}text").text == "<b>& "
    with pytest.raises(PlyforgeError, match="limit of 200 values"):
        hasse(Lattice().values(range(201)))
