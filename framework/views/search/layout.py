"""A tidy tree: subtrees are pushed together until their outlines meet."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from plyforge.views.search.folding import Drawn

Span: TypeAlias = tuple[float, float]
_BETWEEN_SIBLINGS, _BETWEEN_FAMILIES = 12, 26


def spread(root: Drawn, spans: Callable[[Drawn], list[Span]]) -> tuple[dict[Drawn, float], float]:
    """Each node's x, and the whole width.

    `spans` gives how far a node reaches left and right, on each level that it takes up.
    """
    offsets: dict[Drawn, float] = {}

    def outline(node: Drawn) -> list[Span]:
        below: list[Span] = []
        for child in node.children:
            own = outline(child)
            gaps = (
                right
                - left
                + (_BETWEEN_FAMILIES if level and child.children else _BETWEEN_SIBLINGS)
                for level, ((_, right), (left, _)) in enumerate(zip(below, own, strict=False))
            )
            offsets[child] = x = max(gaps, default=0)
            merged = [
                (below[n][0] if n < len(below) else left + x, right + x)
                for n, (left, right) in enumerate(own)
            ]
            below = merged + below[len(own) :]
        middle = offsets[node.children[-1]] / 2 if node.children else 0
        for child in node.children:
            offsets[child] -= middle
        return [*spans(node), *((left - middle, right - middle) for left, right in below)]

    lefts, rights = zip(*outline(root), strict=True)
    across = {root: -min(lefts)}
    for node in root.walk():
        across.update({child: across[node] + offsets[child] for child in node.children})
    return across, max(rights) - min(lefts)


def levels(root: Drawn) -> list[list[Drawn]]:
    found = [[root]]
    while below := [child for node in found[-1] for child in node.children]:
        found.append(below)
    return found
