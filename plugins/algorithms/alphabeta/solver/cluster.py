"""Running a solve's jobs on a Dask cluster.

The tree of jobs stays on this machine. Each worker keeps a table of its own, and runs one job at
a time on all its threads. The costliest entries that a job makes are sent on to the other workers.
"""

from __future__ import annotations

import pickle
import threading
import uuid
from concurrent.futures import Future
from typing import Any

import attrs

from plyforge import PlyforgeError, Searcher, State, Stop, Task, harness, run_in_threads
from plyforge.plugins.algorithms.alphabeta.endgames import opened
from plyforge.plugins.algorithms.alphabeta.solver.core import begin_log, take_log
from plyforge.plugins.algorithms.alphabeta.solver.engine import Advice, Engine
from plyforge.plugins.algorithms.alphabeta.solver.jobs import Job, Outcome, Path, Question
from plyforge.plugins.algorithms.alphabeta.solver.speculation import Speculation

# Many jobs are tiny, so each is first tried here, for about as long as sending it would take.
_TRIAL_NODES, _TRIAL_SHARE = 5_000, 50
# Every worker must read each shared entry, so the more workers, the more an entry must have cost.
_SHARED_NODES_PER_WORKER = 64
_WAIT_SECONDS = 0.1
_MOST_THREADS = 256
_KEPT_ENGINES = 4  # on a worker, where a solve that was killed leaves its engine behind


@attrs.frozen
class _Setup:
    """What a worker needs to build its engine. It travels as bytes, since Dask's scheduler and
    workers would otherwise load the game again for every job."""

    state: State
    levels: dict[int, int]
    megabytes: float
    signature: str
    evaluation: str
    endgames: str | None


@attrs.frozen
class _Order:
    path: Path
    need: int
    names_move: bool
    nodes: int
    size: int
    shared_nodes: int
    threads: int
    entries: bytes
    advice: Advice | None
    """If it has changed since this worker's last job."""


@attrs.frozen
class _Receipt:
    outcome: Outcome
    leaves: int
    deepest: int
    endless: bool
    entries: bytes


# On a worker: an engine for each solve, under the address that the job was meant for.
_engines: dict[tuple[str, str], Engine] = {}
_turns: dict[tuple[str, str], threading.Lock] = {}


def _engine(packed: bytes, threads: int) -> Engine:
    setup: _Setup = pickle.loads(packed)
    game = setup.state.game
    domain = Searcher(game, "alphabeta", solving=True).domain
    task = Task(
        state=setup.state,
        domain=domain,
        evaluator=game.evaluator(setup.evaluation),
        solving=True,
        threads=min(threads, _MOST_THREADS),
    )
    engine = Engine(task, setup.levels, setup.megabytes, opened(task, setup.endgames))
    if engine.signature != setup.signature:
        raise PlyforgeError("a worker compiles this game in another way; install the same Plyforge")
    return engine


def _work(run: str, setup: bytes, worker: str, order: _Order) -> _Receipt:
    name = run, worker
    with _turns.setdefault(name, threading.Lock()):
        _engines[name] = engine = _engines.pop(name, None) or _engine(setup, order.threads)
        for stale in [old for old in _engines if old[0] != run][:-_KEPT_ENGINES]:
            _dismiss(stale[0])
        team, leaves = engine.team, engine.team.leaves
        engine.absorb(order.entries)
        if order.advice is not None:
            engine.take_advice(*order.advice)
        for solver in team.members:
            begin_log(solver, order.shared_nodes)
        # Dask's own threads have too small a stack for the longest game.
        (outcome,), _ = run_in_threads(
            [lambda: engine.run(order.path, order.need, order.names_move, order.nodes, order.size)],
            Stop(),
        )
        entries = b"".join(map(take_log, team.members))
        return _Receipt(outcome, team.leaves - leaves, team.deepest, team.endless, entries)


def _dismiss(run: str) -> None:
    for name in [name for name in list(_turns) if name[0] == run]:
        _engines.pop(name, None)
        _turns.pop(name, None)


