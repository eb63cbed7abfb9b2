"""`train`, its files, and `auto`."""

import gzip
import json
import os
import signal
from pathlib import Path

import pytest
from support.cli import plyforge
from support.integrations import compiled

from plyforge import PlyforgeError, Searcher, SourceError, Stop, load, loads, search, solve
from plyforge.agents import Agent
from plyforge.plugins.learning import Guide, train
from plyforge.plugins.learning.design import Model
from plyforge.plugins.learning.lessons import Allowance, Pupil
from plyforge.plugins.learning.recipes import designs, settings_for
from plyforge.plugins.learning.stored import SHIPPED, load_player
from plyforge.plugins.learning.survey import survey
from plyforge.plugins.learning.trials import Tally, agents_duel, run_duels

FIXTURE = Path(__file__).parents[1] / "fixtures" / "pig-1.player"


def score(game, first, second, pairs=15):
    duel = agents_duel(game, Agent.parse(first), Agent.parse(second), 2, 2000)
    tally, _ = run_duels(duel, len(game.players), pairs=pairs, seconds=None, threads=1, seed=0)
    return tally.points / tally.games


@pytest.fixture(scope="module")
def connect4(tmp_path_factory):
    return train(compiled("connect4"), tmp_path_factory.mktemp("train") / "c4", games=3000)


def test_what_is_learnt_beats_a_search_without_it(connect4):
    assert (
        score(
            connect4.game,
            f"alphabeta:depth=2,eval={connect4.file}",
            "alphabeta:depth=2,eval=payoffs",
        )
        > 0.8
    )
    assert connect4.games == connect4.history[-1].games == 3000
    assert connect4.history[-1].strength > connect4.history[0].strength > 0
    assert connect4.cells["d3"] > connect4.cells["a1"] == connect4.cells["g1"]


def test_a_seed_repeats_on_any_number_of_threads(tmp_path):
    def written(**options):
        return train(
            compiled("tictactoe"), tmp_path / "t", games=200, fresh=True, **options
        ).file.read_bytes()

    assert written(seed=1) == written(seed=1, threads=3) != written(seed=2)


def test_a_player_that_is_no_better_leaves_the_game_its_agent(tmp_path):
    game = compiled("tictactoe")
    done = train(game, tmp_path / "t", games=20)
    assert (done.improved, done.elo, done.elo_low, done.elo_high) == (False, 0, 0, 0)
    kept, usual = (search(game, spec, nodes=50) for spec in (f"trained:file={done.file}", "auto"))
    assert (kept.algorithm, kept.evaluation) == (usual.algorithm, usual.evaluation)


def test_ctrl_c_keeps_the_work_and_the_same_command_goes_on(tmp_path):
    def interrupt(message):
        if "games" in message and not said:
            said.append(message)
            os.kill(os.getpid(), signal.SIGINT)

    said, game, file = [], compiled("tictactoe"), tmp_path / "t"
    stopped = train(game, file, games=800, on_progress=interrupt)
    assert stopped.interrupted and 0 < stopped.games < 800
    resumed = train(game, file, games=80)
    assert resumed.history[: len(stopped.history)] == stopped.history
    assert (resumed.games, resumed.history[-1].games) == (80, stopped.games + 80)


def test_more_training_replaces_a_player_only_by_a_better_one(tmp_path):
    game, file = compiled("pig"), tmp_path / "pig"
    file.write_bytes(FIXTURE.read_bytes())
    before = load_player(file, game)
    done, after = train(game, file, games=8), load_player(file, game)
    assert (after.packed != before.packed, after.draft is None) == (done.improved,) * 2
    assert after.search is not None


