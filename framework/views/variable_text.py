"""Variables as lines of text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from plyforge.views.board_text import DIM, Line
from plyforge.views.colours import NAMED, darker, ink_on
from plyforge.views.lettering import centred, columns
from plyforge.views.scene import Entry, Scene, Shown, track_halves

_WIDTH, _MOST_IN_A_PILE, _BAR, _MOST_ON_A_POINT = 72, 30, 30, 5
_WOOD = darker(NAMED["wood"], 0.14)


def variable_lines(scene: Scene, coloured: bool) -> Iterator[Line]:
    """Plain values share a line, after the rest."""
    single: list[Line] = [[]]
    for shown in scene.variables:
        label, style = (f"{shown.look.label} ".lstrip(), DIM), shown.look.style
        if style == "pits":
            yield from _pits(shown)
        elif style == "track":
            yield from _track(scene, shown, coloured)
        elif style == "dice":
            if faces := shown.faces():
                yield [label, (" ".join(f"[{face}]" for face in faces), "bold")]
        elif style in ("pile", "bar"):
            yield from _amounts(scene, shown)
        elif shown.look.field.dimensions:
            yield from _table(shown)
        else:
            if sum(len(text) for text, _ in single[-1]) > _WIDTH - 16:
                single.append([])
            single[-1] += [label, (shown.entries[0].text, "bold"), ("   ", "")]
    yield from filter(None, single)


def _padded(texts: Sequence[str]) -> list[str]:
    width = max(map(columns, texts))
    return [text + " " * (width - columns(text) + bool(width)) for text in texts]


def _table(shown: Shown) -> Iterator[Line]:
    rows = shown.rows()
    width = max(columns(text) for e in shown.entries for text in (e.text, e.keys[-1])) + 2
    across = max(1, _WIDTH // width)
    title, *headings = _padded([shown.look.label, *(" ".join(row[0].keys[:-1]) for row in rows)])
    for first in range(0, len(rows[0]), across):
        yield [
            (title, DIM),
            *((centred(e.keys[-1], width), DIM) for e in rows[0][first : first + across]),
        ]
        for heading, row in zip(headings, rows, strict=True):
            yield [
                (heading, ""),
                *((centred(e.text, width), "bold") for e in row[first : first + across]),
            ]


def _amounts(scene: Scene, shown: Shown) -> Iterator[Line]:
    high = shown.look.field.high
    headings = _padded([" ".join([shown.look.label, *e.keys]).strip() for e in shown.entries])
    for heading, entry in zip(headings, shown.entries, strict=True):
        if shown.look.style == "bar":
            drawn = ("█" * math.ceil(_BAR * entry.value / max(high, 1))).ljust(_BAR, "░")
        else:
            drawn = "● " * min(entry.value, _MOST_IN_A_PILE) + "…" * (entry.value > _MOST_IN_A_PILE)
        colour = NAMED["grey"] if entry.seat is None else scene.looks.seats[entry.seat]
        backed = f"{colour} on {_WOOD}" if colour in (NAMED["black"], NAMED["white"]) else colour
        yield [(heading, DIM), (f"{entry.text:>{len(str(high))}} ", "bold"), (drawn, backed)]


def _pits(shown: Shown) -> Iterator[Line]:
    near, far = shown.rows()
    digits = max(2, *(len(text) for e in shown.entries for text in (e.text, e.keys[1])))
    wood, gap = f"bold {ink_on(_WOOD)} on {_WOOD}", " " * (digits + 3)

    def keys(pits: Sequence[Entry]) -> Line:
        numbers = "".join(f" {e.keys[1]:>{digits}}  " for e in pits)
        return [(f" {gap}{numbers}{gap} {pits[0].keys[0]}", DIM)]

    def hollows(pits: Sequence[Entry]) -> Line:
        return [(f" {gap}" + "".join(f"({e.text:>{digits}}) " for e in pits) + gap, wood)]

    yield from (keys(far[-2::-1]), hollows(far[-2::-1]))
    yield [
        (f" [{far[-1].text:>{digits}}] {gap * (len(near) - 1)}[{near[-1].text:>{digits}}] ", wood)
    ]
    yield from (hollows(near[:-1]), keys(near[:-1]))


def _track(scene: Scene, shown: Shown, coloured: bool) -> Iterator[Line]:
    rows, players = shown.rows(), scene.outline.players
    top, bottom = track_halves(rows[0])
    initials = [name[0] for name in players] if players[0][0] != players[1][0] else ["x", "o"]
    men = ["●", "●"] if coloured else initials
    styles = [f"bold {colour} on {_WOOD}" for colour in scene.looks.seats]
    width, ground = (
        max(3, *(len(e.text + e.keys[1]) for e in shown.entries)),
        f"{darker(_WOOD, 0.4)} on {_WOOD}",
    )

    def man(point: int, height: int) -> tuple[str, str]:
        counts = (rows[0][point].value, rows[1][-1 - point].value)
        room, stack = _MOST_ON_A_POINT // max(1, sum(map(bool, counts))), []
        for seat, count in enumerate(counts):
            stack += [
                (str(count) if n == room - 1 < count - 1 else men[seat], styles[seat])
                for n in range(min(count, room))
            ]
        text, style = stack[height] if height < len(stack) else ("." if height < 1 else "", ground)
        return centred(text, width), style

    def barred(line: Line, bar: tuple[str, str]) -> Line:
        line += [(" " * width, bar[1])] * (len(bottom) - len(line))
        return [*line[: len(bottom) // 2], bar, *line[len(bottom) // 2 :]]

    def numbers(points: Sequence[int]) -> Line:
        entries = (rows[1][-1 - point] if scene.mover else rows[0][point] for point in points)
        return barred([(centred(e.keys[1], width), DIM) for e in entries], ("   ", ""))

    heights = range(_MOST_ON_A_POINT)
    yield numbers(top)
    for points, order in ((top, heights), ([], [0]), (bottom, reversed(heights))):
        yield from (barred([man(p, height) for p in points], (" │ ", ground)) for height in order)
    yield numbers(bottom)
    for seat, row in enumerate(rows):
        yield [
            (f" {men[seat]} ", styles[seat]),
            (f" {players[seat]}: {row[-1].text} on the bar, {row[0].text} off", ""),
        ]
