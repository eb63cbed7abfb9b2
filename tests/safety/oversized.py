"""Games past each limit, by a little and by a lot, with the words that must refuse them."""

from plyforge.dsl import limits

GAME = "players p, q\nvar n: 0..9 = 0\nmove m { n = (n + 1) % 10 }\n"
BOARD = 'players p, q\nboard grid({0})\npiece man "x" "o"\nmove m {{ pick c in empty }}\n'
_NESTING = f"{limits.NESTING} levels of nesting"
_UNROLLED = f"{limits.UNROLLED_CODE:,} operations"
_LOOPS = f"{limits.LOOP_WORK:,} operations"


def _many(pattern, count, between="\n"):
    return between.join(pattern.format(n, n + 1) for n in range(count))


def _evaluating(expression):
    return f"{GAME}eval e = {expression}"


def _doubling(first, pattern, levels=60):
    return f"{GAME}{first}\n{_many(pattern, levels)}\n"


# Each is made when it is needed, since some are megabytes long.
AT_COMPILING = {
    "file": (lambda: "#" * (limits.FILE_BYTES + 1), f"{limits.FILE_BYTES:,} bytes in a file"),
    "brackets": (lambda: _evaluating("(" * 10**6 + "n" + ")" * 10**6), _NESTING),
    "blocks": (lambda: GAME + "move b {" + "if n {" * 10**4 + "}" * 10**4 + "}", _NESTING),
    "tree": (lambda: "tree " + "max(" * 10**4 + "1" + ")" * 10**4, _NESTING),
    "named nodes": (
        lambda: "node a0 = 1\n" + _many("node a{1} = max(a{0})", 5000) + "\ntree a5000",
        _NESTING,
    ),
    "signs": (lambda: _evaluating("- " * 20_000 + "n"), "limit"),
    "sum": (lambda: _evaluating("n" + " + n" * 20_000), "limit"),
    "sum filling a file": (lambda: _evaluating("n" + "+n" * 1_900_000), "limit"),
    "conditions": (lambda: _evaluating("1 if n else " * 10_000 + "0"), "limit"),
    "elifs": (lambda: GAME + "move b { if n {}" + " elif n {}" * 10_000 + "}", "limit"),
    "indexes": (lambda: _evaluating("n" + "[0]" * 20_000), "limit"),
    "statements filling a file": (lambda: GAME + "move b {" + "n=1;" * 900_000 + "}", "limit"),
    "chain of defs": (
        lambda: _doubling("def f0 = n", "def f{1} = f{0} + 1", 3000) + "eval e = f3000",
        _NESTING,
    ),
    "doubling defs": (
        lambda: (
            _doubling("def f0(x) = x", "def f{1}(x) = f{0}(x % 7) + f{0}(x % 5 + {0})")
            + "eval e = f60(n)"
        ),
        "operations",
    ),
    "doubling procedures": (
        lambda: (
            _doubling("def f0() { n = 1 }", "def f{1}() {{ f{0}(); f{0}() }}") + "move b { f60() }"
        ),
        _UNROLLED,
    ),
    "doubling lists": (
        lambda: _doubling("def f0 = (1, 2)", "def f{1} = f{0} + f{0}") + "eval e = sum(f60)",
        _UNROLLED,
    ),
    "doubling nested lists": (
        lambda: _doubling("def f0 = (1, n)", "def f{1} = (f{0}, f{0})") + "move b { let a = f60 }",
        "limit",
    ),
    "doubling texts": (
        lambda: _doubling('def f0 = "{n}"', 'def f{1} = "{{f{0}}}{{f{0}}}"') + "move b { say f60 }",
        "limit",
    ),
    "squared squares": (
        lambda: _doubling("def f0 = 3 / 2", "def f{1} = f{0} * f{0}") + "param a = f60",
        "must be a number that is known",
    ),
    "powers": (lambda: "param a = 9 ** 9 ** 9 ** 9\n" + GAME, "at most 64"),
    "long list": (lambda: _evaluating("sum([k for k in 1..10000000])"), _UNROLLED),
    "lists in lists": (
        lambda: (
            _evaluating("sum(a + b + c for a in L for b in L for c in L)")
            + "\ndef L = [k * n for k in 1..1000]"
        ),
        "operations",
    ),
    "constant loops": (
        lambda: "param a = sum(a * b % 7 for a in 1..2000 for b in 1..2000)\n" + GAME,
        "operations",
    ),
    "loops": (
        lambda: GAME + "move b { for a in 1..10000 { for b in 1..10000 { n = 9 - n } } }",
        _LOOPS,
    ),
    "while": (lambda: GAME + "move b { while true limit 1000000000 { n = 9 - n } }", _LOOPS),
    "many heavy moves": (
        lambda: GAME + "move b { pick a in 1..60000; for k in 1..500000 { n = (n + a) % 9 } }",
        _LOOPS,
    ),
    "digits": (lambda: _evaluating("9" * 10**6), f"{limits.NUMBER_DIGITS} digits"),
    "players": (lambda: "players " + _many("p{0}", 9, ", "), f"{limits.PLAYERS} players"),
    "kinds": (
        lambda: (
            BOARD.format("3, 3")
            + "".join(f'piece k{n} "{chr(0x4E00 + n)}"\n' for n in range(limits.PIECE_KINDS))
        ),
        f"{limits.PIECE_KINDS} kinds",
    ),
    "side": (lambda: BOARD.format("1000000000, 1"), f"{limits.SIDE} cells along a side"),
    "cells": (lambda: BOARD.format("64, 64"), f"{limits.CELLS:,} cells"),
    "points": (
        lambda: 'players p\nboard graph("' + _many("p{0}x", 200_000, " ") + '")\nmove m {}',
        "cells",
    ),
    "array": (
        lambda: GAME + "var a[1..1000000000][1..1000000000]: bool = false",
        f"{limits.STATE_BYTES:,} bytes",
    ),
    "arrays": (
        lambda: GAME + _many("var a{0}[1..8000]: bool = false", 300),
        f"{limits.STATE_BYTES:,} bytes",
    ),
    "step": (
        lambda: GAME + "move b { pick a in 1..100000, b in 1..100000 }",
        f"{limits.STEP_BITS - 1} bits",
    ),
    "vector": (lambda: _evaluating("(k for k in 1..17)"), f"{limits.VECTOR_WIDTH} parts"),
    "moves": (lambda: GAME + _many("move m{0} {{ pick a in 1..3; n = a }}", 20_000), "limit"),
    "questions": (
        lambda: GAME + "move m0 {}\n" + _many("move m{1} {{ require can(m{0}) }}", 9),
        "8 questions",
    ),
}

