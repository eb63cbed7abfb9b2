"""Running a search in order to draw it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from plyforge.algorithm import Algorithm, Result
from plyforge.domain import Domain, Json
from plyforge.dsl.errors import PlyforgeError
from plyforge.game import EvaluationSpec, Game
from plyforge.native.core import Stop
from plyforge.searching import Searcher
from plyforge.state import State
from plyforge.trace import Trace
from plyforge.views.lettering import counted, shortened
from plyforge.views.markup import Markup
from plyforge.views.position_text import as_plain, as_rich, has_colour
from plyforge.views.search.folding import Drawn, fold
from plyforge.views.search.replay import Replay, Visit, broken_off, is_at_horizon
from plyforge.views.search.stepping import search_page
from plyforge.views.search.tree_dot import search_dot
from plyforge.views.search.tree_svg import draw_search
from plyforge.views.search.tree_text import search_lines

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult

DEFAULT_ALGORITHM = "alphabeta:plain=true"
_MOST_WIDTH = 1000
# Listing the skipped leaves does the work that pruning saved, so it has a bound of its own.
_MOST_UNSEARCHED, _MOST_UNSEARCHED_IN_A_TREE = 20_000, 400_000
_SMALL_TREE, _BEARABLE_TREE = 30, 5000


class Explanation:
    """A search and its picture. Print it, hand it to Rich, or end a notebook's cell with it."""

    def __init__(self, result: Result, replay: Replay, width: int | None) -> None:
        self.result = result
        self._replay, self._width = replay, width

    @property
    def consulted(self) -> tuple[Any, ...]:
        """The values of the leaves that the search scored, from left to right."""
        return tuple(self._leaves[0])

    @property
    def skipped(self) -> tuple[Any, ...]:
        """The values of the leaves that it did without."""
        return tuple(self._leaves[1])

    @property
    def truncated(self) -> bool:
        """`consulted` or `skipped` lists only the first of its leaves."""
        return self._leaves[2] or bool(self._replay.unfinished)

    def to_json(self) -> dict[str, Json]:
        assert self.result.domain is not None
        write = self.result.domain.to_json
        return {
            **self.result.to_json(),
            "consulted": list(map(write, self.consulted)),
            "skipped": list(map(write, self.skipped)),
            "truncated": self.truncated,
        }

    def svg(self) -> str:
        return str(self._picture())

    def dot(self) -> str:
        return search_dot(self._tree, self._headings())

    def html(self) -> str:
        """One page, which needs nothing else, that steps through the search."""
        return search_page(self._tree, self._picture(), self._headings()[0], self._verdict())

    def save(self, path: str | os.PathLike[str]) -> None:
        """In the format that the name ends in: .svg, .dot or .html."""
        text = writer_for(path)(self)
        Path(path).write_text(text, encoding="utf-8")

    def __str__(self) -> str:
        return as_plain(search_lines(self._tree, self._headings(), coloured=False))

    def __repr__(self) -> str:
        return f"<Explanation of {self.result.algorithm}: {self._verdict()}>"

    def __rich_console__(self, console: Console, _options: ConsoleOptions) -> RenderResult:
        yield as_rich(search_lines(self._tree, self._headings(), has_colour(console)))

    def _repr_svg_(self) -> str:
        return self.svg()

    @cached_property
    def _leaves(self) -> tuple[list[Any], list[Any], bool]:
        is_tree = self._replay.root.state.game.properties.is_tree
        return self._replay.leaves(_MOST_UNSEARCHED_IN_A_TREE if is_tree else _MOST_UNSEARCHED)

    @cached_property
    def _tree(self) -> Drawn:
        return fold(self._replay, self.result.pv, self._width)

    def _picture(self) -> Markup:
        headings = self._headings()
        return draw_search(self._tree, headings).document(headings[0], margin=20)

    def _verdict(self) -> str:
        move = "" if self.result.move is None else f", by move {shortened(self.result.move, 40)}"
        return f"value {shortened(self.result.value_text, 80)}{move}"

    def _headings(self) -> list[str]:
        replay, game = self._replay, self._replay.root.state.game
        depth = "" if replay.depth is None else f", depth {replay.depth}"
        leaves = counted(len(self.consulted), "leaf", "leaves")
        skipped = f"{'more than ' * self._leaves[2]}{len(self.skipped):,} skipped"
        work = f"a proof with {leaves}" if replay.is_proof else f"{leaves} consulted, {skipped}"
        title = f"{shortened(game.title, 60)}: {self._verdict()}"
        if replay.overflowed:
            work = f"only the first {replay.root.count_below():,} nodes are recorded"
        elif replay.unfinished:
            work = f"stopped after {leaves}"
        return [title, f"{shortened(self.result.algorithm, 80)}{depth}; {work}"]


