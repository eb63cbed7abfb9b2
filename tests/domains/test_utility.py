import itertools
import math
import pickle
import random
import subprocess
import sys
from fractions import Fraction

import pytest
from scipy.optimize import linprog
from support.domains import fold, game_of

from plyforge import PlyforgeError, load, loads, search
from plyforge.plugins.domains.utility import Utility, reduced
from plyforge.plugins.domains.utility.simplex import Region, value_of

THREE = ["outcomes best, middling, worst", "prefer best > middling > worst"]
PINNED = [*THREE, "prefer middling ~ [7/10: best, 3/10: worst]"]
GAMBLE = "max(middling, chance(4/5: best, 1/5: worst))"
HALF = Fraction(1, 2)
COIN = [(HALF, 1), (HALF, 100)]


def refused_lines(*lines):
    with pytest.raises(PlyforgeError, match="no utility function satisfies") as refusal:
        Utility.declare(*lines)
    return [int(line.split(":")[1]) for line in str(refusal.value).splitlines()[1:]]


@pytest.mark.parametrize("algorithm", [None, "expectimax", "alphabeta"])
def test_an_indifference_pins_the_middle_outcome(algorithm):
    result = search(game_of(GAMBLE, *PINNED), algorithm, domain="utility")
    assert (result.value, result.move, result.notes) == (pytest.approx(0.8), "2", ())
    assert result.details["utilities"] == {"best": 1, "middling": 0.7, "worst": 0}
    exact = search(game_of(GAMBLE, *PINNED), algorithm, domain="utility:exact=true")
    assert (exact.value, exact.value_text) == (Fraction(4, 5), "4/5")
    assert (exact.to_json()["value"], exact.to_json()["fraction"]) == (0.8, "4/5")


