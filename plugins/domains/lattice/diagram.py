"""Hasse diagrams: better values stand higher, and a line joins each to those just below it."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from itertools import pairwise

import attrs

from plyforge import PlyforgeError
from plyforge.plugins.domains.lattice.values import Value

MOST_DRAWN = 200
_LETTER, _PADDING, _BOX_HEIGHT, _GAP, _ROW, _MARGIN = 8.6, 18, 26, 22, 66, 14
_SWEEPS = 6


@attrs.frozen
class Diagram:
    """Jupyter shows it. For a file, write `svg` as UTF-8."""

    covers: tuple[tuple[Value, Value], ...]
    """Each pair (lower, higher) with nothing between."""
    svg: str = attrs.field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


@attrs.define(eq=False)
class _Stop:
    """A value, or with no label, the place where a long line crosses a row."""

    label: str | None
    row: int
    x: float = 0
    above: list[_Stop] = attrs.field(factory=list)
    below: list[_Stop] = attrs.field(factory=list)

    @property
    def width(self) -> float:
        return 0 if self.label is None else _LETTER * len(self.label) + _PADDING

    @property
    def y(self) -> float:
        return _MARGIN + _BOX_HEIGHT / 2 + _ROW * self.row


def hasse(values: Iterable[Value]) -> Diagram:
    shown = sorted(set(values), key=str)
    if len(shown) > MOST_DRAWN:
        raise PlyforgeError(f"this is past the limit of {MOST_DRAWN} values in a diagram")
    higher = {low: {high for high in shown if low < high} for low in shown}
    stops: dict[Value, _Stop] = {}
    covers = []
    for low in sorted(shown, key=lambda value: len(higher[value])):
        next_up = higher[low].difference(*(higher[high] for high in higher[low]))
        stops[low] = _Stop(str(low), max((stops[high].row + 1 for high in next_up), default=0))
        covers += [(low, high) for high in sorted(next_up, key=str)]
    rows: list[list[_Stop]] = [[] for _ in {stop.row for stop in stops.values()}]
    for stop in stops.values():
        rows[stop.row].append(stop)
    for low, high in covers:
        crossings = [_Stop(None, row) for row in range(stops[high].row + 1, stops[low].row)]
        for stop in crossings:
            rows[stop.row].append(stop)
        for upper, lower in pairwise([stops[high], *crossings, stops[low]]):
            upper.below.append(lower)
            lower.above.append(upper)
    _untangle(rows)
    return Diagram(tuple(covers), _svg([stop for row in rows for stop in row]))


def _untangle(rows: list[list[_Stop]]) -> None:
    """Sweeps down and up, sorting each row by where its neighbours in the last one stand."""
    for sweep in range(_SWEEPS):
        for row in rows[::-1] if sweep % 2 else rows:
            near = {stop: (stop.below if sweep % 2 else stop.above) or [stop] for stop in row}
            pull = {stop: sum(s.x for s in near[stop]) / len(near[stop]) for stop in row}
            row.sort(key=pull.__getitem__)
            left = -(sum(stop.width + _GAP for stop in row) - _GAP) / 2
            for stop in row:
                stop.x, left = left + stop.width / 2, left + stop.width + _GAP


def _svg(stops: list[_Stop]) -> str:
    half = max((stop.x + stop.width / 2 for stop in stops), default=0) + _MARGIN
    height = max((stop.y for stop in stops), default=0) + _BOX_HEIGHT / 2 + _MARGIN
    lines, boxes = [], []
    for stop in stops:
        top, foot = stop.y - _BOX_HEIGHT / 2, stop.y + _BOX_HEIGHT / 2
        lines += [f"M{stop.x:.1f} {foot}L{s.x:.1f} {s.y - _BOX_HEIGHT / 2}" for s in stop.below]
        if stop.label is None:
            lines.append(f"M{stop.x:.1f} {top}V{foot}")
            continue
        text = escape("".join(letter if letter.isprintable() else " " for letter in stop.label))
        boxes.append(
            f'<rect x="{stop.x - stop.width / 2:.1f}" y="{top}" width="{stop.width:.1f}"'
            f' height="{_BOX_HEIGHT}" rx="6" fill="#eef3fa" stroke="#44618c"/>'
            f'<text x="{stop.x:.1f}" y="{stop.y + 5}" fill="#1b2430">{text}</text>'
        )
    frame = f'width="{2 * half:.1f}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {frame}'
        f' viewBox="{-half:.1f} 0 {2 * half:.1f} {height}" role="img"'
        ' font-family="monospace" font-size="14" text-anchor="middle">'
        f'<title>Hasse diagram</title><rect x="{-half:.1f}" {frame} fill="#fff"/>'
        f'<path d="{"".join(lines)}" fill="none" stroke="#7b8794" stroke-width="1.3"/>'
        f"{''.join(boxes)}</svg>"
    )
