"""Holding the native code of any game to the interpreter, faults included.

Native code may evaluate less than the interpreter, or a little earlier. So a fault in an
expression may be raised by just one of them; a value that leaves its range must be raised by both.
"""

import random
from collections import Counter

import attrs
from support.agreement import observe, slow_perft

import plyforge
from plyforge import RulesError

_BINDING_FAULTS = ("would leave its range", "cannot hold that cell")
_WIDEST_PERFT = 12


class FaultedError(Exception):
    """The rules went wrong in a way that both backends may, so this line of play is over."""


@attrs.define
class Comparison:
    text: str
    counts: Counter = attrs.field(factory=Counter)
    _futures: dict = attrs.field(factory=dict)

    def run(self, games=4, steps=16):
        try:
            plain, fast = self._both(
                lambda backend: plyforge.loads(self.text, backend=backend), "reference", "native"
            )
        except FaultedError:
            return
        self.counts["games"] += 1
        for seed in range(games):
            for walk in (self._walk, self._replay):
                try:
                    walk(plain.start, fast.start, seed, steps)
                except FaultedError:
                    self.counts["faults"] += 1

    def _both(self, act, plain, fast):
        results, faults = [], {}
        for who, subject in (("the interpreter", plain), ("native code", fast)):
            try:
                results.append(act(subject))
            except RulesError as error:
                faults[who] = error
        if len(faults) == 1:
            ((who, error),) = faults.items()
            message = error.diagnostic.message
            assert not any(words in message for words in _BINDING_FAULTS), f"only {who}: {error}"
            self.counts[f"only {who}: {message[:20]}"] += 1
        if faults:
            raise FaultedError
        return results

    def _same(self, what, act, plain, fast):
        expected, found = self._both(act, plain, fast)
        if isinstance(expected, dict):
            differing = [key for key in expected if expected[key] != found.get(key)]
            assert not differing, (
                f"{differing[0]} differ in {plain.position!r}:\n"
                f"{expected[differing[0]]}\n{found.get(differing[0])}"
            )
        assert expected == found, f"{what} differ in {plain.position!r}: {expected} and {found}"
        return found

    def _walk(self, plain, fast, seed, steps):
        chance = random.Random(seed)
        for number in range(steps):
            seen = self._same("states", observe, plain, fast)
            self.counts["states"] += 1
            self._check_key(fast, seen)
            if fast.over:
                return
            if number % 8 == 3 and len(fast.codes) <= _WIDEST_PERFT:
                self._check_perft(plain, fast)
            if chance.random() < 0.5 and len(set(fast.moves)) == len(fast.moves):
                move = chance.choice(seen["moves"])
                plain, fast = self._both(lambda s, move=move: s.play(move), plain, fast)
            else:
                step = chance.choice(seen["steps"])
                plain, fast = self._both(lambda s, step=step: s.take(step), plain, fast)

    def _check_perft(self, plain, fast):
        def count(state):
            return slow_perft(state, 2) if state is plain else plyforge.perft(state, 2)

        try:
            # The last moves are counted without being made, so their faults go unseen.
            expected = count(plain)
        except RulesError:
            return
        self._same(
            "perfts", lambda state: expected if state is plain else count(state), plain, fast
        )
        self.counts["perfts"] += 1

    def _check_key(self, state, seen):
        """States with one key have one future, and are worth the same."""
        parts = ("player", "payoffs", "evals")
        future = (
            [seen.get(part) for part in parts],
            [(s.code, s.probability) for s in seen["steps"]],
        )
        position, known = self._futures.setdefault(state.key, (seen["position"], future))
        assert known == future, f"one key for {position!r} and {seen['position']!r}"
        state._key(True)

    def _replay(self, plain, fast, seed, limit):
        """A native playout is a line of play that the interpreter allows, with the same end."""
        try:
            codes = plyforge.Cursor(fast, seed=seed).playout_steps(limit)
            _, moves, unfinished, payoffs = plyforge.Cursor(fast, seed=seed).playouts(1, limit)
        except RulesError as error:
            self.counts[f"in a playout: {error.diagnostic.message[:20]}"] += 1
            raise FaultedError from None
        for code in codes:
            plain, fast = self._both(lambda state, code=code: state.take(code), plain, fast)
        self._same("ends of a playout", observe, plain, fast)
        assert (moves, unfinished) == (plain.ply, not plain.over), "a playout stopped elsewhere"
        assert tuple(payoffs) == (plain.payoffs or (0,) * len(payoffs)), "a playout paid otherwise"
        self.counts["playouts"] += 1
