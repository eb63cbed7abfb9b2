"""Passes of growing depth, and what they say about the root."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import attrs

from plyforge import GAME_LENGTH, Domain, Result, Task
from plyforge.plugins.algorithms.alphabeta.core import Search, plies_of
from plyforge.plugins.algorithms.alphabeta.plan import Plan
from plyforge.plugins.algorithms.alphabeta.recorder import Recorder
from plyforge.plugins.algorithms.alphabeta.team import Team, kept_experiences, kept_table
from plyforge.plugins.algorithms.alphabeta.values import Values, is_duel

_LOWER, _UPPER, _BOTH = 1, 2, 3
# Solving looks this far for a quick end, before it goes straight to the end of a finite game.
_SHALLOW_NODES = 20_000
_STRIDE_DEPTH = 32
_ASPIRING_DEPTH = 5
# Two means that are equal may round this far apart.
_ROUNDING = 1e-12
_ENDLESS = f"Some lines run past the limit of {GAME_LENGTH:,} moves, so the search stopped."


@attrs.frozen
class Finding:
    value: Any
    haste: int
    sure: int
    """Which of the value's bounds hold whatever lies past the horizon."""
    line: tuple[int, ...]
    best: tuple[int, ...] | None = None
    best_are_sure: bool = True


class Deepening:
    def __init__(self, task: Task, plan: Plan, values: Values, spent: int = 0) -> None:
        self._task, self._plan, self._values = task, plan, values
        state, known = task.state, task.game.properties
        self._joins = (state.seat == values.hero) == (values.hero == 0)
        self._is_total = values.numeric or task.domain.total
        self._history: list[Finding] = []
        self._notes: list[str] = []
        self._promising: tuple[int, ...] = ()
        """The line that last beat its window's near end, in a pass that may not be over."""
        self._has_seen_a_win = False
        self._recorder = Recorder(task.trace, state, values, plan) if task.trace else None
        words = values.payload_words + known.uses_history
        table = kept_table(task, (values, plan.any_depth), plan.megabytes, words)
        together = values.allow_threads and plan.megabytes and task.trace is None
        if task.threads > 1 and not together:
            self._notes.append("This search runs on one thread.")
        experiences = kept_experiences(task) if plan.guesses else iter(())
        self._team = Team(
            task,
            table,
            lambda: Search(task, table, values, plan, self._recorder, next(experiences, None)),
            task.threads if together else 1,
            spent,
        )

    def run(self) -> Result:
        result = None
        for depth in self._depths():
            if self._recorder:
                self._recorder.restart()
            finding = self._pass(depth)
            if finding is None:
                if self._recorder:
                    self._recorder.abandon()
                result = result and self._with_newer_line(result)
                break
            if self._recorder:
                self._recorder.conclude(finding.value)
            self._history.append(finding)
            result = self._result(finding, depth)
            self._task.report(result)
            if self._may_stop(finding) and self._is_settled(finding, depth):
                break
        result = result or self._unfinished()
        at_limit = result.depth >= GAME_LENGTH and not result.exact
        if self._team.endless or (at_limit and self._task.budget.depth is None):
            self._notes.append(_ENDLESS)
        return attrs.evolve(
            result, nodes=self._team.nodes, leaves=self._team.leaves, notes=tuple(self._notes)
        )

    def _depths(self) -> Iterator[int | None]:
        """None is a pass to the end."""
        task, known, team = self._task, self._task.game.properties, self._team
        last = task.budget.depth
        if known.is_tree or last == 0 or (self._plan.plain and (last or task.solving)):
            yield last
            return
        depth, stride, cost = 0, 1, 0
        while depth < (last or GAME_LENGTH):
            if self._plan.any_depth and not known.can_cycle and team.nodes > _SHALLOW_NODES:
                yield None
                return
            depth, began = min(depth + stride, last or GAME_LENGTH), team.nodes
            yield depth
            # Where passes hardly grow, as in a long game with few positions, take longer strides.
            is_flat = depth >= _STRIDE_DEPTH and team.nodes - began < 3 * cost
            stride, cost = min(2 * stride, depth // 4) if is_flat else 1, team.nodes - began

    def _pass(self, depth: int | None) -> Finding | None:
        task = self._task
        if task.state.seat is None or depth == 0:
            return self._search(depth)
        if task.all_best or not (self._is_total or self._plan.plain):
            return self._each_move(depth)
        finding = self._aspire(depth)
        if finding and not self._is_total and finding.line[0] != task.state.codes[0]:
            return self._with_unbeaten_move(finding, depth)
        return finding

    def _search(
        self,
        depth: int | None,
        window: tuple[float, float] | None = None,
        through: int | None = None,
    ) -> Finding | None:
        first = None if self._plan.plain else next(iter(self._promising), self._last_move)
        racing = self._has_seen_a_win
        found = self._team.run(lambda search: search.run(depth, window, through, first, racing))
        self._has_seen_a_win |= bool(found and found[1])
        if self._plan.loose and self._values.numeric and through is None:
            if found and (window is None or window[0] <= found[0] <= window[1]):
                self._promising = ()
            elif self._team.leader.root_improved:
                self._promising = self._team.leader.line
        return found and Finding(*found)

    def _with_newer_line(self, result: Result) -> Result:
        pv = self._task.state.line(self._promising)
        if pv[:1] in ((), result.pv[:1]) or result.exact or self._recorder:
            return result
        return attrs.evolve(result, move=pv[0], pv=pv)

    @property
    def _last_move(self) -> int | None:
        return self._history[-1].line[0] if self._history and self._history[-1].line else None

    def _aspire(self, depth: int | None) -> Finding | None:
        """Tries a window round the last values first, and widens it for as long as it misses."""
        if (
            not self._values.numeric
            or self._plan.plain
            or self._recorder
            or self._task.game.properties.chance
            or len(self._history) < _ASPIRING_DEPTH - 1
        ):
            return self._search(depth)
        # Values swing with who moves last, so the pass before last is the better guess.
        oldest, older, guess, latest = (finding.value for finding in self._history[-4:])
        width = max(abs(guess - oldest), abs(latest - older))
        low, high = guess - width, guess + width
        while 0 < width < math.inf:
            finding = self._search(depth, (low, high))
            if finding is None or low <= finding.value <= high:
                return finding
            width *= 4
            low, high = min(low, finding.value - width), max(high, finding.value + width)
        return self._search(depth)

    def _each_move(self, depth: int | None) -> Finding | None:
        """Values every move that could be among the best. A narrower window would hide ties."""
        task, values = self._task, self._values
        codes = task.state.codes
        if not self._plan.plain:
            codes = tuple(sorted(codes, key=lambda code: code != self._last_move))
        found: list[Finding] = []
        best, ideal = None, task.domain.top if self._joins else task.domain.bottom
        for code in codes:
            window = None
            if best is not None and math.isfinite(best):
                slack = self._slack(best)
                window = (best - slack, math.inf) if self._joins else (-math.inf, best + slack)
            self._team.leader.nodes -= bool(found)  # The root counts once.
            finding = self._search(depth, window, code)
            if finding is None:
                return None
            found.append(attrs.evolve(finding, line=finding.line or (code,)))
            if values.numeric:
                best = values.combine(
                    self._joins, [finding.value, finding.value if best is None else best]
                )
            if not task.all_best and finding.value == ideal:
                break
        best = values.combine(self._joins, [finding.value for finding in found])
        return self._together(found, best, complete=len(found) == len(codes))

    def _together(self, found: list[Finding], value: Any, complete: bool) -> Finding | None:
        own = _LOWER if self._joins else _UPPER
        other = _BOTH - own
        unbeaten = self._unbeaten(list(dict.fromkeys(finding.value for finding in found)), value)
        if unbeaten is None:
            return None
        best = [finding for finding in found if finding.value in unbeaten]
        attaining = [finding for finding in best if finding.value == value] or best
        chosen = max(attaining, key=lambda f: f.haste if self._joins else -f.haste)
        secured = [finding.value for finding in found if self._sure(finding) & own]
        sure = own if secured and self._values.combine(self._joins, secured) == value else 0
        if self._values.numeric:
            sure = chosen.sure & own
        if complete and all(finding.sure & other for finding in found):
            sure |= other
        settled = not self._task.all_best or all(
            self._sure(f) == _BOTH if f.value in unbeaten else self._sure(f) & other for f in found
        )
        codes = tuple(sorted(finding.line[0] for finding in best))
        return Finding(value, chosen.haste, sure, chosen.line, codes, settled)

    def _unbeaten(self, values: list[Any], overall: Any) -> set[Any] | None:
        """The values that no other beats, or the first such unless all are wanted."""
        if overall in values:
            return {value for value in values if not self._beats(overall, value)}
        front = values[:1]
        for value in values[1:]:
            if self._task.stop and self._task.all_best:
                return None
            rest = [old for old in front if not self._beats(value, old)]
            if len(rest) < len(front) or (
                self._task.all_best and not any(self._beats(old, value) for old in front)
            ):
                front = [*rest, value]
        return set(front)

    def _with_unbeaten_move(self, finding: Finding, depth: int | None) -> Finding:
        """In a partial order, one pass finds the value, but not a move that no other beats."""
        quiet = attrs.evolve(self._task, trace=None, all_best=True, report=lambda _result: None)
        again = Deepening(quiet, self._plan, self._values, self._team.nodes)
        chosen = again._each_move(depth)
        further = again._team.nodes - self._team.nodes
        self._notes = [f"Finding a move that no other beats took {further:,} further nodes."]
        return finding if chosen is None else attrs.evolve(finding, line=chosen.line)

    def _slack(self, value: float) -> float:
        if not self._task.game.properties.chance:
            return 0
        # Scores may cancel to nearly 0, but a domain's own values may be tiny and still differ.
        return _ROUNDING * max(abs(value), 1e-3 * self._values.lifts_as_they_are)

    def _beats(self, a: Any, b: Any) -> bool:
        better, worse = (a, b) if self._joins else (b, a)
        if self._values.numeric:
            return bool(better > worse and not better - worse <= self._slack(a) < math.inf)
        return self._values.leq(worse, better) and not self._values.leq(better, worse)

    def _sure(self, finding: Finding) -> int:
        """With the bounds that hold because no game can end better, or worse."""
        if finding.sure == _BOTH:
            return _BOTH
        if not self._values.numeric and self._task.domain.is_settled(finding.value):
            return _BOTH
        (least, most), leq = self._values.extremes, self._values.leq
        return finding.sure | _LOWER * leq(finding.value, least) | _UPPER * leq(most, finding.value)

    def _may_stop(self, finding: Finding) -> bool:
        """A domain may rate a guess above any win, and a depth that was asked for would show it."""
        task = self._task
        return finding.best_are_sure and (
            finding.sure == _BOTH
            or task.budget.depth is None
            or self._values.lifts_as_they_are
            or type(task.domain).is_settled is not Domain.is_settled
        )

    def _is_settled(self, finding: Finding, depth: int | None) -> bool:
        """The value is proved, and no quicker win can be hiding past the horizon."""
        if finding.sure == _BOTH or self._sure(finding) != _BOTH:
            return finding.sure == _BOTH
        if not finding.haste or depth is None:
            return True
        # A pass that guesses may have skipped a quicker win before it knew of any.
        if self._plan.guesses and all(old.haste != finding.haste for old in self._history[:-1]):
            return False
        return plies_of(finding.haste) <= depth

    def _result(self, finding: Finding, depth: int | None) -> Result:
        task, state = self._task, self._task.state
        line = finding.line if state.seat is None else finding.line or state.codes[:1]
        pv = state.line(line)
        exact = self._sure(finding) == _BOTH and (is_duel(task) or state.over)
        best = () if state.seat is None else finding.best or state.codes
        texts = dict(zip(state.codes, state.moves, strict=True)) if task.all_best else {}
        plies = None
        if task.distance and exact and self._is_settled(finding, depth):
            drawn_in = len(pv) if state.play_all(pv).over else None
            plies = plies_of(finding.haste) if finding.haste else drawn_in
        value = finding.value
        if self._values.levels is not None:
            value = task.domain.lift(int(value)) if exact else task.domain.estimate(int(value))
        return Result(
            value=value,
            move=pv[0] if pv else None,
            pv=pv,
            depth=self._team.deepest if depth is None else depth,
            nodes=self._team.nodes,
            leaves=self._team.leaves,
            exact=exact,
            best_moves=tuple(texts[code] for code in best) if task.all_best else None,
            plies=plies,
        )

    def _unfinished(self) -> Result:
        """No pass ended: the position's own score, and the best move so far."""
        task, state = self._task, self._task.state
        pv = () if state.seat is None else state.line((self._team.leader.line or state.codes)[:1])
        value = None
        if state.over or not task.game.properties.is_tree:
            lift = task.domain.lift if state.over else task.domain.estimate
            value = lift(task.evaluator(state))
        return Result(
            value=value,
            move=pv[0] if pv else None,
            pv=pv,
            exact=state.over,
            best_moves=pv if task.all_best else None,
        )
