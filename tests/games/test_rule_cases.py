"""Rules that engines often get wrong, and the worked values of the bundled evaluations."""

from fractions import Fraction

import pytest
from support.integrations import backgammon_position, compiled, interpreted

import plyforge
from plyforge import IllegalMoveError, PositionError

WIN, DRAW, LOSS = (1, -1), (0, 0), (-1, 1)


def chess(position=None, moves=()):
    return compiled("chess").state(position, moves)


def backgammon(mover, opponent, moves=()):
    return compiled("backgammon").state(backgammon_position(mover, opponent), moves)


def test_mate_comes_before_the_fifty_move_draw():
    position = "8/8/2p5/3b1K1k/4p3/4PpR1/5P2/8 w - - 99 113"
    assert chess(position, "g3h3").payoffs == WIN
    assert chess(position, "g3g1").payoffs == DRAW


def test_stalemate():
    assert chess("K7/Q7/8/8/8/8/5p2/7k w - - 0 1", "a7f2").payoffs == DRAW


def test_a_third_repetition_depends_on_the_path():
    moves = "h8g8 g6f5 g8h8 f5g6 h8g8 g6f5 g8h8"
    state = chess("7k/8/6K1/8/8/8/8/R7 b - - 0 1", moves)
    assert state.play("f5g6").payoffs == DRAW
    assert not state.play("f5f6").over
    assert not chess(state.position, "f5g6").over


def test_an_en_passant_right_that_cannot_be_used_is_no_right():
    state = chess("6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - - 0 1", "h7h5")
    assert state.position.split()[3] == "-"
    state = state.play_all("e6h6 g7h7 h6e6 h7g7 e6h6 g7h7 h6e6")
    assert not state.over
    assert state.play("h7g7").payoffs == DRAW


def test_an_en_passant_right_that_can_be_used_is_shown():
    state = chess(moves="e2e4 a7a6 e4e5 d7d5")
    assert state.position.split()[3] == "d6"
    assert "d5" not in state.play("e5d6").pieces


def test_a_castling_right_without_its_rook_is_dropped():
    position = "3qk1nb/1p3p2/p1r1p1p1/3p4/3P4/2N1BP2/PPPQ1P2/R3K3 w Qk - 0 15"
    state = compiled("chess", draws=False).state(position)
    assert state.position.split()[2] == "Q"
    assert [plyforge.perft(state, depth) for depth in (1, 2, 3)] == [26, 941, 25006]


@pytest.mark.parametrize("square", ["e6", "e3", "a1", "e8", "d6+f6"])
def test_an_en_passant_square_that_no_double_step_explains_is_dropped(square):
    state = chess(f"4k3/8/8/3P4/8/8/3p4/K7 w - {square} 0 1")
    assert state.position.split()[3] == "-"


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ("8/8/8/8/8/8/8/8 w - - 0 1", "king"),
        ("8/8/8/8/8/8/8/R3K3 w - - 0 1", "king"),
        ("k7/8/8/8/8/8/8/K6K w - - 0 1", "king"),
        ("k6P/8/8/8/8/8/8/K7 w - - 0 1", "pawn"),
        ("k7/8/8/8/8/8/8/K6P w - - 0 1", "pawn"),
        ("k7/8/8/8/8/8/8/R6K w - - 0 1", "check"),
        ("k7/8/8/8/8/8/8/7K w X - 0 1", "rights"),
    ],
)
def test_an_impossible_chess_position_is_refused(position, cause):
    with pytest.raises(PositionError, match=cause):
        chess(position)


def winning_chance(state):
    if state.over:
        return Fraction(state.payoffs[0] > 0)
    if state.is_chance:
        return sum(p * winning_chance(state.play(roll)) for roll, p in state.chances.items())
    choose = min if state.seat else max
    return choose(winning_chance(state.play(move)) for move in state.moves)


def test_rolls_are_weighted():
    assert winning_chance(backgammon("5:1 2:1", "1:1")) == Fraction(19, 36)


def test_a_game_may_end_in_the_middle_of_a_play():
    rolled = backgammon("3:1", "1:1", "6-5")
    assert rolled.moves == ("3/off",)
    assert (rolled.play("3/off").payoffs, rolled.play("3/off").moves) == (WIN, ())


