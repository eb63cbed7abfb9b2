import json
import random

import attrs
import pytest
from support.views import SVG, having, parsed, printed, texts

from plyforge import Algorithm, PairingError, PlyforgeError, Result, load, loads, search, trace
from plyforge.cli import main
from plyforge.views import explain

PRUNING = 'game "Pruning"\ntree max(min(3, 2), min(-2, -4, 6), min(7, 1), min(-1, -5))'
CHANCE = "tree max(chance(1/2: min(2, 2), 1/2: min(1, 2)), chance(1/2: min(0, 2), 1/2: min(-1, 0)))"


def nodes(found, **wanted):
    every = having(parsed(found.svg()), "data-node")
    return [n for n in every if all(n.get(f"data-{key}") == value for key, value in wanted.items())]


def random_tree(chance, depth, leaves, widest=3):
    if depth == 0 or (leaves and chance.random() < 0.15):
        leaves.append(chance.randrange(-(10**6), 10**6))
        return str(leaves[-1])
    children = [
        random_tree(chance, depth - 1, leaves, widest) for _ in range(chance.randint(1, widest))
    ]
    kind = chance.choice(["max", "min", "max", "min", "chance"])
    odds = f"1/{len(children)}: " * (kind == "chance")
    return f"{kind}({', '.join(odds + child for child in children)})"


def test_the_textbook_tree():
    found = explain(loads(PRUNING))
    assert (found.result.value, found.result.move) == (2, "1")
    assert found.consulted == (3, 2, -2, 7, 1, -1)
    assert found.skipped == (-4, 6, -5)
    assert not found.truncated
    assert str(found).split("\n")[3:11] == [
        "○ ~≥ 2~ = 2",
        "├─* 1: □ ~≤ 3~ = 2",
        "│   ├── 1: (3)",
        "│   └─* 2: (2)",
        "├── 2: □ ≤ -2",
        "│   ├── 1: (-2)",
        "│   ├// 2: -4",
        "│   └// 3: 6",
    ]


def test_the_classroom_notation_in_svg():
    found = explain(loads(PRUNING))
    (first,), seconds = nodes(found, kind="first"), nodes(found, kind="second")
    assert first.find(f".//{SVG}circle") is not None
    assert [len(node.findall(f".//{SVG}rect")) for node in seconds] == [1] * 4
    ringed = [texts(leaf)[0] for leaf in nodes(found, kind="leaf") if having(leaf, "data-at")]
    assert ringed == ["3", "2", "−2", "7", "1", "−1"]
    assert [texts(leaf)[0] for leaf in nodes(found, fate="cut")] == ["−4", "6", "−5"]
    tree = parsed(found.svg())[2][1]
    hashes = [
        path for path in tree.findall(f"{SVG}path[@data-at]") if path.get("d").count("M") == 2
    ]
    assert len(hashes) == 3
    learnt = [(texts(g)[0], len(g) == 2) for g in tree.findall(f".//{SVG}g[@data-at]")]
    assert learnt[2:5] == [("≤ 3", True), ("= 2", False), ("≤ −2", False)]


def test_the_notation_in_dot_and_in_colour():
    found = explain(loads(PRUNING))
    dot = found.dot()
    counts = [
        dot.count(word) for word in ("shape=circle", "shape=square", "shape=ellipse", "teetee")
    ]
    assert counts == [1, 4, 6, 3]
    assert "<S>≤ 3</S><BR/>= 2" in dot
    assert "9m≤ 3" in printed(found)
    assert printed(found, coloured=False) == f"{found}\n"


def test_chance_nodes_show_probabilities_and_intervals():
    assert len(explain(loads(CHANCE)).consulted) == 7
    found = explain(loads(CHANCE), "alphabeta:plain=true,low=-2,high=2")
    assert (found.consulted, found.skipped) == ((2, 2, 1, 2, 0), (2, -1, 0))
    assert "◇ ~∈ [0, 2]~ = 1.5" in str(found)
    assert texts(parsed(found.svg())).count("1/2") == 4


