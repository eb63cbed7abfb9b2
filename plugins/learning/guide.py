"""Values that a search learns by self-play from its root, to order its moves by."""

from __future__ import annotations

import statistics
from typing import Any

import attrs

from plyforge import Cursor, Evaluator, Game, Heuristic, NativeEvaluation, State, Stop
from plyforge.plugins.learning import recipes
from plyforge.plugins.learning.core import Learner, Player
from plyforge.plugins.learning.design import Model, Prior, evaluation
from plyforge.plugins.learning.survey import check_compiled, survey

# A proof must answer poor moves too, and a quick win is a cheap one to prove.
# There is time for only a short training, so its steps are large and its memory is short.
_FOR_A_PROOF: dict[str, Any] = {"exploration": 0.15, "memory": 4096, "replays": 2}
_FOR_WINS: dict[str, Any] = {"discount": 0.98, "network_rate": 0.1}
_FOR_MARGINS: dict[str, Any] = {"exploration": 0.04, "discount": 1, "network_rate": 0.01}
_MOST_HIDDEN = 64


@attrs.frozen
class _Learnt(Heuristic):
    name = "learnt"

    _model: Model

    def bind(self, game: Game) -> NativeEvaluation:
        win = 1 if self._model.design.by_sign else None
        return evaluation(self._model.judge(game), Prior.NONE, win)


class Guide:
    """A small network for the lines from one position, which is trained a little at a time."""

    evaluator: Evaluator
    """What it has learnt so far. Each `train` replaces it."""

    def __init__(self, root: State, packed: tuple[float, bytes] | None = None) -> None:
        """`packed` is what `packed()` gave, in this release and for this game."""
        check_compiled(root.game, "a guide")
        game, found = root.game, survey(root.game)
        design = recipes.designs(game, found)[-1]
        design = attrs.evolve(design, hidden=min(design.hidden, _MOST_HIDDEN))
        usual = recipes.settings_for(game, found, design)
        self._root = root
        self._settings = attrs.evolve(usual, **_FOR_A_PROOF)
        if design.by_sign and found.ending:
            # Most positions in a proof of a score are lopsided, and alike to a chance of winning.
            spread = statistics.pstdev(paid[0] for paid in found.payoffs) or 1
            design = attrs.evolve(
                design, linear=True, by_sign=False, scale=spread, lead_step=spread
            )
            self._settings = attrs.evolve(self._settings, **_FOR_MARGINS)
        elif design.by_sign:
            self._settings = attrs.evolve(self._settings, **_FOR_WINS)
        self._model = Model.blank(game, design)
        if packed is None:
            self._model.weights.randomise(0)
        else:
            self._model.weights.unpack(*packed)
        self._judge = self._model.judge(game)
        images = [self._model.slots.images(cells, 0) for cells in design.symmetries]
        self._learner = Learner(self._judge, images, self._settings, 0)
        self._branching = found.branching
        self.evaluator = game.evaluator(_Learnt(self._model))

    def packed(self) -> tuple[float, bytes]:
        return self._model.packed()

    def train(self, nodes: int, seed: int, stop: Stop) -> None:
        """For about as long as a search takes over so many nodes."""
        player, spent = Player(Cursor(self._root, stop), self._judge, self._settings), 0.0
        # A position is learnt from, and each of its moves is judged.
        position_cost = 20 + self._branching
        while spent < nodes and not stop:
            played, seed = player.play(seed), seed + 1
            positions = self._learner.count(played[0]) if played else self._settings.limit
            if played:
                self._learner.learn(played[0], min(1, 3 - 2.7 * spent / nodes))
            spent += position_cost * max(positions, 1)
        # A thread keeps sums from call to call, which are stale now. A new binding drops them.
        self.evaluator = self._root.game.evaluator(_Learnt(self._model))
