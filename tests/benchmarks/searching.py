"""Alpha-beta: its speed a node, solving against the specialists, threads, and scaling."""

import os
import time
from itertools import islice
from pathlib import Path

from support.search import ffo_rows, game, pons_rows, pons_score

from plyforge import search, solve

from .common import Row, openspiel_playout_seconds

PLAIN = "alphabeta:plain=true"
# Pons's solver takes the time of 14,500 playouts for a position, and we may take twice that.
PONS_PLAYOUTS = 2 * 14_500
FFO_PLAYOUTS = 200_000


def timed(work, clock=time.process_time):
    began = clock()
    return work(), clock() - began


def plain_nodes():
    played = game("connect4")
    runs = [timed(lambda: search(played, PLAIN, depth=10)) for _ in range(3)]
    rate = max(result.nodes / seconds for result, seconds in runs)
    yield Row(
        "plain alpha-beta, connect four",
        rate * openspiel_playout_seconds("connect_four"),
        "nodes per OpenSpiel playout",
        100,
        detail=f"{rate / 1e6:.1f} million nodes a second",
    )


def connect_four_scores(reference, count):
    rows = list(islice(pons_rows(reference, "Test_L1_R2"), count))
    results, seconds = timed(lambda: [solve(s, "alphabeta", distance=True) for s, _ in rows])
    wrong = sum(pons_score(r) != score for r, (_, score) in zip(results, rows, strict=True))
    nodes = sum(result.nodes for result in results) / count
    yield Row(f"connect four, first {count} of Test_L1_R2", wrong, "wrong scores", 0, at_most=True)
    yield Row(
        "connect four, time for a score",
        seconds / count / openspiel_playout_seconds("connect_four"),
        "OpenSpiel playouts",
        PONS_PLAYOUTS,
        at_most=True,
        detail=f"{1000 * seconds / count:.0f} ms and {nodes / 1e6:.1f} million nodes a position",
    )


def othello_endgames(reference, ids):
    for number, (state, score, best) in zip(ids, ffo_rows(reference, ids), strict=True):
        result, seconds = timed(lambda state=state: solve(state, "alphabeta"))
        assert result.value == score and result.move in best, f"FFO {number}: {result}"
        yield Row(
            f"Othello endgame FFO {number}",
            seconds / openspiel_playout_seconds("othello"),
            "OpenSpiel playouts",
            FFO_PLAYOUTS,
            at_most=True,
            detail=f"{seconds:.1f} s, {result.nodes / 1e6:.0f} million nodes",
        )


def two_threads(states):
    def seconds(threads):
        return timed(
            lambda: [solve(state, "alphabeta", threads=threads) for state in states],
            time.perf_counter,
        )[1]

    one, two = seconds(1), seconds(2)
    detail = f"{one:.1f} s against {two:.1f} s, by the wall clock"
    yield Row("solving on two threads", one / two, "times as fast", 1.4, detail=detail)


def winloss_against_real():
    played = game("connect4", files=6, ranks=5)
    real, winloss = (
        timed(lambda name=name: solve(played, "alphabeta", domain=name))[1]
        for name in ("real", "winloss")
    )
    yield Row("solving with winloss", winloss / real, "times the time of real")


def scaling(nodes):
    played = game("othello")
    few, many = (
        timed(lambda count=count: search(played, "alphabeta", nodes=count))[1]
        for count in (nodes, 10 * nodes)
    )
    yield Row("alpha-beta, ten times the nodes", many / few, "times the time", 12, at_most=True)


def reference_folder():
    folder = os.environ.get("PLYFORGE_REFERENCE")
    return folder and Path(folder)


def measure(quick):
    yield from plain_nodes()
    yield from scaling(1_000_000 if quick else 3_000_000)
    yield from winloss_against_real()
    if reference := reference_folder():
        yield from connect_four_scores(reference, 10 if quick else 100)
        yield from othello_endgames(reference, [40] if quick else range(40, 45))
        states = [state for state, _, _ in ffo_rows(reference, [40])]
        yield from two_threads([*states, game("connect4", files=6, ranks=5).start])


def measure_long():
    played = game("connect4")
    result, seconds = timed(lambda: solve(played, "alphabeta:table=1024", distance=True))
    assert (result.value, result.move, result.plies) == (1, "4", 41), result
    detail = f"{result.nodes / 1e6:,.0f} million nodes, with a table of 1,024 MB"
    yield Row("connect four, the empty 7×6 board", seconds, "seconds", detail=detail)
