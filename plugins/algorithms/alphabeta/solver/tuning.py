"""Choosing the solver's ordering by trial, as a solve goes on.

A round comes each time that the nodes have tripled. The later ones train the learnt values. Then
several orderings each search the same sample of the subtrees that the solve has met. A term that
may repay its cost is used everywhere, one that may only save nodes is used high in the tree, and
one that adds nodes is dropped. Undeclared symmetries are sought from the second round on.
All is counted in nodes and not by the clock, so that a solve repeats.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import attrs

from plyforge import PlyforgeError
from plyforge.plugins.algorithms.alphabeta.solver.core import (
    Solver,
    TranspositionTable,
    begin_sampling,
    large_levels,
    samples,
    try_sample,
)
from plyforge.plugins.algorithms.alphabeta.solver.engine import Engine
from plyforge.plugins.algorithms.alphabeta.solver.jobs import Progress
from plyforge.plugins.algorithms.alphabeta.solver.ordering import (
    BESIDE_HINTS,
    FAR_UP,
    HIGH_UP,
    USUAL,
    Ordering,
    Term,
)

_FIRST_ROUND, _LAST_ROUND, _GROWTH = 500_000, 700_000_000, 3
_FIRST_HINTED_ROUND = 4_500_000
_PATIENT_ROUND = 40_000_000  # From here on, a proof of symmetry may take seconds.
_JOBS_TO_A_ROUND = 50  # at most, so that small jobs bring the rounds forward
# A round's shares of the nodes so far. They shrink once a solve is long, or if hints are in use.
_TRIAL_SHARE, _TRAINING_SHARE = 1 / 8, 1
_LONG_SOLVE, _HINTED_FACTOR = 10_000_000, 1 / 8
_FIRST_TRAINING = 6  # times the first round. Less seldom gives values of any use.
_MOST_TRAINING = 40_000_000
_ROUND_TO_A_SAMPLE = 3000
_TRIAL_MEGABYTES = 2
# What a look at a child, the file's evaluation and the learnt one each cost, in nodes.
_COSTS = 0.12, 0.5, 2.0
_LEAST_SAMPLES = 6
# Hints keep one order, which leads more lines to the same positions than a small sample shows.
_LEAST_GAIN_OVER_HINTS = 0.4
# A sample is far smaller than the solve, over whose further levels a saving of nodes compounds.
_COMPOUNDING = 2
_SLIGHT_HARM = 0.25  # in the logarithm of the nodes
_HOPELESS = 12  # A trial is stopped at this many times the nodes of a sample.
# Past this, the moves at the top of the tree have had too much work to be chosen again.
_LAST_RESTART = 100_000_000

_Trial: TypeAlias = tuple[int, float]
"""Its nodes, and what ordering them cost beside."""


class Tuning:
    def __init__(self, engine: Engine, known: Progress, job: int) -> None:
        self._engine, self._known = engine, known
        first = _FIRST_HINTED_ROUND if "order" in engine.task.hints else _FIRST_ROUND
        self._first = min(first, _JOBS_TO_A_ROUND * job)
        self._next = self._first
        while self._next <= known.tuned_at:
            self._next *= _GROWTH
        self._begin_sampling()

    @property
    def next_round(self) -> float:
        """In the nodes of one thread."""
        return self._next if self._next <= _LAST_ROUND else math.inf

    def _begin_sampling(self) -> None:
        self._sample_nodes = max(self._share(1) // _ROUND_TO_A_SAMPLE, 2)
        begin_sampling(self._engine.team.leader, self._sample_nodes)

    @property
    def _first_training(self) -> int:
        """Patterns learn much from cells, and little from single numbers."""
        layout = self._engine.task.game.layout
        return self._first * (_GROWTH**2 if layout and layout.cells else _GROWTH)

    def _share(self, share: float) -> int:
        nodes = min(self._next, math.sqrt(self._next * _LONG_SOLVE))
        return int(nodes * share * (1 if self._engine.ordering.success else _HINTED_FACTOR))

    def hold_round(self) -> None:
        engine, known, before = self._engine, self._known, self._engine.ordering
        was_merging = engine.image_levels
        if before.success:
            if self._next >= self._first_training:
                self._train()
            after = self._reweighed(before)
        else:
            after = self._beside_hints(before)
        if self._next > self._first and not was_merging:
            levels = large_levels(engine.team.leader, self._sample_nodes)
            engine.image_levels = (
                levels if engine.find_symmetries(self._next >= _PATIENT_ROUND) else 0
            )
        engine.set_ordering(before if engine.team.must_stop else after)
        has_changed = after != before or after.learnt.weight or engine.image_levels != was_merging
        if has_changed and self._next <= _LAST_RESTART:
            known.questions.clear()
        known.tuned_at, self._next = self._next, self._next * _GROWTH
        self._begin_sampling()

    def _train(self) -> None:
        """Values that are not in use get a little more, in case that makes them useful."""
        engine = self._engine
        share = _TRAINING_SHARE if engine.ordering.learnt.weight else _TRAINING_SHARE / 24
        nodes = _FIRST_TRAINING * self._first if engine.learnt is None else self._share(share)
        if engine.task.game.backend == "native" and not engine.task.evaluator.is_plugin:
            with suppress(PlyforgeError, ValueError):  # The solve can do without.
                engine.train(min(nodes, _MOST_TRAINING), seed=self._next)

    def _beside_hints(self, own: Ordering) -> Ordering:
        trials = self._trials({own, *BESIDE_HINTS})
        gains = {rival: _gain(trials[own], trials[rival], _cost) for rival in BESIDE_HINTS}
        best = max(gains, key=lambda rival: gains[rival].mean)
        return best if gains[best].mean - gains[best].error > _LEAST_GAIN_OVER_HINTS else own

    def _reweighed(self, own: Ordering) -> Ordering:
        """Tries each term against its absence, with the others as they are."""
        engine = self._engine
        has_judge = engine.judge and not own.learnt.weight
        known = {"mobility": True, "evaluation": has_judge, "learnt": engine.learnt_judge}
        pairs = {
            name: (_with(own, name, Term()), _with(own, name, usual))
            for name, usual in USUAL.items()
            if known[name]
        }
        trials = self._trials(set(chain(*pairs.values())))
        for name, (without, beside) in pairs.items():
            term = _judged(getattr(own, name), USUAL[name], trials[without], trials[beside])
            own = _with(own, name, term)
        return own

    def _trials(self, orderings: set[Ordering]) -> dict[Ordering, list[_Trial]]:
        """Each searches the same samples, for as long as the round's share lasts."""
        engine, team = self._engine, self._engine.team
        trials: dict[Ordering, list[_Trial]] = {one: [] for one in sorted(orderings, key=repr)}
        table = TranspositionTable(engine.task.cursor(), _TRIAL_MEGABYTES, 1)
        until, most = team.nodes + self._share(_TRIAL_SHARE), _HOPELESS * self._sample_nodes
        for sample in samples(team.leader):
            if team.nodes >= until or team.must_stop:
                break
            for ordering, results in trials.items():
                began = team.nodes
                engine.set_ordering(ordering)
                calls = team.alone(partial(_try, sample, table), most) or ()
                extra = sum(count * cost for count, cost in zip(calls, _COSTS, strict=True))
                results.append((1 + team.nodes - began, extra))
        return trials


