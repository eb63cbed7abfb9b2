"""Rules have a limit on their length, and spelled-out data has only the file's."""

import pytest

import plyforge
from plyforge.dsl import limits

GAME = "players p\nvar n: 0..9 = 0\nmove m { n = 1 }\n"


@pytest.fixture(autouse=True)
def short_rules(monkeypatch):
    plyforge.loads(GAME, backend="reference")  # The library is read under the real limit.
    monkeypatch.setattr(limits, "RULE_TOKENS", 100)


@pytest.mark.parametrize(
    "rules",
    [
        "eval e = n" + " + n" * 50,
        "move b { let test = 1\n" + "test = 1; " * 30 + "}",
        'test "t" { perft 1 is 1 }; eval e = n' + " + n" * 50,
        'move b "' + "{n}" * 50 + '" {}',
    ],
)
def test_long_rules_are_refused(rules):
    with pytest.raises(plyforge.SourceError, match=r":[45]:\d+: .* 100 words and signs"):
        plyforge.loads(GAME + rules, backend="reference")


def test_trees_tests_and_comments_do_not_count():
    leaves = ",\n".join(map(str, range(200)))
    text = "# note\n" * 200 + f"node a = min({leaves})\ntree max(a, {leaves})\n"
    game = plyforge.loads(text + 'test "t" {' + "perft 1 is 201\n" * 50 + "}")
    assert len(game.start.moves) == 201
