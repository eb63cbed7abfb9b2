"""Running matches: handing out games, storing each as it ends, and counting them in order."""

from __future__ import annotations

import heapq
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import islice
from typing import Any, TypedDict

import attrs

from plyforge.dsl.errors import PlyforgeError
from plyforge.harness.intervals import Sprt
from plyforge.harness.pools import Pool, check_pool, open_pool
from plyforge.harness.records import Record
from plyforge.harness.setups import MOST_GAMES, Setup, check_range
from plyforge.harness.store import PathLike, Store
from plyforge.harness.tally import Tally

_POLL_SECONDS = 0.25


@attrs.frozen
class Progress:
    done: int
    total: int
    score: str
    """The running score of the match that last moved."""


class RunOptions(TypedDict, total=False):
    results: PathLike | None
    """The SQLite file. The games that it already holds are not played again."""
    workers: int
    """Local processes. With 0, games are played in this one, where a crash or hang is fatal."""
    scheduler: str | None
    on_progress: Callable[[Progress], None] | None


@attrs.define
class Series:
    """A match under way. It is counted from the file, in order, so workers cannot change it."""

    setup: Setup
    games: int
    sprt: Sprt | None = None
    tally: Tally = attrs.field(init=False)
    number: int = attrs.field(init=False)
    store: Store = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        check_range("games", self.games, 1, MOST_GAMES)
        self.tally = Tally(self.setup, self.sprt)

    @property
    def complete(self) -> bool:
        return self.tally.games >= self.games or self.tally.settled

    def catch_up(self) -> int:
        """Counts the stored games that follow those counted, and says how many there were."""
        tally, before = self.tally, self.tally.games
        for record in self.store.records(self.number, range(before, self.games)):
            if record.index != tally.games or self.complete:
                break
            if len(record.payoffs) != self.setup.players:
                raise PlyforgeError(f"the results file is damaged: {record._place} lacks a seat")
            tally.add(record)
        return tally.games - before

    def missing(self) -> Iterator[int]:
        for index in range(self.tally.games, self.games):
            if self.complete:
                return
            if not self.store.has(self.number, index):
                yield index

    def records(self) -> Iterator[Record]:
        return self.store.reread(self.number, self.tally.games)

    @property
    def score(self) -> str:
        name, scores = self.setup.recipe.name, self.tally.scores
        if len(self.setup.names) == 1:
            return f"{name}: self-play"
        test = f", LLR {self.tally.llr:+.2f}" if self.sprt else ""
        return f"{name}: +{scores[1]} ={scores[0.5]} -{scores[0]}{test}"


def run(
    matches: Sequence[Series],
    deadline: float | None = None,
    *,
    results: PathLike | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> bool:
    """Plays what the file lacks, until a deadline on the monotonic clock. True after Ctrl-C."""
    check_pool(workers)
    total, done = sum(series.games for series in matches), 0

    def count(series: Series) -> None:
        nonlocal done
        done += series.catch_up()
        if on_progress is not None:
            on_progress(Progress(done, total, series.score))

    setups = [series.setup for series in matches]
    with closing(Store(results, writing=True)) as store:
        for series, number in zip(matches, store.enter(setups), strict=True):
            series.store, series.number = store, number
        try:
            for series in matches:
                count(series)
            if not all(series.complete for series in matches):
                with closing(open_pool(setups, workers, scheduler)) as pool:
                    pool.check()
                    _play(matches, pool, count, deadline)
        except KeyboardInterrupt:
            for series in matches:
                # The signal may have come in the middle of counting a game.
                series.tally = Tally(series.setup, series.sprt)
                series.catch_up()
            return True
    return False


def _jobs(matches: Sequence[Series]) -> Iterator[tuple[float, int, int]]:
    """The matches advance together, so a run that is stopped early has some of each."""

    def of(which: int, series: Series) -> Iterator[tuple[float, int, int]]:
        return ((i // 2 / series.games, which, i) for i in series.missing())

    return heapq.merge(*(of(which, series) for which, series in enumerate(matches)))


def _play(
    matches: Sequence[Series], pool: Pool, count: Callable[[Series], None], deadline: float | None
) -> None:
    jobs = _jobs(matches)
    under_way: dict[Future[Any], tuple[Series, int]] = {}
    while deadline is None or time.monotonic() < deadline:
        for _, which, index in islice(jobs, pool.width - len(under_way)):
            under_way[pool.submit(which, index)] = matches[which], index
        if not under_way or all(series.complete for series in matches):
            return
        finished, _ = wait(under_way, _POLL_SECONDS, FIRST_COMPLETED)
        # Games that ended well are stored before another's failure is raised.
        for future in sorted(finished, key=lambda f: f.cancelled() or f.exception() is not None):
            series, index = under_way.pop(future)
            played = pool.outcome(future)
            series.store.add(series.number, index, series.setup.seed_of(index), played)
            count(series)
