"""Values over few outcomes as bit sets: one bit for each up-set, set where the value holds."""

from __future__ import annotations

from functools import reduce
from operator import and_, or_

import attrs

from plyforge.plugins.domains.lattice.orders import Declared, Form

_WORD_BITS = 64
_MOST_BITS = 16 * _WORD_BITS


@attrs.frozen
class BitSets:
    order: Declared
    up_sets: list[int]
    """The smallest first. The empty and the full one keep ⊤ and ⊥ apart from real values."""
    leaf_bits: dict[str, int]

    @property
    def words(self) -> int:
        return -(-len(self.up_sets) // _WORD_BITS)

    def encode(self, dnf: Form) -> int:
        full = (1 << len(self.up_sets)) - 1
        return reduce(or_, (reduce(and_, map(self.leaf_bits.__getitem__, t), full) for t in dnf), 0)

    def decode(self, bits: int) -> Form:
        terms = []
        while bits:
            up_set = self.up_sets[(bits & -bits).bit_length() - 1]
            members = [number for number in range(up_set.bit_length()) if up_set >> number & 1]
            higher = reduce(or_, (self.order.up_sets[n] ^ 1 << n for n in members), 0)
            terms.append(frozenset(self.order.names[n] for n in members if not higher >> n & 1))
            bits &= ~self.encode(frozenset(terms[-1:]))
        return frozenset(terms)


def bit_sets(order: Declared) -> BitSets | None:
    """None if the order has too many up-sets."""
    found = [0]
    for number, above in enumerate(order.up_sets):
        found += [up_set | above for up_set in found if above & ~up_set == 1 << number]
        if len(found) > _MOST_BITS:
            return None
    found.sort(key=int.bit_count)
    leaf_bits = {
        name: sum(1 << at for at, up_set in enumerate(found) if up_set >> number & 1)
        for number, name in enumerate(order.names)
    }
    return BitSets(order, found, leaf_bits)