def test_lattice_values_are_written_as_their_domain_writes_them():
    found = explain(loads("outcomes a, b\ntree max(a, min(a, b), b)"), domain="lattice")
    assert "= a ∨ b" in texts(parsed(found.svg()))
    assert found.to_json()["skipped"] == [{"cnf": [["b"]], "dnf": [["b"]]}]


def test_a_proof_keeps_one_move_at_or_nodes_and_all_at_and_nodes():
    found = explain(load("nim"), "pns")
    assert found.result.exact
    assert found.result.move == "2"
    written = texts(parsed(found.svg()))
    assert (written.count("OR"), written.count("AND")) == (3, 1)
    assert len(nodes(found, fate="searched")) == 6
    assert nodes(found, fate="not needed")
    assert not nodes(found, fate="cut")


def test_a_proof_goes_past_the_default_depth():
    assert explain(load("hexapawn"), "pns").result.exact


def test_a_game_with_rules_shows_small_boards():
    found = explain(load("hexapawn").state("xxx/..o/oo. x"), depth=2)
    assert (found.result.value, found.result.move, found.skipped) == (3, "b3xc2", (7,))
    (root, *_), leaves = nodes(found, kind="second"), nodes(found, kind="leaf")
    assert len(texts(root)) == 6
    assert [texts(leaf)[-1] for leaf in leaves[:5]] == ["3", "7", "100", "100", "7"]
    assert not having(parsed(found.svg()), "data-cell")


@pytest.mark.parametrize(("name", "depth"), [("nim", 5), ("tictactoe", 2), ("backgammon", 1)])
def test_the_default_depth_suits_the_game(name, depth):
    assert explain(load(name)).result.depth == depth


@pytest.mark.parametrize(
    ("name", "depth"), [("tictactoe", 3), ("pig", 3), ("kalah", 3), ("portfolio", 2)]
)
def test_pruning_only_moves_leaves_from_consulted_to_skipped(name, depth):
    pruned, whole = explain(load(name), depth=depth), explain(load(name), "expectimax", depth=depth)
    assert not whole.skipped
    assert sorted(pruned.consulted + pruned.skipped) == pytest.approx(sorted(whole.consulted))
    assert len(pruned.consulted) == search(load(name), "alphabeta:plain=true", depth=depth).leaves


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("algorithm", [None, "alphabeta"])
def test_each_leaf_of_a_random_tree_is_listed_once_and_in_order(seed, algorithm):
    leaves = []
    found = explain(
        loads(f"tree {random_tree(random.Random(seed), 4, leaves)}"), algorithm, width=100
    )
    assert list(found.consulted) == [leaf for leaf in leaves if leaf not in found.skipped]
    assert list(found.skipped) == [leaf for leaf in leaves if leaf not in found.consulted]
    drawn = [
        int(having(leaf, "data-value")[0].get("data-value")) for leaf in nodes(found, kind="leaf")
    ]
    assert drawn == leaves


@pytest.mark.parametrize("seed", range(10))
def test_nodes_of_one_level_stand_in_order_and_apart(seed):
    chance, rows = random.Random(seed), {}
    found = explain(loads(f"tree {random_tree(chance, 4, [], 4)}"))
    for leaf in nodes(found, kind="leaf"):
        x, y = map(float, leaf[0].get("transform").removeprefix("translate(")[:-1].split(","))
        assert x >= rows.get(y, 0)
        rows[y] = x + 2 * float(having(leaf, "data-value")[0].get("x"))


def test_a_search_that_guesses_is_drawn_with_its_value():
    spec = "alphabeta:quiescence=true,reductions=true,futility=1,loose=true"
    for depth in (3, 4, 5):
        found = explain(load("checkers"), spec, depth=depth)
        assert found.consulted and parsed(found.svg()) is not None
        assert found.result.value in found.consulted


def test_a_large_search_is_folded_round_its_best_line():
    found = explain(load("tictactoe"), depth=9)
    assert len(nodes(found)) < 45
    assert nodes(found, kind="group")
    assert str(found).count("─*") == len(found.result.pv) >= 5
    assert len(nodes(explain(load("tictactoe"), depth=4, width=60))) > 60


