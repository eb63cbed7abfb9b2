"""An evaluation that follows from the rules, with no training."""

from __future__ import annotations

import attrs

from plyforge import Game, Heuristic, NativeEvaluation, option
from plyforge.plugins.learning.core import Judge
from plyforge.plugins.learning.design import Design, Model, Prior, View, evaluation
from plyforge.plugins.learning.memo import Memo
from plyforge.plugins.learning.slots import Coding, variables_of
from plyforge.plugins.learning.survey import Survey, check_compiled, survey

WIN = 10_000
_GRAIN = 256
# Below this share of the moves, captures are too rare to steer by.
_FEWEST_CAPTURES = 0.004
# A piece is worth this much for being there, beside its moves.
_PRESENCE = 0.5
# Random play crowds the board with blockers, which hides some of a strong piece's reach.
_REACH = 1.15
_OFTEN = 1 / 3

_judges = Memo[tuple[str, "Derived"], Judge]()


@attrs.frozen
class Derived(Heuristic):
    """Pieces, mobility and the score so far. It finds the captures to extend."""

    name = "derived"

    mobility: float = option(
        1.0,
        "the weight of a lead in moves; 0 spares counting them",
        validator=[attrs.validators.ge(0), attrs.validators.le(1000)],
    )

    def bind(self, game: Game) -> NativeEvaluation:
        check_compiled(game, "the evaluation derived")
        prior = capture_test(survey(game))
        judge = _judges.get(
            (game.recipe.fingerprint, self), lambda: self._model(game).judge(game, prior)
        )
        # With several outcomes to weigh, or a score to raise, only the payoffs' own scale will do.
        return evaluation(judge, prior, WIN if is_contest(game) else None)

    def _model(self, game: Game) -> Model:
        found, players = survey(game), len(game.players)
        outputs = 1 if players == 1 or game.properties.zero_sum else players
        worth = piece_values(found)
        payoffs = [paid for own in found.payoffs for paid in own]
        is_scored = bool(found.ending) and not is_contest(game)
        design = Design(
            recipe="derived",
            codings=found.slots.codings,
            views=[View(range(len(found.slots.layout.cells)))] * players,
            outputs=outputs,
            blocks=[(mover + n) % players for mover in range(players) for n in range(outputs)],
            tables=[[[slot]] for slot in _counted(found)],
            linear=is_contest(game) or is_scored,
            ending=found.ending if is_contest(game) or is_scored else 0,
            mobility=self.mobility * 3 / max(found.branching, 6) if is_contest(game) else 0,
            centre=0 if is_contest(game) or is_scored else _middle(payoffs),
            captures=capture_test(found),
            piece_values=[round(100 * value) for value in worth],
        )
        model = Model.blank(game, design)
        write_material(model, found, 1 if design.linear else 1 / 8)
        return model


def write_material(model: Model, found: Survey, unit: float) -> None:
    """Puts each piece's worth in the first table that reads its slot alone."""
    design, players, counted = model.design, found.slots.players, _counted(found)
    seats = {
        block: (mover + output + design.views[mover].shift) % players
        for at, block in enumerate(design.blocks)
        for mover, output in [divmod(at, design.outputs)]
    }
    for start, table in zip(model.wiring.table_starts, design.tables, strict=True):
        if len(table[0]) > 1 or not all(slot in counted for (slot,) in table):
            continue
        held, *_ = [counted.pop(slot) for (slot,) in table]
        for block, seat in seats.items():
            for symbol, (owner, value) in held.items():
                value *= unit if owner == seat else -unit / (players - 1)
                place = block * model.wiring.block_size + start + symbol
                model.weights[place] = round(value * _GRAIN) / _GRAIN


def is_contest(game: Game) -> bool:
    """Two opponents, and no chance."""
    known = game.properties
    return known.players == 2 and known.zero_sum and not known.chance


def _middle(payoffs: list[float]) -> float:
    return (min(payoffs) + max(payoffs)) / 2 if payoffs else 0


def capture_test(found: Survey) -> Prior:
    if found.capturing < _FEWEST_CAPTURES:
        return Prior.NONE
    return Prior.CAPTURES_BY_LANDING if found.captures_by_landing else Prior.CAPTURES_BY_PLAY


def count_swings(found: Survey) -> bool:
    """Where moves often add a piece, the count swings with the turn, and pruning misreads that."""
    return found.placing > _OFTEN and not found.ending


def piece_values(found: Survey) -> list[float]:
    """By symbol. A piece is worth about as much as it can move, and the least kind is worth 1."""
    slots = found.slots
    symbols = range(1, slots.read[0].symbols if slots.occupants else 0)
    if found.moving < 0.1 or slots.players == 1:
        return [0] * (len(symbols) + 1)
    moves: dict[str, list[float]] = {}
    for symbol, count in found.mobility.items():
        moves.setdefault(slots.name_of(symbol), []).append(count + _PRESENCE)
    by_name = {name: (sum(counts) / len(counts)) ** _REACH for name, counts in moves.items()}
    least, most = min(by_name.values()), max(by_name.values())
    # A kind that random play never makes is a promotion, and so among the best.
    return [0, *(by_name.get(slots.name_of(symbol), most) / least for symbol in symbols)]


def _counted(found: Survey) -> dict[int, dict[int, tuple[int, float]]]:
    """By each slot that holds pieces, and then by symbol: whose they are, and their worth."""
    slots, on_a_cell, by_kind = found.slots, {}, dict[str, float]()
    for symbol, worth in enumerate(piece_values(found)):
        value = -worth if found.material_hurts else worth
        if value and (piece := slots.piece_of(symbol)).owner is not None:
            on_a_cell[symbol] = piece.owner, value
            by_kind.setdefault(piece.kind, value)
    counted = dict.fromkeys(range(slots.occupants if on_a_cell else 0), on_a_cell)
    # Pieces in hand are counted by a variable over the players and the kinds. A supply that only
    # shrinks is no hand: if it counted, bringing a piece into play would gain nothing.
    for number, slot in enumerate(slots.read):
        if slot.coding == Coding.EXACT and slot.is_count:
            axes = variables_of(slots.layout)[slot.place[0]].axes
            at = {axis.over: (axis, n) for axis, n in zip(axes, slot.place[1], strict=True)}
            if (
                len(axes) == 2
                and at.keys() == {"player", "name"}
                and slot.place[0] in found.growing
            ):
                (_, owner), (kinds, kind) = at["player"], at["name"]
                if value := by_kind.get(kinds.labels[kind], 0):
                    counted[number] = {n: (owner, n * value) for n in range(1, slot.symbols)}
    # A tally stands in for a score that no rule pays.
    for number, owner in () if found.ending else found.tallies.items():
        counted[number] = {n: (owner, n) for n in range(1, slots.read[number].symbols)}
    return counted
