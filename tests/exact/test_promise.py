"""A quick, seeded run of the property test, and proof that it notices what is wrong."""

from collections import Counter

import attrs
import pytest

from exact.calls import OPTIONS
from exact.kinds import KINDS
from exact.scales import DOMAINS
from exact.trial import Trial
from plyforge import Algorithm
from plyforge.plugins.algorithms.policy import Policy
from plyforge.registry import registry
from plyforge.specs import options_of

_FEATURES = [
    *("chance", "tiny", "huge", "fractions", "cycles", "seen", "extra_turns", "unread", "tree"),
    *("rare", "shared", "separate", "disguised", "1 players", "3 players", "costs"),
    *("estimate honest", "estimate too high", "true symmetry", "false symmetry"),
    *("scores that accumulate", "scores that matter", "a pot", "a leak"),
]
_EVALUATIONS = ("payoffs", "guess", "worth", "pair", "mood", "leaf", "by_count", "count_at_end")
# Each must be counted so many times, and all but the last line count exact results.
_LEAST = {
    "exact": 2000,
    **{f"by {name}": 20 for name in OPTIONS if name not in ("bestfirst", "random")},
    **{f"in {domain}": 3 for domain in DOMAINS},
    **{f"with {feature}": 5 for feature in _FEATURES},
    **{f"scored by {evaluation}": 10 for evaluation in _EVALUATIONS},
    **{f"option {n}:{o}": 1 for n, known in OPTIONS.items() if n != "bestfirst" for o in known},
    **{f"under {limit}": 10 for limit in ("depth", "nodes", "time", "stop")},
    **dict.fromkeys(("on native", "on reference", "threads", "best_moves", "plies", "cost"), 50),
    "open bounds": 50,
    "policies followed": 5,
}


@pytest.mark.thorough
def test_whatever_is_called_exact_is_true():
    counts = Counter()
    for seed in range(len(KINDS)):
        trial = Trial(seed)
        for failure in trial.failures(share=0.3):
            pytest.fail(f"\n{failure}", pytrace=False)
        counts += trial.counts
    assert {key: counts[key] for key, least in _LEAST.items() if counts[key] < least} == {}


def test_every_algorithm_option_and_domain_is_tried():
    def is_ours(plugin):
        return plugin.__module__.startswith("plyforge.")

    known = registry()
    # One that runs a program is a chess engine, which proves nothing.
    algorithms = [a for a in known.algorithms.values() if is_ours(a) and not a.runs_programs]
    # One that delegates is tried as the algorithms that it hands its searches to.
    algorithms = [a for a in algorithms if a.delegate is Algorithm.delegate]
    # These games hide nothing, so one that is only for hidden information never searches them.
    algorithms = [a for a in algorithms if not a.plays_fair or a.name in OPTIONS]
    offered = {(a.name, option) for a in algorithms for option in ("", *options_of(a))}
    tried = {(name, option) for name, options in OPTIONS.items() for option in ("", *options)}
    assert offered == tried, "list each algorithm and option in OPTIONS, in tests/exact/calls.py"
    domains = {name for name, domain in known.domains.items() if is_ours(domain)}
    assert domains == {spec.partition(":")[0] for spec in DOMAINS}


def _last_move(task, result):
    move = result.move and task.state.moves[-1]
    return {"move": move, "pv": (), "best_moves": result.best_moves and (move,), "plies": None}


@pytest.mark.parametrize(
    ("kind", "part", "change"),
    [
        ("tree of numbers", "value", lambda _task, result: {"exact": result.value is not None}),
        ("tree of numbers", "not exact", lambda _task, _result: {"exact": False}),
        ("tree of numbers", "move", _last_move),
        ("tree of numbers", "best_moves", lambda task, _result: {"best_moves": task.state.moves}),
        ("tree of numbers", "plies", lambda _task, result: {"plies": result.plies and 99}),
        ("three players", "move", _last_move),
        ("puzzle", "cost", lambda _task, result: {"pv": result.pv[:1], "plies": None}),
    ],
)
def test_a_broken_promise_is_noticed(kind, part, change, monkeypatch):
    honest = Policy.search

    def search(self, task):
        result = honest(self, task)
        return attrs.evolve(result, **change(task, result))

    monkeypatch.setattr(Policy, "search", search)
    failures = (failure for seed in (1, 2, 4, 5, 7) for failure in Trial(seed, [kind]).failures())
    failure = next(failure for failure in failures if failure.kind == f"policy {part}")
    assert f"Seed {failure.seed}" in str(failure) and "plyforge.Searcher(game, 'policy" in str(
        failure
    )
