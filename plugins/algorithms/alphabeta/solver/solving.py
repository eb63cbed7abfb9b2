"""Solving by yes-or-no questions, each of which narrows the range of the root's grade."""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import ExitStack, closing
from typing import Any

from plyforge import GAME_LENGTH, NumericDomain, Result, Task
from plyforge.plugins.algorithms.alphabeta.common.team import UNLIMITED
from plyforge.plugins.algorithms.alphabeta.plan import Plan
from plyforge.plugins.algorithms.alphabeta.solver.checkpoint import Checkpoint
from plyforge.plugins.algorithms.alphabeta.solver.cluster import Cluster
from plyforge.plugins.algorithms.alphabeta.solver.core import (
    GRADES_TO_A_PAYOFF,
    bounds_at,
    grade_of,
    key_at,
    mate_distance,
    seat_at,
)
from plyforge.plugins.algorithms.alphabeta.solver.engine import Engine
from plyforge.plugins.algorithms.alphabeta.solver.jobs import Job, Path, Progress, Question
from plyforge.plugins.algorithms.alphabeta.solver.tuning import Tuning

# A search to the end can wander for ever past a win in three. So it runs in growing slices,
# and before each a share of the nodes goes to looking for a quick end, one move further each time.
_FIRST_SLICE = 60_000
_SLICE_GROWTH = 4
_QUICK_SHARE = 24
_MOST_QUICK_NODES = 20_000_000
# A question that takes this share of all the nodes so far lies near the value.
_NEAR_SHARE = 8
# Once the value is known, this much more goes to a quicker win, and again to the line.
_POLISH_NODES = 20_000
_POLISH_SHARE = 32
# With nothing new to say, a solve reports each time that its nodes have grown by this factor.
_REPORT_GROWTH = 1.5


