"""A folded search as one web page that steps through it."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.resources import files
from string import Template

from plyforge.views.markup import Markup, joined, tag
from plyforge.views.search.folding import Drawn


def search_page(root: Drawn, picture: Markup, title: str, verdict: str) -> str:
    numbers = {node: number for number, node in enumerate(root.walk())}
    events = sorted(_events(root, ()), key=lambda event: event[0])
    steps = [
        tag("li", text, data_time=time, data_node=numbers[node]) for time, node, text in events
    ]
    steps.append(tag("li", f"Done: {verdict}.", data_time="Infinity", data_node=0))
    page = Template(files(__package__).joinpath("stepping.html").read_text(encoding="utf-8"))
    return page.substitute(title=joined([title]), picture=picture, steps=joined(steps))


def _events(node: Drawn, line: tuple[str, ...]) -> Iterator[tuple[float, Drawn, str]]:
    noun = "leaf" if node.kind == "leaf" else "node"
    name = f"the {noun} after {' '.join(line)}" if line else "the root"
    if node.kind == "leaf":
        for learnt in node.constraints:
            yield learnt.time, node, f"Consult {name}: {node.value}."
        return
    if node.kind == "group":
        yield node.time, node, f"Search {node.folded}, which are folded."
        return
    below = f" Below it, {node.folded} are folded." if node.folded not in ("", "…") else ""
    yield node.time, node, f"Enter {name}.{below}"
    for learnt in node.constraints:
        if learnt.text != "…":
            yield learnt.time, node, f"At {name}, value {learnt.text}."
    if cut := [child for child in node.children if child.fate == "cut"]:
        moves = ", ".join(child.move or child.folded for child in cut)
        yield (
            cut[0].time,
            node,
            f"Cut what is left below {name}: {moves}.",
        )
    for child in node.children:
        if child.fate == "searched":
            yield from _events(child, (*line, child.move))
