"""Pareto fronts: the best vectors that the first player can guarantee."""

from __future__ import annotations

from typing import Any, TypeAlias

import attrs

from plyforge import Domain, NativeValues, hookimpl, option
from plyforge.plugins.domains.lattice.domain import LIMIT_RANGE, SEARCH_MEMORY_BITS
from plyforge.plugins.domains.lattice.orders import MOST_TERMS, Componentwise, parts_of
from plyforge.plugins.domains.lattice.store import Store
from plyforge.plugins.domains.lattice.values import check_alike

Front: TypeAlias = frozenset[tuple[float, ...]]
_ORDER = Componentwise()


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
        store, left, right = self._stored(a, b)
        return _decode(store, store.join(left, right))

    def meet(self, a: Front, b: Front) -> Front:
        store, left, right = self._stored(a, b)
        return _decode(store, store.meet(left, right))

    def leq(self, a: Front, b: Front) -> bool:
        store, left, right = self._stored(a, b)
        return store.leq(left, right)

    def native(self) -> NativeValues[Front]:
        store = _ORDER.store(self.limit, collapsed=True, memory_bits=SEARCH_MEMORY_BITS)
        return NativeValues(
            1,
            lambda front: _encode(store, front),
            lambda form: _decode(store, form),
            store.address,
            store.check,
        )

    def show(self, value: Front) -> str:
        if value in (self.top, self.bottom):
            return "⊤" if value else "⊥"
        return "{" + ", ".join(f"({', '.join(map(str, vector))})" for vector in sorted(value)) + "}"

    def to_json(self, value: Front) -> list[list[float]]:
        return [list(vector) for vector in sorted(value)]

    def _stored(self, a: Front, b: Front) -> tuple[Store, int, int]:
        check_alike(_ORDER, (a | b) - self.top)
        store = _ORDER.store(self.limit, collapsed=True)
        return store, _encode(store, a), _encode(store, b)


# A front is a DNF whose terms have each collapsed to their componentwise minimum.
def _encode(store: Store, front: Front) -> int:
    return store.form([_ORDER.pack(vector)] if vector else [] for vector in front)


def _decode(store: Store, form: int) -> Front:
    return frozenset(parts_of(_ORDER.unpack(term[0])) if term else () for term in store.terms(form))


@hookimpl
def plyforge_domains() -> list[type[Pareto]]:
    return [Pareto]
