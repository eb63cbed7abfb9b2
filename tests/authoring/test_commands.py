import json
from pathlib import Path

import pytest
from support.cli import plyforge

from plyforge import load

COUNTER = "players x, o\nvar n: 0..3 = 0\nmove up { n += 1 }\n"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, text, *flags):
    Path("g.ply").write_text(text, "utf-8")
    return plyforge(command, "g.ply", "--backend", "reference", *flags)


def test_a_new_game_works():
    assert plyforge("new", "my_game").status == 0
    assert "gave no warnings" in plyforge("check", "my_game.ply").out
    tested = plyforge("test", "my_game.ply", "--json").json
    assert (tested["passed"], tested["failed"]) == (3, 0)
    assert plyforge("solve", "my_game.ply", "--json").json["exact"]


@pytest.mark.parametrize(
    ("name", "file", "title"),
    [
        ("échecs féeriques", "échecs féeriques.ply", "Échecs féeriques"),
        ("Go.PLY", "Go.PLY", "Go"),
        ("v1.2", "v1.2.ply", "V1.2"),
        ("a'; players {z} [red]#", "a'; players {z} [red]#.ply", "A'; players {z} [red]#"),
        ('a"\nuse nim', 'a"\nuse nim.ply', "A use nim"),
    ],
)
def test_a_new_name_stays_text(name, file, title):
    assert plyforge("new", name, "--json").json == {"path": file}
    game = load(file, backend="reference")
    assert (game.title, game.players) == (title, ("x", "o"))


def test_new_never_overwrites():
    Path("mine.ply").write_text("precious")
    Path("link.ply").symlink_to("elsewhere.ply")
    for name in ("mine", "link"):
        ran = plyforge("new", name)
        assert (ran.status, "already exists" in ran.err) == (2, True)
    assert Path("mine.ply").read_text() == "precious"
    assert not Path("elsewhere.ply").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "needs a name"), ("folder/", "needs a name"), ("no/such", "cannot write no/such.ply")],
)
def test_new_refuses_what_it_cannot_write(name, message):
    ran = plyforge("new", name)
    assert (ran.status, message in ran.err) == (2, True)
    assert not list(Path().iterdir())


def test_check_shows_several_mistakes_with_carets():
    ran = run("check", COUNTER + "win when nn\nlose when stuk\n")
    assert ran.status == 2
    assert "g.ply:4:10: 'nn' is not defined" in ran.err
    assert "g.ply:5:11: 'stuk' is not defined; did you mean 'stuck'?\n" in ran.err
    assert "    lose when stuk\n              ^" in ran.err


def test_mistakes_in_json():
    ran = run("check", COUNTER + "win when nn", "--json")
    (mistake,) = json.loads(ran.out)["mistakes"]
    assert (ran.status, mistake["file"], mistake["line"], mistake["column"]) == (2, "g.ply", 4, 10)


def test_a_warning_alone_is_no_failure():
    text = COUNTER + "move never { require n > 3 }\ndraw when n == 3"
    ran = run("check", text)
    assert ran.status == 0
    assert "g.ply:4:1: warning: the move 'never' was never legal" in ran.out
    assert [warning["line"] for warning in run("check", text, "--json").json["warnings"]] == [4]


def test_a_fault_fails_the_check_with_its_moves():
    ran = run("check", COUNTER)
    assert ran.status == 1
    assert "g.ply:3:11: 'n' would leave its range" in ran.out
    assert 'after the moves "up up up up"' in ran.out
    assert json.loads(run("check", COUNTER, "--json").out)["fault"]["moves"] == ["up"] * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTER.replace("{", "{ require n < 2;") + "win when n == 3", "no move and no end rule"),
        (COUNTER + "draw when n == 3\neval e = 1 / (n - 2)", "g.ply:5:12: division by zero"),
    ],
)
def test_other_faults_that_check_finds(text, message):
    ran = run("check", text)
    assert (ran.status, message in ran.out) == (1, True)


def test_check_reads_parameters_looks_and_trees():
    assert run("check", "use nim", "-p", "stones=0").status == 2
    assert "g.ply:2:" in run("check", "use hexapawn\nlook pawn(nonsense=1)").err
    assert run("check", "tree max(1, 2)").out == "g.ply compiles.\n"


def test_check_is_seeded():
    text = "use tictactoe\nmove any 'x' { pick c in empty; put(mark, c) }\nsymmetry half_turn"
    assert run("check", text, "--seed", 5).out == run("check", text, "--seed", 5).out


def test_a_failed_test_shows_place_expected_and_found():
    text = 'use nim\ntest "[b]one" { perft 1 is 3 }\ntest "two" { perft 1 is 2 }'
    ran = run("test", text)
    assert ran.status == 1
    assert "FAILED  [b]one\ng.ply:2:17: expected 3, but found 2" in ran.out
    assert ran.out.endswith("ok      two\n1 passed, 1 failed\n")
    tests = json.loads(run("test", text, "--json").out)["tests"]
    assert [test["passed"] for test in tests] == [False, True]


def test_a_malformed_test_is_bad_input_and_no_test_is_said():
    ran = run("test", 'use nim\ntest "t" { preft 1 is 2 }')
    assert (ran.status, "g.ply:2:12: 'preft'" in ran.err) == (2, True)
    ran = run("test", "use nim")
    assert (ran.status, "has no tests" in ran.out) == (0, True)
