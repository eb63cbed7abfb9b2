"""A study in words and tables, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Sequence

from plyforge.harness.intervals import Estimate
from plyforge.harness.matches import MatchResult
from plyforge.harness.studies import Opening, Study
from plyforge.harness.tables import Table, elo, number, parameter_text, percent
from plyforge.views.lettering import counted

_OPENINGS_SHOWN = 5


def first_player_score(study: Study) -> Estimate | None:
    if (edge := study.advantage) is None:
        return None
    fair = 1 / len(study.seats)
    return Estimate(edge.value + fair, edge.low + fair, edge.high + fair)


def gain(rung: MatchResult) -> Estimate:
    found = rung.elo or rung.lead
    assert found is not None
    return found


def gain_text(rung: MatchResult) -> str:
    return elo(rung.elo) if rung.elo else number(gain(rung), "+")


def headlines(study: Study) -> list[tuple[str, str]]:
    rows = [("mean payoff", number(study.seats[0].payoff))]
    if (score := first_player_score(study)) and study.draws:
        rows = [("first player scores", percent(score)), ("draws", percent(study.draws))]
    rows.append(("moves in a game", number(study.length)))
    if study.ladder:
        top = study.ladder[-1]
        rows.append((f"{'Elo' if top.elo else 'payoff'} for the last step up", gain_text(top)))
    return rows


def findings(study: Study) -> list[str]:
    found = []
    if (edge := study.advantage) and (score := first_player_score(study)):
        first, fair = study.seats[study.first].player, 1 / len(study.seats)
        verdict = "No advantage to moving first is shown"
        if edge.low > 0 or edge.high < 0:
            verdict = f"Moving first is {'an advantage' if edge.low > 0 else 'a disadvantage'}"
        found.append(f"{verdict}: {first} scores {score.value:.0%}, where {fair:.0%} is fair.")
    if study.draws and study.draws.low > 0.5:
        found.append(f"Most games are drawn: {study.draws.value:.0%} of them.")
    if study.ladder:
        steps, paying = len(study.ladder), sum(gain(rung).low > 0 for rung in study.ladder)
        verdict = f"Skill clearly pays at {paying} of the {counted(steps, 'step')} up in budget"
        top = "the last included" if gain(study.ladder[-1]).low > 0 else "but not at the last"
        found.append(f"{verdict}, {top}." if paying else "A larger budget is not shown to pay.")
    if len(study.openings) > 1:
        best, worst = study.openings[0], study.openings[-1]
        found.append(
            f"The best opening seen is {best.moves}, and the worst {worst.moves}."
            if best.payoff.low > worst.payoff.high
            else "These games do not tell the openings apart."
        )
    if unused := [rule.name for rule in study.rules if not rule.share.value]:
        found.append(f"Moves never played: {', '.join(unused)}.")
    found += [
        f"No game ended by line {ending.line}: {ending.text}"
        for ending in study.endings
        if not ending.share.value
    ]
    return [*found, *study.notes]


def shown_openings(study: Study) -> Sequence[Opening]:
    if len(study.openings) <= 2 * _OPENINGS_SHOWN:
        return study.openings
    return study.openings[:_OPENINGS_SHOWN] + study.openings[-_OPENINGS_SHOWN:]


def sweep_value(study: Study, name: str) -> str:
    return parameter_text(study.game.parameters[name])


def sweep_table(studies: Sequence[Study], name: str) -> Table:
    facts = [dict(headlines(study)) for study in studies]
    header = list(dict.fromkeys(key for own in facts for key in own))
    rows = [
        [sweep_value(study, name), f"{study.games:,}", *(own.get(key, "") for key in header)]
        for study, own in zip(studies, facts, strict=True)
    ]
    return Table(f"{studies[0].game.name}, by {name}", [name, "games", *header], rows)


def method(study: Study) -> str:
    opening = f", after {counted(study.opening, 'random move')}" * bool(study.opening)
    return (
        f"{counted(study.games, 'game')} of self-play by {study.agent}{opening}."
        " Ranges are 95% intervals."
    )
