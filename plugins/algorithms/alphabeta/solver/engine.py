"""One machine's part in a solve: a table, and the threads that run a job with it."""

from __future__ import annotations

import hashlib
import random
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeAlias

from plyforge import Evaluator, State, Task
from plyforge.plugins.algorithms.alphabeta.common.team import Team, kept_table
from plyforge.plugins.algorithms.alphabeta.solver.core import (
    Solver,
    TranspositionTable,
    absorb,
    ask,
    costly_entries,
    key_at,
    record,
    set_ordering,
    set_scores,
    set_sums,
    set_symmetries,
    set_windows,
    unfinished_levels,
)
from plyforge.plugins.algorithms.alphabeta.solver.jobs import Job, Level, Outcome, Path, Question
from plyforge.plugins.algorithms.alphabeta.solver.ordering import (
    Ordering,
    file_evaluation,
    first_ordering,
)
from plyforge.plugins.algorithms.alphabeta.solver.scores import (
    Score,
    Sum,
    bounding_sums,
    scores_to_leave_out,
)
from plyforge.plugins.algorithms.alphabeta.solver.windows import windows_of
from plyforge.plugins.algorithms.policy import EndgameTable

if TYPE_CHECKING:
    from plyforge.plugins.learning import Guide

Packed: TypeAlias = tuple[float, bytes]
Advice: TypeAlias = tuple[Ordering, Packed | None, int]

# A level that has had less than this share of a job's nodes is not worth a job of its own.
_SPLIT_SHARE = 8
_SIGNED_GAMES, _SIGNED_MOVES = 4, 60
# Raise this when an entry's bytes change their meaning.
_ENTRY_VERSION = 2
# The proof about scores waits until a solve may reach this share of a job's nodes, and the slower
# one about what is left to win until it has spent half a job.
_SCORES_SHARE = 16


def _guide(root: State, packed: Packed | None) -> Guide:
    """Only a solve that lasts pays for this import."""
    from plyforge.plugins.learning import Guide

    return Guide(root, packed)


def _solver(
    task: Task, table: TranspositionTable, levels: dict[int, int], endgames: EndgameTable | None
) -> Solver:
    solver = Solver(task, table, min(levels), list(levels.values()), endgames)
    set_windows(solver, windows_of(task.game))
    return solver


