"""What a command costs before it does any work."""

import os
import resource
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.common import Row, in_turns

_IMPORTS = "import lark, pluggy, attrs, typer, rich"


def _seconds(environment, *arguments):
    """Processor time, of the program and whatever it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=environment
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(quick: bool):
    show, imports = ("-m", "plyforge", "show", "chess"), ("-c", _IMPORTS)
    with tempfile.TemporaryDirectory() as folder:
        # An installed copy has its bytecode, whatever this shell says about writing any.
        bytecode = {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        seconds = partial(_seconds, os.environ | bytecode)
        timers = partial(seconds, *show), partial(seconds, *imports)
        ratio, ours, theirs = in_turns(*timers, 7 if quick else 21)
        listing = min(seconds("-m", "plyforge", "list") for _ in range(2))
    detail = f"{ours:.3f} s against {theirs:.3f} s"
    yield Row("show chess, cached", ratio, "× our imports", 2, at_most=True, detail=detail)
    yield Row("list", listing, "s")
