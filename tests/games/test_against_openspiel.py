"""Seeded random games, played at once by our rules and by OpenSpiel's."""

import random
import re
from collections.abc import Callable

import attrs
import pyspiel
import pytest
from support.integrations import compiled, interpreted

FILES = "abcdefghijklmnopqrs"
MORRIS = "a7d7g7b6d6f6c5d5e5a4b4c4e4f4g4c3d3e3b2d2f2a1d1g1"


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def mark(text, _before):
    row, column = numbers(text)
    return f"{FILES[column]}{row + 1}"


def pawn_move(ranks):
    """OpenSpiel's first player starts at the top."""

    def translate(text, _before):
        start, end = (f"{f}{ranks + 1 - int(r)}" for f, r in re.findall(r"([a-z])(\d+)", text))
        return f"{start}{'x' if '*' in text else '-'}{end}"

    return translate


def checkers_step(text, before):
    start, end = (4 * (int(r) - 1) + (7 - FILES.index(f)) // 2 + 1 for f, r in (text[:2], text[2:]))
    sign = "x" if abs(int(text[1]) - int(text[3])) == 2 else "-"
    return f"{'' if before else start}{sign}{end}"


def morris_step(text, before):
    return "x" * bool(before) + "-".join(MORRIS[2 * point :][:2] for point in numbers(text))


def amazons_step(text, _before):
    row, column = numbers(text)
    sign = {"F": "", "T": "-", "S": "/"}[text[2]]
    return f"{sign}{FILES[column - 1]}{11 - row}"


def stroke(text, _before):
    _, row, column = numbers(text)
    across = "h" in text
    return f"{FILES[2 * column + across]}{2 * row + 2 - across}"


def disc_difference(theirs):
    board = str(theirs).partition("\n")[2]
    lead = board.count("x") - board.count("o")
    return lead + board.count("-") * ((lead > 0) - (lead < 0))


def seed_difference(theirs):
    north, (north_store, south_store), south = map(numbers, str(theirs).splitlines()[:3])
    return sum(south) + south_store - sum(north) - north_store


@attrs.frozen
class Counterpart:
    name: str
    theirs: str
    text: Callable = lambda text, _before: text
    """Our text for one of its actions, given the text of the move so far."""
    parameters: dict = attrs.field(factory=dict)
    games: int = 10
    has_steps: bool = False
    payoff: Callable = lambda theirs: theirs.returns()[0]
    draws_differ: bool = False
    """Each side has its own limit on a game's length."""


COUNTERPARTS = [
    Counterpart("tictactoe", "tic_tac_toe", mark, games=40),
    Counterpart("tictactoe", "mnk(m=5,n=5,k=4)", mark, {"files": 5, "ranks": 5, "length": 4}, 3),
    Counterpart("connect4", "connect_four", lambda text, _: str(int(text[1]) + 1), games=40),
    Counterpart(
        "connect4",
        "connect_four(columns=5,rows=4)",
        lambda text, _: str(int(text[1]) + 1),
        {"files": 5, "ranks": 4},
    ),
    Counterpart("breakthrough", "breakthrough", pawn_move(8)),
    Counterpart(
        "breakthrough", "breakthrough(columns=3,rows=5)", pawn_move(5), {"files": 3, "ranks": 5}
    ),
    Counterpart("othello", "othello", payoff=disc_difference, games=20),
    Counterpart("checkers", "checkers", checkers_step, games=30, has_steps=True, draws_differ=True),
    Counterpart("hex", "hex", games=4),
    Counterpart("hex", "hex(num_cols=3,num_rows=5)", parameters={"files": 3, "ranks": 5}),
    Counterpart(
        "hex", "hex(board_size=3,swap=true)", parameters={"files": 3, "ranks": 3, "swap": True}
    ),
    Counterpart("kalah", "mancala", lambda text, _: str(int(text) % 7), payoff=seed_difference),
    Counterpart("morris", "nine_mens_morris", morris_step, has_steps=True, draws_differ=True),
    Counterpart("amazons", "amazons", amazons_step, games=1, has_steps=True),
    Counterpart("go", "go(board_size=9,max_game_length=9999)", lambda t, _: t[2:].lower(), games=4),
    Counterpart(
        "go",
        "go(board_size=3,komi=1.0,max_game_length=9999)",
        lambda text, _: text[2:].lower(),
        {"files": 3, "ranks": 3, "komi": 1},
    ),
    Counterpart("dots", "dots_and_boxes(num_rows=3,num_cols=3,utility_margin=true)", stroke),
    Counterpart(
        "dots",
        "dots_and_boxes(num_rows=1,num_cols=3,utility_margin=true)",
        stroke,
        {"files": 3, "ranks": 1},
        games=4,
    ),
    Counterpart("pig", "pig(horizon=99999)", lambda t, _: t.replace("stop", "hold").split()[-1]),
    Counterpart(
        "nim",
        "nim(pile_sizes=12;0,is_misere=false)",
        lambda text, _: str(numbers(text)[1]),
        {"stones": 12, "most": 12},
    ),
]


def whole_moves(pair, theirs, before=""):
    """Our text for each of OpenSpiel's whole moves, with the state that it leads to."""
    for action in theirs.legal_actions():
        text, after = (
            before + pair.text(theirs.action_to_string(action), before),
            theirs.child(action),
        )
        if pair.has_steps and after.current_player() == theirs.current_player():
            yield from whole_moves(pair, after, text)
        elif pair.name == "go" and after.is_terminal() and text != "pass":
            continue  # It ends the game at a repeated board, where we forbid the move.
        elif pair.name == "pig" and after.legal_actions() == [1]:
            yield text, after.child(1)  # It asks the winner to hold.
        else:
            yield text, after


def play_both(pair, ours, theirs, choose):
    """Whether the game was compared to its end."""
    while not (ours.over or theirs.is_terminal()):
        assert theirs.current_player() == (-1 if ours.is_chance else ours.seat)
        options = dict(whole_moves(pair, theirs))
        assert sorted(ours.moves) == sorted(options), ours.position
        if ours.is_chance:
            odds = [chance for _, chance in theirs.chance_outcomes()]
            assert [float(ours.chances[move]) for move in options] == pytest.approx(odds)
        move = choose(sorted(options))
        ours, theirs = ours.play(move), options[move]
    if pair.draws_differ and (
        ours.payoffs == (0, 0) or (theirs.is_terminal() and theirs.returns() == [0, 0])
    ):
        return False
    assert theirs.is_terminal()
    assert ours.payoffs == (pair.payoff(theirs), -pair.payoff(theirs))
    return True


@pytest.mark.parametrize("pair", COUNTERPARTS, ids=lambda pair: pair.theirs)
def test_random_games_agree_move_for_move(pair):
    ours = (interpreted if pair.parameters else compiled)(pair.name, **pair.parameters)
    theirs = pyspiel.load_game(pair.theirs)
    finished = sum(
        play_both(pair, ours.start, theirs.new_initial_state(), random.Random(seed).choice)
        for seed in range(pair.games)
    )
    assert finished >= pair.games / 2


def their_men(state):
    """Each side's men on its points 1 to 24, and then on the bar."""
    bar = re.search("Bar:(.*)", str(state))[1]
    return (
        (*(state.board(0, 24 - point) for point in range(1, 25)), bar.count("x")),
        (*(state.board(1, point - 1) for point in range(1, 25)), bar.count("o")),
    )


def our_men(state):
    return tuple(tuple(side.values())[1:] for side in state.variables["men"].values())


def their_plays(state):
    """It plays a double in two actions."""
    for after in map(state.child, state.legal_actions()):
        if after.current_player() == state.current_player():
            yield from their_plays(after)
        else:
            yield their_men(after), after


@pytest.mark.parametrize("seed", range(3))
def test_backgammon_reaches_the_same_positions(seed):
    ours, choose = compiled("backgammon").start, random.Random(seed).choice
    theirs = pyspiel.load_game("backgammon(scoring_type=full_scoring)").new_initial_state()
    while not ours.over:
        texts = {action: theirs.action_to_string(action) for action in theirs.legal_actions()}
        action = choose([action for action, text in texts.items() if "O starts" not in text])
        ours = ours.play("-".join(sorted(texts[action][-3:-1], reverse=True)))
        theirs.apply_action(action)
        assert theirs.current_player() == ours.seat
        reached = {our_men(after): after for after in map(ours.play, ours.moves)}
        options = dict(their_plays(theirs))
        assert reached.keys() == options.keys(), ours.position
        assert len(reached) == len(ours.moves)
        men = choose(sorted(reached))
        ours, theirs = reached[men], options[men]
    assert theirs.is_terminal()
    assert list(ours.payoffs) == theirs.returns()