def test_the_skipped_leaves_are_bounded():
    found = explain(load("tictactoe"), depth=9)
    assert found.truncated
    assert 1000 < len(found.skipped) <= 20_000
    assert len(found.consulted) == found.result.leaves
    assert "more than" in str(found)


def test_a_long_line_is_folded():
    found = explain(load("nim", {"stones": 3000, "most": 1}, backend="reference"), solving=True)
    assert found.consulted == (-1,)
    assert "2,960 nodes" in texts(parsed(found.svg()))


def test_a_budget_shows_the_last_pass_that_was_finished():
    found = explain(load("tictactoe"), "minimax", nodes=200)
    assert (found.result.depth, len(found.consulted), found.truncated) == (2, 72, False)


@pytest.mark.parametrize("algorithm", [None, "minimax"])
def test_moves_that_a_stopped_search_missed_are_not_called_cut(algorithm):
    found = explain(loads(PRUNING), algorithm, nodes=4)
    assert (found.consulted, found.skipped, found.truncated) == ((3, 2), (), True)
    assert nodes(found, fate="not reached")
    assert not nodes(found, fate="cut")


def test_a_record_that_overflows_says_so(monkeypatch):
    monkeypatch.setattr(trace, "MOST_NODES", 5)
    found = explain(loads(PRUNING))
    assert (found.result.value, found.consulted, found.truncated) == (2, (3, 2, -2), True)
    assert "only the first 5 nodes are recorded" in str(found)


def test_a_finished_game_is_one_leaf():
    found = explain(load("nim").state(moves="2 1 2"))
    assert len(nodes(found)) == len(found.consulted) == 1
    assert "digraph" in found.dot()


@attrs.frozen
class Twice(Algorithm):
    """Looks at the second move, then the first, then the second again."""

    name = "twice"
    traces = True

    def search(self, task):
        for code in (task.state.codes[n] for n in (1, 0, 1)):
            task.trace.enter(code)
            task.trace.leaf(task.evaluator(task.state.after(code)))
            task.trace.leave()
        task.trace.learn("=", 8)
        return Result(value=8, move="2", pv=("2",))


def test_any_algorithm_that_keeps_a_record_is_drawn_in_the_games_order():
    found = explain(loads("tree max(5, 8, 1)"), Twice())
    assert (found.consulted, found.skipped) == ((5, 8), (1,))


def test_refusals():
    with pytest.raises(PairingError, match="keeps no record"):
        explain(loads(PRUNING), "random")
    with pytest.raises(PlyforgeError, match="width must lie between 2 and the limit of 1,000"):
        explain(loads(PRUNING), width=0)


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree.ply").write_text(PRUNING)
    return str(tmp_path / "tree.ply")


def test_the_command_prints_json_and_writes_each_format(tree, tmp_path, capsys):
    starts = {"a.svg": "<svg", "b.DOT": "digraph", "c d.html": "<!doctype html>"}
    outputs = [word for name in starts for word in ("--output", str(tmp_path / name))]
    assert main(["explain", tree, "--json", *outputs]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert answer.keys() >= {"value", "move", "pv", "depth", "nodes", "leaves", "exact", "seconds"}
    assert (answer["consulted"], answer["skipped"]) == ([3, 2, -2, 7, 1, -1], [-4, 6, -5])
    for name, start in starts.items():
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)


def test_the_command_draws_in_the_terminal(tree, capsys):
    assert main(["explain", tree]) == 0
    assert capsys.readouterr().out == f"{explain(load(tree))}\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--output", "tree.png"], "must end in one of .svg, .dot, .html"),
        (["--output", "missing/tree.svg"], "there is no folder missing"),
        (["--threads", "2"], "one thread"),
    ],
)
def test_the_command_refuses_before_it_searches(tree, capsys, flags, message):
    assert main(["explain", tree, *flags]) == 2
    assert message in capsys.readouterr().err
