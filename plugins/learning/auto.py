"""`auto`: the strongest player known for a game."""

from __future__ import annotations

from typing import Any

import attrs

from plyforge import Algorithm, Game, Result, Task, option
from plyforge.plugins.learning.derived import capture_test, count_swings, is_contest, piece_values
from plyforge.plugins.learning.design import Prior
from plyforge.plugins.learning.stored import Search, shipped_player
from plyforge.plugins.learning.survey import Survey, survey
from plyforge.plugins.learning.trained import Trained

GRAVE = Search("mcts", {"exploration": 0.1, "grave": 50})
REDUCING = Search("alphabeta", {"reductions": True, "loose": True})
# With more moves than this to choose from, where pieces are placed, sampling beats an evaluation.
_WIDE = 20
_ALWAYS = 0.9


@attrs.frozen
class Auto(Algorithm):
    """The strongest player known for the game: a trained one, or a search that suits it."""

    name = "auto"

    trained: bool = option(True, "use the trained player that comes with a bundled game")

    def delegate(self, game: Game, evaluation: Any) -> tuple[Algorithm | str | None, Any]:
        known = game.properties
        if known.hidden:
            return None, evaluation
        if game.backend != "native" or known.is_tree or (known.players == 1 and not known.chance):
            return None, evaluation
        if self.trained and evaluation is None and (file := shipped_player(game)):
            return Trained(str(file)), None
        return _untrained(game, survey(game), evaluation)

    def search(self, task: Task) -> Result:
        raise NotImplementedError("it always delegates")


def selective(found: Survey, futility: float = 0) -> Search:
    """Alpha-beta's options for a game of two opponents and no chance."""
    options = dict(REDUCING.options)
    if capture_test(found) != Prior.NONE:
        options |= {"quiescence": True, "passing": True}
        options |= {"futility": futility} if futility else {}
    return Search("alphabeta", options)


def _untrained(game: Game, found: Survey, evaluation: Any) -> tuple[str | None, Any]:
    has_own = any(known.kind == "number" for known in game.outline.evaluations)
    if evaluation is None and found.is_placing and (found.branching > _WIDE or not has_own):
        # A game that outlasts its cells takes pieces off, and late in a playout that is just noise.
        cells = len(found.slots.layout.cells)
        cutoff = {"cutoff": cells // 2} if has_own and found.length > cells else {}
        return attrs.evolve(GRAVE, options={**GRAVE.options, **cutoff}).spec, None
    if not is_contest(game):
        return None, evaluation
    if evaluation is not None or has_own:
        return selective(found).spec, evaluation
    if found.capturing > _ALWAYS:
        # Both sides then lose pieces in step, and a count of them says only whose turn it is.
        return None, None
    if capture_test(found) != Prior.NONE or found.moving > 0.9 or found.ending or found.tallies:
        # Among pieces of many kinds, depth is worth more than a count of the moves.
        derived = "derived:mobility=0" if len(set(piece_values(found))) > 3 else "derived"
        return "alphabeta" if count_swings(found) else selective(found, 1.5).spec, derived
    return None, None
