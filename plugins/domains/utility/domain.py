"""Expected utility as a value domain, in floats or in exact fractions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any, Self

import attrs

from plyforge import (
    Domain,
    NumericDomain,
    PairingError,
    PlyforgeError,
    Result,
    Scale,
    Task,
    loads,
    option,
)
from plyforge.plugins.domains.utility.dependence import UndecidedError, find_rival
from plyforge.plugins.domains.utility.formulas import Number, read_formula
from plyforge.plugins.domains.utility.functions import Function, Risk, attitude
from plyforge.plugins.domains.utility.lotteries import Prospect, reduced
from plyforge.plugins.domains.utility.preferences import Derived, derive

_AVERSION = 0.1
_DIGITS = 12


@attrs.define(eq=False)
class Utility(NumericDomain):
    """Expected utility: of numbers by a risk attitude or a formula, of outcomes by preferences."""

    name = "utility"
    reads = ("number", "outcome")

    risk: Risk | None = option(None, "neutral (the default), logarithmic or exponential")
    aversion: float | None = option(
        None, f"the a of exponential risk (default {_AVERSION}); below 0, risk is sought"
    )
    formula: str | Callable[[Any], Number] | None = option(None, "the utility of x, as in sqrt(x)")
    exact: bool = option(False, "compute in fractions")
    player: str | None = option(None, "whose utility it is, of two opponents; the first by default")
    _opponents: tuple[str, ...] = attrs.field(default=(), repr=False, kw_only=True)
    _derived: Derived | None = attrs.field(default=None, repr=False, kw_only=True)
    _function: Function = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        risk = self.risk or ("neutral" if self.aversion is None else "exponential")
        if risk not in ("neutral", "logarithmic", "exponential"):
            raise PlyforgeError(f"risk is neutral, logarithmic or exponential, not '{risk}'")
        if self.aversion is not None and risk != "exponential":
            raise PlyforgeError(f"aversion= goes with risk=exponential, not with risk={risk}")
        if self.formula is None:
            aversion = _AVERSION if self.aversion is None else self.aversion
            self._function = attitude(risk, aversion, self.exact)
        elif self.risk or self.aversion is not None:
            raise PlyforgeError("give the utility a formula or a risk attitude, not both")
        elif isinstance(self.formula, str):
            formula = read_formula(self.formula, self.exact)
            self._function = Function(self.formula, formula, self.exact)
        else:
            self._function = Function("function", self.formula, self.exact)

    def __reduce__(self) -> tuple[Any, ...]:
        options = self.risk, self.aversion, self.formula, self.exact, self.player
        return _rebuilt, (options, self._derived, self._opponents)

    @classmethod
    def declare(cls, *lines: str, exact: bool = False) -> Self:
        """The utility derived from some `outcomes` and `prefer` lines of Ply."""
        outline = loads("\n".join([*lines, "tree 0"]), name="declared").outline
        return cls(exact=exact, derived=derive(outline.outcomes, outline.preferences))

    def bind(self, scale: Scale) -> Domain[Any]:
        derived = None
        if scale.evaluation.kind == "outcome":
            if self.risk not in (None, "neutral") or self.aversion or self.formula:
                raise PairingError(
                    f"a formula or a risk attitude needs numbers, and '{scale.evaluation.name}'"
                    " yields outcomes; use plain utility, which reads the 'prefer' lines"
                )
            derived = self._derived or derive(scale.outcomes, scale.preferences)
            if not self.exact:
                _check_apart_in_floats(derived)
        if self.player is not None:
            self._check_player(scale)
        return attrs.evolve(self, derived=derived, opponents=scale.opponents)._for_search()

    def for_second_player(self) -> Domain[Any]:
        if self.player is not None or self._derived is not None:
            return self._for_search()
        return attrs.evolve(self, player=self._opponents[1])._for_search()

    def _for_search(self) -> Domain[Any]:
        return _ExactUtility(self) if self.exact else self

    def _check_player(self, scale: Scale) -> None:
        if scale.evaluation.kind == "outcome":
            raise PairingError("'prefer' lines are the first player's, so leave out player=")
        if not scale.opponents:
            raise PairingError(
                "player= is for two players with opposite payoffs; here each has this utility"
            )
        if self.player not in scale.opponents:
            first, second = scale.opponents
            raise PairingError(f"the player is {first} or {second}, not '{self.player!s:.60}'")

    @property
    def _side(self) -> int:
        """-1 if this is the second player's utility, whose scores and values are negated."""
        return -1 if self.player in self._opponents[1:] else 1

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest utility that the preferences allow each outcome."""
        return dict(self._derived.ranges) if self._derived else {}

    def lift(self, score: Any) -> float:
        return float(self._utility(score))

    def expected(self, lottery: Prospect) -> Number:
        """The expected utility of a list of (chance, prize) pairs, which may be nested."""
        mean = sum(chance * Fraction(self._utility(p)) for p, chance in reduced(lottery).items())
        return Fraction(mean) if self.exact else float(mean)

    def certainty_equivalent(self, lottery: Prospect) -> Number:
        """The sure amount that is as good as the lottery."""
        fresh = attrs.evolve(self)
        amount = fresh._equivalent(fresh.expected(lottery))
        if amount is None:
            raise PlyforgeError("a certainty equivalent needs a utility of numbers, with no gaps")
        return amount

    def review(self, task: Task, result: Result) -> Result:
        notes: list[str] = []
        details: dict[str, Any] = {}
        if isinstance(result.value, Fraction):
            details["fraction"] = _in_full(result.value)
        if self._derived is not None:
            _review_outcomes(self._derived, task, result, notes, details)
        elif result.value is not None and (amount := self._equivalent(result.value)) is not None:
            details["certainty_equivalent"] = self.to_json(float(amount))
            if amount != result.value and self._function.text != "x":
                notes.append(f"That is as good as a sure {self.show(float(amount))}.")
        return attrs.evolve(
            result, notes=(*result.notes, *notes), details={**result.details, **details}
        )

    def _utility(self, score: Any) -> Number:
        if self._derived is None and not isinstance(score, str):
            return self._side * self._function(self._side * score)
        if self._derived is None or score not in self._derived.utilities:
            raise PlyforgeError(f"{score!r} is not one of the outcomes")
        return self._derived.utilities[score]

    def _equivalent(self, utility: Number) -> Number | None:
        amount = self._function.equivalent(self._side * utility)
        amount = amount and self._side * amount
        return float(f"{amount:.{_DIGITS}g}") if isinstance(amount, float) else amount


def _in_full(fraction: Fraction) -> str:
    """`str` refuses a whole number of more than 4,300 digits, which a deep search can make."""
    return f"{Decimal(fraction.numerator)}/{Decimal(fraction.denominator)}".removesuffix("/1")


def _rebuilt(
    options: tuple[Any, ...], derived: Derived | None, opponents: tuple[str, ...] = ()
) -> Utility:
    return Utility(*options, derived=derived, opponents=opponents)


def _check_apart_in_floats(derived: Derived) -> None:
    """Otherwise a search could prove best an outcome to which another is preferred."""
    ranked = sorted(derived.utilities.items(), key=lambda item: item[1])
    for (worse, low), (better, high) in pairwise(ranked):
        if low != high and float(low) == float(high):
            raise PairingError(
                f"the utilities of {better} and {worse} are too close to tell apart in floats;"
                " use utility:exact=true"
            )


def _review_outcomes(
    derived: Derived, task: Task, result: Result, notes: list[str], details: dict[str, Any]
) -> None:
    details["utilities"] = {name: float(utility) for name, utility in derived.utilities.items()}
    details["ranges"] = {name: list(ends) for name, ends in derived.ranges.items()}
    details["move_depends"] = False
    if not derived.is_open:
        return
    unsettled = {name: ends for name, ends in derived.ranges.items() if ends[0] < ends[1]}

    def settings(utilities: dict[str, float]) -> str:
        return ", ".join(f"{name} = {utilities[name]:.4g}" for name in unsettled)

    spans = "; ".join(
        f"{name} from {low:.4g} to {high:.4g}" for name, (low, high) in unsettled.items()
    )
    notes.append(
        f"The preferences leave utilities open: {spans}."
        f" The search used {settings(details['utilities'])}."
    )
    try:
        rival = find_rival(task, result, derived)
    except UndecidedError:
        details["move_depends"] = None
        notes.append("The best move may depend on them; a shallower full search can tell.")
        return
    if rival is not None:
        details["move_depends"] = True
        notes.append(
            f"The best move depends on them: near {settings(rival.utilities)},"
            f" move {rival.move} beats move {result.move}."
        )
    elif result.move is not None:
        notes.append(f"Move {result.move} is best whatever they are.")


@attrs.frozen
class _ExactUtility(Domain[Number]):
    name = "utility"
    reads = Utility.reads
    total = True
    distributive = True
    exact = True
    top = math.inf
    bottom = -math.inf

    _utility: Utility

    def bind(self, scale: Scale) -> Domain[Any]:
        return self._utility.bind(scale)

    def for_second_player(self) -> Domain[Any]:
        return self._utility.for_second_player()

    def lift(self, score: Any) -> Number:
        return self._utility._utility(score)

    def join(self, a: Number, b: Number) -> Number:
        return max(a, b)

    def meet(self, a: Number, b: Number) -> Number:
        return min(a, b)

    def leq(self, a: Number, b: Number) -> bool:
        return a <= b

    def expect(self, lottery: Sequence[tuple[Fraction, Number]]) -> Number:
        return sum((chance * value for chance, value in lottery), Fraction(0))

    def review(self, task: Task, result: Result) -> Result:
        return self._utility.review(task, result)

    def show(self, value: Number) -> str:
        return _in_full(value) if isinstance(value, Fraction) else str(value)

    def to_json(self, value: Number) -> Any:
        return self._utility.to_json(float(value))
