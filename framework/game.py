"""A game with its parameters fixed, and the recipe that builds it again."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import attrs

from plyforge.dsl.errors import PlyforgeError, Source
from plyforge.dsl.model.outline import Field, Outline, Parameter, Properties, Score
from plyforge.dsl.model.sources import Finder, source_from_text
from plyforge.dsl.model.tree import GameTree
from plyforge.evaluator import (
    PAYOFFS,
    Evaluator,
    Heuristic,
    PythonEvaluation,
    payoff_evaluator,
    python_evaluator,
)
from plyforge.host import Host, RulesHost, TreeHost
from plyforge.images import BitMoves, symmetries_keeping
from plyforge.layout import StateLayout, state_layout
from plyforge.native.build import Backend, How, build, checked
from plyforge.native.cache import digest
from plyforge.native.core import RulesTable
from plyforge.positions import split_picks
from plyforge.seams import plugin_evaluator
from plyforge.state import State

if TYPE_CHECKING:
    from plyforge.dsl.typed.rules import Rules

EvaluationSpec: TypeAlias = str | Heuristic | PythonEvaluation | Callable[[State], Score]


@attrs.frozen
class Recipe:
    """All that is needed to build a game again, on any machine: plain text throughout."""

    name: str
    text: str
    used: Mapping[str, str]
    parameters: Mapping[str, str]

    def load(self, *, backend: Backend = "native") -> Game:
        source = source_from_text(f"{self.name}.ply", self.text)
        return Game(self.name, source, self.parameters, Finder(packed=self.used), backend)

    @property
    def fingerprint(self) -> str:
        """Differs if the text of any file, or any parameter, does."""
        return digest(
            self.text, repr(sorted(self.used.items())), repr(sorted(self.parameters.items()))
        )


class Game:
    """A game with its parameters fixed. Get one from `load` or `loads`."""

    name: str
    backend: Backend
    outline: Outline
    recipe: Recipe

    def __init__(
        self,
        name: str,
        source: Source,
        parameters: Mapping[str, object],
        finder: Finder,
        backend: How,
    ) -> None:
        built = build(source, parameters, finder, backend)
        self.name, self.backend = name, built.backend
        self.outline = built.outline
        self._source, self._finder, self._given = source, finder, dict(parameters)
        written = {name: str(value).lower() for name, value in self.parameters.items()}
        self.recipe = Recipe(name, source.text, finder.pack(), written)
        self._fingerprint = self.recipe.fingerprint
        self._checked: Rules | None = None
        self._reference = built.reference
        self._opened: dict[tuple[str, ...], Any] = {}
        self._host: Host = (
            TreeHost(built.layout)
            if isinstance(built.layout, GameTree)
            else RulesHost(self.outline, built.layout)
        )
        self._table = RulesTable(built.address, built.keep_alive, self._host, State)
        # States and evaluators hold their game. It holds them only weakly, so that it is freed
        # as soon as nothing uses it, and does not wait for the cycle collector.
        self._evaluators = weakref.WeakValueDictionary[str, Evaluator]()
        start = self._host.first_state(self._table, self)
        self._start, self._start_data = weakref.ref(start), start._data

    @property
    def start(self) -> State:
        if (state := self._start()) is None:
            state = self._table.restored(self, self._start_data)
            self._start = weakref.ref(state)
        return state

    @property
    def title(self) -> str:
        return self.outline.title

    @property
    def players(self) -> tuple[str, ...]:
        return self.outline.players

    @property
    def properties(self) -> Properties:
        return self.outline.properties

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {name: info.value for name, info in self.outline.parameters.items()}

    @property
    def evaluations(self) -> tuple[str, ...]:
        return tuple(evaluation.name for evaluation in self.outline.evaluations)

    @cached_property
    def layout(self) -> StateLayout | None:
        """How native code reads a state. None for a spelled-out tree."""
        host = self._host
        return state_layout(self.outline, host.layout) if isinstance(host, RulesHost) else None

    def state(self, position: str | None = None, moves: str | Iterable[str] = ()) -> State:
        """The start or a given position, after some moves."""
        if position is None:
            return self.start.play_all(moves)
        fields, *picks = split_picks(self.outline, position)
        state = self._host.read(fields, self.start)
        while picks:
            pick = _next_pick(state, picks)
            by_code = pick.startswith("#") and pick[1:].isdecimal() and len(pick) < 12
            state = state.take(int(pick[1:])) if by_code else state.play(pick)
        return state.play_all(moves)

    def with_parameters(self, parameters: Mapping[str, object]) -> Game:
        """The same file, with these parameters and the defaults of the rest."""
        return Game(
            self.name, self._source, parameters, attrs.evolve(self._finder, asked=[]), self.backend
        )

    def evaluator(self, evaluation: EvaluationSpec | None = None) -> Evaluator:
        """The file's by name, `"payoffs"`, a plugin or its spec, a trained file, or a function.

        A name may carry weights, as in `mobility:corner=25`. The default is the file's first,
        or else the payoffs.
        """
        if isinstance(evaluation, PythonEvaluation):
            return python_evaluator(self, evaluation)
        if callable(evaluation) and not isinstance(evaluation, Heuristic):
            return python_evaluator(self, PythonEvaluation(evaluation))
        names = (*self.evaluations, PAYOFFS)
        name = names[0] if evaluation is None else evaluation
        if isinstance(name, Heuristic) or name not in names:
            supplied: Evaluator = plugin_evaluator(self, name)
            return supplied
        if (evaluator := self._evaluators.get(name)) is None:
            if name == PAYOFFS:
                evaluator = payoff_evaluator(self)
            else:
                which = names.index(name)
                evaluator = Evaluator(self, self.outline.evaluations[which], which)
            self._evaluators[name] = evaluator
        return evaluator

    def same_rules(self, other: Game | Recipe, evaluation: str | None = None) -> bool:
        """Whether the two play alike, whatever their looks, hints, tests and evaluations.

        Given an evaluation's name, that must be the same in both too.
        """
        evaluation = evaluation and evaluation.partition(":")[0]
        recipe = other.recipe if isinstance(other, Game) else other
        if recipe.fingerprint == self._fingerprint:
            return True
        try:
            return _identity(recipe, evaluation) == _identity(self.recipe, evaluation)
        except PlyforgeError:
            return False

    def undeclared_symmetries(self, state: State, *, patient: bool = False) -> list[BitMoves]:
        """The board's turns and reflections that keep this position, and are proved to keep the
        rules. Each is the (from, to) of the bits that it moves in a native state.

        There are none for a file that declares its own. The proof gives up after tenths of a
        second, or with `patient` after a few seconds.
        """
        host = self._host
        if not isinstance(host, RulesHost) or self.backend != "native" or self.outline.symmetries:
            return []
        return symmetries_keeping(state._data, self.outline, host.layout, self._rules, patient)

    def accumulating_scores(self) -> dict[tuple[str, int], int]:
        """The numbers that play is proved only to add to, and that count linearly at the end.

        Each is a variable's name and a flat index, with what one more adds to the first player's
        payoff. The proof may take tenths of a second.
        """
        return {(part.name, at): weight for (part, at), weight in self._scores.items()}

    def payoff_bounds(self) -> dict[tuple[str, int] | None, tuple[int, int]]:
        """Two sums, between which the first player's payoff is proved to end up.

        They hold in any position between moves. Each number, named as in `accumulating_scores`,
        has its weight in the lower sum and in the upper, and None has the constants. This is empty
        unless scores gain only what other numbers lose. The proof may take a second.
        """
        return {key and (key[0].name, key[1]): pair for key, pair in self._payoff_bounds.items()}

    @cached_property
    def _scores(self) -> dict[tuple[Field, int], int]:
        if all(part.holds != "number" for part in self.outline.variables):
            return {}
        from plyforge.dsl.analysis.accumulation import accumulating_scores

        return accumulating_scores(self._rules())

    @cached_property
    def _payoff_bounds(self) -> dict[tuple[Field, int] | None, tuple[int, int]]:
        if not self._scores:
            return {}
        from plyforge.dsl.analysis.conservation import payoff_bounds

        return payoff_bounds(self._rules(), self._scores)

    def step_codes(self) -> list[int]:
        """Every code that the board's geometry allows a step to have, in order.

        A code's index here is a dense action id, which depends on the file and its
        parameters alone.
        """
        return list(self._step_codes)

    @cached_property
    def _step_codes(self) -> list[int]:
        from plyforge.dsl.analysis.step_codes import possible_codes

        if isinstance(self._host, TreeHost):
            return list(range(max(len(node.children) for node in self._host.tree.nodes)))
        return possible_codes(self._rules())

    def _rules(self) -> Rules:
        if self._checked is None:
            rules = checked(self._source, self._given, Finder(packed=self.recipe.used))
            assert not isinstance(rules, GameTree)
            self._checked = rules
        return self._checked

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self._fingerprint == other._fingerprint

    def __hash__(self) -> int:
        return hash(self._fingerprint)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.recipe, self.backend)

    def __repr__(self) -> str:
        settings = "".join(f" {name}={value}" for name, value in self.recipe.parameters.items())
        return f"<Game {self.name}{settings}>"


def _next_pick(state: State, parts: list[str]) -> str:
    """Takes it off the list. An @ begins each pick, but a move's own text may hold one too."""
    most = 1 + max((move.count("@") for move in state.moves), default=0)
    length = next((n for n in range(most, 1, -1) if "@".join(parts[:n]).strip() in state.moves), 1)
    pick = "@".join(parts[:length]).strip()
    del parts[:length]
    return pick


_identities: dict[tuple[str, str | None], str] = {}


def _identity(recipe: Recipe, evaluation: str | None) -> str:
    from plyforge.dsl.analysis.identity import identity

    key = recipe.fingerprint, evaluation
    if key not in _identities:
        source = source_from_text(f"{recipe.name}.ply", recipe.text)
        rules = checked(source, recipe.parameters, Finder(packed=recipe.used))
        _identities[key] = identity(rules, evaluation)
    return _identities[key]


def _rebuilt(recipe: Recipe, backend: Backend) -> Game:
    return recipe.load(backend=backend)
