"""Below the limits, cost grows in step with the input. Past one, the refusal is quick."""

import multiprocessing
import os
import resource
import tempfile
import time
from contextlib import suppress
from functools import partial

from benchmarks.common import Row
from safety.oversized import AT_COMPILING, COSTLY, GAME, IN_PLAY

import plyforge
from plyforge.registry import registry

# Ten times the input may cost this many times as much, which leaves room for noise.
_IN_STEP = 15


def _seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _megabytes():
    both = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return max(resource.getrusage(who).ru_maxrss for who in both) / 1024


def _measured(work):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PLYFORGE_CACHE"] = cache
        plyforge.search(plyforge.loads(GAME, backend="reference"), depth=1)
        seconds, megabytes = _seconds(), _megabytes()
        work()
        return _seconds() - seconds, _megabytes() - megabytes, _megabytes()


def cost(work):
    """CPU seconds, added megabytes and peak megabytes, in a new process with an empty cache."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_measured, (work,))


def _solve_tree(levels):
    def node(level, number):
        if not level:
            return str(number * 7919 % 1009)
        children = (node(level - 1, 10 * number + child) for child in range(10))
        return f"{('max', 'min')[level % 2]}({', '.join(children)})"

    plyforge.solve(plyforge.loads(f"tree {node(levels, 0)}"))


def _load_chess(copies=1, side=8):
    """With each move and evaluation written out several times, or on a larger board."""
    text = registry().games["chess"].read_text("utf-8").partition("\nlook ")[0]
    moves = text[text.index("move play") : text.index("after {")]
    for copy in range(1, copies):
        text += "\n" + moves.replace("move ", f"move copy{copy}_").replace(
            "go(from, to)", f"go(from, to); number = max(number, {copy})"
        )
        text += f"eval copy{copy} = by(foe, standing) * {copy} + standing"
    if side != 8:
        rows = ["rnbqkbnr", "pppppppp", *[""] * (side - 4), "PPPPPPPP", "RNBQKBNR"]
        start = "/".join(row.ljust(side, ".") for row in rows)
        text = text.replace("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR", start)
        text = text.replace("grid(8, 8", f"grid({side}, {side}")
    plyforge.perft(plyforge.loads(text), 2)


def _growth(name, small, large):
    for what, unit, before, after in zip(
        ("time", "memory"), ("s", "MB"), small, large, strict=False
    ):
        detail = f"{before:.1f} {unit}, then {after:.1f} {unit}"
        yield Row(f"{name}: {what}", after / before, "times", _IN_STEP, True, detail)


def _meet_limit(name):
    with suppress(plyforge.PlyforgeError):
        if name in AT_COMPILING:
            plyforge.loads(AT_COMPILING[name][0]())
        else:
            plyforge.search(plyforge.loads(COSTLY.get(name) or IN_PLAY[name][0]), time=0.1)


def _worst(what, names):
    costs = {name: cost(partial(_meet_limit, name)) for name in names}
    for at, unit, target in ((0, "s", 2), (2, "MB", 1024)):
        worst, name = max((spent[at], name) for name, spent in costs.items())
        yield Row(f"{what}, at worst", worst, unit, target, True, f"{name}, of {len(costs)} cases")


def measure(quick):
    levels = 3 if quick else 4
    trees = [cost(partial(_solve_tree, size)) for size in (levels, levels + 1)]
    yield from _growth(f"A tree of {10 ** (levels + 1):,} leaves against {10**levels:,}", *trees)
    if not quick:
        yield from _worst("Refusing a file", AT_COMPILING)
        yield from _worst("Compiling and stopping costly rules", [*IN_PLAY, *COSTLY])


def measure_long():
    chess = cost(_load_chess)
    yield from _growth("Ten times the rules of chess", chess, cost(partial(_load_chess, copies=10)))
    yield from _growth("Ten times the cells of chess", chess, cost(partial(_load_chess, side=26)))
