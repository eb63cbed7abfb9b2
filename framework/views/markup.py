"""Building SVG and HTML. Whatever is not `Markup` is escaped, so users' text stays text."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import attrs

from plyforge.views.colours import INK, PAPER
from plyforge.views.lettering import columns, printable

Point: TypeAlias = tuple[float, float]
Attribute: TypeAlias = str | float | None
FONTS = "'DejaVu Sans', 'Segoe UI', Helvetica, Arial, sans-serif"
_WIDTHS = {
    **dict.fromkeys(" ',./:;Iijl|", 0.32),
    **dict.fromkeys("!()-[]frt", 0.39),
    **dict.fromkeys("+<=>w−∈≤≥∞", 0.84),
    **dict.fromkeys("%@MWm…", 0.98),
    **dict.fromkeys("ABCDGHNOQRUVXZ&∧∨", 0.74),
}


class Markup(str):
    __slots__ = ()


def _escaped(value: str | float) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Markup) else html.escape(printable(value))
    return _number(value)


def _number(value: float) -> str:
    return f"{round(value, 3 if abs(value) < 2 else 1) + 0:.10g}"


def joined(parts: Iterable[str]) -> Markup:
    return Markup("".join(map(_escaped, parts)))


def tag(name: str, /, *children: str, **attributes: Attribute) -> Markup:
    """`stroke_width=2` is written stroke-width="2", and an attribute that is None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>{joined(children)}</{name}>")


def text_width(text: str, size: float) -> float:
    """For the widest of the usual fonts, as the reader's own cannot be measured."""
    return size * sum(_WIDTHS.get(letter) or 0.635 * columns(letter) for letter in text)


def label(
    text: str, at: Point, size: float, fill: str = INK, anchor: str = "middle", **more: Attribute
) -> Markup:
    """Text whose middle is at the height of the point."""
    if not text:
        return Markup()
    return tag(
        "text",
        text,
        x=at[0],
        y=at[1] + 0.36 * size,
        font_size=size,
        fill=fill,
        text_anchor=anchor,
        **more,
    )


def fitted(text: str, size: float, width: float) -> float:
    """The font size, lowered until the text fits."""
    return min(size, width / max(text_width(text, 1), 0.1))


def circle(at: Point, radius: float, fill: str, **more: Attribute) -> Markup:
    return tag("circle", cx=at[0], cy=at[1], r=radius, fill=fill, **more)


def box(at: Point, width: float, height: float, fill: str, **more: Attribute) -> Markup:
    """A rectangle, by its centre."""
    x, y = at[0] - width / 2, at[1] - height / 2
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, **more)


def _points(points: Iterable[Point]) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points)


def polygon(points: Iterable[Point], fill: str, **more: Attribute) -> Markup:
    return tag("polygon", points=_points(points), fill=fill, **more)


def strokes(
    lines: Iterable[Iterable[Point]], colour: str, width: float, **more: Attribute
) -> Markup:
    path = "".join(f"M{_points(line)}" for line in lines)
    return tag(
        "path",
        d=path,
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_linecap="round",
        stroke_linejoin="round",
        **more,
    )


@attrs.frozen
class Figure:
    """A drawing whose top left corner is the origin."""

    width: float
    height: float
    body: Markup

    @classmethod
    def of(cls, width: float, height: float, *parts: str) -> Figure:
        return cls(width, height, joined(parts))

    def at(self, x: float, y: float) -> Markup:
        return tag("g", self.body, transform=f"translate({_points([(x, y)])})")

    def scaled(self, by: float) -> Figure:
        body = tag("g", self.body, transform=f"scale({_number(by)})")
        return Figure(self.width * by, self.height * by, body)

    def document(self, title: str, margin: float = 12) -> Markup:
        """On its own paper, so that it can be read on a dark page too."""
        width, height = round(self.width + 2 * margin), round(self.height + 2 * margin)
        return tag(
            "svg",
            tag("title", title),
            tag("rect", width=width, height=height, rx=8, fill=PAPER),
            self.at(margin, margin),
            xmlns="http://www.w3.org/2000/svg",
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=FONTS,
        )


def caption(text: str, size: float, fill: str = INK, **more: Attribute) -> Figure:
    width = text_width(text, size) * (1.12 if "font_weight" in more else 1)
    return Figure(width, size * 1.4, label(text, (0, size * 0.7), size, fill, "start", **more))


def stacked(figures: Sequence[Figure], gap: float, align: float = 0.5) -> Figure:
    """Top to bottom. `align` is 0 for the left edge and 0.5 for the middle."""
    width, y, parts = max((figure.width for figure in figures), default=0), 0.0, []
    for figure in figures:
        parts.append(figure.at((width - figure.width) * align, y))
        y += figure.height + gap
    return Figure.of(width, max(0, y - gap), *parts)


def beside(figures: Sequence[Figure], gap: float, align: float = 0.5) -> Figure:
    height, x, parts = max((figure.height for figure in figures), default=0), 0.0, []
    for figure in figures:
        parts.append(figure.at(x, (height - figure.height) * align))
        x += figure.width + gap
    return Figure.of(max(0, x - gap), height, *parts)


def flowed(figures: Sequence[Figure], width: float, gap: float, align: float = 0.5) -> Figure:
    """Left to right, in as many rows as it takes."""
    rows: list[list[Figure]] = []
    room = 0.0
    for figure in figures:
        if not rows or figure.width > room:
            rows.append([])
            room = width
        rows[-1].append(figure)
        room -= figure.width + gap
    return stacked([beside(row, gap, 1) for row in rows], min(gap, 10), align)
