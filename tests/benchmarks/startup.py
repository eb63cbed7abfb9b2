"""What a command costs before it does any work."""

import resource
import subprocess
import sys

from benchmarks.common import Row

_IMPORTS = "import lark, pluggy, attrs, typer, rich"


def _seconds(*arguments):
    """Processor time, of the program and whatever it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(quick: bool):
    show, imports = ("-m", "plyforge", "show", "chess"), ("-c", _IMPORTS)
    _seconds(*show)  # Fills the cache.
    rounds = [(_seconds(*show), _seconds(*imports)) for _ in range(5 if quick else 20)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    detail = f"{ours:.3f} s against {theirs:.3f} s"
    yield Row("show chess, cached", ours / theirs, "× our imports", 2, at_most=True, detail=detail)
    yield Row("list", _seconds("-m", "plyforge", "list"), "s")
