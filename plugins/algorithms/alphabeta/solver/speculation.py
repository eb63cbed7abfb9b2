"""Which jobs to give to idle workers, before it is known that they are needed."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from itertools import count
from typing import TypeAlias

import attrs

from plyforge.plugins.algorithms.alphabeta.solver.jobs import Job, Question

# Before anything is seen: the chance that a move fails, so that the next is needed. It is low for
# the first. Once that has failed, the rest usually do too.
_FIRST_FAILS, _LATER_FAILS = 0.4, 0.95
_PRIOR_TRIES, _RETAINED = 3, 0.98
# A search of less than this share of a job's nodes says nothing of its position.
_TRIVIAL_SHARE = 200

_Kind: TypeAlias = tuple[int, bool, bool]
"""The question, the side to move, and whether this is the first real try."""


@attrs.define
class Speculation:
    """It learns how often each side's moves fail. The side that is going to lose needs them all."""

    size: int
    """The nodes in a job."""
    _seen: dict[_Kind, tuple[float, float]] = attrs.field(factory=dict)
    """Failures and tries, of which the latest count most."""

    def learn(self, answered: Iterable[Job]) -> None:
        for job in answered:
            if job.parent is None or job.bound is None or self._is_trivial(job.nodes):
                continue
            parent = job.parent
            kind = job.need, parent.maximising, self._is_trivial(parent.nodes - job.nodes)
            failures, tries = self._seen.get(kind, (0, 0))
            has_failed = (job.bound >= job.need) != parent.maximising
            self._seen[kind] = _RETAINED * failures + has_failed, _RETAINED * tries + 1

    def waiting_jobs(self, question: Question) -> Iterator[Job]:
        """Those that are likeliest to be needed come first, as in young brothers wait."""
        tiebreak = count(0, -1)  # the deepest first
        heap = [(-1.0, next(tiebreak), question.root)] if question.answer is None else []
        while heap:
            chance, _, job = heapq.heappop(heap)
            if not (job.children or job.is_running):
                yield job
            for at, child in enumerate(job.children):
                heapq.heappush(heap, (chance, next(tiebreak), child))
                chance *= self._chance_of_failing(job, at == 0 and self._is_trivial(job.nodes))

    def _is_trivial(self, nodes: int) -> bool:
        return nodes * _TRIVIAL_SHARE < self.size

    def _chance_of_failing(self, parent: Job, is_first: bool) -> float:
        failures, tries = self._seen.get((parent.need, parent.maximising, is_first), (0, 0))
        prior = _FIRST_FAILS if is_first else _LATER_FAILS
        return (failures + _PRIOR_TRIES * prior) / (tries + _PRIOR_TRIES)