@attrs.frozen
class _Running:
    job: Job
    worker: str
    nodes: int


class Cluster:
    def __init__(self, address: str, engine: Engine, size: int) -> None:
        self._engine, self._size = engine, size
        setup = _Setup(
            engine.task.state,
            engine.levels,
            engine.megabytes,
            engine.signature,
            engine.task.evaluator.evaluation.name,
            None if engine.endgames is None else str(engine.endgames.path.absolute()),
        )
        self._run, self._setup = uuid.uuid4().hex, pickle.dumps(setup)
        self._running: dict[Future[Any], _Running] = {}
        self._unsent: dict[str, list[bytes]] = {}
        """For each worker, the entries that it has not seen."""
        self._advised: dict[str, object] = {}
        self._speculation = Speculation(size)
        self.threads = 1
        self._connection = harness.Connection(address)

    def close(self) -> None:
        self._connection.close(_dismiss, self._run)

    def work_on(self, question: Question) -> list[Job]:
        """Keeps the workers busy for a moment, and returns the jobs that were answered."""
        engine, team = self._engine, self._engine.team
        workers = self._connection.workers()
        self._unsent = {name: news for name, news in self._unsent.items() if name in workers}
        self.threads = max(sum(workers.values()), 1)
        busy = {running.worker for running in self._running.values()}
        idle = [name for name in workers if name not in busy]
        spare = team.nodes_left - sum(running.nodes for running in self._running.values())
        trial = min(_TRIAL_NODES, self._size // _TRIAL_SHARE)
        for job in self._speculation.waiting_jobs(question) if idle or not workers else ():
            if not job.was_tried and 0 < trial <= spare:
                outcome = engine.run(job.path, job.need, job.parent is None, trial, self._size)
                if outcome.answer is not None:
                    return self._take(job, outcome)
                job.was_tried = True
                spare -= outcome.nodes
            if not idle or spare <= 0 or team.must_stop:
                break
            nodes = min(self._size * job.stretch, spare)
            self._send(job, idle.pop(), nodes, workers)
            spare -= nodes
            if not idle:
                break
        if team.must_stop:
            return []
        finished = self._connection.finished(list(self._running), _WAIT_SECONDS)
        return [job for future in finished for job in self._receive(future)]

    def _take(self, job: Job, outcome: Outcome) -> list[Job]:
        answered = self._engine.take(job, outcome)
        self._speculation.learn(answered)
        return answered

    def _send(self, job: Job, worker: str, nodes: int, workers: dict[str, int]) -> None:
        shared_nodes = _SHARED_NODES_PER_WORKER * len(workers)
        if worker not in self._unsent:
            self._unsent[worker] = [self._engine.entries(shared_nodes)]
        entries, self._unsent[worker] = b"".join(self._unsent[worker]), []
        names_move, engine = job.parent is None, self._engine
        newest = engine.ordering, engine.learnt_judge, engine.image_levels
        advice = None if self._advised.get(worker) == newest else engine.advice
        self._advised[worker] = newest
        order = _Order(
            job.path,
            job.need,
            names_move,
            nodes,
            self._size,
            shared_nodes,
            workers[worker],
            entries,
            advice,
        )
        future = self._connection.submit(worker, _work, self._run, self._setup, worker, order)
        self._running[future], job.is_running = _Running(job, worker, nodes), True

    def _receive(self, future: Future[Any]) -> list[Job]:
        running, engine = self._running.pop(future), self._engine
        running.job.is_running = False
        receipt: _Receipt = self._connection.outcome(future)
        work = receipt.outcome.nodes, receipt.leaves, receipt.deepest, receipt.endless
        engine.team.leader.count_work(*work)
        engine.absorb(receipt.entries)
        begin_log(engine.team.leader, _SHARED_NODES_PER_WORKER * len(self._unsent))
        answered = self._take(running.job, receipt.outcome)
        own = take_log(engine.team.leader)
        for worker, unsent in self._unsent.items():
            unsent += [own] if worker == running.worker else [receipt.entries, own]
        return answered
