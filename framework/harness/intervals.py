"""Estimates with 95% intervals, Elo, and the sequential test."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from statistics import NormalDist
from typing import Literal, TypeAlias

import attrs

from plyforge.domain import Json
from plyforge.dsl.errors import PlyforgeError
from plyforge.harness.setups import check_range

Sample: TypeAlias = Mapping[float, float]
"""How often each value was seen."""

ELO_LIMIT = 3000
"""Stands for no bound, which JSON cannot write."""
_Z = NormalDist().inv_cdf(0.975)
_HALVINGS = 28


@attrs.frozen
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def to_json(self) -> dict[str, Json]:
        return attrs.asdict(self)


def size(sample: Sample) -> float:
    return sum(sample.values())


def mean(sample: Sample) -> float:
    return math.fsum(value * count for value, count in sample.items()) / size(sample)


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t, by its series in one over the degrees of freedom."""
    if freedom < 3:
        return 12.706 if freedom < 2 else 4.303
    return _Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5559 / freedom**3 + 1.59 / freedom**4


def plain_mean(sample: Sample) -> Estimate:
    """Student's interval, for a quantity with no useful upper bound and none below zero."""
    count, middle = size(sample), mean(sample)
    if count < 2:
        return Estimate(middle, middle, middle)
    variance = sum(n * (value - middle) ** 2 for value, n in sample.items()) / (count - 1)
    reach = _student(count - 1) * math.sqrt(variance / count)
    return Estimate(middle, max(middle - reach, 0), middle + reach)


def share(hits: float, count: float) -> Estimate:
    """Wilson's interval."""
    middle = (hits + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return Estimate(
        hits / count, middle - reach if hits else 0, middle + reach if hits < count else 1
    )


def _edge(inside: float, outside: float, holds: Callable[[float], bool]) -> float:
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _surprise(sample: Sample, supposed: float, low: float, high: float) -> float:
    """The log-likelihood lost by supposing this mean, for the best distribution on [low, high].

    That distribution divides each value's share by 1 + tilt × (value − supposed). At the end of
    the tilt's range it also gives weight to a bound that was never seen, which is why a sample
    with no spread still gets an interval.
    """
    gaps = [(value - supposed, count) for value, count in sample.items() if count]
    steepest = 1 / (supposed - (low if mean(sample) > supposed else high))

    def rising(tilt: float) -> bool:
        return steepest * sum([count * gap / (1 + tilt * gap) for gap, count in gaps]) > 0

    tilt = _edge(0, steepest, rising)
    return sum(count * math.log1p(tilt * gap) for gap, count in gaps)


def bounded_mean(sample: Sample, low: float, high: float) -> Estimate:
    """The means that a likelihood-ratio test does not reject, for values in [low, high]."""
    middle = min(max(mean(sample), low), high)
    # A few observations vary more than the test's large-sample theory allows for.
    most = _Z**2 / 2 * (1 + 1.5 / max(size(sample), 1))

    def plausible(supposed: float) -> bool:
        return not low < supposed < high or _surprise(sample, supposed, low, high) <= most

    ends = [
        end if math.isclose(end, middle) else _edge(middle, end, plausible) for end in (low, high)
    ]
    return Estimate(middle, *ends)


def expected_score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(ELO_LIMIT, score - 0.5)
    return min(max(400 * math.log10(score / (1 - score)), -ELO_LIMIT), ELO_LIMIT)


def elo_estimate(pairs: Sample) -> Estimate:
    """From the mean scores of pairs of games. A clean sweep is rated as if one draw followed."""
    score = bounded_mean(pairs, 0, 1)
    margin = 0.5 / (2 * size(pairs) + 1)
    middle = score.value if 0 < score.value < 1 else abs(score.value - margin)
    return Estimate(elo_of(middle), elo_of(score.low), elo_of(score.high))


@attrs.frozen
class Sprt:
    """A sequential test of whether the first agent is `elo1` stronger, or at most `elo0`."""

    elo0: float = 0
    elo1: float = 50
    alpha: float = 0.05
    """The chance of accepting `elo1` when `elo0` is true."""
    beta: float = 0.05
    """The chance of accepting `elo0` when `elo1` is true."""

    def __attrs_post_init__(self) -> None:
        for name in ("elo0", "elo1"):
            check_range(name, getattr(self, name), -1000, 1000, whole=False)
        for name in ("alpha", "beta"):
            check_range(name, getattr(self, name), 1e-9, 0.49, whole=False)
        if self.elo0 >= self.elo1:
            raise PlyforgeError(f"elo1 must be above elo0, which is {self.elo0:g}")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sample) -> float:
        """The generalised log-likelihood ratio of `elo1` to `elo0`, from pairs' mean scores."""
        if not size(pairs):
            return 0.0
        null, other = (_surprise(pairs, expected_score(e), 0, 1) for e in (self.elo0, self.elo1))
        return null - other

    def accepted(self, llr: float) -> Literal["elo0", "elo1"] | None:
        lower, upper = self.bounds
        return "elo0" if llr <= lower else "elo1" if llr >= upper else None
