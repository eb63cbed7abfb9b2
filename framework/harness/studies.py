"""What the games of a plan show about one set of rules."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import attrs

from plyforge.domain import Json
from plyforge.dsl.errors import Span
from plyforge.game import Game
from plyforge.harness.intervals import Estimate, bounded_mean, mean, plain_mean, share, size
from plyforge.harness.matches import MatchResult, notes, result_of
from plyforge.harness.planning import Plan
from plyforge.harness.records import Record
from plyforge.harness.tally import payoff_estimate
from plyforge.state import State

_CUT_SHORT, _FORFEIT, _OTHER = "stopped at the limit of moves", "forfeit", "reached a leaf"
# An opening is ranked as if it had also had this many games of average luck.
_DOUBT = 4
_FEWEST_GAMES = 5


@attrs.frozen
class Seat:
    player: str
    wins: Estimate | None
    """The share of games in which it alone was paid most. None with one player."""
    payoff: Estimate


@attrs.frozen
class Opening:
    moves: str
    games: int
    payoff: Estimate
    """To the player who moves first."""


@attrs.frozen
class RuleUse:
    name: str
    share: Estimate
    """Of the games, those that used it."""
    uses: Estimate
    """In one game."""


@attrs.frozen
class EndingUse:
    text: str
    line: int | None
    share: Estimate


@attrs.frozen(kw_only=True)
class Study:
    start: State
    agent: str
    games: int
    opening: int
    advantage: Estimate | None
    """Its share of the points, less a fair share. Those who tie at the top split a game's point."""
    draws: Estimate | None
    seats: tuple[Seat, ...]
    length: Estimate
    lengths: Mapping[int, int]
    branching: Mapping[int, Estimate]
    """The number of legal moves, by the move's number from 1, while enough games last."""
    openings: tuple[Opening, ...]
    """Best first. Those that a declared symmetry makes alike are counted as one."""
    ladder: tuple[MatchResult, ...]
    """Each budget against the one below it, from random play upward."""
    rules: tuple[RuleUse, ...]
    endings: tuple[EndingUse, ...]
    notes: tuple[str, ...]

    @property
    def game(self) -> Game:
        return self.start.game

    @property
    def first(self) -> int:
        """The seat that moves first."""
        return self.start.mover

    def to_json(self) -> dict[str, Json]:
        plain = attrs.asdict(self, filter=attrs.filters.exclude("start", "ladder"))
        return {
            "game": self.game.name,
            "parameters": dict(self.game.recipe.parameters),
            **plain,
            "lengths": [{"moves": moves, "games": n} for moves, n in self.lengths.items()],
            "branching": [{"move": move, **e.to_json()} for move, e in self.branching.items()],
            "ladder": [rung.to_json() for rung in self.ladder],
        }


def _rounded(payoff: float) -> float:
    return float(f"{payoff:.6g}")


def _ending_text(span: Span) -> str:
    return span.source.text.split("\n")[span.line - 1][span.column - 1 :].strip()


@attrs.define
class _Counts:
    """Totals over self-play."""

    start: State
    games: int = 0
    points: Counter[float] = attrs.field(factory=Counter)
    winners: Counter[int | None] = attrs.field(factory=Counter)
    payoffs: defaultdict[int, Counter[float]] = attrs.field(factory=lambda: defaultdict(Counter))
    lengths: Counter[float] = attrs.field(factory=Counter)
    widths: defaultdict[int, Counter[float]] = attrs.field(factory=lambda: defaultdict(Counter))
    uses: defaultdict[str, Counter[float]] = attrs.field(factory=lambda: defaultdict(Counter))
    endings: Counter[Span | str] = attrs.field(factory=Counter)

    def add(self, record: Record, skipped: int) -> None:
        """`skipped` moves of the record lead to the start."""
        self.games += 1
        top = [seat for seat, paid in enumerate(record.payoffs) if paid == max(record.payoffs)]
        self.points[(self.start.mover in top) / len(top)] += 1
        self.winners[top[0] if len(top) == 1 else None] += 1
        for seat, paid in enumerate(record.payoffs):
            self.payoffs[seat][_rounded(paid)] += 1
        states = list(record.replay(self.start.game))[skipped:]
        used: Counter[str] = Counter()
        for state, move in zip(states, record.moves[skipped:], strict=False):
            if not state.mid_move:
                used[state.rule(move)] += 1
                if not state.is_chance:
                    self.widths[state.ply - self.start.ply + 1][len(state.moves)] += 1
        for name in self.start.game.outline.moves:
            self.uses[name][used[name]] += 1
        self.lengths[states[-1].ply - self.start.ply] += 1
        unusual = {"length": _CUT_SHORT, "forfeit": _FORFEIT}.get(record.ending)
        self.endings[unusual or states[-1].ending or _OTHER] += 1


