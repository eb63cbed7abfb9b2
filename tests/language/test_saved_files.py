"""Files as people save them give the clean result, or a message that names the cause."""

import re
import unicodedata

import pytest

import plyforge
from plyforge.authoring import run_tests

CLEAN = """\
game "Café"
# Zoë's game, für zwei
param größe = 3 in (2, 3)
players noé, léa
board grid(größe, größe)
piece pièce "é" "o"
move poser "{où}" {
    pick où in empty
    put(pièce, où)
}
win when line(mine, größe)
    or count(mine) > 4
draw when not empty
test "première" {
    play "a1 b2"
    position is ".../.o./é.. noé"
    perft 2 is 42
}
"""
SAVED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace("    ", "\t").replace(" = ", "\t=\t"),
    "no-break spaces": CLEAN.replace("    ", "\xa0\xa0").replace(" in ", "\xa0in "),
    "trailing spaces": CLEAN.replace("\n", " \t\n"),
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n \n"),
    "no last line end": CLEAN.rstrip(),
    "comment on the last line": CLEAN + "# fin",
    "comments everywhere": CLEAN.replace("\n", ' # it\'s "(" {\n'),
    "indented": re.sub(r"(?m)^", "  ", CLEAN),
    "semicolons": CLEAN.replace("empty\n", "empty;\n"),
    "trailing commas": CLEAN.replace("3)", "3,)").replace("e)", "e,)").replace("léa", "léa,"),
    "single quotes": CLEAN.replace('"', "'"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "capital moves": CLEAN.replace("a1 b2", " A1,  B2, "),
}


def load(folder, data, name="game.ply"):
    (path := folder / name).write_bytes(data)
    return plyforge.load(path, backend="reference")


@pytest.mark.parametrize("way", SAVED)
def test_the_result_is_the_clean_one(way, tmp_path):
    game = load(tmp_path, SAVED[way].encode())
    assert (game.title, game.players) == ("Café", ("noé", "léa"))
    assert [verdict.failure for verdict in run_tests(game)] == [None]


@pytest.mark.parametrize("way", ["clean", "windows line ends", "byte-order mark"])
def test_a_mistake_keeps_its_place(way, tmp_path):
    with pytest.raises(plyforge.SourceError, match=r"game\.ply:9:16: 'ou' is not defined"):
        load(tmp_path, SAVED[way].replace("(pièce, où)", "(pièce, ou)").encode())


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "mac-roman", "utf-16"])
def test_another_encoding_is_named(encoding, tmp_path):
    with pytest.raises(plyforge.PlyforgeError, match=r"game\.ply:1: this file is not UTF-8"):
        load(tmp_path, CLEAN.encode(encoding))


def test_a_name_with_spaces_and_capitals(tmp_path):
    assert load(tmp_path, CLEAN.encode(), "Mon jeu (2).PLY").title == "Café"
