"""Agents that fail, and small helpers for the harness's tests. Workers import this module."""

import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import attrs

from plyforge import Algorithm, Result

TESTS = Path(__file__).parents[1]


@attrs.frozen
class Faulty(Algorithm):
    """Plays the first legal move, until the game is `after` moves old."""

    name = "faulty"
    fault: str = "none"
    after: int = 2

    def search(self, task):
        state = task.state
        if state.ply >= self.after:
            match self.fault:
                case "raise":
                    raise ValueError("out of ideas")
                case "exit":
                    sys.exit(3)
                case "illegal":
                    return Result(move="z9")
                case "silent":
                    return Result()
                case "crash":
                    os._exit(7)
                case "hang":
                    while True:
                        time.sleep(60)
                case "print":
                    print("thinking")
                    os.write(1, b"hard\n")
                case "slow":
                    time.sleep(0.01)
        return Result(move=state.moves[0], pv=state.moves[:1])


def stored(path):
    """How many games a results file holds, while another process may be making it."""
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM records").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
