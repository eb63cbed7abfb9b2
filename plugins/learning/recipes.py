"""The models worth trying for a game, and the settings that each is trained with."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import attrs

from plyforge import GAME_LENGTH, Game
from plyforge.plugins.learning import patterns
from plyforge.plugins.learning.derived import (
    capture_test,
    count_swings,
    is_contest,
    piece_values,
    write_material,
)
from plyforge.plugins.learning.design import Design, Model, Prior, View
from plyforge.plugins.learning.patterns import Cells
from plyforge.plugins.learning.slots import LEAD_SYMBOLS, Coding, Slots
from plyforge.plugins.learning.survey import Survey
from plyforge.plugins.learning.symmetries import find_symmetries

Tables: TypeAlias = list[list[Cells]]

# A minute's play fills a table of about this size.
_MOST_ENTRIES = 20_000
_MOST_LAYERS = 2
_LEAST_PIECE = 0.08
_MOST_ROWS, _HIDDEN = 40_000, 128
_MOST_CELLS_FOR_PLACED = 100


@attrs.frozen(kw_only=True)
class Settings:
    limit: int
    """The most turns in a game, chance's included."""
    opening: int
    """A game begins with up to so many random moves."""
    exploration: float
    decay: float
    """λ."""
    discount: float
    depth: int = 1
    width: int = 1
    most_moves: int = 200
    """Where there are more, only a sample is tried."""
    memory: int
    replays: int
    table_rate: float
    network_rate: float


def settings_for(game: Game, found: Survey, design: Design) -> Settings:
    tuples = sum(map(len, design.tables))
    if design.linear:
        return Settings(
            limit=2 * GAME_LENGTH if design.has_chance else _limit(game, found),
            opening=0,
            exploration=0 if design.has_chance else 0.05,
            decay=0.8,
            discount=1,
            replays=1,
            memory=4096,
            table_rate=0.18 / tuples,
            network_rate=0.002,
        )
    # A player who looks one move ahead leaves pieces to be taken, and learns little about them.
    has_many_kinds = len(set(design.piece_values)) > 3
    checks_replies = design.captures != Prior.NONE and has_many_kinds and not count_swings(found)
    # A network needs many steps, which cost little beside a choice among many moves.
    replays = min(2 + int(found.branching / 8), 24) if design.hidden else 2
    # Patterns soon fit their examples, and gain most from recent games of good play.
    learns_quickly = not (design.hidden or checks_replies)
    exploration = 0.02 if design.has_chance else 0.025 if learns_quickly else 0.06
    return Settings(
        depth=2 if checks_replies else 1,
        width=3,
        limit=_limit(game, found),
        opening=0 if design.has_chance else min(8, int(found.length / 4)),
        exploration=0 if design.afterstates else exploration,
        decay=0.85 if learns_quickly else 0.8,
        memory=8192 if learns_quickly else 65_536,
        discount=1 if design.has_chance else 0.998,
        replays=max(replays, 6 * checks_replies),
        table_rate=0.3 / math.sqrt(max(tuples, 100)),
        network_rate=0.06,
    )


def _limit(game: Game, found: Survey) -> int:
    moves = min(max(int(3 * found.length), 200), 400)
    return moves * (4 if game.properties.chance else 1)


def designs(game: Game, found: Survey) -> list[Design]:
    """The likeliest to do well comes first."""
    symmetries, views = find_symmetries(game, found)
    slots, base = found.slots, _base(game, found, symmetries, views)
    made = [
        attrs.evolve(base, recipe=name, tables=[*_beside(tables, base.tables), *tables])
        for name, tables in _patterns(slots, symmetries, base.linear)
        if tables
    ]
    if not made and slots.occupants:
        made.append(base)
    if sum(slot.symbols for slot in slots.every) <= _MOST_ROWS:
        # Tables beside a network take a third of its time, and pay only by starting from material.
        tables = base.tables if base.captures != Prior.NONE or base.linear else []
        made.append(attrs.evolve(base, recipe="network", hidden=_HIDDEN, tables=tables))
    return made or [base]


def first_model(game: Game, found: Survey, design: Design, seed: int) -> Model:
    """Where pieces are captured, it starts from what the rules suggest that they are worth."""
    model = Model.blank(game, design)
    model.weights.randomise(seed % 2**64)
    if design.captures != Prior.NONE:
        write_material(model, found, _LEAST_PIECE)
    return model