_WRITERS: Mapping[str, Callable[[Explanation], str]] = {
    ".svg": Explanation.svg,
    ".dot": Explanation.dot,
    ".html": Explanation.html,
}


def writer_for(path: str | os.PathLike[str]) -> Callable[[Explanation], str]:
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise PlyforgeError(
            f"cannot draw to {path}: the name must end in one of {', '.join(_WRITERS)}"
        )
    return _WRITERS[suffix]


def explain(
    where: Game | State,
    algorithm: str | Algorithm | None = None,
    *,
    domain: str | Domain[Any] | None = None,
    eval: EvaluationSpec | None = None,
    solving: bool = False,
    depth: int | None = None,
    time: float | None = None,
    nodes: int | None = None,
    seed: int = 0,
    width: int | None = None,
    stop: Stop | None = None,
) -> Explanation:
    """Searches, by default with `alphabeta:plain=true`, and keeps the record to draw.

    With no budget, a spelled-out tree is searched to its leaves, and a game with rules to a
    depth at which its tree is small. `width` is how many tips are drawn before the tree is folded.
    """
    state = where.start if isinstance(where, Game) else where
    game = state.game
    if width is not None and not 2 <= width <= _MOST_WIDTH:
        raise PlyforgeError(
            f"width must lie between 2 and the limit of {_MOST_WIDTH:,}, not {width}"
        )
    searcher = Searcher(
        game, algorithm or DEFAULT_ALGORITHM, domain=domain, eval=eval, solving=solving, traced=True
    )
    to_the_end = solving or game.properties.is_tree
    is_unbudgeted = (depth, time, nodes) == (None, None, None) and not to_the_end
    if is_unbudgeted:
        depth = _readable_depth(state)
    result, trace = _recorded(
        searcher, state, depth=depth, time=time, nodes=nodes, seed=seed, stop=stop
    )
    if trace.is_proof and is_unbudgeted and not result.exact:
        # A proof is worth nothing until it is whole, and only its own nodes are drawn.
        depth = None
        result, trace = _recorded(searcher, state, seed=seed, stop=stop)
    # A proof may be of a bound, and is then whole although its root has no value.
    is_whole = trace.is_proof and trace.root.children and not trace.overflowed
    unfinished = frozenset() if is_whole else broken_off(trace.root)
    if not trace.is_proof and not unfinished and (depth is not None or not to_the_end):
        depth = result.depth if depth is None or not result.exact else depth
    replay = Replay(
        Visit(state, (trace.root,)),
        searcher._task.evaluator,
        searcher.domain,
        depth,
        trace.is_proof,
        trace.time,
        unfinished,
        trace.overflowed,
    )
    return Explanation(result, replay, width)


def _recorded(searcher: Searcher, state: State, **options: Any) -> tuple[Result, Trace]:
    """The record is of the pass that gave the result, and not of a deeper one that was stopped."""
    trace, finished = searcher.trace, list[Trace]()
    assert trace is not None

    def keep(_interim: Result) -> None:
        if not broken_off(trace.root):
            finished[:] = [attrs.evolve(trace)]

    result = searcher.search(state, on_progress=keep, **options)
    return result, finished[0] if finished and broken_off(trace.root) else trace


def _readable_depth(root: State) -> int:
    """One move; two if that is bearable; and more for as long as the whole tree stays small."""
    depth, size = 1, _size(root, 1)
    while (
        size < (deeper := _size(root, depth + 1)) <= (_SMALL_TREE if depth > 1 else _BEARABLE_TREE)
    ):
        depth, size = depth + 1, deeper
    return depth


def _size(root: State, depth: int) -> int:
    """The nodes of the unpruned tree, counted no further than is bearable."""
    size, waiting = 1, [root]
    while waiting:
        state = waiting.pop()
        if not is_at_horizon(state, root.ply + depth):
            size += len(state.codes)
            if size > _BEARABLE_TREE:
                break
            waiting += (child.state for child in Visit(state).children())
    return size