@pytest.mark.parametrize(
    ("name", "parameters", "games"),
    [("pig", {"seats": 3, "target": 30}, 300), ("kalah", {}, 1500), ("g2048", {}, 1500)],
    ids=["chance and three players", "extra turns and no board", "a score for one"],
)
def test_every_kind_of_game_is_learnt(name, parameters, games):

    game = compiled(name, **parameters)
    design = designs(game, survey(game))[0]
    pupil = Pupil(game, Model.blank(game, design), settings_for(game, survey(game), design), 1, 0)
    pupil.model.weights.randomise(0)
    pupil.train(Allowance(None, games), lambda share: 1 - share)
    assert pupil.meet(Model.blank(game, design), 40, None)[0].score > 0.75


def test_self_play_runs_on_dask(tmp_path):
    from distributed import LocalCluster

    options = {"processes": False, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, threads_per_worker=1, protocol="tcp://", **options) as cluster:
        address = cluster.scheduler_address
        done = train(compiled("tictactoe"), tmp_path / "t", games=600, scheduler=address)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) > 8
    assert (done.games, max(done.cells, key=done.cells.get)) == (600, "b2")


def test_the_command(tmp_path):
    file = tmp_path / "t.player"
    ran = plyforge(
        "train", "tictactoe", "--time", "0.3", "--threads", "2", "--output", file, "--json"
    )
    assert ran.json.keys() >= {"file", "games", "seconds", "elo", "elo_low", "elo_high"}
    assert (ran.json["file"], ran.status) == (str(file), 0)
    found = plyforge("search", "tictactoe", "--eval", file, "--depth", "1", "--json").json
    assert (found["eval"], found["exact"]) == (f"trained:file={file}", False)
    refused = plyforge("train", "nim", "--games", "1", "--output", file)
    assert refused.status == 2 and "trained for tictactoe, not for nim" in refused.err
    load_player(file, compiled("tictactoe"))


def test_a_player_is_tested_however_short_the_time(tmp_path):
    assert train(compiled("tictactoe"), tmp_path / "t", time=0.001).test_games > 0


def test_the_first_format_opens_and_plays():
    game, agent = compiled("pig"), Agent.parse(f"trained:file={FIXTURE},depth=1")
    assert agent.move(game.state("0/0 first 6")) == "roll"
    assert agent.move(game.state("0/0 first 40")) == "hold"
    assert game.start.evaluate(str(FIXTURE)) == pytest.approx(0.06, abs=0.06)


def test_a_file_is_tied_to_the_rules_and_not_to_their_text():
    text = compiled("pig").recipe.text
    edited = text.replace("at_risk", "pot").replace("eval lead", 'agent "mcts"\n# eval lead')
    assert loads(edited).start.evaluate(str(FIXTURE)) == compiled("pig").start.evaluate(
        str(FIXTURE)
    )
    with pytest.raises(PlyforgeError, match="trained for pig with target=100, seats=2"):
        compiled("pig", seats=3, target=30).evaluator(str(FIXTURE))


def edited(change):
    line, weights = gzip.decompress(FIXTURE.read_bytes()).split(b"\n", 1)
    change(header := json.loads(line))
    return gzip.compress(json.dumps(header).encode() + b"\n" + weights, 1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "is not a file that"),
        (lambda: b"weights", "is not a file that"),
        (lambda: FIXTURE.read_bytes()[:-900], "damaged"),
        (lambda: edited(lambda h: h.update(version=2)), "upgrade Plyforge"),
        (lambda: edited(lambda h: h["design"].update(tables=[[[999]]])), "damaged"),
        (lambda: edited(lambda h: h["design"].update(blocks=[0, -1])), "damaged"),
        (lambda: edited(lambda h: h["design"].update(hidden=8)), "damaged"),
        (lambda: edited(lambda h: h["design"].update(codings={"0": 1})), "damaged"),
        (lambda: edited(lambda h: h["search"].update(algorithm="uci")), "damaged"),
        (lambda: edited(lambda h: h["search"].update(options={"file": "x"})), "damaged"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, make, message):
    (tmp_path / "bad").write_bytes(make())
    with pytest.raises(PlyforgeError, match=message):
        Searcher(compiled("pig"), f"trained:file={tmp_path / 'bad'}")


