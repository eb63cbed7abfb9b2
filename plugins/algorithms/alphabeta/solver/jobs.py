"""A question as a tree of jobs, which can be stored, and shared out among machines.

A job asks the question of one position, within an allowance of nodes. One that runs out is split
where its search stood: each level of that search becomes a job, whose children are the moves that
were left. So the tree is the top of a depth-first search, and holds only work that is still open.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import attrs

Path: TypeAlias = tuple[int, ...]
"""The codes of the moves from the root."""


@attrs.frozen
class Level:
    """One position on the line that a search was following when it was halted."""

    maximising: bool
    best: int | None
    """The best bound for the mover among the moves that have failed; None if none has."""
    move: int
    open_moves: Sequence[int]
    """The one that was being searched comes first."""
    nodes: int


@attrs.frozen
class Outcome:
    """What came of running a job: an answer, or else where to split it."""

    answer: tuple[int, int] | None
    levels: Sequence[Level]
    nodes: int


@attrs.define(eq=False)
class Job:
    path: Path
    need: int
    parent: Job | None = attrs.field(default=None, repr=False)
    children: list[Job] = attrs.field(factory=list)
    """Those that are open, the most promising first. A job that has none is run whole."""
    maximising: bool = True
    best: int | None = None
    move: int = 0
    nodes: int = 0
    bound: int | None = None
    """The answer."""
    stretch: int = 1
    """A factor on its allowance, which grows if that is too small to split it."""
    is_running: bool = False
    was_split: bool = False
    was_tried: bool = False
    """A brief search has shown that it is worth sending to a worker."""

    @property
    def succeeded(self) -> bool:
        """Of a job that was split: the mover met the goal."""
        return self.bound is not None and (self.bound >= self.need) == self.maximising

    @property
    def is_wanted(self) -> bool:
        job: Job | None = self
        while job is not None and job.bound is None:
            job = job.parent
        return job is None

    def take(self, outcome: Outcome) -> list[Job]:
        """Returns the jobs that are now answered, from this one upwards."""
        if not self.is_wanted:
            return []
        if outcome.answer is not None:
            self.nodes += outcome.nodes
            return list(self._close(*outcome.answer))
        if not outcome.levels:
            self.stretch *= 2
        job = self
        for level, below in zip(outcome.levels, [*outcome.levels[1:], None], strict=False):
            job.split(attrs.evolve(level, nodes=level.nodes - (below.nodes if below else 0)))
            job = job.children[0]
        return []

    def split(self, level: Level) -> None:
        self.maximising, self.best, self.move = level.maximising, level.best, level.move
        self.children = [Job((*self.path, move), self.need, self) for move in level.open_moves]
        self.nodes, self.was_split = level.nodes, True

    def _close(self, bound: int, move: int) -> Iterator[Job]:
        job = self
        while True:
            job.bound, job.move, job.children = bound, move, []
            yield job
            if (parent := job.parent) is None:
                return
            parent.children.remove(job)
            parent.nodes += job.nodes
            if parent.best is None or (bound - parent.best) * (1 if parent.maximising else -1) > 0:
                parent.best, parent.move = bound, job.path[-1]
            if parent.children and (bound >= job.need) != parent.maximising:
                return
            job, bound, move = parent, parent.best, parent.move


@attrs.frozen
class Question:
    """Is the grade of the position at the root job's path at least its `need`?"""

    root: Job

    @property
    def answer(self) -> tuple[int, int] | None:
        return None if self.root.bound is None else (self.root.bound, self.root.move)

    def first_job(self) -> Job:
        """Where one depth-first search would go on."""
        job = self.root
        while job.children:
            job = job.children[0]
        return job


@attrs.define(kw_only=True)
class Progress:
    """All that a solve knows, apart from its table."""

    lower: int
    upper: int
    """Bounds on the root's grade."""
    move: int
    move_is_proved: bool = False
    """The move attains the mover's bound."""
    stride: int = 1
    quick_plies: int = 1
    thread_nodes: int = 0
    """The nodes so far, divided by the threads that shared them."""
    tuned_at: int = 0
    """That count at the last round of tuning."""
    first_moves: dict[int, tuple[int, int]] = attrs.field(factory=dict)
    """Bounds on each one's payoff."""
    questions: dict[tuple[Path, int], Question] = attrs.field(factory=dict)
    """Those that are open, by their path and need."""

    def drop_settled_questions(self) -> None:
        for path, need in list(self.questions):
            if not (path or self.lower < need <= self.upper):
                del self.questions[path, need]
