"""What is found from the rules, and the native sums against plain ones."""

import random

import attrs
import pytest
from support.integrations import compiled

from plyforge import Cursor, Heuristic, loads, search
from plyforge.plugins.learning.design import Model, _indexing
from plyforge.plugins.learning.recipes import designs
from plyforge.plugins.learning.survey import survey
from plyforge.plugins.learning.symmetries import find_symmetries
from plyforge.plugins.learning.trained import bound


@attrs.frozen
class Given(Heuristic):
    name = "given"
    _model: Model

    def bind(self, game):
        return bound(self._model, game, "values")


def random_model(game, design, portable=False):
    model, rng = Model.blank(game, design, portable=portable), random.Random(5)
    # A short run of random bytes, over and over, is quick to make for large tables too.
    count = model.weights.count
    low = (rng.randbytes(1009) * (count // 1009 + 1))[:count]
    model.weights.unpack(2**-10, low + bytes(count))
    for block in range(model.wiring.blocks):
        for start in model.wiring.table_starts:
            model.weights[block * model.wiring.block_size + start] = 0
    return model


def walk(game, moves=60):
    state, rng = game.start, random.Random(2)
    for _ in range(moves):
        state = game.start if state.over else state.play(rng.choice(state.moves))
        if not state.over:
            yield state


def plain_sum(model, state):
    """For the mover, from nothing but the design, the weights and the position's symbols."""
    design, slots, wiring = model.design, model.slots, model.wiring
    view = design.views[state.mover]
    relabelled, symbols = slots.relabellings(view.shift), [0] * len(slots.every)
    read = model.reader.symbols(Cursor(state))
    for slot, image, symbol in zip(
        slots.read, slots.images(view.cells, view.shift), read, strict=False
    ):
        symbols[image] = relabelled[256 * slot.relabelling + symbol]
    symbols[-3] = 1 + 4 * state.mover + 2 * state.is_chance + state.mid_move
    block = design.blocks[state.mover * design.outputs] * wiring.block_size
    total = 0
    for start, table in zip(wiring.table_starts, design.tables, strict=True):
        factors, entries, _ = _indexing([slots.every[slot].symbols for slot in table[0]])
        for row in table:
            index = sum(f * symbols[slot] for f, slot in zip(factors, row, strict=True))
            total += model.weights[block + start + index % entries]
    rows, first = [], 0
    for slot, symbol in zip(slots.every, symbols, strict=True):
        rows += range(first, first + symbol)[0 if slot.is_count else -1 :]
        first += slot.symbols - 1
    for unit in range(design.hidden):
        at = block + wiring.tables_size + unit
        hidden = sum(model.weights[at + row * design.hidden] for row in rows)
        gain = 1 / 16 + min(max(hidden, 0), 1)
        total += hidden * gain * model.weights[at + first * design.hidden]
    return total


@pytest.mark.parametrize("name", ["connect4", "checkers", "morris", "go", "pig", "backgammon"])
def test_sums_that_are_kept_up_to_date_equal_plain_ones(name):
    game = compiled(name)
    for design in designs(game, survey(game)):
        design = attrs.evolve(design, hidden=min(design.hidden, 64), linear=True, by_sign=False)
        design = attrs.evolve(design, scale=2**-12, centre=0, has_chance=False, afterstates=False)
        model = random_model(game, design)
        fast = game.evaluator(Given(model))
        for state in walk(game, 25):
            wanted = plain_sum(model, state) * design.scale
            assert fast(state, state.mover) == pytest.approx(wanted, rel=1e-4, abs=1e-9)
            assert fast(state, 1 - state.mover) == -fast(state, state.mover)


def test_a_value_does_not_depend_on_the_positions_before_it_or_on_the_processor():
    game = compiled("othello")
    design = designs(game, survey(game))[-1]
    states = list(walk(game))
    tuned = game.evaluator(Given(random_model(game, design)))
    portable = game.evaluator(Given(random_model(game, design, portable=True)))
    values = [tuned(state) for state in states]
    assert values == [portable(state) for state in reversed(states)][::-1]
    assert len(set(values)) > 10


@pytest.mark.parametrize("name", ["chess", "dots", "amazons", "kalah"])
def test_symbols_say_what_a_state_holds(name):
    game = compiled(name)
    slots, reader = survey(game).slots, survey(game).reader
    for state in walk(game, 30):
        symbols = reader.symbols(Cursor(state))
        cells = zip(slots.layout.cells, symbols, strict=False)
        found = {cell.name: slots.piece_of(symbol) for cell, symbol in cells if symbol}
        assert {
            name: (piece.kind, None if piece.owner is None else game.players[piece.owner])
            for name, piece in found.items()
        } == {name: (piece.kind, piece.owner) for name, piece in state.pieces.items()}
        if name == "kalah":
            assert tuple(symbols) == state.fields[game.outline.variables[0]]


@pytest.mark.parametrize(
    ("name", "count", "corner_goes_to"),
    [
        ("connect4", 2, {"a1", "g1"}),
        ("othello", 8, {"a1"}),
        ("hex", 2, {"a1", "k11"}),
        ("breakthrough", 2, {"a8", "h8"}),
        ("go", 8, {"a1"}),
        ("chess", 1, {"a8"}),
    ],
)
def test_symmetries_are_found_from_the_rules(name, count, corner_goes_to):
    game = compiled(name)
    symmetries, (_, second) = find_symmetries(game, survey(game))
    assert len(symmetries) == count
    assert game.layout.cells[second.cells[0]].name in corner_goes_to
    if name == "hex":
        assert game.layout.cells[second.cells[1]].name not in ("a2", "k10")


LOPSIDED = """
players maker, breaker
board grid(4, 4)
piece stone "x" "o"
move place "{to}" { pick to in empty; put(stone, to) }
lose when me == maker and count(mine & on_file(1)) == 3
win when me == maker and not empty
"""


def test_what_the_rules_do_not_share_is_not_shared():
    game = loads(LOPSIDED)
    symmetries, views = find_symmetries(game, survey(game))
    assert (len(symmetries), views[1]) == (2, None)


def test_the_derived_evaluation_ranks_the_pieces():
    game = compiled("chess")
    derived = game.evaluator("derived:mobility=0")
    pawn, knight, rook, queen = (
        derived(game.state(f"4k3/7p/8/8/8/8/{piece}6P/4K3 w - - 0 1")) for piece in "PNRQ"
    )
    assert derived(game.start) == 0
    assert 1 == pawn < 2 < knight < rook < queen < 12
    after = game.state(moves="e2e4")
    assert derived(after) == 0 < game.evaluator("derived")(after)


def test_a_hand_counts_as_material_and_a_supply_does_not():
    assert compiled("tak").state(moves="a1 e5 c3").evaluate("derived:mobility=0") > 0
    taken = compiled("crazyhouse").state(moves="e2e4 d7d5 e4d5")
    assert taken.evaluate("derived:mobility=0") == 2


def test_the_derived_evaluation_reads_the_score_so_far():
    state = compiled("dots").state(moves="a2 b1 b3 c2")
    assert state.evaluate("derived:mobility=0") == -1
    # No rule of oware pays the seeds that were taken, but they foretell who wins.
    state = next(s for s in walk(compiled("oware"), 200) if any(s.variables["store"].values()))
    first, second = state.variables["store"].values()
    assert state.evaluate("derived:mobility=0") == first - second != 0


@pytest.mark.parametrize("name", ["chess", "checkers"])
def test_captures_are_extended(name):
    game = compiled(name)
    state = game.state(moves="e2e4 e7e5 d1h5 b8c6" if name == "chess" else "11-15 22-18")

    def value(options):
        return search(state, f"alphabeta:{options}", eval="derived:mobility=0", depth=1).value

    assert value("") >= 1
    assert value("quiescence=true") == 0
