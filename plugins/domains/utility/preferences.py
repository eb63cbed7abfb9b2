"""Utilities derived from stated preferences.

A preference says that a weighted sum of utilities is above, at least or equal to zero.
Indifferences are solved exactly, by substitution. Linear programming deals with what they
leave open, so SciPy is needed only then.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import attrs

from plyforge import PlyforgeError, Preference, require_extra
from plyforge.plugins.domains.utility.lotteries import reduced, written

MOST_OUTCOMES = 100
MOST_PREFERENCES = 1_000
Sum: TypeAlias = dict[int, Fraction]
"""Weights, none of them zero, by the outcome's number."""
_DIGITS = 9


@attrs.frozen
class Row:
    weights: Sum
    line: Preference

    @property
    def is_equation(self) -> bool:
        return self.line.relation == "~"

    def dense(self, count: int) -> list[float]:
        return _dense(self.weights, range(count))

    def holds(self, point: Sequence[Fraction]) -> bool:
        total = _value(self.weights, point)
        return {">": total > 0, ">=": total >= 0, "~": total == 0}[self.line.relation]


@attrs.frozen
class Derived:
    """Every utility is scaled from 0, the worst outcome's, to 1, the best's."""

    utilities: dict[str, Fraction]
    """One function that fits: that which satisfies the closest preference most clearly."""
    ranges: dict[str, tuple[float, float]]
    rows: tuple[Row, ...] = attrs.field(repr=False)

    @property
    def is_open(self) -> bool:
        return any(low < high for low, high in self.ranges.values())


def derive(outcomes: Sequence[str], preferences: Sequence[Preference]) -> Derived:
    if len(outcomes) > MOST_OUTCOMES or len(preferences) > MOST_PREFERENCES:
        raise PlyforgeError(
            f"this is past the limit of {MOST_OUTCOMES} outcomes and {MOST_PREFERENCES:,}"
            " preferences for deriving utilities"
        )
    count, numbers = len(outcomes), {name: at for at, name in enumerate(outcomes)}
    rows = [_row(line, numbers) for line in preferences]
    solved = _solve(rows, count)
    if solved is None:
        listed = "".join(
            f"\n  {line.span}: {written(line.better)} {line.relation} {written(line.worse)}"
            for line in (row.line for row in _clash(rows, count))
        )
        raise PlyforgeError(f"no utility function satisfies these preferences together:{listed}")
    points = _only_points(solved, rows) or [_scaled(_centre(solved, rows))]
    if len(_free(solved)) > 1:
        ranges = _ranges(rows, count)
    else:
        ranges = [(float(min(column)), float(max(column))) for column in zip(*points, strict=True)]
    return Derived(
        dict(zip(outcomes, points[0], strict=True)),
        dict(zip(outcomes, ranges, strict=True)),
        tuple(rows),
    )


def _row(line: Preference, numbers: Mapping[str, int]) -> Row:
    better, worse = reduced(line.better), reduced(line.worse)
    weights = {
        numbers[str(name)]: better.get(name, Fraction(0)) - worse.get(name, Fraction(0))
        for name in better | worse
    }
    return Row({at: weight for at, weight in weights.items() if weight}, line)


def _value(weights: Sum, point: Sequence[Fraction] | Mapping[int, Fraction]) -> Fraction:
    return sum((weight * point[at] for at, weight in weights.items()), Fraction(0))


def _substituted(weights: Sum, solved: Sequence[Sum] | Mapping[int, Sum]) -> Sum:
    total: Sum = {}
    for at, weight in weights.items():
        for free, share in solved[at].items():
            total[free] = total.get(free, 0) + weight * share
    return {free: weight for free, weight in total.items() if weight}


def _equate(solved: list[Sum], weights: Sum) -> None:
    """Makes the sum zero, by writing one of its free utilities in terms of the others."""
    if equation := _substituted(weights, solved):
        pivot = max(equation)
        swap = {at: {at: Fraction(1)} for at in range(len(solved))}
        swap[pivot] = {at: -w / equation[pivot] for at, w in equation.items() if at != pivot}
        solved[:] = [_substituted(known, swap) if pivot in known else known for known in solved]


def _free(solved: Sequence[Sum]) -> list[int]:
    return sorted({free for weights in solved for free in weights})


def _dense(weights: Sum, columns: Sequence[int]) -> list[float]:
    largest = max(map(abs, weights.values()), default=1)
    return [float(weights[at] / largest) if at in weights else 0.0 for at in columns]


def _solve(rows: Sequence[Row], count: int) -> list[Sum] | None:
    """Each utility as a sum of free ones, the first outcome's being 0; None if nothing fits."""
    solved: list[Sum] = [{at: Fraction(1)} if at else {} for at in range(count)]
    for row in rows:
        if row.is_equation:
            _equate(solved, row.weights)
    if len(_free(solved)) <= 1:
        return solved if _only_points(solved, rows) else None
    for row in _tight([row for row in rows if not row.is_equation], solved):
        if row.line.relation == ">":
            return None
        _equate(solved, row.weights)
    return solved