def _openings(plan: Plan, records: Iterable[Record]) -> list[Opening]:
    setup, first = plan.openings.setup, plan.state.mover
    paid: defaultdict[bytes, Counter[float]] = defaultdict(Counter)
    names: dict[bytes, str] = {}
    for record in records:
        state, opening = plan.state, record.moves[len(setup.moves) : record.opening]
        for count, move in enumerate(opening, 1):
            chosen, state = not state.is_chance, state.play(move)
            if chosen:
                key, text = state._key(True), " ".join(opening[:count])
                paid[key][_rounded(record.payoffs[first])] += 1
                names[key] = min(names.get(key, text), text)
                break
    if not paid:
        return []
    usual = mean(sum(paid.values(), Counter[float]()))

    def promise(key: bytes) -> float:
        return (mean(paid[key]) - usual) * size(paid[key]) / (size(paid[key]) + _DOUBT)

    ends = [paid for sample in paid.values() for paid in sample]
    unseen = {min(ends): 0, max(ends): 0}
    return [
        Opening(names[key], paid[key].total(), payoff_estimate({**unseen, **paid[key]}, setup))
        for key in sorted(paid, key=lambda key: (-promise(key), names[key]))
    ]


def study(plan: Plan) -> Study:
    """The plan's self-play must have one game at least."""
    game, setup, counts = plan.state.game, plan.self_play.setup, _Counts(plan.state)
    for record in plan.self_play.records():
        counts.add(record, len(setup.moves))
    games, rivals = counts.games, setup.players > 1
    enough = min(games, max(_FEWEST_GAMES, games / 20))
    points, fair = bounded_mean(counts.points, 0, 1), 1 / setup.players
    advantage = Estimate(points.value - fair, points.low - fair, points.high - fair)
    endings = [
        EndingUse(_ending_text(span), span.line, share(counts.endings[span], games))
        for span in dict.fromkeys(game.outline.endings)
    ] + [
        EndingUse(text, None, share(count, games))
        for text, count in counts.endings.items()
        if isinstance(text, str)
    ]
    return Study(
        start=plan.state,
        agent=plan.agent.spec,
        games=games,
        opening=setup.opening,
        advantage=advantage if rivals else None,
        draws=share(counts.winners[None], games) if rivals else None,
        seats=tuple(
            Seat(
                player,
                share(counts.winners[seat], games) if rivals else None,
                payoff_estimate(counts.payoffs[seat], setup),
            )
            for seat, player in enumerate(game.players)
        ),
        length=plain_mean(counts.lengths),
        lengths={int(moves): count for moves, count in sorted(counts.lengths.items())},
        branching={
            move: plain_mean(seen)
            for move, seen in sorted(counts.widths.items())
            if size(seen) >= enough
        },
        openings=tuple(_openings(plan, plan.openings.records())),
        ladder=tuple(result_of(rung, game, False) for rung in plan.ladder if rung.tally.games > 1),
        rules=tuple(
            RuleUse(name, share(games - seen[0], games), plain_mean(seen))
            for name, seen in counts.uses.items()
        ),
        endings=tuple(endings),
        notes=tuple(notes(plan.self_play)),
    )