def _payoff(grade: int) -> int:
    return (grade + GRADES_TO_A_PAYOFF // 2) // GRADES_TO_A_PAYOFF


def _at_least(payoff: int) -> int:
    """A grade below all of this payoff's, and above all of the one before."""
    return payoff * GRADES_TO_A_PAYOFF - GRADES_TO_A_PAYOFF // 2


class Solving:
    def __init__(self, task: Task, plan: Plan, levels: dict[int, int]) -> None:
        self._task = task
        self._maximising = task.state.seat == 0
        self._least, self._most = min(levels.values()), max(levels.values())
        self._wins_by_moving = task.game.properties.last_mover_never_loses
        self._plan, self._engine = plan, Engine(task, levels, plan.megabytes, plan.endgames)
        self.team = self._engine.team
        self._known = Progress(
            lower=self._possible(grade_of(self._least, 1), 1),
            upper=self._possible(grade_of(self._most, 1), -1),
            move=task.state.codes[0],
        )
        self._checkpoint: Checkpoint | None = None
        self._cluster: Cluster | None = None
        self._reported: object = None
        self._next_report = 0.0

    def run(self) -> Result | None:
        """None if some line never ends, which calls for a search that has a horizon."""
        plan = self._plan
        if plan.checkpoint is not None:
            self._checkpoint = Checkpoint(plan.checkpoint, self._engine)
            self._known = self._checkpoint.load() or self._known
        self._tuning = Tuning(self._engine, self._known, plan.job)
        with ExitStack() as stack:
            if plan.scheduler is not None:
                cluster = Cluster(plan.scheduler, self._engine, plan.job)
                self._cluster = stack.enter_context(closing(cluster))
            if self._checkpoint:
                stack.callback(self._checkpoint.save, self._known)
            result = self._solve()
        return self._checkpoint.noted(result) if result and self._checkpoint else result

    def _solve(self) -> Result | None:
        task, team = self._task, self.team
        self._find_payoff()
        if team.endless and not self._has_payoff:
            return None
        if self._has_payoff:
            self._find_distance(UNLIMITED if task.distance else self._polish)
        best = self._best_moves() if task.all_best else None
        if team.endless and (task.all_best or task.distance):
            return None
        pv = task.state.line(self._line())
        plies = None
        if task.distance and self._known.lower == self._known.upper:
            mate_score = self._known.lower - _payoff(self._known.lower) * GRADES_TO_A_PAYOFF
            ended = mate_score or task.state.play_all(pv).over
            if ended:
                plies = mate_distance(mate_score) if mate_score else len(pv)
        is_endless_draw = self._known.lower == self._known.upper == 0 and not team.must_stop
        is_complete = (best is not None or not task.all_best) and (
            plies is not None or is_endless_draw or not task.distance
        )
        best = best or pv[:1] if task.all_best else None
        return self._result(pv, self._has_payoff and is_complete, best_moves=best, plies=plies)

    def _result(self, pv: tuple[str, ...], exact: bool, **rest: Any) -> Result:
        low, high = self._lifted(_payoff(self._known.lower), _payoff(self._known.upper))
        return Result(
            value=self._value(),
            low=low,
            high=high,
            move=pv[0],
            pv=pv,
            depth=self.team.deepest,
            nodes=self.team.nodes,
            leaves=self.team.leaves,
            exact=exact,
            details={} if exact or low is None else {"first_moves": self._first_moves()},
            **rest,
        )

    def _first_moves(self) -> list[Any]:
        """What is proved of each move, with the mover's best prospects first."""
        state = self._task.state
        # Thousands of moves may share a few bounds, which are then written once each.
        sharing = defaultdict(list)
        for code, text in zip(state.codes, state.moves, strict=True):
            sharing[self._payoffs_after(code)].append(text)
        rows = []
        for bounds in sorted(sharing, key=self._prospect):
            low, high = map(self._task.domain.to_json, self._lifted(*bounds))
            rows += [{"move": text, "low": low, "high": high} for text in sharing[bounds]]
        return rows

    def _prospect(self, bounds: tuple[int, int]) -> tuple[int, int]:
        low, high = bounds
        return (-low, -high) if self._maximising else (high, low)

    def _payoffs_after(self, code: int) -> tuple[int, int]:
        """Bounds on a first move's payoff: from the table, and from what the root's imply."""
        known = self._known
        low, high = bounds_at(self.team.leader, (code,))
        is_proved = code == known.move and known.move_is_proved
        if (is_proved or not self._maximising) and known.lower > low:
            low = known.lower
        if (is_proved or self._maximising) and known.upper < high:
            high = known.upper
        return self._narrow_move(code, _payoff(low), _payoff(high))

    def _narrow_move(self, code: int, low: int, high: int) -> tuple[int, int]:
        first_moves = self._known.first_moves
        if old := first_moves.get(code):
            low, high = max(low, old[0]), min(high, old[1])
        first_moves[code] = bounds = low, high
        return bounds

    def _ask(self, path: Path, need: int, until: int, here: bool = False) -> tuple[int, int] | None:
        """A bound on one side of `need` or the other, and a move; None if the nodes ran out.

        Asked again, it goes on from where it stopped. With `here`, it uses no cluster.
        """
        team, questions = self.team, self._known.questions
        while team.nodes < until and not team.must_stop:
            question = questions.setdefault((path, need), Question(Job(path, need)))
            for job in self._work_on(question, until, None if here else self._cluster):
                if len(job.path) == 1 and job.bound is not None:
                    is_lower, payoff = job.bound >= job.need, _payoff(job.bound)
                    bounds = (payoff, self._most) if is_lower else (self._least, payoff)
                    self._narrow_move(job.path[0], *bounds)
            if question.answer is not None:
                return questions.pop((path, need)).answer
            self._between_jobs()
        return None

    def _work_on(self, question: Question, until: int, cluster: Cluster | None) -> list[Job]:
        known, began = self._known, self.team.nodes
        threads = cluster.threads if cluster else len(self.team.members)
        if cluster:
            finished = cluster.work_on(question)
        else:
            to_the_round = max(self._next_round - known.thread_nodes, 1) * threads
            until = int(min(until, began + to_the_round))
            finished = self._engine.work_on(question, self._plan.job, until)
        known.thread_nodes += math.ceil((self.team.nodes - began) / threads)
        return finished

    def _between_jobs(self) -> None:
        state, known = self._task.state, self._known
        if known.thread_nodes >= self._next_round and not self.team.must_stop:
            self._tuning.hold_round()
        if self.team.nodes >= self._plan.job and not self.team.must_stop:
            proved = _payoff(known.lower), _payoff(known.upper), dict(known.first_moves)
            if proved != self._reported or self.team.nodes >= self._next_report:
                self._task.report(self._result(state.line([known.move]), exact=False))
                self._reported = *proved[:2], dict(known.first_moves)
                self._next_report = _REPORT_GROWTH * self.team.nodes
        if self._checkpoint and self._checkpoint.is_due:
            self._checkpoint.save(known)

    @property
    def _next_round(self) -> float:
        """Tuning cannot repay itself once only the polish is left."""
        is_nearly_done = self._has_payoff and not (self._task.all_best or self._task.distance)
        return math.inf if is_nearly_done else self._tuning.next_round

    @property
    def _has_payoff(self) -> bool:
        return _payoff(self._known.lower) == _payoff(self._known.upper)

    @property
    def _polish(self) -> int:
        return max(_POLISH_NODES, self.team.nodes // _POLISH_SHARE)

    def _value(self) -> Any:
        """What is proved; or else the horizon's guess, brought within the proved bounds."""
        domain = self._task.domain
        lower, upper = (self._score(_payoff(end)) for end in (self._known.lower, self._known.upper))
        if lower == upper:
            return domain.lift(lower)
        guess = domain.estimate(self._task.evaluator.exact(self._task.state) if domain.exact else 0)
        return domain.join(domain.lift(lower), domain.meet(domain.lift(upper), guess))

    def _lifted(self, low: int, high: int) -> tuple[float | None, float | None]:
        domain = self._task.domain
        if not isinstance(domain, NumericDomain):
            return None, None
        return domain.lift(self._score(low)), domain.lift(self._score(high))

    def _score(self, payoff: int) -> float:
        """A plugin's evaluation may score every win alike, and the levels are then signs."""
        return payoff * (self._task.evaluator.evaluation.win or 1)

    def _possible(self, grade: int, way: int) -> int:
        """This grade or the next, if a win comes only on the winner's own move."""
        payoff = _payoff(grade)
        if not (payoff and self._wins_by_moving):
            return grade
        ends_on_my_move = mate_distance(grade - payoff * GRADES_TO_A_PAYOFF) % 2 == 1
        return grade if ends_on_my_move == ((payoff > 0) == self._maximising) else grade + way

    def _narrow(self, need: int, until: int, here: bool = False) -> bool:
        """Asks whether the grade is at least this. False if the nodes ran out first."""
        # Of two questions that mean the same, the one with the shorter lines is far cheaper.
        if need != _at_least(_payoff(need)):
            need = self._possible(need, 1) if need > 0 else self._possible(need - 1, -1) + 1
        answer = self._ask((), need, until, here)
        if answer is None:
            return False
        bound, move = answer
        if bound >= need:
            self._known.lower = self._possible(bound, 1)
        else:
            self._known.upper = self._possible(bound, -1)
        succeeded = (bound >= need) == self._maximising
        if succeeded or not self._known.move_is_proved:
            self._known.move, self._known.move_is_proved = move, succeeded
        self._known.drop_settled_questions()
        return True

    def _find_payoff(self) -> None:
        team, nodes, answered_at = self.team, _FIRST_SLICE, 0
        while not (self._has_payoff or team.must_stop):
            # A cluster waits while this machine looks.
            share = _QUICK_SHARE * (self._cluster.threads if self._cluster else 1)
            self._look_for_quick_end(team.nodes + min(nodes // share, _MOST_QUICK_NODES))
            until = team.nodes + nodes
            while not (self._has_payoff or team.must_stop):
                if not self._narrow(_at_least(self._next_payoff()), until):
                    break
                is_near = team.nodes - answered_at > max(_FIRST_SLICE, team.nodes // _NEAR_SHARE)
                self._known.stride = 1 if is_near else 2 * self._known.stride
                answered_at = team.nodes
            nodes *= _SLICE_GROWTH

    def _next_payoff(self) -> int:
        """Out from a draw, in strides that grow while answers are cheap; at most by halves."""
        lower, upper = _payoff(self._known.lower), _payoff(self._known.upper)
        middle = (lower + upper + 1) // 2
        if lower <= 0 < upper:
            return 1 if self._maximising or lower == 0 else 0
        if lower < 0 == upper:
            return 0
        return (
            min(middle, lower + self._known.stride)
            if lower > 0
            else max(middle, upper - self._known.stride)
        )

    def _look_for_quick_end(self, until: int) -> None:
        while not self._has_payoff and self._known.quick_plies < GAME_LENGTH:
            plies = self._known.quick_plies
            needs = grade_of(self._most, plies), grade_of(self._least, plies) + 1
            wanted = [self._most > 0, self._least < 0]
            for need in (need for need, want in zip(needs, wanted, strict=True) if want):
                if self._known.lower < need <= self._known.upper and not self._narrow(
                    need, until, here=True
                ):
                    return
            if _payoff(self._known.upper) < max(self._most, 1) and _payoff(self._known.lower) > min(
                self._least, -1
            ):
                return
            self._known.quick_plies += 1 + plies // 16

    def _find_distance(self, nodes: int) -> None:
        until = min(UNLIMITED, self.team.nodes + nodes)
        while self._known.lower < self._known.upper and not self.team.must_stop:
            if not self._narrow((self._known.lower + self._known.upper + 1) // 2, until):
                return

    def _keeping(self, maximising: bool, by_distance: bool) -> int:
        """The question whose answer shows that a move keeps the value for its mover."""
        bound = self._known.lower if maximising else self._known.upper
        plies = mate_distance(bound - _payoff(bound) * GRADES_TO_A_PAYOFF) if bound else 0
        if by_distance and plies <= 2 * GAME_LENGTH:  # A greater one says that none is known.
            return bound + (not maximising)
        return _at_least(_payoff(self._known.lower) + (not maximising))

    def _best_moves(self) -> tuple[str, ...] | None:
        if not self._has_payoff:
            return None
        state, need, best = self._task.state, self._keeping(self._maximising, False), []
        for code, text in zip(state.codes, state.moves, strict=True):
            keeps_value = code == self._known.move or self._keeps_value(code, need)
            if keeps_value is None:
                return None
            if keeps_value:
                best.append(text)
        return tuple(best)

    def _keeps_value(self, code: int, need: int) -> bool | None:
        low, high = self._payoffs_after(code)
        if need < _at_least(low + 1) or need > _at_least(high):
            return (need < _at_least(low + 1)) == self._maximising
        answer = self._ask((code,), need, UNLIMITED)
        return None if answer is None else (answer[0] >= need) == self._maximising

    def _line(self) -> Path:
        team = self.team
        line: Path = (self._known.move,)
        until = UNLIMITED if self._task.distance else team.nodes + self._polish
        seen = set()  # An endgame table proves draws that never end.
        while self._has_payoff and (seat := seat_at(team.leader, line)) is not None:
            if (key := key_at(team.leader, line)) in seen:
                break
            seen.add(key)
            answer = self._ask(line, self._keeping(seat == 0, True), until)
            if answer is None:
                break
            line += (answer[1],)
        return line