def _only_points(solved: Sequence[Sum], rows: Sequence[Row]) -> list[list[Fraction]]:
    """With one free utility at most, only its sign matters: the scaled points that fit."""
    if len(_free(solved)) > 1:
        return []
    up, down, flat = (
        _scaled([sign * sum(weights.values(), Fraction(0)) for weights in solved])
        for sign in (1, -1, 0)
    )
    fitting = [point for point in (up, down, flat) if all(row.holds(point) for row in rows)]
    return [point for point in fitting if point != flat] or fitting


def _scaled(point: Sequence[Fraction]) -> list[Fraction]:
    low, high = min(point), max(point)
    return [(x - low) / (high - low) if low < high else Fraction(1, 2) for x in point]


def _minimise(costs: Sequence[float], bounds: Sequence[Any], **constraints: Any) -> list[float]:
    """`constraints` are those of SciPy's `linprog`."""
    given = {name: value for name, value in constraints.items() if len(value)}
    found = require_extra("scipy.optimize", "utility").linprog(costs, bounds=bounds, **given)
    if not found.success:
        raise _too_close()
    return [float(x) for x in found.x]


def _too_close() -> PlyforgeError:
    return PlyforgeError(
        "the preferences come too close to clashing for a utility function to be found;"
        " write their chances with fewer digits"
    )


def _tight(rows: Sequence[Row], solved: Sequence[Sum]) -> list[Row]:
    """The rows whose sums are zero wherever none is negative. All the others can reach 1."""
    free, size = _free(solved), len(rows)
    matrix = [
        [-x for x in _dense(_substituted(row.weights, solved), free)]
        + [float(at == own) for at in range(size)]
        for own, row in enumerate(rows)
    ]
    found = _minimise(
        [0] * len(free) + [-1] * size,
        [(None, None)] * len(free) + [(0, 1)] * size,
        A_ub=matrix,
        b_ub=[0] * size,
    )
    return [row for row, margin in zip(rows, found[len(free) :], strict=True) if margin < 0.5]


def _clash(rows: Sequence[Row], count: int) -> list[Row]:
    """Rows that clash, and stop clashing if any one is dropped."""
    kept, chunk = list(rows), len(rows)
    while chunk > 1:
        chunk = -(-chunk // 2)
        for start in reversed(range(0, len(kept), chunk)):
            if _solve(rest := kept[:start] + kept[start + chunk :], count) is None:
                kept = rest
    return kept


def _centre(solved: Sequence[Sum], rows: Sequence[Row]) -> list[Fraction]:
    """The point with the widest least margin, among those that span at most 1."""
    free = _free(solved)
    sums = [s for row in rows if not row.is_equation if (s := _substituted(row.weights, solved))]
    if not sums:
        return [Fraction(0)] * len(solved)
    # The last two unknowns are the lowest utility and the margin.
    utilities = [[float(weights.get(at, 0)) for at in free] for weights in solved]
    found = _minimise(
        [0] * len(free) + [0, -1],
        [(None, None)] * (len(free) + 2),
        A_ub=[[*(-x for x in _dense(weights, free)), 0, 1] for weights in sums]
        + [[*(-x for x in utility), 1, 0] for utility in utilities]
        + [[*utility, -1, 0] for utility in utilities],
        b_ub=[0] * (len(sums) + len(solved)) + [1] * len(solved),
    )
    for denominator in (10**6, 10**18):
        chosen = {
            at: Fraction(x).limit_denominator(denominator)
            for at, x in zip(free, found, strict=False)
        }
        point = [_value(weights, chosen) for weights in solved]
        if all(row.holds(point) for row in rows):
            mentioned = {at for row in rows for at in row.weights}
            middle = (min(point[at] for at in mentioned) + max(point[at] for at in mentioned)) / 2
            return [x if at in mentioned else middle for at, x in enumerate(point)]
    raise _too_close()


def _ranges(rows: Sequence[Row], count: int) -> list[tuple[float, float]]:
    lows, highs = (_highest(rows, count, sign) for sign in (-1, 1))
    return [
        (round(1 - low, _DIGITS) + 0.0, round(high, _DIGITS) + 0.0)
        for low, high in zip(lows, highs, strict=True)
    ]


def _highest(rows: Sequence[Row], count: int, sign: int) -> list[float]:
    """Each outcome's highest utility, whichever is the worst; with a sign of -1, upside down."""
    equations = [row.dense(count) for row in rows if row.is_equation]
    others = [[-sign * x for x in row.dense(count)] for row in rows if not row.is_equation]
    # One that is strictly above another outcome cannot be the worst.
    above_another = {
        at
        for row in rows
        if row.line.relation == ">" and len(row.weights) == 2
        for at, weight in row.weights.items()
        if sign * weight > 0
    }
    highest = [0.0] * count
    for worst in sorted(set(range(count)) - above_another):
        for outcome in range(count):
            if highest[outcome] < 1:
                found = _minimise(
                    [-(at == outcome) for at in range(count)],
                    [(0, int(at != worst)) for at in range(count)],
                    A_ub=others,
                    b_ub=[0] * len(others),
                    A_eq=equations,
                    b_eq=[0] * len(equations),
                )
                highest = list(map(max, highest, found))
    return highest
