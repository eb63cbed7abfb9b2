from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[2] / "docs" / "examples" / "tour.ipynb"


def test_the_tour_runs_and_everything_in_it_displays(tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    shown = {c.id: output.data for c in notebook.cells for output in c.get("outputs", ())}
    for name in ("define", "play", "explain", "diagram"):
        assert "<svg" in shown[name]["image/svg+xml"]
    for name in ("search", "match"):
        assert "<table" in shown[name]["text/html"]
    assert shown["lattice"]["text/plain"] == "(a ∧ b) ∨ (a ∧ c)"


@pytest.fixture
def shell():
    shells = pytest.importorskip("IPython.core.interactiveshell")
    config = pytest.importorskip("traitlets.config").Config(HistoryManager={"enabled": False})
    shell = shells.InteractiveShell.instance(config=config)
    shell.run_line_magic("load_ext", "plyforge.notebook")
    yield shell
    shells.InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    ("line", "name", "pile"),
    [("", "game", 5), ("mine", "mine", 5), ("mine stones = 7, most=2", "mine", 7)],
)
def test_a_cell_defines_a_game(shell, line, name, pile):
    start = shell.run_cell_magic("ply", line, "use nim\n")
    assert start is shell.user_ns[name].start
    assert start.variables == {"pile": pile}


@pytest.mark.parametrize(
    ("line", "cell", "message"),
    [
        ("", "use nim\nwin when piles == 0", "game.ply:3:10: 'piles' is not defined"),
        ("", "use nim\nlook pile(style=heap)", "game.ply:3:11: 'style' of pile must be"),
        ("my-game", "use nim", "cannot name a Python variable"),
        ("one two", "use nim", "write 'two' as parameter=value"),
    ],
)
def test_a_mistake_is_a_message_and_not_a_traceback(shell, capsys, line, cell, message):
    assert not shell.run_cell(f"%%ply {line}\n{cell}").success
    printed = capsys.readouterr()
    assert message in printed.err
    assert "Traceback" not in printed.out + printed.err
    assert "game" not in shell.user_ns
