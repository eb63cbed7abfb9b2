"""Reading the pictures back, and small games to draw."""

import io
from xml.etree import ElementTree

from rich.console import Console

from plyforge import loads

SVG = "{http://www.w3.org/2000/svg}"


def parsed(picture):
    return ElementTree.fromstring(picture)


def having(root, attribute):
    return root.findall(f".//*[@{attribute}]")


def texts(root):
    return [element.text for element in root.iter(f"{SVG}text")]


def printed(renderable, coloured=True):
    console = Console(
        file=io.StringIO(),
        width=300,
        no_color=False,
        color_system="truecolor" if coloured else None,
    )
    console.print(renderable)
    return console.file.getvalue()


def placing(board, more="", players="a, b", letters='"x" "o"'):
    """A game in which the players fill the board with stones."""
    return loads(
        f"players {players}\nboard {board}\npiece stone {letters}\n{more}\n"
        'move place "{to}" { pick to in empty; put(stone, to) }\ndraw when not empty',
        backend="reference",
    )