def _beside(tables: Tables, singles: Sequence[Sequence[Cells]]) -> list[Sequence[Cells]]:
    """The tables of single slots that these do not make needless."""
    covered = {slot for table in tables for cells in table for slot in cells}
    return [table for table in singles if not covered.issuperset(slot for (slot,) in table)]


def _base(
    game: Game, found: Survey, symmetries: Sequence[Cells], views: Sequence[View | None]
) -> Design:
    """With a table for each slot alone."""
    known, slots = game.properties, found.slots
    outputs = 1 if known.players == 1 or known.zero_sum else known.players
    # A seat that no symmetry makes the first has weights of its own.
    copies = [0 if view else views[: seat + 1].count(None) for seat, view in enumerate(views)]
    payoffs = [paid for own in found.payoffs for paid in own] or [0]
    is_open_ended = known.players == 1 and len(set(payoffs)) > 3
    low, high = _payoff_range(game, payoffs)
    spread = statistics.pstdev(payoffs) or 1
    return Design(
        recipe="slots",
        codings=slots.codings,
        views=[view or View(symmetries[0]) for view in views],
        symmetries=symmetries,
        outputs=outputs,
        blocks=[copy * outputs + output for copy in copies for output in range(outputs)],
        tables=_single_slots(slots, symmetries),
        linear=is_open_ended,
        by_sign=is_contest(game),
        centre=0 if is_open_ended or is_contest(game) else (low + high) / 2,
        scale=1 if is_contest(game) else spread if is_open_ended else (high - low) / 2 or 1,
        has_chance=known.chance,
        afterstates=found.afterstates,
        ending=found.ending,
        lead_step=spread if is_open_ended else _lead_step(game, payoffs),
        captures=capture_test(found),
        piece_values=[round(100 * value) for value in piece_values(found)],
    )


def _payoff_range(game: Game, payoffs: Sequence[float]) -> tuple[float, float]:
    """The rules' own, unless that is far wider than play has shown."""
    known = game.properties
    reach = max(max(payoffs) - min(payoffs), 1)
    low = max(known.payoff_low, min(payoffs) - reach)
    high = min(known.payoff_high, max(payoffs) + reach)
    most = max(-low, high)
    return (-most, most) if known.zero_sum else (min(low, 0), max(high, 0))


def _lead_step(game: Game, payoffs: Sequence[float]) -> float:
    return max(max(map(abs, payoffs)) / LEAD_SYMBOLS, game.properties.whole_payoffs) or 1


def _single_slots(slots: Slots, symmetries: Sequence[Cells]) -> Tables:
    """A table for each slot and its images, and one for each layer as a whole."""
    images = [slots.images(cells, 0) for cells in symmetries]
    orbits = dict.fromkeys(tuple(sorted(set(same))) for same in zip(*images, strict=True))
    return [[(slot,) for slot in group] for group in (*slots.layers(), *orbits)]


def _patterns(
    slots: Slots, symmetries: Sequence[Cells], has_long_games: bool
) -> Iterator[tuple[str, Tables]]:
    layout = slots.layout
    layers = [layer for layer in slots.layers() if slots.read[layer[0]].coding != Coding.MEMBER]
    anywhere: Tables = []
    placed: Tables = []
    for layer in (layers or slots.layers())[:_MOST_LAYERS]:
        size = min(int(math.log(_MOST_ENTRIES, max(slots.read[layer[0]].symbols, 2))), 9)

        def on_layer(
            found: list[patterns.Window], anywhere: bool, layer: list[int] = layer
        ) -> Tables:
            groups = patterns.tables(found, symmetries, anywhere=anywhere)
            return [[tuple(layer[cell] for cell in cells) for cells in group] for group in groups]

        if has_long_games and len(layer) <= 25:
            # A small board that is played on for long gives enough examples for far larger tables.
            placed += on_layer(patterns.windows(layout, max(size, 6)), False)
            placed += on_layer(patterns.lines(layout, max(size, 4), diagonals=False), False)
            continue
        small = on_layer(patterns.windows(layout, min(size - 1, 4)), True)
        if size >= 4:
            anywhere += small + on_layer(patterns.windows(layout, size, overhang=True), True)
        if size >= 4 and len(layer) <= _MOST_CELLS_FOR_PLACED:
            placed += small + on_layer(patterns.windows(layout, size), False)
            placed += on_layer(patterns.lines(layout, min(size, 8)), False)
    yield "placed patterns", placed
    yield "shared patterns", anywhere
