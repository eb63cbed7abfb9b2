"""Whatever a game's file says is shown as text, in every view."""

import html
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
from rich.text import Text
from support.views import SVG, parsed, printed, texts

from plyforge import loads, search
from plyforge.views import explain, svg, terminal

TITLE = "</title><script>alert(1)</script>&amp;[red]$steps"
LABEL = '<img src=x onerror="f()">[/b]'
MOVE = r"</li><b>\N]>"
SOURCE = f"""
game "{TITLE}"
players a, b
board grid(3, 1)
piece stone "<" "&"
piece rock '"'
var lives: 0..3 = 3
start {{ put(rock, c1) }}
move place "{MOVE}{{to}}" {{ pick to in empty; put(stone, to) }}
draw when not empty
look stone(glyph="<i>")
look lives(label='{LABEL}')
"""
DRAWING_TAGS = {"svg", "title", "g", "rect", "circle", "path", "polygon", "text"}


@pytest.fixture(scope="module")
def game():
    return loads(SOURCE, backend="reference")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def only_drawing(picture):
    root = parsed(picture)
    assert {element.tag.removeprefix(SVG) for element in root.iter()} <= DRAWING_TAGS
    assert not any(name.startswith(("on", "style")) for e in root.iter() for name in e.attrib)
    return root


def test_a_position_in_svg(game):
    root = only_drawing(svg(game.state(moves=[f"{MOVE}a1"])))
    assert root[0].text.startswith(TITLE)
    assert {LABEL, "<i>"} <= set(texts(root))
    assert [c.get("data-piece") for c in root.findall(".//*[@data-piece]")] == ["<", '"']


@pytest.mark.parametrize("coloured", [True, False])
def test_the_terminal(game, coloured):
    assert LABEL in Text.from_ansi(printed(terminal(game.start), coloured)).plain
    shown = Text.from_ansi(printed(explain(game, "minimax"), coloured)).plain
    assert TITLE in shown
    assert f"{MOVE}b1" in shown


def test_a_search_in_svg(game):
    written = texts(only_drawing(explain(game, "minimax").svg()))
    assert written[0].startswith(TITLE)
    assert f"{MOVE}b1" in written


def test_the_stepping_page(game):
    page = Page(explain(game, "minimax").html())
    plain = Page(explain(loads("tree max(1, 2)"), "minimax").html())
    assert set(page.tags) <= {*plain.tags, *DRAWING_TAGS}
    assert page.tags.count("script") == 1
    assert TITLE in page.text
    assert f"after {MOVE}a1" in page.text


def test_a_result(game):
    page = Page(search(game, "minimax", depth=1)._repr_html_())
    assert set(page.tags) <= {"div", "table", "tr", "th", "td", *DRAWING_TAGS}
    assert "onerror" not in page.attributes
    assert f"{MOVE}a1" in page.text


def test_dot(game):
    dot = explain(game, "minimax").dot()
    assert "<script" not in dot
    assert "<b>" not in dot
    assert TITLE in html.unescape(dot)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed")
def test_graphviz_shows_the_text_as_it_was_written(game):
    dot = explain(game, "minimax").dot()
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    written = texts(parsed(drawn.stdout))
    assert not drawn.stderr
    assert f"{MOVE}b1" in written
    assert any(text.startswith(TITLE) for text in written)


def test_control_characters_reach_no_view():
    source = SOURCE.replace(LABEL, "\x1b[2J").replace(f'game "{TITLE}"', "")
    game = loads(source, name="\x1b[2J", backend="reference")
    found = explain(game, "minimax")
    for view in (
        str(game.start),
        svg(game.start),
        str(found),
        found.svg(),
        found.dot(),
        found.html(),
    ):
        assert "\x1b" not in view
        assert "\ufffd[2J" in view