def test_scipy_is_needed_only_for_the_ranges_of_many_outcomes():
    many = ladder(60)
    many[:1] = [f"{many[0]}, best, middling, worst"]
    program = f"""
import sys
sys.modules["scipy"] = sys.modules["numpy"] = None
import plyforge
for lines in {THREE}, {many}:
    try:
        game = plyforge.loads("\\n".join([*lines, "tree {GAMBLE}"]))
        print(plyforge.search(game, domain="utility").move)
    except plyforge.PlyforgeError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    move, error = done.stdout.splitlines()
    assert move == "2"
    assert 'pip install ".[utility]"' in error


def ladder(count):
    """Each outcome beats an even chance of the best and the next, so the gaps halve."""
    return [
        f"outcomes {', '.join(f'o{n}' for n in range(count))}",
        *(f"prefer o{n} > o{n + 1}" for n in range(count - 1)),
        *(f"prefer o{n} > [1/2: o0, 1/2: o{n + 1}]" for n in range(1, count - 1)),
    ]


def test_compound_lotteries_reduce():
    nested = [(0.1, "a"), ("9/10", [(HALF, "a"), (HALF, [(1, "b"), (0, "c")])])]
    assert reduced(nested) == {"a": Fraction(11, 20), "b": Fraction(9, 20)}
    assert reduced([(1 / 3, n) for n in range(3)]) == dict.fromkeys(range(3), Fraction(1, 3))
    utility = Utility.declare(
        *THREE, "prefer middling ~ [1/2: best, 1/2: [1/3: middling, 2/3: worst]]"
    )
    assert utility.expected("middling") == 0.6


@pytest.mark.parametrize(
    ("lottery", "message"),
    [([(HALF, 1)], "add up to 1/2"), ([(2, 1), (-1, 2)], "negative"), ([1, 2], "pairs"), ([], "0")],
)
def test_a_bad_lottery_is_refused(lottery, message):
    with pytest.raises(PlyforgeError, match=message):
        reduced(lottery)


@pytest.mark.parametrize(
    ("options", "sure"),
    [
        ({}, 50.5),
        ({"risk": "logarithmic"}, 10),
        ({"formula": "log(x, 2)"}, 10),
        ({"formula": "SQRT(X)"}, 5.5**2),
        ({"formula": " x^0.5 "}, 5.5**2),
        ({"formula": math.sqrt}, 5.5**2),
        ({"formula": "-1 / x", "exact": True}, 200 / 101),
        ({"formula": "x - 10 if x >= 10 else 2 * (x - 10)"}, 46),
        ({"risk": "exponential"}, -10 * math.log((math.exp(-0.1) + math.exp(-10)) / 2)),
        ({"aversion": -0.02}, 50 * math.log((math.exp(0.02) + math.exp(2)) / 2)),
        ({"aversion": 0}, 50.5),
    ],
)
def test_certainty_equivalents(options, sure):
    utility = Utility(**options)
    assert utility.certainty_equivalent(COIN) == pytest.approx(sure)
    assert utility.certainty_equivalent(7) == pytest.approx(7)
    assert utility.expected(COIN) == pytest.approx(utility.expected(sure))
    result = search(game_of("max(chance(1/2: 1, 1/2: 100), 1)"), domain=utility)
    assert result.details["certainty_equivalent"] == pytest.approx(sure)
    assert pickle.loads(pickle.dumps(utility)).expected(COIN) == utility.expected(COIN)


def test_strong_aversion_still_tells_large_amounts_apart():
    game = game_of("max(chance(1/2: 100, 1/2: 200), 101, 100)")
    result = search(game, domain="utility:aversion=1", all_best=True)
    assert (result.best_moves, result.details["certainty_equivalent"]) == (("2",), 101)


def test_exact_fractions_survive_leaves_chances_and_formulas():
    game = game_of("max(chance(1/3: 0.1, 2/3: min(0.7, 0.9)), 0.2)")
    assert search(game, domain="utility:exact=true").value == HALF
    assert search(game, domain="utility:exact=true,formula=0.1 * x**2").value == Fraction(33, 1000)
    portfolio = load("portfolio", {"days": 2}, backend="reference")
    exact, rounded = (
        search(portfolio, "expectimax", domain=f"utility:exact={e}", depth=2) for e in (1, 0)
    )
    assert isinstance(exact.value, Fraction)
    assert exact.value == pytest.approx(rounded.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("formula=__import__('os')", "cannot hold"),
        ("formula=x.real", "cannot hold 'x.real'"),
        ("formula=y", "cannot hold 'y'"),
        ("formula='x'", "cannot hold"),
        ("formula=sqrt(x, 2)", "cannot hold"),
        ("formula=1e999", "cannot hold"),
        ("formula=2x", "cannot read the formula"),
        ("formula=", "cannot read the formula"),
        ("formula=x**0,5", "decimal point"),
        ("formula=−x", "plain digits"),
        ("formula=" + "-" * 201 + "x", "limit of 200 characters"),
        ("formula=9**9**9**9", "too large"),
        ("formula=9**9**9**9,exact=true", "too large"),
        ("formula=1/x", "1/x is undefined at x = 0"),
        ("formula=(x - 20)**0.5", "undefined at x = "),
        ("risk=logarithmic", r"log\(x\) is undefined at x = 0"),
        ("aversion=100", "too large or too small at x = 10"),
        ("formula=sqrt(x),exact=true", "does not give fractions"),
        ("formula=x,risk=neutral", "not both"),
        ("risk=logarithmic,aversion=1", "goes with risk=exponential"),
        ("risk=wild", "one of neutral, logarithmic, exponential"),
    ],
)
def test_a_bad_utility_is_refused(options, message):
    with pytest.raises(PlyforgeError, match=message):
        search(game_of("max(chance(1/2: 0, 1/2: 10), 6)"), domain=f"utility:{options}")


def test_a_cycle_is_refused_with_its_lines():
    lines = [
        "outcomes a, b, c, d",
        "prefer a > b",
        "prefer a > d",
        "prefer b >= c",
        "prefer c >= a",
    ]
    assert refused_lines(*lines) == [2, 4, 5]
    assert refused_lines("outcomes a, b", "prefer a > b", "prefer b ~ a") == [2, 3]
    assert refused_lines("outcomes a", "prefer a > a") == [2]


def test_allais_choices_are_refused_with_their_lines():
    lines = [
        "outcomes five, one, nothing",
        "prefer five > one > nothing",
        "prefer one > [0.1: five, 0.89: one, 0.01: nothing]",
        "prefer [0.1: five, 0.9: nothing] > [0.11: one, 0.89: nothing]",
    ]
    assert refused_lines(*lines) == [3, 4]
    assert Utility.declare(*lines[:3]).ranges["one"] == pytest.approx((10 / 11, 1))


def test_indifferences_that_differ_by_a_hair_clash():
    hair = "prefer middling ~ [0.7000000000001: best, 0.2999999999999: worst]"
    assert refused_lines(*PINNED, hair) == [2, 3, 4]


@pytest.mark.parametrize("gap", [Fraction(1, 10**9), Fraction(1, 10**25)])
@pytest.mark.parametrize("relation", [">", ">="])
def test_a_narrow_range_is_neither_a_clash_nor_a_point(gap, relation):
    narrow = f"prefer a {relation} b {relation} [{1 - gap}: a, {gap}: c]"
    utility = Utility.declare("outcomes a, b, c", "prefer a > c", narrow, exact=True)
    low, high = utility.ranges["b"]
    assert 1 - gap < utility.expected("b") < 1
    assert low == pytest.approx(1 - gap, abs=1e-15) and low < high == 1


@pytest.mark.parametrize("count", [30, 60])
def test_a_ladder_of_even_chances(count):
    utility = Utility.declare(*ladder(count), exact=True)
    drops = [1 - utility.expected(f"o{n}") for n in range(count)]
    assert all(0 < 2 * drop < lower for drop, lower in itertools.pairwise(drops[1:]))
    for n in range(1, count - 1):
        low, high = utility.ranges[f"o{n}"]
        assert low <= 1 - 2.0 ** (n + 1 - count) <= low + 1e-9 and high == 1


@pytest.mark.parametrize("seed", range(12))
def test_a_clash_is_a_true_one_with_no_line_to_spare(seed):
    chooser, lines = random.Random(seed), ["outcomes a, b, c, d, e"]
    with pytest.raises(PlyforgeError, match="no utility function"):
        while True:
            x, y, z = chooser.sample("abcde", 3)
            pair = chooser.sample([x, f"[1/3: {y}, 2/3: {z}]"], 2)
            lines.append(f"prefer {pair[0]} {chooser.choice(['>', '>', '>=', '~'])} {pair[1]}")
            Utility.declare(*lines)
    clash = [lines[number - 1] for number in refused_lines(*lines)]
    assert len(refused_lines(lines[0], *clash)) == len(clash)
    for spared in itertools.combinations(clash, len(clash) - 1):
        Utility.declare(lines[0], *spared)


@pytest.mark.parametrize("seed", range(20))
def test_the_simplex_method_agrees_with_scipy(seed):
    chooser = random.Random(seed)
    objective, *rows = ([chooser.randint(-2, 3) for _ in range(5)] for _ in range(8))
    gain, *sums = ({n: Fraction(w) for n, w in enumerate(row) if w} for row in (objective, *rows))
    found = Region(5, sums).highest(gain)
    assert all(value_of(weights, found.point) >= 0 for weights in sums)
    theirs = linprog(
        [-w for w in objective], [[-w for w in r] for r in rows], [0] * 7, bounds=(0, 1)
    )
    assert value_of(gain, found.point) == pytest.approx(-theirs.fun)
    alone = Region(5, [sums[number] for number in found.binding]).highest(gain)
    assert value_of(gain, alone.point) == value_of(gain, found.point)


def test_no_sure_amount_matches_a_utility_that_a_step_jumps_over():
    result = search(game_of("chance(1/2: 0, 1/2: 10)"), domain="utility:formula=0 if x < 3 else 1")
    assert (result.value, result.details) == (0.5, {})


def test_two_weak_preferences_pin_a_utility_exactly():
    third = "[1/3: best, 2/3: worst]"
    utility = Utility.declare(*THREE, f"prefer {third} >= middling >= {third}", exact=True)
    assert utility.expected("middling") == Fraction(1, 3)
    assert utility.ranges["middling"] == (1 / 3, 1 / 3)


@pytest.mark.parametrize(
    ("lines", "ranges"),
    [
        (["prefer a > b > c"], [(1, 1), (0, 1), (0, 0)]),
        (
            ["prefer a > c", "prefer [0.6: a, 0.4: c] > b > [0.2: a, 0.8: c]"],
            [(1, 1), (0.2, 0.6), (0, 0)],
        ),
        (["prefer a > b", "prefer a > c"], [(1, 1), (0, 1), (0, 1)]),
        (["prefer a > b"], [(0, 1)] * 3),
        ([], [(0, 1)] * 3),
        (["prefer b ~ [1/4: a, 3/4: c]"], [(0, 1), (0.25, 0.75), (0, 1)]),
        (["prefer a ~ b ~ c"], [(0.5, 0.5)] * 3),
        (["prefer a >= b ~ c"], [(1, 1), (0, 0), (0, 0)]),
    ],
)
def test_ranges_on_a_scale_from_the_worst_to_the_best(lines, ranges):
    assert list(Utility.declare("outcomes a, b, c", *lines).ranges.values()) == ranges


@pytest.mark.parametrize("seed", range(15))
def test_the_preferences_of_a_true_utility_are_satisfied_exactly_and_bracket_it(seed):
    chooser = random.Random(seed)
    middle = [Fraction(chooser.randint(0, 6), 6) for _ in range(3)]
    truth = dict(zip("abcde", chooser.sample([0, 1, *middle], 5), strict=True))
    stated = []
    for _ in range(2 + seed):
        pair = [list(zip((HALF, HALF), chooser.choices("abcde", k=2), strict=True)) for _ in "12"]
        worth = [sum(chance * truth[name] for chance, name in lottery) for lottery in pair]
        stated.append((*pair[:: 1 if worth[0] > worth[1] else -1], worth[0] == worth[1]))

    def written(lottery):
        return f"[{', '.join(f'{chance}: {name}' for chance, name in lottery)}]"

    lines = [f"prefer {written(x)} {'~' if same else '>'} {written(y)}" for x, y, same in stated]
    utility = Utility.declare("outcomes a, b, c, d, e", *lines, exact=True)
    for better, worse, same in stated:
        gap = utility.expected(better) - utility.expected(worse)
        assert gap == 0 if same else gap > 0
    for name, (low, high) in utility.ranges.items():
        assert low - 1e-8 <= truth[name] <= high + 1e-8
        assert low - 1e-8 <= utility.expected(name) <= high + 1e-8


def odds(chance):
    return ["chance", (Fraction(chance), "best"), (1 - Fraction(chance), "worst")]


@pytest.mark.parametrize("exact", ["false", "true"])
def test_the_result_says_whether_the_move_depends_on_open_utilities(exact):
    domain = f"utility:exact={exact}"
    result = search(game_of(GAMBLE, *THREE), domain=domain)
    assert (result.details["ranges"]["middling"], result.details["move_depends"]) == ([0, 1], True)
    assert "middling from 0 to 1" in result.notes[0]
    assert "move 1 beats move 2" in result.notes[1]
    capped = game_of(GAMBLE, *THREE, "prefer [0.8: best, 0.2: worst] > middling")
    result = search(capped, domain=domain)
    assert (result.details["ranges"]["middling"], result.details["move_depends"]) == (
        [0, 0.8],
        False,
    )
    assert result.notes[1] == "Move 2 is best whatever they are."


def test_a_slight_lead_counts_and_one_that_cannot_be_had_does_not():
    tiny = Fraction(1, 10**12)
    rare = [["chance", (tiny, prize), (1 - tiny, "worst")] for prize in ("middling", odds("0.8"))]
    result = search(game_of(["max", *rare], *THREE), domain="utility")
    assert (result.move, result.details["move_depends"]) == ("2", True)
    # Each outcome is below half of the one before, so o29 is below 2 ** -29.
    halved = [f"prefer [1/2: o{n - 1}, 1/2: o30] > o{n} > o30" for n in range(1, 30)]
    lines = [f"outcomes {', '.join(f'o{n}' for n in range(31))}", *halved]
    for share, depends in ((Fraction(1, 2**29), False), (Fraction(1, 2**29 + 1), True)):
        game = game_of(["max", "o29", ["chance", (share, "o0"), (1 - share, "o30")]], *lines)
        assert search(game, domain="utility").details["move_depends"] is depends


def test_a_move_that_is_best_only_inside_a_range_is_found():
    steep = ["chance", (Fraction(1, 4), "middling"), (Fraction(3, 4), odds("0.6"))]
    first = ["max", ["chance", (Fraction(3, 4), "middling"), (Fraction(1, 4), odds("0.2"))], steep]
    tree = ["max", first, ["min", "middling", odds("0.7")]]
    for middling, move in (("0", 1), ("0.5", 1), ("0.7", 2), ("1", 1)):
        utilities = {"best": 1, "middling": Fraction(middling), "worst": 0}
        values = [fold(child, utilities.get, max, min) for child in tree[1:]]
        assert values.index(max(values)) + 1 == move
    assert search(game_of(tree, *THREE), domain="utility").details["move_depends"] is True


@pytest.mark.parametrize("seed", range(25))
def test_dependence_agrees_with_a_sweep_of_the_open_utility(seed):
    chooser = random.Random(seed)

    def prospect():
        names = chooser.choices(["best", "middling", "worst"], k=2)
        chance = Fraction(chooser.randint(1, 3), 4)
        return ["chance", (chance, names[0]), (1 - chance, names[1])]

    kinds = ["max", "min"][:: 1 if seed % 2 else -1]
    tree = [kinds[0], *([kinds[1], prospect(), prospect()] for _ in range(3))]
    result = search(game_of(tree, *THREE), domain="utility")
    beaten = False
    for step in range(1, 120):
        utilities = {"best": 1, "middling": Fraction(step, 120), "worst": 0}.get
        beaten |= fold(tree[int(result.move)], utilities, max, min) != fold(
            tree, utilities, max, min
        )
    assert result.details["move_depends"] is beaten


def test_dependence_in_a_game_with_rules_is_decided_or_owned_up_to():
    game = loads(
        "use tictactoe\n"
        "outcomes won, centre, corners, lost\n"
        "prefer won > centre > lost\n"
        "prefer won > corners > lost\n"
        "eval verdict(win=won, loss=lost) = centre if b2 in mine else corners"
    )
    assert search(game, domain="utility", depth=2).details["move_depends"] is True
    winning = game.state(moves="a1 a2 b1 b2")
    assert search(winning, domain="utility", depth=3).details["move_depends"] is False
    large = search(game, "expectimax", domain="utility", depth=6)
    assert large.details["move_depends"] is None
    assert "may depend" in large.notes[-1]


def test_there_is_a_limit_on_outcomes():
    names = ["".join(letters) for letters in itertools.product("pqrstuvwxyz", repeat=2)]
    with pytest.raises(PlyforgeError, match="limit of 100 outcomes"):
        Utility.declare(f"outcomes {', '.join(names)}")


def test_a_fraction_of_any_length_is_written_in_full():
    flips = loads(
        """players one
var left: 0..800 = 800
var lost: 0..1 = 0
move wait {
    left -= 1
    chance luck in 0..1 weight (999999 if luck else 1)
    lost = 1 - luck
}
score 1 - lost when lost or left == 0
"""
    )
    result = search(flips, "alphabeta", depth=800, domain="utility:exact=true")
    assert result.details["fraction"].endswith("/1" + "0" * 4800)
    assert result.value_text
