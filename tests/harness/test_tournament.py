import unicodedata
from pathlib import Path

import pytest
from support.cli import plyforge

from plyforge import PlyforgeError, load
from plyforge.harness import read_records, run_tournament, tournament

FILE = """\
games = 4   # a “quoted” comment, 1,5, 2,5
timeout = 30.5

[agents]
"naïve" = "random"
deep = "alphabeta:depth=6"

[[game]]
name = "nim"
parameters = { stones = [5, 7] }
"""


def run(content):
    Path("t.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    Path("t.sqlite").unlink(missing_ok=True)
    return run_tournament("t.toml", workers=0, backend="reference")


def test_every_pairing_is_played_or_skipped(tictactoe):
    agents = {"weak": "random", "strong": "mcts:nodes=300", "sure": "minimax:depth=1"}
    pig = load("pig", {"seats": 3, "target": 15})
    result = tournament([tictactoe, pig], agents, games=20, workers=0)
    assert [(m.game.name, m.agents, m.games) for m in result.matches] == [
        ("tictactoe", ("weak", "strong"), 20),
        ("tictactoe", ("weak", "sure"), 20),
        ("tictactoe", ("strong", "sure"), 20),
        ("pig", ("weak", "strong"), 20),
    ]
    assert [skipped.agents for skipped in result.skipped] == [("weak", "sure"), ("strong", "sure")]
    assert "minimax cannot search pig" in result.skipped[0].reason
    assert list(result.ratings) == ["strong", "sure", "weak"]
    assert sum(rating.value for rating in result.ratings.values()) == pytest.approx(0, abs=1e-6)
    assert len(list(result.records())) == 80
    html = result._repr_html_()
    assert "pig target=15 seats=3: mean payoffs" in html
    assert "Skipped" in html


def test_the_command_prints_a_cross_table_and_keeps_its_games():
    Path("t.toml").write_text(FILE, encoding="utf-8")
    answer = plyforge("tournament", "t.toml", "--backend", "reference", "--json").json
    assert [m["parameters"]["stones"] for m in answer["matches"]] == ["5", "7"]
    assert answer["games"] == len(list(read_records(answer["results"]))) == 8
    wins, losses = (sum(m[key] for m in answer["matches"]) for key in ("wins", "losses"))
    text = plyforge("tournament", "t.toml", "--backend", "reference").out
    assert "nim stones=7" in text
    assert f"+{wins} =0 -{losses}" in text.partition("all games")[2]


def test_a_game_file_is_found_beside_the_tournament():
    Path("league").mkdir()
    Path("league/own.ply").write_text("tree max(1, min(2, 3))")
    Path("league/t.toml").write_text('agents = ["random", "minimax"]\n[[game]]\nname = "own.ply"')
    assert run_tournament("league/t.toml", games=2, workers=0).matches[0].games == 2
    assert Path("league/t.sqlite").exists()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FILE,
        FILE.replace("\n", "\r\n"),
        FILE.replace("\n", "\r"),
        FILE.replace(" = ", "\t=\t").replace("7]", "7,]"),
        unicodedata.normalize("NFD", FILE),
        FILE.replace("games = 4", 'games = "4"').replace('"nim"', '" Nim "'),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(saved):
    assert run(saved).to_json() == run(FILE).to_json()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILE.encode("cp1252"), "not UTF-8"),
        (FILE.encode("utf-16"), "not UTF-8"),
        ("games = 4".encode("utf-16-le"), "not UTF-8"),
        (FILE.replace('"random"', "“random”"), "t.toml:5: .*typographic quotes"),
        (FILE.replace("= 4", "= −4"), "t.toml:1: .*typographic minus"),
        (FILE.replace("= 4", "=\xa04"), "t.toml:1: .*unusual space"),
        (FILE.replace("30.5", "30,5"), "t.toml:2: .*decimal point"),
        (FILE.replace("[5, 7]", "6,5"), "t.toml:10: .*decimal point"),
        (FILE.replace("[5, 7]", "[6,5, 7,8]"), "t.toml:10: .*decimal commas"),
        (FILE.replace("depth=6", "time=0,5"), "'deep'.*decimal point"),
        (FILE.replace('"naïve"', "naïve"), "t.toml:5: .*accents in quotes"),
        (FILE.replace('"nim"', "nim"), "t.toml:9: .*text in quotes"),
        (FILE.replace("games =", "gmes ="), "did you mean 'games'"),
        (FILE.replace("= 4", '= ["nim"]'), r"\[\[game\]\]"),
        (FILE.replace("= 4", "= 0"), "games must lie between"),
        (FILE.replace("= 4", "= true"), "games must be a whole number"),
        (FILE + "seed = 3", "move it above"),
        (FILE.replace('"nim"', '"nimm"'), r"\[\[game\]\] 1: .*did you mean 'nim'"),
        (FILE.replace("stones", "stone"), "stone"),
        (FILE.replace("[5, 7]", "[5, 0]"), "stones"),
        (FILE.replace("[5, 7]", "[5, 5]"), "listed twice"),
        (FILE.replace("[5, 7]", "[]"), "needs a value"),
        (FILE.replace("[5, 7]", str(list(range(1, 300)))), "limit of 256"),
        (FILE.replace("depth=6", "eval=remaindr"), "none of the games.*did you mean 'remainder'"),
        (FILE.replace('deep = "alphabeta:depth=6"', ""), "2 to 64 agents"),
        (FILE.replace('"random"', "3"), "spec in quotes"),
        (FILE.partition("[[game]]")[0], "needs a"),
        ("", "needs an"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "past the limit"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_is_caught_before_the_first_game(content, message):
    with pytest.raises(PlyforgeError, match=message):
        run(content)
    assert not Path("t.sqlite").exists()
