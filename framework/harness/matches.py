"""A match between two agents."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, Unpack

import attrs

from plyforge.agents import Agent
from plyforge.domain import Json
from plyforge.dsl.errors import PlyforgeError
from plyforge.dsl.limits import GAME_LENGTH
from plyforge.game import Game
from plyforge.harness import tables
from plyforge.harness.intervals import Estimate, Sprt, elo_estimate
from plyforge.harness.records import Record
from plyforge.harness.runs import RunOptions, Series, run
from plyforge.harness.setups import set_up
from plyforge.harness.tables import Block, Table
from plyforge.harness.tally import payoff_estimate
from plyforge.state import State
from plyforge.views.lettering import counted

USUAL_GAMES = 100
SPRT_GAMES = 20_000


@attrs.frozen(kw_only=True)
class MatchResult:
    """Counts and Elo are the first agent's. Pairs of values hold the first's, then the second's."""

    game: Game
    agents: tuple[str, ...]
    games: int
    wins: int
    draws: int
    losses: int
    """With one player, these three count pairs of games, by who was paid more."""
    elo: Estimate | None
    """None unless the game has two players."""
    payoffs: tuple[Estimate | None, ...]
    """The mean over the seats that each agent held."""
    lead: Estimate | None
    """The first agent's payoff less the second's, pair by pair."""
    forfeits: tuple[int, ...]
    unfinished: int
    """Games stopped at the limit of moves, which count as draws."""
    accepted: Literal["elo0", "elo1"] | None
    """What a sequential test decided."""
    interrupted: bool
    _series: Series = attrs.field(repr=False, eq=False)

    def records(self) -> Iterator[Record]:
        return self._series.records()

    def to_json(self) -> dict[str, Json]:
        series, elo = self._series, self.elo
        test = series.sprt and {
            **attrs.asdict(series.sprt),
            "llr": series.tally.llr,
            "accepted": self.accepted,
        }
        return {
            "game": self.game.name,
            "parameters": dict(self.game.recipe.parameters),
            "agents": list(self.agents),
            **{key: getattr(self, key) for key in ("games", "wins", "draws", "losses")},
            "elo": elo and elo.value,
            "elo_low": elo and elo.low,
            "elo_high": elo and elo.high,
            "payoffs": [payoff and payoff.to_json() for payoff in self.payoffs],
            "lead": self.lead and self.lead.to_json(),
            "forfeits": list(self.forfeits),
            "reasons": [
                {"index": index, "agent": agent, "reason": reason}
                for index, agent, reason in series.tally.reasons
            ],
            "unfinished": self.unfinished,
            "sprt": test,
            "opening": series.setup.opening,
            "seed": series.setup.seed,
            "interrupted": self.interrupted,
        }

    def _blocks(self) -> list[Block]:
        first, second = self.agents
        setup = self._series.setup
        opening = counted(setup.opening, "random move")
        rows = [
            ("games", f"{self.games:,}, each opened with {opening}"),
            (
                "score" if setup.players > 1 else "pairs",
                f"{self.wins:,} won, {self.draws:,} drawn, {self.losses:,} lost",
            ),
            *([("Elo", tables.elo(self.elo))] if self.elo else []),
        ]
        mirrored = setup.players == 2 and self.game.properties.zero_sum
        for name, payoff in list(zip(self.agents, self.payoffs, strict=True))[: 2 - mirrored]:
            if payoff:
                rows.append(("payoff", tables.number(payoff) + f" for {name}" * (not mirrored)))
        if self.lead and not mirrored:
            rows.append(("lead", tables.number(self.lead, "+")))
        if sprt := self._series.sprt:
            lower, upper = sprt.bounds
            rows.append(
                ("SPRT", f"LLR {self._series.tally.llr:+.2f} ({lower:+.2f} to {upper:+.2f})")
            )
        title = f"{first} against {second}, at {tables.game_label(self.game)}"
        return [Table(title, (), rows), *self._verdict(), *notes(self._series)]

    def _verdict(self) -> list[str]:
        first, second = self.agents
        if sprt := self._series.sprt:
            if self.accepted is None:
                return ["The test is not settled yet."]
            taken, left = (sprt.elo1, sprt.elo0)[:: 1 if self.accepted == "elo1" else -1]
            verdict = "passes" if self.accepted == "elo1" else "fails"
            return [
                f"Settled: {first} {verdict} the test, which takes {taken:+g} Elo over {left:+g}."
            ]
        if (gap := self.elo or self.lead) is None:
            return []
        if gap.low > 0 or gap.high < 0:
            return [f"{first if gap.low > 0 else second} is stronger, with 95% confidence."]
        return ["The 95% interval holds zero, so neither is shown to be stronger."]

    def _repr_html_(self) -> str:
        return tables.blocks_html(self._blocks())


def notes(series: Series, shown: int = 3) -> list[str]:
    """What went out of the ordinary."""
    tally, limit = series.tally, series.setup.limit
    found = [f"Game {i}: {agent} {reason}" for i, agent, reason in tally.reasons[:shown]]
    if forfeits := sum(tally.forfeits):
        found.insert(0, f"{counted(forfeits, 'game')} ended in a forfeit.")
    if tally.unfinished:
        found.append(
            f"{counted(tally.unfinished, 'game')} stopped at the limit of {limit:,} moves."
        )
    return found


def result_of(series: Series, game: Game, interrupted: bool) -> MatchResult:
    tally, setup = series.tally, series.setup
    scores, leads = tally.sample("score"), tally.sample("lead")
    samples = tally.sample("first"), tally.sample("second")
    return MatchResult(
        game=game,
        agents=setup.names,
        games=tally.games,
        wins=tally.scores[1],
        draws=tally.scores[0.5],
        losses=tally.scores[0],
        elo=elo_estimate(scores) if scores and setup.players == 2 else None,
        payoffs=tuple(payoff_estimate(sample, setup) if sample else None for sample in samples),
        lead=payoff_estimate(leads, setup, lead=True) if leads else None,
        forfeits=tuple(tally.forfeits),
        unfinished=tally.unfinished,
        accepted=series.sprt.accepted(tally.llr) if series.sprt else None,
        interrupted=interrupted,
        series=series,
    )


def match(
    where: Game | State,
    first: str | Agent,
    second: str | Agent,
    *,
    games: int | None = None,
    opening: int | None = None,
    seed: int = 0,
    sprt: Sprt | None = None,
    limit: int = GAME_LENGTH,
    timeout: float | None = None,
    **options: Unpack[RunOptions],
) -> MatchResult:
    """Pairs of games with seats swapped. Ctrl-C returns the result so far, as `interrupted`.

    `opening` is the number of random moves first, `limit` the most moves in a game, and
    `timeout` the seconds after which a move is forfeited.
    """
    game = where if isinstance(where, Game) else where.game
    a, b = Agent.parse(first), Agent.parse(second)
    if sprt is not None and len(game.players) != 2:
        raise PlyforgeError(f"SPRT tests Elo, which needs two players; {game.name} has not")
    lineup = {a.spec: a, b.spec + " #2" * (a.spec == b.spec): b}
    setup = set_up(where, lineup, opening=opening, seed=seed, limit=limit, timeout=timeout)
    if games is None:
        games = SPRT_GAMES if sprt else USUAL_GAMES
    series = Series(setup, games, sprt)
    return result_of(series, game, run([series], **options))
