"""Solving from the rules alone, and on a cluster.

If `PLYFORGE_RELEASE_PYTHON` names a Python that has the first release, that solves each case too.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks.common import Row, timed
from benchmarks.searching import reference_folder
from support.algorithms import published_values
from support.clusters import simulated_cluster
from support.search import ffo_rows

import plyforge

# Sending a job and its answer is taken to cost this share of a whole job: 10 ms in 400.
_LATENCY = 1 / 40
_WORKERS = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
_SOLVE = """
import json, re, sys, time
import plyforge
name, parameters, position, has_hints = json.loads(sys.argv[1])
text = plyforge.load(name, parameters).recipe.text
text = text if has_hints else re.sub(r"(?m)^ *hint order .*\\n", "", text)
state = plyforge.loads(text, parameters).state(position)
plyforge.solve(state, nodes=100)
began = time.process_time()
result = plyforge.solve(state)
print(json.dumps([result.value, time.process_time() - began]))
"""
_RESUME = """
import json, sys, time
import plyforge
game, began = plyforge.load("connect4", {"files": 6, "ranks": 6}), time.monotonic()
result = plyforge.solve(game, "alphabeta:checkpoint=" + sys.argv[1])
print(json.dumps([result.value, result.details["total_nodes"], time.monotonic() - began]))
"""
# A game, its parameters, whether the release keeps its hints, and the target.
CASES = {
    "connect four 6×5": ("connect4", {"files": 6, "ranks": 5}, False, 5),
    "four in a row on 5×4": ("tictactoe", {"files": 5, "ranks": 4, "length": 4}, False, 10),
    "hex 5×5": ("hex", {"files": 5, "ranks": 5}, True, 2),
    "kalah with three seeds": ("kalah", {"seeds": 3}, True, 1),
}


def solved_by(python, *case):
    command = [python, "-c", _SOLVE, json.dumps(case)]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))


def unhinted(title, name, parameters, release_has_hints, target, position=None):
    value, seconds = solved_by(sys.executable, name, parameters, position, False)
    if not (release := os.environ.get("PLYFORGE_RELEASE_PYTHON")):
        return Row(f"{title}, no hints", seconds, "s")
    its_value, its_seconds = solved_by(release, name, parameters, position, release_has_hints)
    assert value == its_value, title
    unit = f"× the release, {'with' if release_has_hints else 'without'} its hints"
    detail = f"{seconds:.1f} s against {its_seconds:.1f} s"
    return Row(f"{title}, no hints", its_seconds / seconds, unit, target, detail=detail)


def strangers():
    """Small games with no hint, evaluation or symmetry, on which the solver was not tuned."""
    rows = []
    for path in sorted(Path(__file__).with_name("strangers").glob("*.ply")):
        plyforge.loads(path.read_text("utf-8"))  # From the cache, a proof costs a little more.
        rows.append(unhinted(path.stem, str(path), {}, False, None))
        yield rows[-1]
    if os.environ.get("PLYFORGE_RELEASE_PYTHON"):
        mean = geometric_mean(row.measured for row in rows)
        yield Row("unfamiliar games, geometric mean", mean, "× the release", 5)


def published(reference):
    """Each is given ten minutes. A wrong answer is an error, and a slow one is named."""
    rows, slow = list(published_values(reference)), []
    for row in rows:
        algorithm = "auto" if row.result == "chance" else "alphabeta:table=4096"
        result = plyforge.solve(row.load(), algorithm, time=600)
        assert not result.exact or row.agrees(result), row
        slow += [] if result.exact else [str(row)]
    solved = len(rows) - len(slow)
    return Row("published game values", solved, f"of {len(rows)}", detail="; ".join(slow))


def simulated(state, workers, job):
    """The clock, in nodes. What the solve's own machine searches is counted as if all waited."""
    with simulated_cluster(workers, int(_LATENCY * job)) as cluster:
        result = plyforge.solve(state, f"alphabeta:scheduler=simulated,job={job}")
    assert result.exact
    return cluster.clock + result.nodes - cluster.job_nodes, result.nodes


