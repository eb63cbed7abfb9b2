"""The linear lattice as a value domain, which is also the way to make its values."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Self

import attrs

from plyforge import Domain, NativeValues, PlyforgeError, Scale, loads, option
from plyforge.plugins.domains.lattice.bit_sets import bit_sets
from plyforge.plugins.domains.lattice.diagram import hasse
from plyforge.plugins.domains.lattice.forms import Forms
from plyforge.plugins.domains.lattice.orders import (
    HIGHEST_LIMIT,
    MOST_TERMS,
    Componentwise,
    Declared,
    Form,
    Given,
    Leaf,
    Order,
)
from plyforge.plugins.domains.lattice.outcomes import declared_order
from plyforge.plugins.domains.lattice.values import Value, check_alike, sort_key

MOST_LISTED = 10_000
LIMIT_RANGE = [attrs.validators.ge(1), attrs.validators.le(HIGHEST_LIMIT)]


def _order_of(leq: Callable[[Any, Any], bool] | Order) -> Order:
    return leq if isinstance(leq, Order) else Given(leq)


@attrs.frozen
class Lattice(Domain[Value]):
    """The minimax result under every ranking of partly ordered outcomes or vectors, at once."""

    name = "lattice"
    reads = ("outcome", "vector", "number")
    distributive = True

    _order: Order = attrs.field(
        default=Componentwise(), alias="leq", converter=_order_of, repr=False
    )
    limit: int = option(
        MOST_TERMS, "the most terms or clauses in a form", validator=LIMIT_RANGE, kw_only=True
    )

    @classmethod
    def declare(cls, *lines: str) -> Self:
        """The lattice over some `outcomes` and `prefer` lines of Ply."""
        outline = loads("\n".join([*lines, "tree 0"]), name="declared").outline
        return cls(declared_order(outline.outcomes, outline.preferences))

    def bind(self, scale: Scale) -> Lattice:
        if isinstance(self._order, Given):
            return self
        if scale.evaluation.kind != "outcome":
            return Lattice(limit=self.limit)
        if isinstance(self._order, Declared):
            return self
        return Lattice(declared_order(scale.outcomes, scale.preferences), limit=self.limit)

    @property
    def top(self) -> Value:
        return self._value(frozenset({frozenset()}))

    @property
    def bottom(self) -> Value:
        return self._value(frozenset())

    def lift(self, score: Any) -> Value:
        return self._value(frozenset({frozenset({self._order.leaf(score)})}))

    def join(self, a: Value, b: Value) -> Value:
        return a | b

    def meet(self, a: Value, b: Value) -> Value:
        return a & b

    def leq(self, a: Value, b: Value) -> bool:
        return a <= b

    def to_json(self, value: Value) -> dict[str, list[list[Any]]]:
        return value.to_json()

    def from_dnf(self, terms: Iterable[Iterable[Leaf]]) -> Value:
        store = self._order.store(self.limit)
        return self._value(self._order.read(store, store.form(self._packed(terms))))

    def from_cnf(self, clauses: Iterable[Iterable[Leaf]]) -> Value:
        store = self._order.store(self.limit)
        return self._value(self._order.read(store, store.product(self._packed(clauses))))

    def values(self, leaves: Iterable[Leaf] | None = None) -> list[Value]:
        """Every value that a tree with these leaves can have. The default is all the outcomes."""
        store = self._order.store(self.limit)
        (packed,) = self._packed([self._outcomes() if leaves is None else leaves])
        terms = _closure([store.form([[leaf]]) for leaf in packed], store.meet)
        return [self._value(self._order.read(store, f)) for f in _closure(terms, store.join)]

    def native(self) -> NativeValues[Value]:
        order = self._order
        if isinstance(order, Declared) and (bits := bit_sets(order)):
            return NativeValues(
                bits.words,
                lambda value: bits.encode(value.dnf),
                lambda word: self._value(bits.decode(word)),
            )
        return Forms(order, self.limit).native(lambda value: value.dnf, self._value)

    def _value(self, dnf: Form) -> Value:
        return Value(dnf, self._order, self.limit)

    def _packed(self, form: Iterable[Iterable[Any]]) -> list[list[bytes]]:
        leaves = [[self._order.leaf(score) for score in inner] for inner in form]
        check_alike(self._order, (leaf for inner in leaves for leaf in inner))
        return self._order.packed(leaves)

    def _outcomes(self) -> list[str]:
        if not isinstance(self._order, Declared):
            raise PlyforgeError("this lattice has no declared outcomes; name the leaves")
        return sorted(self._order.names, key=sort_key)

    def _repr_svg_(self) -> str | None:
        if not isinstance(self._order, Declared):
            return None
        return hasse(map(self.lift, self._outcomes())).svg


def _closure(generators: list[int], combine: Callable[[int, int], int]) -> list[int]:
    found: dict[int, None] = {}
    for new in generators:
        found |= dict.fromkeys([new, *(combine(new, known) for known in found)])
        if len(found) > MOST_LISTED:
            raise PlyforgeError(f"this is past the limit of {MOST_LISTED:,} values in a list")
    return list(found)
