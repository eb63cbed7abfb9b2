"""However a command ends, it has the right status and no traceback."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest
from support.cli import plyforge, start

from plyforge import cli

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")


def test_version_and_help():
    assert plyforge("--version").out == f"plyforge {version('plyforge')}\n"
    assert plyforge().out == plyforge("-h").out
    assert all(name in plyforge().out for name in ("solve", "tournament", "serve", "uci"))


@pytest.mark.parametrize("name", cli._commands(""))
def test_every_command_has_help(name):
    ran = plyforge(name, "--help")
    assert ran.status == 0 and ran.out.startswith(f"Usage: plyforge {name}")


def test_a_mistake_in_a_file_starts_with_its_place(tmp_path):
    (path := tmp_path / "bad.ply").write_text("tree max(1,, 2)")
    ran = plyforge("solve", path, "--json")
    assert (ran.status, ran.out) == (2, "") and ran.err.startswith(f"{path}:1:12: ")


@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyboardInterrupt, 130)])
def test_running_out_of_memory_or_patience(error, status, monkeypatch):
    def fail(*_arguments, **_options):
        raise error

    monkeypatch.setattr("plyforge.counting.perft", fail)
    assert plyforge("perft", "nim", "--depth", 1).status == status


@posix_only
@pytest.mark.parametrize("more", [[], ["--json"]])
def test_a_closed_pipe_is_no_failure(more):
    reading, writing = os.pipe()
    os.close(reading)
    with start("search", "nim", *more, stdout=writing) as program:
        os.close(writing)
        assert (program.stderr.read(), program.wait()) == ("", 0)


@posix_only
@pytest.mark.parametrize("more", [[], ["--json"]])
def test_output_that_cannot_be_written(more):
    with open(os.devnull) as unwritable, start("show", "nim", *more, stdout=unwritable) as program:
        assert (program.stderr.read(), program.wait()) == ("plyforge: Bad file descriptor\n", 2)


def test_an_output_encoding_without_the_drawing_s_signs():
    with start("show", "nim", env=os.environ | {"PYTHONIOENCODING": "ascii"}) as program:
        assert "first to move" in program.communicate()[0] and program.returncode == 0


@posix_only
def test_ctrl_c_prints_the_best_move_so_far():
    with start("search", "connect4", "--time", 100) as program:
        next(line for line in program.stdout if line.startswith("    3 "))
        program.send_signal(signal.SIGINT)
        out, err = program.stdout.read(), program.stderr.read()
    assert (program.returncode, err) == (130, "")
    assert "\nmove " in out and "Interrupted" in out


@posix_only
def test_a_terminal_gets_progress_and_the_json_stays_whole():
    screen, terminal = os.openpty()
    options = {"stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    with start("search", "connect4", "--time", 100, "--json", **options) as program:
        os.close(terminal)
        shown = b""
        while b"alphabeta: depth" not in shown:
            shown += os.read(screen, 4096)
        program.send_signal(signal.SIGINT)
        found = json.loads(program.stdout.read())
    os.close(screen)
    assert program.returncode == 130 and found["interrupted"] and found["move"] in "1234567"


def test_showing_a_cached_game_imports_nothing_heavy():
    plyforge("show", "nim")
    script = "import sys, plyforge.cli; plyforge.cli.main(['show', 'nim']); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "plyforge.cli.positions" in imported
    assert not imported & {"lark", "numpy", "scipy", "chess", "starlette", "plyforge.cli.harness"}
    assert "plyforge.plugins" not in imported