def test_elo_has_wilsons_interval():
    # 15 of 20 has the interval 0.531 to 0.888.
    assert Tally(15, 20).elo[1:] == pytest.approx((21.8, 359.9), abs=0.5)
    assert (Tally(11, 20).is_ahead, Tally(12, 20).is_ahead) == (False, True)


def test_a_match_may_end_once_its_result_is_clear():
    def games(duel):
        options = {"pairs": 50, "seconds": None, "threads": 1, "seed": 0, "until_clear": True}
        return run_duels(lambda _stop: duel, 2, **options)[0].games

    assert games(lambda seats, _seed, _stop: (1, -1) if seats == 1 else (-1, 1)) == 8
    assert games(lambda _seats, _seed, _stop: (1, -1)) == 100


def test_auto_samples_where_every_move_takes_a_piece():
    text = (Path(__file__).parents[2] / "docs" / "examples" / "games" / "clobber.ply").read_text()
    game = loads(f"{text[: text.index('def movable')]}")
    assert search(game, "auto", nodes=9).algorithm == "mcts"


def test_a_guide_learns_the_margin_where_there_is_one():
    game = compiled("kalah", pits=3, seeds=2)
    guide = Guide(game.start)
    guide.train(1_000_000, 0, Stop())
    assert guide.evaluator(game.start, 0) == pytest.approx(solve(game).value, abs=1.5)


def test_auto_plays_by_time_and_leaves_a_depth_as_it_was():
    game = compiled("hex")
    assert search(game, depth=1).algorithm == search(game, nodes=9).algorithm == "alphabeta"
    assert search(game, time=0).algorithm.startswith("mcts:")
    assert "grave" in search(game, "auto:trained=false", nodes=9).algorithm
    assert search(game, time=0, domain="winloss").algorithm == "alphabeta"


def test_grave_beats_plain_sampling_at_hex():
    assert score(compiled("hex"), "auto:trained=false,nodes=300", "mcts:nodes=300", pairs=3) > 0.8


def test_a_prior_steers_the_first_visits(connect4):
    # Only the fourth file stops x, which the hints and the learnt values both know.
    state = connect4.game.state(moves="4 1 4 1 4")
    for evaluation in (None, str(connect4.file)):
        found = search(state, "mcts:prior=50", eval=evaluation, nodes=12).details["moves"][0]
        assert (found["move"], found["visits"] > 3) == ("4", True)


def test_a_file_names_its_own_agent():
    def with_agent(spec):
        return loads(f'use nim\nagent "{spec}"\ndef agent = 1', backend="reference")

    game = with_agent("mcts:exploration=2,eval=payoffs")
    assert Agent(nodes=5).search(game.start).algorithm == "mcts:exploration=2.0"
    assert game.same_rules(load("nim", backend="reference"))
    for spec, message in [("mtcs", "did you mean"), ("policy:save=x", "may not name save")]:
        with pytest.raises(SourceError, match=rf"(?s)game.ply:2.*{message}"):
            search(with_agent(spec), time=0)


def test_shipped_players_fit_their_games_and_are_small():
    files = sorted(SHIPPED.glob("*.player"))
    assert sum(file.stat().st_size for file in files) <= 5_000_000
    for file in files:
        game = compiled(file.stem)
        assert game.same_rules(load_player(file, game).recipe), f"train {file.stem} again"
        assert search(game, time=0).evaluation.startswith("trained")


def test_analyze_uses_auto_and_can_train_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = "--games", "2", "--nodes", "16", "--workers", "0", "--json"
    (study,) = plyforge("analyze", "hex", *options).json["studies"]
    assert study["agent"].startswith(("auto", "mcts:exploration=0.1,grave=50"))
    (study,) = plyforge("analyze", "tictactoe", "--train", "0.1", *options).json["studies"]
    assert study["agent"] == "trained:file=tictactoe.player,nodes=16"
