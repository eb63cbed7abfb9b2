"""Partial orders of leaves, and how each is put to a `Store`."""

from __future__ import annotations

import math
import threading
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Hashable, Iterable
from numbers import Real
from typing import Any, TypeAlias

import attrs

from plyforge import PlyforgeError
from plyforge.plugins.domains.lattice.store import Comparison, Store

Leaf: TypeAlias = Any
Form: TypeAlias = frozenset[frozenset[Leaf]]
MOST_TERMS = 5_000
HIGHEST_LIMIT = 100_000
_MOST_PARTS = 16
_WORD = 8
_admitting = threading.RLock()


class Order(ABC):
    @abstractmethod
    def leaf(self, score: Any) -> Leaf:
        """The one leaf that stands for this score and all that are as good."""

    @abstractmethod
    def leq(self, a: Leaf, b: Leaf) -> bool: ...

    @abstractmethod
    def pack(self, leaf: Leaf) -> bytes: ...

    @abstractmethod
    def unpack(self, packed: bytes) -> Leaf: ...

    @abstractmethod
    def store(self, limit: int, **options: Any) -> Store: ...

    def packed(self, form: Iterable[Iterable[Leaf]]) -> list[list[bytes]]:
        return [[self.pack(leaf) for leaf in inner] for inner in form]

    def read(self, store: Store, form: int) -> Form:
        terms = map(store.leaves, store.terms(form))
        return frozenset(frozenset(self.unpack(store.packed(x)) for x in term) for term in terms)


@attrs.frozen(cache_hash=True)
class Componentwise(Order):
    """Numbers, or vectors compared part by part. Parts are held as doubles."""

    def leaf(self, score: Any) -> Leaf:
        parts = score if isinstance(score, tuple | list) else (score,)
        if not 1 <= len(parts) <= _MOST_PARTS or not all(
            isinstance(part, Real) and math.isfinite(part) for part in parts
        ):
            raise PlyforgeError(
                f"{score!r} is not a finite number or a vector of 1 to {_MOST_PARTS} of them;"
                " other leaves need declared outcomes or a leq function"
            )
        return self.unpack(self.pack(tuple(parts)))

    def leq(self, a: Leaf, b: Leaf) -> bool:
        return all(x <= y for x, y in zip(parts_of(a), parts_of(b), strict=True))

    def pack(self, leaf: Leaf) -> bytes:
        return array("d", [part + 0.0 for part in parts_of(leaf)]).tobytes()

    def unpack(self, packed: bytes) -> Leaf:
        parts = [int(x) if x.is_integer() and abs(x) < 2**53 else x for x in array("d", packed)]
        return tuple(parts) if len(parts) > 1 else parts[0]

    def store(self, limit: int, **options: Any) -> Store:
        return Store(Comparison.VECTORS, None, limit, **options)


def parts_of(leaf: Leaf) -> tuple[float, ...]:
    return leaf if isinstance(leaf, tuple) else (leaf,)


@attrs.frozen(cache_hash=True)
class Declared(Order):
    """Named outcomes, numbered from the best down. Indifferent ones share a number."""

    names: tuple[str, ...]
    up_sets: tuple[int, ...]
    """For each number, a bit for each number at or above it."""
    numbers: dict[str, int] = attrs.field(hash=False)

    def leaf(self, score: Any) -> Leaf:
        if not isinstance(score, str) or score not in self.numbers:
            raise PlyforgeError(f"{score!r} is not one of the outcomes")
        return self.names[self.numbers[score]]

    def leq(self, a: Leaf, b: Leaf) -> bool:
        return bool(self.up_sets[self.numbers[a]] >> self.numbers[b] & 1)

    def pack(self, leaf: Leaf) -> bytes:
        number, words = self.numbers[leaf], len(self.names) // (8 * _WORD) + 1
        return array("Q", [number]).tobytes() + self.up_sets[number].to_bytes(
            _WORD * words, "little"
        )

    def unpack(self, packed: bytes) -> Leaf:
        return self.names[array("Q", packed[:_WORD])[0]]

    def store(self, limit: int, **options: Any) -> Store:
        return Store(Comparison.UP_SETS, None, limit, **options)


@attrs.frozen(eq=False)
class Given(Order):
    """The order of a Python function. Of scores that are as good as each other, the first stays."""

    function: Callable[[Any, Any], bool]
    _leaves: list[Leaf] = attrs.field(factory=list)
    _numbers: dict[Hashable, int] = attrs.field(factory=dict)

    def leaf(self, score: Any) -> Leaf:
        return self._leaves[self._number(score)]

    def _number(self, score: Any) -> int:
        with _admitting:
            if score not in self._numbers:
                if not self.leq(score, score):
                    raise PlyforgeError(
                        f"leq({score!r}, {score!r}) is false; it must mean ≤, not <"
                    )
                alike = (
                    number
                    for number, known in enumerate(self._leaves)
                    if self.leq(score, known) and self.leq(known, score)
                )
                self._numbers[score] = number = next(alike, len(self._leaves))
                if number == len(self._leaves):
                    self._leaves.append(score)
            return self._numbers[score]

    def leq(self, a: Leaf, b: Leaf) -> bool:
        return bool(self.function(a, b))

    def pack(self, leaf: Leaf) -> bytes:
        return array("Q", [self._number(leaf)]).tobytes()

    def unpack(self, packed: bytes) -> Leaf:
        return self._leaves[array("Q", packed)[0]]

    def store(self, limit: int, **options: Any) -> Store:
        leaves = self._leaves
        return Store(
            Comparison.CALLBACK, lambda a, b: self.leq(leaves[a], leaves[b]), limit, **options
        )