def two_workers(title, state):
    from distributed import LocalCluster

    def seconds_on(workers):
        with LocalCluster(n_workers=workers, **_WORKERS) as cluster:
            solve = partial(
                plyforge.solve, state, f"alphabeta:scheduler={cluster.scheduler_address}"
            )
            return timed(solve, time.perf_counter)[1]

    one, two = seconds_on(1), seconds_on(2)
    detail = f"{one:.1f} s against {two:.1f} s"
    return Row(f"two Dask workers over one: {title}", one / two, "×", 1.5, detail=detail)


def sitting(file, seconds=None):
    """The value, all sittings' nodes and the seconds; or if it is killed, the unsaved seconds."""
    command = [sys.executable, "-c", _RESUME, str(file)]
    try:
        return json.loads(subprocess.check_output(command, cwd=file.parent, timeout=seconds))
    except subprocess.TimeoutExpired:
        return time.time() - file.stat().st_mtime


def killed_three_times():
    """By nodes. Those that a kill lost are reckoned from the time since the last write."""
    with tempfile.TemporaryDirectory() as folder:
        value, whole, seconds = sitting(Path(folder) / "whole")
        unsaved = sum(sitting(Path(folder) / "parts", seconds / 5) for _ in range(3))
        again, nodes, _ = sitting(Path(folder) / "parts")
    assert again == value
    detail = f"{nodes / 1e6:.0f} million nodes against {whole / 1e6:.0f}; {unsaved:.1f} s unsaved"
    redone = nodes / whole - 1 + unsaved / seconds
    return Row(f"three kills in {seconds:.0f} s: redone", 100 * redone, "%", 20, True, detail)


def worker_lost(title, state):
    """By the nodes of two workers, one of which is killed a third of the way through."""
    from distributed import LocalCluster

    def solved(kill_after):
        with LocalCluster(n_workers=2, **_WORKERS) as cluster:
            nanny = next(iter(cluster.workers.values()))
            timer = threading.Timer(kill_after or 0, os.kill, (nanny.pid, signal.SIGKILL))
            if kill_after:
                timer.start()
            spec = f"alphabeta:scheduler={cluster.scheduler_address}"
            found = timed(partial(plyforge.solve, state, spec), time.perf_counter)
            assert not timer.is_alive()
            return found

    whole, seconds = solved(None)
    hurt, _ = solved(seconds / 3)
    assert (hurt.exact, hurt.value) == (True, whole.value)
    detail = f"{hurt.nodes / 1e6:.0f} million nodes against {whole.nodes / 1e6:.0f}"
    name = f"{title}, a worker lost: work redone"
    return Row(name, 100 * (hurt.nodes / whole.nodes - 1), "%", 20, True, detail)


def measure(quick):
    for title, case in list(CASES.items())[: 1 if quick else None]:
        yield unhinted(title, *case)
    if not quick:
        yield from strangers()
    if not quick and (reference := reference_folder()):
        numbers = (40, 41, 42)
        for number, (state, _, _) in zip(numbers, ffo_rows(reference, numbers), strict=True):
            yield unhinted(f"FFO {number}", "othello", {}, True, 1, state.position)


def measure_long():
    game = plyforge.load("connect4", {"files": 6, "ranks": 6})
    alone = plyforge.solve(game).nodes
    for workers in (2, 8, 64):
        clock, nodes = simulated(game.start, workers, 500_000)
        name = f"connect four 6×6 on {workers} workers, simulated"
        yield Row(name, alone / clock, "× one machine", detail=f"{nodes / alone:.1f}× the nodes")
    yield two_workers("connect four 6×6", game.start)
    yield worker_lost("connect four 6×6", game.start)
    yield killed_three_times()
    if reference := reference_folder():
        yield two_workers("FFO 42", next(iter(ffo_rows(reference, [42])))[0])
        yield published(reference)
