"""Random games of collecting points, in which the score may or may not only accumulate."""

from functools import cache

from exact.model import Evaluation, Game, Node, listed, sign

_NAMES = ("a", "b")
_WIN = 100
_LENGTH, _STRIDES, _ENOUGH = 5, 2, 3
TWISTS = (None, "race", "sign", "handicap", "reset")


def random_scoring(rng, twist, weights=None):
    """Players move one counter along a track, and gain or lose what each stride is worth."""
    gains = [rng.choice([-1, 0, 0, 1, 1, 2]) for _ in range(_LENGTH * _STRIDES)]
    again = [+(rng.random() < 0.25) for _ in gains]
    weights = weights or rng.choice([(1, 1), (1, 1), (2, 1)])
    bonus = rng.randint(-2, 2)

    @cache
    def node(state):
        at, seat, points = state
        if at == _LENGTH or (twist == "race" and max(points) >= _ENOUGH):
            paid = weights[0] * points[0] - weights[1] * points[1] + bonus * seat
            paid = sign(paid) if twist == "sign" else paid
            won = sign(paid) * _WIN
            return Node(None, scores={"payoffs": (paid, -paid), "guess": (won, -won)})
        moves = {}
        for stride in range(1, min(_STRIDES, _LENGTH - at) + 1):
            if twist == "handicap" and stride == 2 and points[seat] > 1:
                continue
            edge, after = _STRIDES * at + stride - 1, list(points)
            after[seat] = 0 if twist == "reset" and stride == 2 else after[seat] + gains[edge]
            moves[str(stride)] = (at + stride, seat if again[edge] else 1 - seat, tuple(after))
        return Node(seat, moves)

    lead = f"{weights[0]} * points[a] - {weights[1]} * points[b] + ({bonus} if mover == b else 0)"
    text = f"""players a, b
var at: 0..{_LENGTH} = 0
var points[player]: -{_LENGTH}..{2 * _LENGTH} = 0
move go "{{n}}" {{
    pick n in 1..{_STRIDES} if at + n <= {_LENGTH}
    {"require n != 2 or points[me] <= 1" if twist == "handicap" else ""}
    points[me] += {listed(gains)}[{_STRIDES} * at + n - 1]
    {"if n == 2 { points[me] = 0 }" if twist == "reset" else ""}
    if {listed(again)}[{_STRIDES} * at + n - 1] {{ next me }}
    at += n
}}
def lead = {f"sign({lead})" if twist == "sign" else lead}
def is_won = {f"max(points) >= {_ENOUGH}" if twist == "race" else "false"}
score (lead if me == a else -lead) when at == {_LENGTH} or is_won
eval guess(win={_WIN}) = points[me] - points[foe]
"""
    evaluations = {"payoffs": Evaluation("number"), "guess": Evaluation("number")}
    features = {"opposite", "scores that matter" if twist else "scores that accumulate"}
    return Game(text, _NAMES, node, {None: (0, 0, (0, 0))}, evaluations, frozenset(features))


LEAKS = (None, "bonus", "fine", "circle")


def random_sowing(rng, leak):
    """Players bank the seeds of three pits, or move them along. A leak lets a lead outrun them."""
    seeds = tuple(rng.randint(1, 2) for _ in range(3))
    leftover, komi, again = rng.randint(-2, 2), rng.randint(-1, 1), rng.randint(1, 3)
    last_shifted = 3 if leak == "circle" else 2

    @cache
    def node(state):
        pits, seat, banks = state
        if not (pits[0] or pits[1]):
            paid = banks[0] - banks[1] + leftover * pits[2] + komi
            return Node(None, scores={"payoffs": (paid, -paid)})
        moves = {}
        for n in (n for n in (1, 2, 3) if pits[n - 1]):
            left, gained = list(pits), list(banks)
            left[n - 1] = 0
            gained[seat] += pits[n - 1] + (2 if leak == "bonus" and n == 2 else 0)
            gained[1 - seat] -= 2 if leak == "fine" and n == 2 else 0
            moves[f"b{n}"] = (tuple(left), 1 - seat, tuple(gained))
            if n <= last_shifted and not (leak in ("bonus", "fine") and n == 1):
                left[n - 1] = pits[n - 1] - 1
                left[n % 3] += 1
                moves[f"s{n}"] = (tuple(left), seat if n == again else 1 - seat, banks)
        return Node(seat, moves)

    first_shifted = 2 if leak in ("bonus", "fine") else 1
    text = f"""players a, b
var pit[1..3]: 0..6 = 0
var bank[player]: -2..8 = 0
start {{ for n in 1..3 {{ pit[n] = {listed(seeds)}[n - 1] }} }}
move take "b{{n}}" {{
    pick n in 1..3 if pit[n]
    bank[me] += pit[n] + {"(2 if n == 2 else 0)" if leak == "bonus" else 0}
    {"if n == 2 { bank[foe] -= 2 }" if leak == "fine" else ""}
    pit[n] = 0
}}
move shift "s{{n}}" {{
    pick n in {first_shifted}..{last_shifted} if pit[n]
    pit[n] -= 1
    pit[n % 3 + 1] += 1
    if n == {again} {{ next me }}
}}
def lead = bank[a] - bank[b] + {leftover} * pit[3] + {komi}
score (lead if me == a else -lead) when not (pit[1] or pit[2])
"""
    features = {"opposite", "a leak" if leak else "a pot", *["cycles"] * (leak == "circle")}
    evaluations = {"payoffs": Evaluation("number")}
    return Game(text, _NAMES, node, {None: (seeds, 0, (0, 0))}, evaluations, frozenset(features))