_COUNTER = "players p\nvar n: 0..1000000 = 0\ndef a = 1\n"
IN_PLAY = {
    "moves in a position": (
        _COUNTER + "move m { pick a in 1..10000000; n = a % 9 }",
        f"{limits.MOVES_IN_A_POSITION:,} moves",
    ),
    "ways through a move": (
        _COUNTER + "move m { for k in 1..30 { pick a in 0..1 } }",
        f"{limits.MOVES_IN_A_POSITION:,} moves",
    ),
    "steps in a move": (
        _COUNTER + "move m { for k in 1..1000 { pick a in 0..0 } }",
        f"{limits.STEPS_IN_A_MOVE} steps",
    ),
    "look-ahead": (
        _COUNTER + "move m { for k in 1..40 { pick a in 0..1; n += a }; require n > 50 }",
        f"{limits.LOOK_AHEAD:,} steps tried",
    ),
    "rolls": (
        _COUNTER + "move m {}\nchance roll when n == 0 { chance a in 1..2 }",
        f"{limits.ROLLS_IN_A_ROW} moves in a row",
    ),
}

_HEAVY = "sum((n + a + k) * k % 7 for k in n % 2..n % 2 + 500000)"
# Within the limits that compiling checks, though one position would take hours.
COSTLY = {
    "heavy condition": _COUNTER + f"move m {{ pick a in 1..1000 if {_HEAVY} > 5; n = a }}",
    "heavy step": _COUNTER + f"move m {{ pick a in 1..60000; n = a; require {_HEAVY} > 5 }}",
    "wide pick": _COUNTER
    + "move m { pick a in 1..30000, b in 1..30000 if (a * b + n) % 99991 == 99990 - a; n = a }",
    "heavy look-ahead": _COUNTER
    + f"move m {{ for k in 1..18 {{ pick b in 0..1 }}; require {_HEAVY} < 5 }}",
    "questions": _COUNTER
    + "move m0 { pick a in 1..1000; n = a; require n > 2000 }\n"
    + _many("move m{1} {{ pick a in 1..1000; n = a; require can(m{0}) }}", 5)
    + "\nmove wait {}",
    "questions in a loop": _COUNTER
    + f"move m {{ pick a in 1..9; n += a; require {_HEAVY} > 5 }}\n"
    + "move w { for k in 1..100000 { if can(m) { n = k } } }",
    "heavy outcomes": _COUNTER + f"move m {{ chance a in 1..900 weight {_HEAVY} % 5 + 1; n = a }}",
    "heavy hints": _COUNTER + f"move m {{ pick a in 1..60000; hint order {_HEAVY}; n = a }}",
    "heavy moves": _COUNTER + f"move m {{ n = {_HEAVY} % 999 }}",
    "heavy evaluation": _COUNTER + f"move m {{ pick b in 1..999; n = b }}\neval e = {_HEAVY}",
}
