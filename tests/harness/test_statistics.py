"""The intervals and the sequential test, against simulated matches whose truth is known."""

import math
from collections import Counter
from random import Random

import pytest
from scipy import stats
from support.harness import elo_coverage, pair, sprt_verdicts

from plyforge import PlyforgeError
from plyforge.harness import Sprt
from plyforge.harness.intervals import (
    ELO_LIMIT,
    bounded_mean,
    elo_estimate,
    elo_of,
    expected_score,
    plain_mean,
    share,
)
from plyforge.harness.ratings import ratings


@pytest.mark.parametrize(
    ("elo", "draws", "bias", "pairs"),
    [
        (0, 0, 0, 50),
        (100, 0.3, 0, 50),
        (30, 0.1, 0.38, 100),
        (300, 0.1, 0.05, 50),
        (50, 0.2, 0, 10),
    ],
)
def test_the_elo_interval_covers_the_truth(elo, draws, bias, pairs):
    assert 0.93 <= elo_coverage(elo, draws, bias, pairs, 400) <= 0.985


def test_pairing_narrows_the_interval_when_the_opening_decides():
    paired, unpaired = elo_estimate({0.5: 96, 0: 2, 1: 2}), elo_estimate({0: 100, 1: 100})
    assert paired.high < unpaired.high / 3


@pytest.mark.parametrize("pairs", [0.5, 1, 5, 50, 10**6])
def test_a_clean_sweep_is_finite_and_has_no_upper_bound(pairs):
    won, lost = elo_estimate({1: pairs}), elo_estimate({0: pairs})
    assert won.low < won.value <= won.high == ELO_LIMIT
    assert (won.low > 0) == (pairs >= 5)
    assert (lost.low, lost.value, lost.high) == pytest.approx(
        (-won.high, -won.value, -won.low), 0.02
    )


def test_all_draws_leave_some_doubt():
    few, many = elo_estimate({0.5: 5}), elo_estimate({0.5: 500})
    assert few.low < many.low < 0 == many.value < many.high < few.high


def test_elo_is_logistic():
    assert elo_of(10 / 11) == pytest.approx(400)
    assert elo_estimate({1: 30, 0.5: 30}).value == pytest.approx(400 * math.log10(3))


@pytest.mark.parametrize(("elo", "wrong"), [(0, "elo1"), (100, "elo0")])
@pytest.mark.parametrize(("draws", "bias"), [(0, 0), (0.3, 0.2)])
def test_sprt_keeps_its_error_rates(elo, wrong, draws, bias):
    test, trials = Sprt(0, 100, 0.05, 0.1), 200
    errors = sprt_verdicts(test, elo, draws, bias, trials)[wrong]
    stated = test.alpha if wrong == "elo1" else test.beta
    assert (
        stats.binom.ppf(0.001, trials, stated / 2) < errors <= stats.binom.ppf(0.99, trials, stated)
    )


@pytest.mark.parametrize("bad", [{"elo1": 0}, {"alpha": 0}, {"beta": 0.5}, {"elo0": math.nan}])
def test_a_senseless_test_is_refused(bad):
    with pytest.raises(PlyforgeError):
        Sprt(**bad)


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (3, 10), (10, 10), (200, 400)])
def test_shares_agree_with_scipy(hits, count):
    found, known = share(hits, count), stats.binomtest(hits, count).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(known))


@pytest.mark.parametrize("count", [2, 3, 4, 6, 30])
def test_means_agree_with_scipy(count):
    values = [100 + n * n for n in range(count)]
    found, known = plain_mean(Counter(values)), stats.ttest_1samp(values, 0).confidence_interval()
    assert found.high - found.value == pytest.approx(known.high - found.value, rel=0.005)


def test_a_large_bounded_sample_gets_the_normal_interval():
    found = bounded_mean({-3: 5000, 5: 5000}, -10, 10)
    assert (found.low, found.high) == pytest.approx((1 - 0.0784, 1 + 0.0784), abs=1e-3)


def test_ratings_cover_the_truth():
    truth, luck, covered = {"a": 150, "b": 0, "c": -150}, Random(3), []
    for _ in range(40):
        found = ratings(
            (
                a,
                b,
                Counter(pair(luck, expected_score(truth[a] - truth[b]), 0.1, 0) for _ in range(40)),
            )
            for a, b in ("ab", "ac", "bc")
        )
        assert list(found) == ["a", "b", "c"]
        covered += [found[name].low <= elo <= found[name].high for name, elo in truth.items()]
    assert 0.88 <= sum(covered) / len(covered) < 1


def test_ratings_survive_sweeps_and_need_a_chain_of_matches():
    found = ratings([("a", "b", {1: 50}), ("b", "c", {1: 50}), ("a", "c", {1: 50})])
    assert 300 < found["a"].low < found["a"].value < 2000
    assert found["b"].value == pytest.approx(0, abs=1)
    assert ratings([("a", "b", {1: 5}), ("c", "d", {1: 5})]) == {}
