"""The published perft counts that are too deep for the tests."""

import os
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.common import Row
from support.integrations import chess_suite_rows, compiled, perft_rows

from plyforge import perft


def check(most, threads):
    folder = os.environ.get("PLYFORGE_REFERENCE")
    if not folder:
        return
    suites = defaultdict(list, {"chess suite": list(chess_suite_rows(Path(folder)))})
    for row in perft_rows(Path(folder)):
        suites[row[0]].append(row)
    for title, rows in suites.items():
        rows = [
            (compiled(name, **parameters).state(position), depth, count)
            for name, parameters, position, depth, count in rows
            if count <= most
        ]
        began = time.process_time()
        wrong = sum(perft(state, depth, threads=threads) != count for state, depth, count in rows)
        rate = sum(count for _, _, count in rows) / (time.process_time() - began)
        detail = f"{len(rows)} rows, {rate / 1e6:.0f} million leaves a CPU second"
        yield Row(f"perft: {title}", wrong, "wrong counts", 0, at_most=True, detail=detail)


def measure(quick):
    yield from check(10**6 if quick else 2 * 10**7, threads=1)


def measure_long():
    yield from check(float("inf"), threads=os.cpu_count())
