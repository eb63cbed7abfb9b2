"""Language tests are `.ply` files that carry what is expected of them.

In `rules/`, a file's own tests run on both backends, and so do these comments:

    # fault "MOVES": TEXT   after these moves this line is at fault, and the message holds TEXT
    # illegal "MOVES"       the last of these moves is refused, naming this line

In `mistakes/` and `warnings/`, a line of `# ---` parts the cases of a file. Each diagnostic must
have a comment on its line, and each comment a diagnostic. The column is optional:

    # error 12: TEXT
    # warning: TEXT
"""

import re
from pathlib import Path

import pytest

import plyforge
from plyforge.authoring import check_game, run_tests

HERE = Path(__file__).parent
BACKENDS = ["native", "reference"]
PLAYED = re.compile(r'# (fault|illegal) "([^"]*)"(?:: ([^#]*))?')
DIAGNOSED = re.compile(r"# (?:error|warning) ?(\d*): ([^#]*)")


def comments(pattern, text):
    for number, line in enumerate(text.split("\n"), 1):
        for match in pattern.finditer(line):
            yield number, *(part.strip() for part in match.groups(""))


def cases(folder):
    """Each case keeps the line numbers that it has in its file."""
    for path in sorted((HERE / folder).glob("*.ply")):
        above = 0
        for case in path.read_text("utf-8").split("# ---\n"):
            yield pytest.param("\n" * above + case, id=f"{path.name}:{above + 1}")
            above += case.count("\n") + 1


def assert_diagnosed(text, diagnostics):
    expected = list(comments(DIAGNOSED, text))
    found = sorted(diagnostics, key=lambda d: (d.span.line, d.span.column))
    assert [d.span.line for d in found] == [line for line, _, _ in expected], found
    for diagnostic, (_, column, words) in zip(found, expected, strict=True):
        assert words in diagnostic.message
        assert column in ("", str(diagnostic.span.column))


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("path", sorted((HERE / "rules").glob("*.ply")), ids=lambda p: p.name)
def test_rules(path, backend):
    game = plyforge.load(path, backend=backend)
    verdicts, played = run_tests(game), list(comments(PLAYED, path.read_text("utf-8")))
    assert verdicts or played
    assert [str(verdict.failure) for verdict in verdicts if not verdict.passed] == []
    for line, kind, moves, words in played:
        if kind == "illegal":
            with pytest.raises(plyforge.IllegalMoveError, match=f":{line}:.*requirement fails"):
                game.state(moves=moves)
            continue
        with pytest.raises(plyforge.RulesError) as caught:
            state = game.state(moves=moves)
            for name in game.evaluations:
                state.evaluate(name)
            for move in state.moves:
                state.play(move)
        fault = caught.value
        assert fault.diagnostic.span.line == line, fault
        assert words in fault.diagnostic.message
        assert fault.position == game.start.position
        assert list(fault.moves[: len(moves.split())]) == moves.split()


@pytest.mark.parametrize("text", list(cases("mistakes")))
def test_mistakes(text):
    with pytest.raises(plyforge.SourceError) as caught:
        check_game(plyforge.loads(text, backend="reference"))
    assert_diagnosed(text, caught.value.diagnostics)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("text", list(cases("warnings")))
def test_warnings(text, backend):
    survey = check_game(plyforge.loads(text, backend=backend))
    assert survey.fault is None
    assert_diagnosed(text, survey.warnings)
