import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from support.cli import plyforge

from plyforge import PlyforgeError, load, loads
from plyforge.harness import analyze, read_records

MARKUP = """
game "<script>alert(1)</script>"
players a, b
var n: 0..9 = 0
move up "<b>{k}" { pick k in 1..2; n += k }
move never { require n == 9 }
draw when n == 9
lose when to_move and n >= 4 # </td><img src=x>
"""


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_random_play_gives_the_known_figures(tictactoe):
    # By enumeration: x wins 737/1260 of random games, 8/63 are drawn, and they last 3203/420 moves.
    (study,) = analyze(tictactoe, "random", games=300, workers=0).studies
    assert holds(study.seats[0].wins, 737 / 1260)
    assert holds(study.draws, 8 / 63)
    assert holds(study.advantage, 737 / 1260 + 4 / 63 - 1 / 2)
    assert study.advantage.low > 0.1
    assert holds(study.length, 3203 / 420)
    assert sum(study.lengths.values()) == study.games == 300
    assert {move: e.value for move, e in study.branching.items()} == {
        n: 10 - n for n in range(1, 10)
    }
    worth = {"b2": 1 / 2, "a1": 12 / 35, "a2": 1 / 5}
    assert {o.moves: holds(o.payoff, worth[o.moves]) for o in study.openings} == dict.fromkeys(
        worth, True
    )
    assert study.rules[0].uses == study.length
    assert [ending.text for ending in study.endings] == [
        "win when line(mine, length)",
        "draw when not empty",
    ]
    assert study.endings[1].share == study.draws


def test_skill_pays_on_the_ladder(tictactoe):
    (study,) = analyze(tictactoe, "mcts:nodes=256", games=40, workers=0).studies
    assert [rung.agents[0] for rung in study.ladder] == [
        f"mcts:nodes={n}" for n in (4, 16, 64, 256)
    ]
    assert study.ladder[0].agents[1] == "random"
    assert sum(rung.elo.value for rung in study.ladder) > 300


def test_an_agent_that_never_varies_is_not_left_to_repeat_one_game():
    analyze(load("connect4"), "alphabeta:depth=1", games=20, results="run.sqlite", workers=0)
    for number in (1, 2):
        assert len({record.moves for record in read_records("run.sqlite", number)}) > 15


def test_the_command_needs_no_flags_but_a_game(nim):
    answer = plyforge("analyze", "nim", "--games", 20, "--json").json
    (study,) = answer["studies"]
    assert (study["agent"], study["advantage"]["value"]) == ("mcts:nodes=4096", 0.5)
    assert [opening["moves"] for opening in study["openings"]] == ["2", "1"]
    assert answer["report"] == "nim-report.html"
    assert "Moving first is an advantage" in Path("nim-report.html").read_text("utf-8")
    assert analyze(nim, games=20, workers=0).studies[0].to_json()["lengths"] == study["lengths"]


def test_a_sweep_compares_values():
    flags = "--games", 8, "--depth", 8, "--opening", 0, "--workers", 0, "--backend", "reference"
    ran = plyforge("analyze", "nim", "-p", "most=3", "--sweep", "stones=4, 5", *flags)
    rows = re.findall(r"^(\d) +8 +(\S+)", ran.out, re.MULTILINE)
    assert rows == [("4", "0.0%"), ("5", "100.0%")]
    assert "stones = 5" in Path("nim-report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "flags",
    [
        ("--sweep", "stones"),
        ("--sweep", "stone=4,5"),
        ("--sweep", "stones=4,4"),
        ("--sweep", "stones=4,5, 6,7"),
        ("--sweep", "stones=4,5", "--moves", "1"),
        ("--output", "nim.ply"),
        ("--output", "no/such/folder.html"),
        ("--games", "0"),
    ],
)
def test_bad_flags_are_refused(flags, tmp_path):
    assert plyforge("analyze", "nim", "--backend", "reference", *flags).status == 2
    assert not list(tmp_path.iterdir())


def test_the_report_is_self_contained_and_keeps_text_as_text():
    page = analyze(loads(MARKUP, backend="reference"), "mcts:nodes=8", games=8, workers=0).html()
    tags, attributes, texts = [], set(), []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, pairs):
            tags.append(tag)
            attributes.update(name for name, _ in pairs)

        def handle_data(self, data):
            texts.append(data)

    Reader().feed(page)
    assert tags.count("svg") >= 7
    assert not {"script", "img", "b", "link"} & set(tags)
    assert not {"src", "href"} & attributes
    assert "<script>alert(1)</script>: balance report" in texts
    assert "<b>1" in texts
    assert "Moves never played: never." in texts
    assert "No game ended by line 7: draw when n == 9" in texts


@pytest.mark.parametrize(
    ("name", "parameters"), [("portfolio", {}), ("pig", {"seats": 3, "target": 15})]
)
def test_games_of_chance_for_one_or_three(name, parameters):
    result = analyze(load(name, parameters), "mcts:nodes=16", games=8, workers=0)
    (study,) = result.studies
    assert (study.advantage is None) == (name == "portfolio")
    assert all(rung.lead and not rung.elo for rung in study.ladder)
    assert next(rule for rule in study.rules if rule.name == "hold").share.value > 0
    assert "payoff gained" in result._repr_html_()


def test_a_game_that_never_ends_is_reported():
    game = loads('game "G"\nplayers a, b\nmove wait {}\nwin when false')
    (study,) = analyze(game, "random", games=2, limit=20, workers=0).studies
    assert study.lengths == {20: 2}
    assert study.notes == ("2 games stopped at the limit of 20 moves.",)


def test_the_time_limit_ends_the_run(nim):
    result = analyze(nim, "random", games=10**8, time_limit=1, workers=0)
    assert result.out_of_time
    assert "reached its time limit" in result.html()
    with pytest.raises(PlyforgeError, match="no game ended"):
        analyze(nim, "mcts:time=0.2", time_limit=0.001)