def test_both_dice_are_used_if_they_can_be():
    rolled = backgammon("24:1 8:1 6:13", "21:2 9:2 7:3 6:4 5:4", "6-2")
    assert rolled.moves == ("24/22,8/2",)


def test_the_larger_die_is_used_if_only_one_can_be():
    assert backgammon("24:1 6:14", "21:2 9:2 6:11", "6-2").moves == ("24/18",)


def test_a_pass_is_not_the_end():
    state = compiled("othello").state(moves="e6 f6 c4 c5 c6 d6 g7 f4 g4 g6 e7 h8 h6 g5 g8 f8")
    assert (state.player, state.moves) == ("x", ("pass",))
    assert set(state.play("pass").moves) == {"c3", "g3", "b4"}


def test_hex_does_not_mix_up_files_and_ranks():
    state = interpreted("hex", files=3, ranks=4).state(moves="b1 c1 b2 c2 b3 c3")
    assert not state.over
    assert state.play("b4").payoffs == WIN


def test_go_forbids_any_earlier_board():
    rows = "......./oo...../.o...../xo...../.x...../x....../......."
    state = interpreted("go", files=7, ranks=7).state(f"{rows} b", "a5 a3")
    assert not {"a4", "a5"} & state.pieces.keys()
    assert "a5" in state.moves
    with pytest.raises(IllegalMoveError, match="seen"):
        state.play("a4")


def test_a_man_stops_when_it_is_crowned_and_a_king_goes_on():
    checkers = compiled("checkers")
    man = checkers.state("8/8/8/8/8/2b5/3w1w2/8 b")
    assert man.pieces.keys() == {"22", "26", "27"}
    assert man.moves == ("22x31",)
    assert man.play("22x31").pieces["31"].letter == "B"
    assert checkers.state("8/8/8/8/8/2B5/3w1w2/8 b").moves == ("22x31x24",)


def test_whoever_completes_a_box_moves_again():
    state = compiled("dots").state(moves="a2 b1 c2")
    assert state.play("b3").seat == state.seat == 1
    assert state.play("b5").seat == 0


def test_a_game_that_never_ends_is_cut_short():
    endless = plyforge.loads(
        """
        players x, o
        board grid(3, 3)
        piece walker "x" "o"
        start { put(walker, home(1) & on_file(2)) }
        move walk "{from}-{to}" {
            pick from in mine, to in neighbours(from) & empty
            carry(from, to)
        }
        """
    )
    result = plyforge.playout(endless, 3)
    assert (result.unfinished, result.moves) == (3, 3 * result.limit)


def test_the_whole_tree_of_nim():
    def nodes(state):
        return [state, *(node for move in state.moves for node in nodes(state.play(move)))]

    tree = nodes(compiled("nim").start)
    assert (len(tree), sum(node.over for node in tree)) == (20, 8)


@pytest.mark.parametrize(
    ("name", "evaluation", "position", "moves", "value"),
    [
        ("hexapawn", "progress", "xxx/o../.oo x", "", 3),
        ("hexapawn", "progress", "x.x/oo./.o. x", "", 7),
        ("hexapawn", "progress", "xxx/..o/oo. x", "a3-a2 c2xb3", 100),
        ("hexapawn", "progress", "xxx/..o/oo. x", "b3-b2 a1-a2", 100),
        ("hexapawn", "progress", "..x/x../..o x", "a2-a1", -100),
        ("checkers", "material", None, "", 0),
        ("checkers", "material", "1B1b1b2/8/8/8/8/8/8/w7 b", "", 3),
        ("checkers", "material", "1B1b1b2/8/8/8/8/8/8/w7 w", "", 3),
        ("checkers", "material", "8/8/8/8/8/2b5/3w4/8 b", "22x31", 100),
        ("checkers", "material", "8/8/8/8/8/2b5/3w4/8 w", "26x17", -100),
        ("portfolio", "worth", "7,12 investor 3,2 5", "", 5 + 3 * 7 + 2 * 12),
        ("tiles", "manhattan", "4,1,2,3/5,0,6,7/8,9,10,11/12,13,14,15", "", 2),
    ],
)
def test_worked_evaluations(name, evaluation, position, moves, value):
    assert compiled(name).state(position, moves).evaluate(evaluation) == value
