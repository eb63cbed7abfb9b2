"""Solves that are split into jobs, kept in a checkpoint, and spread over workers."""

import errno
import os
import shutil
import signal
import zipfile
from pathlib import Path

import pytest
from support.cli import plyforge, start
from support.clusters import simulated_cluster
from support.harness import wait_until
from support.search import game

from plyforge import PlyforgeError, loads, solve
from plyforge.plugins.algorithms.alphabeta.solver import checkpoint

FIXTURE = Path(__file__).parents[1] / "fixtures" / "connect4-1.checkpoint"
MOVES = "4 4 4 4 4 4 3 2 3 3 6 5 1"
KEPT = "alphabeta:checkpoint=kept,job=5000"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def state():
    return game("connect4").state(moves=MOVES)


@pytest.fixture(scope="module")
def whole(state):
    return solve(state, "alphabeta", all_best=True)


def test_interim_results_bound_the_value_and_each_first_move(state, whole):
    seen = []
    solve(state, "alphabeta:job=5000", all_best=True, on_progress=seen.append)
    values = {move: solve(state.play(move)).value for move in state.moves}
    rows = [row for result in seen for row in result.details["first_moves"]]
    assert all(result.low <= whole.value <= result.high for result in seen)
    assert all(row["low"] <= values[row["move"]] <= row["high"] for row in rows)
    assert any(row["high"] - row["low"] < 2 for row in rows)


def test_a_solve_in_many_sittings_repeats_little(state, whole):
    for sittings in range(1, 20):  # noqa: B007
        result = solve(state, KEPT, all_best=True, nodes=whole.nodes // 4)
        if result.exact:
            break
    assert sittings >= 3
    assert (result.value, result.best_moves) == (whole.value, whole.best_moves)
    assert result.details["total_nodes"] < 1.3 * whole.nodes


def test_a_finished_checkpoint_answers_without_a_table(state, whole):
    solve(state, KEPT, all_best=True)
    again = solve(state, f"{KEPT},table=0", all_best=True, nodes=1)
    assert (again.exact, again.value, again.best_moves) == (True, whole.value, whole.best_moves)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_process_that_is_stopped_leaves_its_work(stop):
    command = "solve", "connect4", "--checkpoint", "a,b=c", "--algorithm", "alphabeta:job=50000"
    with start(*command) as process:
        wait_until(Path("a,b=c").exists)
        process.send_signal(stop)
        process.communicate()
    resumed = plyforge(*command[:4], "--nodes", 10, "--json").json
    assert resumed["total_nodes"] >= 50_000
    assert {row["move"] for row in resumed["first_moves"]} == set("1234567")


def test_a_full_disk_spares_the_last_checkpoint_and_the_solve(state, whole, monkeypatch, caplog):
    solve(state, KEPT, nodes=6000)
    before = Path("kept").read_bytes()

    def fail(_file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail)
    monkeypatch.setattr(checkpoint, "_LEAST_SECONDS", 0)
    result = solve(state, KEPT)
    assert (result.exact, result.value) == (True, whole.value)
    assert "not kept: cannot write kept: No space" in result.notes[-1]
    assert caplog.text.count("No space") == 1
    assert (os.listdir(), Path("kept").read_bytes()) == (["kept"], before)


def test_the_first_version_resumes(state, whole):
    shutil.copy(FIXTURE, "kept")
    result = solve(state, KEPT)
    assert (result.exact, result.value) == (True, whole.value)
    assert result.details["total_nodes"] == result.nodes + 20_000


def test_a_checkpoint_is_tied_to_the_rules_and_not_to_the_file():
    text = game("tictactoe").recipe.text
    solve(loads(text, backend="reference"), KEPT, nodes=50)
    assert solve(loads(f"# A remark.\n{text}"), KEPT).details["total_nodes"] > 50
    with pytest.raises(PlyforgeError, match="kept is a checkpoint for other rules"):
        solve(loads(text.replace("win when", "lose when"), backend="reference"), KEPT)


def _flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[data.index(b"table.bin") + 20] ^= 1
    path.write_bytes(data)


def _from_the_future(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("solve.json", '{"format": "plyforge-checkpoint", "version": 2}')


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("my thesis"), "is not a checkpoint"),
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "is damaged"),
        (_flip_a_byte, "is damaged"),
        (_from_the_future, "a later release"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_left_alone(state, spoil, message):
    solve(state, KEPT, nodes=6000)
    spoil(path := Path("kept"))
    before = path.read_bytes()
    with pytest.raises(PlyforgeError, match=message):
        solve(state, KEPT)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve connect4 --moves 1 --checkpoint kept", "for another position"),
        ("solve nim --checkpoint kept", "for the game 'connect4'"),
        ("solve nim --checkpoint no/kept", "there is no folder no"),
        ("solve nim --checkpoint kept --depth 3", "needs a solve, with no depth"),
        ("search nim --checkpoint kept", "needs a solve"),
        ("solve pig --checkpoint kept", "needs a game without chance"),
        ("solve nim --checkpoint kept --algorithm pns", "pns takes no --checkpoint; alphabeta"),
    ],
)
def test_what_a_checkpoint_cannot_serve_is_refused(arguments, message):
    shutil.copy(FIXTURE, "kept")
    ran = plyforge(*arguments.split())
    assert ran.status == 2 and message in ran.err


def test_simulated_workers_share_the_work_and_agree(state, whole):
    with simulated_cluster(4) as cluster:
        result = solve(state, "alphabeta:scheduler=simulated,job=5000", all_best=True)
    assert (result.exact, result.value, result.best_moves) == (True, whole.value, whole.best_moves)
    assert 2 * cluster.clock < cluster.job_nodes


def interpreted():
    """A new one each time, which numbers its positions afresh."""
    return loads(game("tictactoe").recipe.text, backend="reference").state(moves="b2")


def test_the_interpreters_keys_stay_out_of_a_checkpoint():
    for _ in range(40):
        result = solve(interpreted(), "alphabeta:checkpoint=kept,job=50", all_best=True, nodes=300)
        with zipfile.ZipFile("kept") as archive:
            assert archive.read("table.bin") == b""
        if result.exact:
            break
    assert result.details["total_nodes"] > 300
    assert (result.value, set(result.best_moves)) == (0, {"a1", "a3", "c1", "c3"})


def test_the_interpreter_runs_on_workers_that_number_positions_otherwise():
    state = interpreted()
    solve(state.play("a1"))
    with simulated_cluster(3):
        result = solve(state, "alphabeta:scheduler=simulated,job=50", all_best=True)
    assert (result.value, set(result.best_moves)) == (0, {"a1", "a3", "c1", "c3"})
