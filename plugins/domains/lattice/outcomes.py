"""From `outcomes` and `prefer` lines to a partial order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from plyforge import PlyforgeError, Preference
from plyforge.plugins.domains.lattice.orders import Declared

MOST_OUTCOMES = 20_000
Links: TypeAlias = Mapping[str, list[tuple[str, Preference]]]


def declared_order(outcomes: Sequence[str], preferences: Sequence[Preference]) -> Declared:
    """Lines with a lottery are ignored, and outcomes each as good as the other are merged."""
    if len(outcomes) > MOST_OUTCOMES:
        raise PlyforgeError(f"this is past the limit of {MOST_OUTCOMES:,} outcomes in a lattice")
    down: Links = {name: [] for name in outcomes}
    up: Links = {name: [] for name in outcomes}
    for line in preferences:
        if isinstance(line.better, str) and isinstance(line.worse, str):
            pair = (line.better, line.worse)
            for better, worse in (pair, pair[::-1]) if line.relation == "~" else (pair,):
                down[better].append((worse, line))
                up[worse].append((better, line))

    # Kosaraju's two passes give the groups of indifferent outcomes, the best first.
    seen: set[str] = set()
    finished = [name for start in outcomes for name in _finishing_order(start, down, seen)]
    place = {name: at for at, name in enumerate(outcomes)}
    names: list[str] = []
    up_sets: list[int] = []
    numbers: dict[str, int] = {}
    seen.clear()
    for start in reversed(finished):
        if group := list(_finishing_order(start, up, seen)):
            number = len(names)
            numbers.update(dict.fromkeys(group, number))
            names.append(min(group, key=place.__getitem__))
            up_sets.append(1 << number)
            for name in group:
                for better, line in up[name]:
                    if line.relation == ">" and numbers[better] == number:
                        raise _circle([line, *_path(name, better, down)])
                    up_sets[number] |= up_sets[numbers[better]]
    return Declared(tuple(names), tuple(up_sets), numbers)


def _finishing_order(start: str, links: Links, seen: set[str]) -> Iterator[str]:
    path = [] if start in seen else [(start, iter(links[start]))]
    seen.add(start)
    while path:
        onward = next((name for name, _ in path[-1][1] if name not in seen), None)
        if onward is None:
            yield path.pop()[0]
        else:
            seen.add(onward)
            path.append((onward, iter(links[onward])))


def _path(start: str, end: str, links: Links) -> list[Preference]:
    reached: dict[str, tuple[str, Preference]] = {}
    queue = [start]
    for name in queue:
        for onward, line in links[name]:
            if onward not in reached:
                reached[onward] = name, line
                queue.append(onward)
    lines = []
    while end != start:
        end, line = reached[end]
        lines.append(line)
    return lines[::-1]


def _circle(lines: Sequence[Preference]) -> PlyforgeError:
    listed = "".join(
        f"\n  {line.span}: {line.better} {line.relation} {line.worse}"
        for line in sorted(lines, key=lambda line: line.span.line)
    )
    return PlyforgeError(f"these preferences form a cycle, so no order satisfies them:{listed}")
