"""What random games show of a game. The games are seeded, so a survey always says the same."""

from __future__ import annotations

import math
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeAlias

import attrs

from plyforge import Cursor, Game, PairingError
from plyforge.plugins.learning.core import Reader, Sampler
from plyforge.plugins.learning.memo import Memo
from plyforge.plugins.learning.slots import Coding, Slots, Variable, coding_for, variables_of

_MOST_GAMES, _MOST_POSITIONS, _MOST_STEPS = 120, 6000, 800
_EXAMINED_POSITIONS, _EXAMINED_MOVES = 400, 48
_CLEAR = 3

Late: TypeAlias = tuple[Sequence[int], tuple[float, ...]]
"""The symbols of a position late in a game, and how the game ended."""


@attrs.frozen
class RandomGame:
    positions: Sequence[bytes]
    """Those at which a player began a move."""
    last: bytes
    payoffs: tuple[float, ...] | None
    """None if it did not end."""


@attrs.frozen(kw_only=True)
class Survey:
    slots: Slots
    reader: Reader
    games: Sequence[RandomGame] = attrs.field(repr=False)
    length: float
    """The players' moves in a game."""
    branching: float
    placing: float
    """The share of the moves that put a piece of the mover's on the board and lift none."""
    moving: float
    capturing: float
    """The share that move a piece and take an opponent's."""
    captures_by_landing: bool
    afterstates: bool
    """Chance follows every move."""
    mobility: Mapping[int, float]
    """By an occupant's symbol: how many moves such a piece has."""
    ending: int
    """The end rule whose payoff is a score that can be read at any time; 0 for none."""
    material_hurts: bool
    tallies: Mapping[int, int]
    """The slots of a number for each player in which a lead foretells a win; and whose each is."""
    growing: frozenset[int]
    """The numbers of the variables with two indexes whose total some move raises."""

    @property
    def is_placing(self) -> bool:
        return self.placing > 0.5

    @property
    def payoffs(self) -> list[tuple[float, ...]]:
        return [game.payoffs for game in self.games if game.payoffs is not None]

    def positions(self, count: int) -> list[bytes]:
        return _spread(self.games, count)


_surveys = Memo[str, Survey]()


def check_compiled(game: Game, what: str) -> None:
    if game.backend != "native" or game.properties.is_tree:
        raise PairingError(f"{what} needs compiled rules, not a tree or the interpreter")


def check_open(game: Game, what: str) -> None:
    if game.properties.hidden:
        raise PairingError(
            f"{what} plays from whole positions, so it would see what {game.name} hides;"
            " use 'plyforge solve' for a strategy, or the agent auto"
        )


def survey(game: Game) -> Survey:
    return _surveys.get(game.recipe.fingerprint, lambda: _survey(game))


def _survey(game: Game) -> Survey:
    assert game.layout is not None
    sampler, games, positions = Sampler(Cursor(game.start)), list[RandomGame](), 0
    while len(games) < _MOST_GAMES and positions < _MOST_POSITIONS:
        games.append(RandomGame(*sampler.game(_MOST_STEPS)))
        positions += len(games[-1].positions)
    examined = _spread(games, _EXAMINED_POSITIONS)
    codings = {
        number: coding
        for number, variable in enumerate(variables_of(game.layout))
        if (coding := coding_for(variable, len(game.layout.cells), _values(variable, examined)))
    }
    slots = Slots(game.layout, len(game.players), codings)
    reader = Reader(slots)
    counts = sampler.count_moves(reader, examined, _EXAMINED_MOVES)
    played = max(counts["played"], 1)
    late = _late_positions(sampler, reader, games) if len(game.players) > 1 else []
    return Survey(
        slots=slots,
        reader=reader,
        games=games,
        length=positions / len(games),
        branching=counts["listed"] / max(len(examined), 1),
        placing=counts["placed"] / played,
        moving=counts["moved"] / played,
        capturing=counts["captured"] / played,
        captures_by_landing=counts["mistaken"] < 0.05 * counts["captured"],
        afterstates=game.properties.chance and counts["before_chance"] == played,
        mobility=counts["mobility"],
        ending=_scoring_rule(sampler, games, examined),
        material_hurts=_evidence(late, partial(_lead_in_pieces, slots)) < -_CLEAR,
        tallies=_tallies(slots, late),
        growing=frozenset(
            number
            for number, variable in enumerate(variables_of(game.layout))
            if len(variable.axes) == 2 and any(_grows(variable, g.positions) for g in games[:8])
        ),
    )


def _spread(games: Sequence[RandomGame], count: int) -> list[bytes]:
    every = [position for game in games for position in game.positions]
    # An odd stride takes both players' turns.
    return every[:: len(every) // count | 1]


def _values(variable: Variable, positions: Sequence[bytes]) -> set[int]:
    if variable.holds != "number":
        return set()
    start, width = variable.offset, variable.width
    return {
        int.from_bytes(position[at : at + width], sys.byteorder)
        for position in positions[::8]
        for at in range(start, start + width * min(variable.length, 64), width)
    }


def _grows(variable: Variable, positions: Sequence[bytes]) -> bool:
    """Adding bytes serves as well as adding the small numbers that they hold."""
    start, end = variable.offset, variable.offset + variable.width * variable.length
    return any(a < b for a, b in pairwise(sum(position[start:end]) for position in positions))


def _scoring_rule(sampler: Sampler, games: Sequence[RandomGame], examined: Sequence[bytes]) -> int:
    ended = [game for game in games if game.payoffs is not None and game.positions]
    for ending, _ in Counter(sampler.ending(game.last) for game in ended).most_common():
        # What `win` pays depends on who won, which an unfinished position does not say.
        is_a_score = all(
            sampler.score(game.last, ending, seat, game.positions[-1]) == paid
            for game in ended
            if sampler.ending(game.last) == ending
            for seat, paid in enumerate(game.payoffs or ())
        )
        if is_a_score and len({sampler.score(position, ending, 0) for position in examined}) > 3:
            return ending
    return 0


def _late_positions(sampler: Sampler, reader: Reader, games: Sequence[RandomGame]) -> list[Late]:
    return [
        (sampler.symbols(reader, game.positions[len(game.positions) * 9 // 10]), game.payoffs)
        for game in games
        if game.payoffs is not None and game.positions
    ]


def _evidence(late: Sequence[Late], lead: Callable[[Sequence[int]], int]) -> float:
    """In standard errors: how well the first player's lead over the second foretells a win."""
    products = [
        lead(symbols) * ((paid[0] > paid[1]) - (paid[0] < paid[1])) for symbols, paid in late
    ]
    return sum(products) / (math.hypot(*products) or 1)


def _lead_in_pieces(slots: Slots, symbols: Sequence[int]) -> int:
    owners = Counter(
        slots.piece_of(symbol).owner for symbol in symbols[: slots.occupants] if symbol
    )
    return owners[0] - owners[1]


def _tallies(slots: Slots, late: Sequence[Late]) -> dict[int, int]:
    variables, found = variables_of(slots.layout), dict[int, int]()
    for at, slot in enumerate(slots.read if late else ()):
        number, indices, _ = slot.place
        is_first = slot.is_count and slot.coding == Coding.EXACT and indices == (0,)
        if is_first and variables[number].axes[0].over == "player":
            lead = partial(_difference, at)
            if _evidence(late, lead) > _CLEAR:
                found |= {at + seat: seat for seat in range(slots.players)}
    return found


def _difference(slot: int, symbols: Sequence[int]) -> int:
    return symbols[slot] - symbols[slot + 1]
