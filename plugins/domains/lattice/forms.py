"""Between Python's frozensets and the numbers of a `Store`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

from plyforge import NativeValues
from plyforge.plugins.domains.lattice.orders import Leaf, Order

V = TypeVar("V")
Terms: TypeAlias = frozenset[Any]
_ANSWER_BITS = 16
_MOST_REMEMBERED_LEAVES = 500_000
_MOST_SHARED_WORDS = 2**22
_MOST_SHARED = 8

# Operations from Python share a few stores. Each search has its own, as it runs with no lock.
_shared: dict[tuple[type[Forms], Order, int], Forms] = {}
_sharing = threading.RLock()


class Forms:
    """A store that remembers recent forms, so that a chain of operations converts each once."""

    collapsed: ClassVar[bool] = False

    def __init__(self, order: Order, limit: int) -> None:
        self.order = order
        self.store = order.store(limit, collapsed=self.collapsed, answer_bits=_ANSWER_BITS)
        self._numbers: dict[Terms, int] = {}
        self._remembered = 0
        store, gather = self.store, self.gather
        leaf = cache(lambda number: order.unpack(store.packed(number)))
        self._term = cache(lambda number: gather(map(leaf, store.leaves(number))))

    def pack(self, term: Any) -> list[bytes]:
        return [self.order.pack(leaf) for leaf in term]

    @staticmethod
    def gather(leaves: Iterator[Leaf]) -> Any:
        return frozenset(leaves)

    def encode(self, form: Terms) -> int:
        if number := self._numbers.get(form):
            return number
        # A value's DNF is reduced already, but a front may have been written by hand.
        return self._remember(form, self.store.form(map(self.pack, form), not self.collapsed))

    def decode(self, number: int) -> Terms:
        self._remember(form := frozenset(map(self._term, self.store.terms(number))), number)
        return form

    def _remember(self, form: Terms, number: int) -> int:
        self._remembered += 1 + len(form) * len(next(iter(form), ()))
        if self._remembered > _MOST_REMEMBERED_LEAVES:
            self._numbers, self._remembered = {}, 0
            self._term.cache_clear()
        self._numbers[form] = number
        return number

    def native(self, unwrap: Callable[[V], Terms], wrap: Callable[[Terms], V]) -> NativeValues[V]:
        return NativeValues(
            1,
            lambda value: self.encode(unwrap(value)),
            lambda number: wrap(self.decode(number)),
            self.store.address,
            self.store.check,
        )

    @classmethod
    def operate(
        cls, operation: Literal["join", "meet", "leq"], order: Order, limit: int, a: Terms, b: Terms
    ) -> Any:
        key = cls, order, limit
        with _sharing:
            # A store that fails is spent, and so is not put back.
            forms = _shared.pop(key, None) or cls(order, limit)
            answer = getattr(forms.store, operation)(forms.encode(a), forms.encode(b))
            if operation != "leq":
                answer = forms.decode(answer)
            if forms.store.words < _MOST_SHARED_WORDS:
                _shared[key] = forms
            if len(_shared) > _MOST_SHARED:
                del _shared[next(iter(_shared))]
        return answer
