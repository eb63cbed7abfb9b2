"""Pareto fronts: the best vectors that the first player can guarantee."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, TypeAlias

import attrs

from plyforge import Domain, NativeValues, hookimpl, option
from plyforge.plugins.domains.lattice.domain import LIMIT_RANGE
from plyforge.plugins.domains.lattice.forms import Forms
from plyforge.plugins.domains.lattice.orders import MOST_TERMS, Componentwise, parts_of
from plyforge.plugins.domains.lattice.values import check_alike

Front: TypeAlias = frozenset[tuple[float, ...]]
_ORDER = Componentwise()


class _Fronts(Forms):
    """A front is a DNF whose terms have each collapsed to their componentwise minimum."""

    collapsed = True

    def pack(self, term: tuple[float, ...]) -> list[bytes]:
        return [self.order.pack(term)] if term else []

    @staticmethod
    def gather(leaves: Iterator[Any]) -> tuple[float, ...]:
        return parts_of(next(leaves, ()))


@attrs.frozen
class Pareto(Domain[Front]):
    """The vectors that the first player can guarantee, less those that another of them beats."""

    name = "pareto"
    reads = ("vector", "number")
    distributive = True
    # The vector with no parts stands for one above all others.
    top = frozenset({()})
    bottom = frozenset()

    limit: int = option(MOST_TERMS, "the most vectors in a front", validator=LIMIT_RANGE)

    def lift(self, score: Any) -> Front:
        return frozenset({parts_of(_ORDER.leaf(score))})

    def join(self, a: Front, b: Front) -> Front:
        return frozenset(self._operate("join", a, b))

    def meet(self, a: Front, b: Front) -> Front:
        return frozenset(self._operate("meet", a, b))

    def leq(self, a: Front, b: Front) -> bool:
        return bool(self._operate("leq", a, b))

    def native(self) -> NativeValues[Front]:
        return _Fronts(_ORDER, self.limit).native(frozenset, frozenset)

    def show(self, value: Front) -> str:
        if value in (self.top, self.bottom):
            return "⊤" if value else "⊥"
        return "{" + ", ".join(f"({', '.join(map(str, vector))})" for vector in sorted(value)) + "}"

    def to_json(self, value: Front) -> list[list[float]]:
        return [list(vector) for vector in sorted(value)]

    def _operate(self, operation: Literal["join", "meet", "leq"], a: Front, b: Front) -> Any:
        check_alike(_ORDER, filter(None, (*islice(a, 1), *islice(b, 1))))
        return _Fronts.operate(operation, _ORDER, self.limit, a, b)


@hookimpl
def plyforge_domains() -> list[type[Pareto]]:
    return [Pareto]