class Engine:
    def __init__(
        self, task: Task, levels: dict[int, int], megabytes: float, endgames: EndgameTable | None
    ) -> None:
        self.task, self.levels, self.megabytes, self.endgames = task, levels, megabytes, endgames
        self.table = kept_table(task, TranspositionTable, "grades", megabytes, 1)
        self.ordering, self.judge = first_ordering(task), file_evaluation(task)
        self.learnt: Guide | None = None
        self.image_levels = 0
        """On so many levels, keys merge positions under the symmetries that were not declared."""
        self._symmetries: Sequence[Sequence[tuple[int, int]]] = ()
        self._proofs_tried: set[bool] = set()
        self.scores: list[Score] | None = None
        """Those that keys leave out; None until they are looked for."""
        self._sums: list[Sum] | None = None
        self._levels_of: dict[Solver, int] = {}
        # The team must not refer to the engine, or the table would wait for the cycle collector.
        hire = partial(_solver, task, self.table, levels, endgames)
        self.team = Team(task, self.table, hire, task.threads if megabytes else 1)
        self.set_ordering(self.ordering)

    def set_ordering(self, ordering: Ordering) -> None:
        """The other threads take it up with their next job."""
        self.ordering = ordering
        self._order(self.team.leader)

    def _order(self, solver: Solver) -> Solver:
        set_ordering(solver, self.ordering, self.judge, self.learnt_judge)
        set_scores(solver, self.scores or [])
        set_sums(solver, self._sums or [])
        if self._levels_of.get(solver, 0) != self.image_levels:
            set_symmetries(solver, self._symmetries, self.image_levels)
            self._levels_of[solver] = self.image_levels
        return solver

    @property
    def learnt_judge(self) -> Evaluator | None:
        given = self.task.evaluator
        return given if given.is_plugin else self.learnt.evaluator if self.learnt else None

    def find_symmetries(self, patient: bool) -> bool:
        """Each proof is tried once."""
        if not (self._symmetries or patient in self._proofs_tried):
            self._proofs_tried.add(patient)
            state = self.task.state
            self._symmetries = state.game.undeclared_symmetries(state, patient=patient)
        return bool(self._symmetries)

    def train(self, nodes: int, seed: int) -> None:
        self.learnt = self.learnt or _guide(self.task.state, None)
        self.learnt.train(nodes, seed, self.task.stop)

    @property
    def advice(self) -> Advice:
        """What tuning has chosen, for a checkpoint or another machine."""
        return self.ordering, self.learnt.packed() if self.learnt else None, self.image_levels

    def take_advice(self, ordering: Ordering, packed: Packed | None, image_levels: int) -> None:
        self.image_levels = image_levels if image_levels and self.find_symmetries(True) else 0
        self.learnt = None if packed is None else _guide(self.task.state, packed)
        self.set_ordering(ordering)

    @property
    def _has_lasting_keys(self) -> bool:
        """The interpreter numbers positions as it meets them, so its keys are its own."""
        return self.task.game.backend == "native"

    def entries(self, least_nodes: int) -> bytes:
        """The table's, for a checkpoint or another machine."""
        return costly_entries(self.table, least_nodes) if self._has_lasting_keys else b""

    def absorb(self, entries: bytes) -> None:
        if self._has_lasting_keys:
            absorb(self.table, entries)

    @cached_property
    def signature(self) -> str:
        """Two engines with the same one can read each other's entries and move codes.

        Both depend on the compiler, so those of a few fixed games are signed as well.
        """
        from importlib.metadata import version

        game, choose = self.task.game, random.Random(0).choice
        made_by = _ENTRY_VERSION, version("plyforge"), game.backend, game.recipe.fingerprint
        signed = hashlib.sha256(repr((made_by, self.levels)).encode())
        for _ in range(_SIGNED_GAMES):
            state = self.task.state
            path: Path = ()
            while not state.over and len(path) < _SIGNED_MOVES:
                key = key_at(self.team.leader, path) if self._has_lasting_keys else b""
                signed.update(repr(state.codes).encode() + key)
                path += (choose(state.codes),)
                state = state.after(path[-1])
        return signed.hexdigest()

    def run(self, path: Path, need: int, names_move: bool, nodes: int, size: int) -> Outcome:
        """Spends at most `nodes` on one job, of a solve whose jobs have this size."""
        team, began = self.team, self.team.nodes
        if self.scores is None and began + nodes >= size // _SCORES_SHARE:
            self.scores = scores_to_leave_out(self.task.game, self.levels)
        if self._sums is None and began >= size // 2:
            self._sums = bounding_sums(self.task.game)
        answer = team.run(lambda solver: ask(self._order(solver), path, need, names_move), nodes)
        least = size // (_SPLIT_SHARE * len(team.members))
        halted = [] if answer else unfinished_levels(team.leader, least)
        return Outcome(answer, [Level(*level) for level in halted], team.nodes - began)

    def work_on(self, question: Question, size: int, until: int) -> list[Job]:
        """Runs the next job, and returns those that it answers."""
        job = question.first_job()
        nodes = min(size * job.stretch, until - self.team.nodes)
        outcome = self.run(job.path, job.need, job.parent is None, nodes, size)
        if (
            outcome.answer is None
            and not outcome.levels
            and outcome.nodes < size * job.stretch // 2
        ):
            return []  # Something else than its allowance cut it short.
        return self.take(job, outcome)

    def take(self, job: Job, outcome: Outcome) -> list[Job]:
        answered = job.take(outcome)
        for whole in answered:
            if whole.was_split and whole.bound is not None:
                move = whole.move if whole.succeeded else None
                record(self.team.leader, whole.path, whole.need, whole.bound, move, whole.nodes)
        return answered