def _try(sample: tuple[bytes, int, int], table: TranspositionTable, s: Solver) -> tuple[int, ...]:
    return try_sample(s, sample, table)


def _with(ordering: Ordering, name: str, term: Any) -> Ordering:
    """Learnt values replace the file's evaluation, which would only blur them."""
    changed = attrs.evolve(ordering, **{name: term})
    return attrs.evolve(changed, evaluation=Term()) if changed.learnt.weight else changed


def _nodes(trial: _Trial) -> float:
    return trial[0]


def _cost(trial: _Trial) -> float:
    return sum(trial)


def _compounded_cost(trial: _Trial) -> float:
    return _cost(trial) * math.pow(_nodes(trial), _COMPOUNDING)


@attrs.frozen
class _Gain:
    """The logarithm of a ratio, and its standard error."""

    mean: float
    error: float


def _judged(term: Term, usual: Term, without: list[_Trial], beside: list[_Trial]) -> Term:
    """Samples are few, and a missed term costs more than a needless one, so doubt favours it."""
    nodes, worth = (_gain(without, beside, by) for by in (_nodes, _compounded_cost))
    if math.isinf(nodes.error):
        return term
    if worth.mean > -worth.error:
        return usual
    if nodes.mean > -nodes.error:
        return Term(usual.weight, HIGH_UP)
    # Small samples say little of the top of the tree, where a term that was in use may do better.
    is_spared = term.weight and nodes.mean > -_SLIGHT_HARM
    return Term(term.weight, FAR_UP) if is_spared else Term()


def _gain(old: list[_Trial], new: list[_Trial], by: Callable[[_Trial], float]) -> _Gain:
    logs = [math.log(by(a) / by(b)) for a, b in zip(old, new, strict=True)]
    if len(logs) < _LEAST_SAMPLES:
        return _Gain(0, math.inf)
    mean = sum(logs) / len(logs)
    variance = sum((log - mean) ** 2 for log in logs) / (len(logs) - 1)
    return _Gain(mean, math.sqrt(variance / len(logs)))
