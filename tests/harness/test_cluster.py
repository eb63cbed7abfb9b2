"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.cli import start
from support.harness import TESTS, Faulty, stored, wait_until

from plyforge import PlyforgeError
from plyforge.agents import Agent
from plyforge.harness import match
from plyforge.registry import registry

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setenv("PYTHONPATH", str(TESTS), prepend=os.pathsep)

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *QUIET]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        note = folder / "scheduler.json"
        scheduler = dask("scheduler", "--port", "0", "--scheduler-file", str(note))
        wait_until(lambda: note.exists() and note.read_text().strip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, workers, scheduler


def test_a_plugin_that_a_worker_lacks_is_reported_first(cluster, nim, monkeypatch):
    monkeypatch.setitem(registry().algorithms, "faulty", Faulty)
    seen = []
    with pytest.raises(PlyforgeError, match=r"tcp://127.0.0.1.*no algorithm 'faulty'.*plugin"):
        match(nim, "faulty", "random", scheduler=cluster[0], on_progress=seen.append)
    assert all(progress.done == 0 for progress in seen)


def test_an_agents_crash_spares_the_dask_workers(cluster, tictactoe):
    address, workers, _ = cluster
    result = match(tictactoe, Agent(Faulty("crash")), "random", games=2, scheduler=address)
    assert result.forfeits == (2, 0)
    assert [worker.poll() for worker in workers] == [None, None]


def test_losing_a_worker_changes_no_record(cluster, tictactoe):
    address, workers, _ = cluster

    def kill_one(progress):
        if progress.done >= 10:
            workers[0].kill()

    agents = Agent(Faulty("slow", after=4)), "mcts:nodes=30"
    remote = match(tictactoe, *agents, games=80, scheduler=address, on_progress=kill_one)
    assert workers[0].poll() is not None
    assert (remote.games, remote.forfeits) == (80, (0, 0))
    assert list(remote.records()) == list(match(tictactoe, *agents, games=80, workers=0).records())


def test_losing_the_scheduler_is_a_clear_error(cluster, tmp_path):
    address, _, scheduler = cluster
    flags = "--games", 10**6, "--scheduler", address, "--results", "run.sqlite"
    with start("match", "nim", "random", "random", *flags) as process:
        wait_until(lambda: stored(tmp_path / "run.sqlite") >= 3)
        scheduler.kill()
        _, err = process.communicate(timeout=90)
    assert process.returncode == 2
    assert f"lost the cluster at {address}" in err
    assert "Traceback" not in err
