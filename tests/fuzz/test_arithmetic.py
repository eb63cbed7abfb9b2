"""Both backends share the checker's algebra, so Python's own arithmetic judges that."""

import itertools
import math
from random import Random

import pytest

import plyforge

_VALUES = {"a": (-9, -1, 0, 4, 9), "b": (1, 2, 7), "c": (-300, -7, -1)}
_GAME = "players p\nvar a: -9..9 = 0\nvar b: 1..7 = 1\nvar c: -300..-1 = -1\nmove m {}\n"
_FORMS = (
    *("({} + {})", "({} - {})", "({} * {})", "({} // {})", "({} % {})", "(-{})", "({} ** 2)"),
    *("min({}, {})", "max({}, {})", "abs({})", "floor({} / 3)", "floor({} / -4 + 1 / 2)"),
    *("({} < {})", "({} >= {})", "({} == {})", "({} < {} <= {})", "(not {})"),
    *("({} if {} else {})", "(not ({} and {}))", "(not ({} or {}))", "({} in (1, 2, -7))"),
    *("sum({} * k + {} for k in (1, 2, -5))", "max({} % k for k in (-3, 4))"),
)


def _expression(random, depth):
    if not depth or random.random() < 0.1:
        return random.choice(("a", "a", "b", "c", "0", "1", "2", "8", "(-1)", "(-3)"))
    form = random.choice(_FORMS)
    return form.format(*(_expression(random, depth - 1) for _ in range(form.count("{}"))))


def check_arithmetic(seed, backend):
    random, expected = Random(seed), {}
    settings = list(itertools.product(*_VALUES.values()))
    while len(expected) < 60:
        text = _expression(random, random.randint(1, 3))
        code = compile(text, "expression", "eval")
        try:
            scopes = (
                dict(zip(_VALUES, values, strict=True), floor=math.floor) for values in settings
            )
            answers = [eval(code, scope) for scope in scopes]
        except ZeroDivisionError:
            continue
        if max(map(abs, answers)) < 10**9:
            expected[text] = answers
    lines = (f"eval e{n}(final=true) = {text}" for n, text in enumerate(expected))
    game = plyforge.loads(_GAME + "\n".join(lines), backend=backend)
    states = [game.state("p {} {} {}".format(*values)) for values in settings]
    for number, (text, answers) in enumerate(expected.items()):
        assert [state.evaluate(f"e{number}") for state in states] == answers, text


@pytest.mark.parametrize(("seed", "backend"), [(0, "native"), (1, "reference"), (2, "reference")])
def test_arithmetic_is_pythons(seed, backend):
    check_arithmetic(seed, backend)
