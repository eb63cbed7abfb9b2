"""A value of the linear lattice: its two normal forms, and its outcome under a ranking."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import combinations, islice
from numbers import Real
from typing import Any, Literal

import attrs

from plyforge import PlyforgeError
from plyforge.plugins.domains.lattice.forms import Forms
from plyforge.plugins.domains.lattice.orders import Componentwise, Form, Leaf, Order, parts_of


@attrs.frozen(repr=False, slots=False)
class Value:
    """`a | b` is the join, `a & b` the meet, and `a <= b` holds if it does under every ranking."""

    dnf: Form
    """A join of terms, each the meet of its leaves."""
    _order: Order = attrs.field(eq=False)
    _limit: int = attrs.field(eq=False)

    @cached_property
    def cnf(self) -> Form:
        """A meet of clauses, each the join of its leaves."""
        # Upside down, terms are clauses. In order, they keep the partial products small.
        store = self._order.store(self._limit, flipped=True)
        return self._order.read(store, store.product(self._order.packed(listed(self.dnf))))

    @property
    def leaves(self) -> tuple[Leaf, ...]:
        return tuple(sorted(frozenset().union(*self.dnf), key=sort_key))

    def resolve(self, ranking: Sequence[Leaf] | Callable[[Leaf], Any]) -> Leaf:
        """The minimax result under one ranking: a list from best to worst, or a key function."""
        leaves = self.leaves
        if not leaves:
            raise PlyforgeError(f"{self} is a bound of the search, and has no outcome")
        if callable(ranking):
            ranks = {leaf: ranking(leaf) for leaf in leaves}
        else:
            ranks = {self._order.leaf(score): -at for at, score in enumerate(ranking)}
        if missing := [leaf for leaf in leaves if leaf not in ranks]:
            raise PlyforgeError(f"the ranking leaves out {', '.join(map(str, missing))}")
        rank = ranks.__getitem__
        for low, high in combinations(sorted(ranks, key=rank), 2):
            if rank(low) < rank(high) and self._order.leq(high, low):
                raise PlyforgeError(f"the ranking puts {high} above {low}, against their order")
        return max((min(term, key=rank) for term in listed(self.dnf)), key=rank)

    def to_json(self) -> dict[str, list[list[Any]]]:
        return {
            name: [
                [list(x) if isinstance(x, tuple) else x for x in inner] for inner in listed(form)
            ]
            for name, form in (("cnf", self.cnf), ("dnf", self.dnf))
        }

    def _with(self, other: Value, operation: Literal["join", "meet", "leq"]) -> Any:
        order = self._order
        if order is not other._order and order != other._order:
            raise PlyforgeError("these values come from lattices over different orders")
        check_alike(order, (*_any_leaf(self.dnf), *_any_leaf(other.dnf)))
        return Forms.operate(operation, order, self._limit, self.dnf, other.dnf)

    def __or__(self, other: Value) -> Value:
        return Value(self._with(other, "join"), self._order, self._limit)

    def __and__(self, other: Value) -> Value:
        return Value(self._with(other, "meet"), self._order, self._limit)

    def __le__(self, other: Value) -> bool:
        return bool(self._with(other, "leq"))

    def __lt__(self, other: Value) -> bool:
        return self != other and self <= other

    def __str__(self) -> str:
        return self.__format__("dnf")

    __repr__ = __str__

    def __format__(self, style: str) -> str:
        """`f"{value:cnf}"` writes the CNF; anything else pads the DNF as text."""
        if not self.dnf or frozenset() in self.dnf:
            text = "⊤" if self.dnf else "⊥"
        elif style == "cnf":
            text = _written(self.cnf, " ∧ ", " ∨ ")
        else:
            text = _written(self.dnf, " ∨ ", " ∧ ")
        return text if style in ("cnf", "dnf") else format(text, style)


def _any_leaf(form: Form) -> Iterable[Leaf]:
    return islice(next(iter(form), ()), 1)


def check_alike(order: Order, leaves: Iterable[Leaf]) -> None:
    if isinstance(order, Componentwise) and len({len(parts_of(leaf)) for leaf in leaves}) > 1:
        raise PlyforgeError("vectors of different lengths cannot be compared")


def sort_key(leaf: Leaf) -> tuple[bool, Any]:
    parts = parts_of(leaf)
    return (False, parts) if all(isinstance(part, Real) for part in parts) else (True, str(leaf))


def listed(form: Form) -> list[list[Leaf]]:
    inners = (sorted(inner, key=sort_key) for inner in form)
    return sorted(inners, key=lambda inner: list(map(sort_key, inner)))


def _written(form: Form, outer: str, inner: str) -> str:
    return outer.join(
        ("({})" if len(form) > 1 < len(leaves) else "{}").format(inner.join(map(str, leaves)))
        for leaves in listed(form)
    )
