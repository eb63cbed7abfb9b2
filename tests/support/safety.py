"""A small game, and ways to load it here and in another process."""

import math
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import plyforge

GAME = "players p, q\nvar n: 0..9 = 0\nmove m { pick a in 1..3; n = a }\neval e = log(n + 1)\n"
_LOAD = f"import plyforge; print(plyforge.perft(plyforge.loads({GAME!r}), 2))"


def plays():
    game = plyforge.loads(GAME)
    return plyforge.perft(game, 2) == 9 and game.start.play("2").evaluate() == math.log(3)


def start_loading():
    """A process that prints 9."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", _LOAD], text=True, **pipes)


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def eventually(holds, seconds=60):
    end = time.monotonic() + seconds
    while not holds() and time.monotonic() < end:
        time.sleep(0.02)
    return holds()


def is_running(pid):
    """A process that nobody has waited for is listed still, as a zombie."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
