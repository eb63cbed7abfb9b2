"""Random well-typed games, as Ply text."""

from random import Random

from hypothesis import strategies

from fuzz.expressions import Variable, World
from fuzz.moves import Statements, braced

# Most fit one word. The rest take two, four, eight and more, and some fill their last word.
_SIZES = (
    *[(1, 5), (3, 3), (3, 3), (4, 3), (4, 4), (4, 4), (2, 6), (5, 5), (6, 5), (7, 6), (8, 8)] * 2,
    *[(64, 1), (9, 8), (10, 10), (16, 8), (13, 11), (16, 16), (19, 17), (16, 32), (25, 23)],
)
_RANGES = (
    *(range(2), range(4), range(4), range(10), range(-3, 4), range(5, 9), range(256)),
    *(range(-128, 128), range(-200, 900), range(70_000), range(1 - 2**31, 2**31)),
)
_INDEXES = (range(3), range(1, 7), range(-2, 15), range(26), range(1, 64), range(70))
_LETTERS = ("ABCD", "EFGH", "IJKL", "MNOP")


def write_game(seed):
    random = Random(seed)
    world = World([f"p{seat}" for seat in range(random.choice((1, 2, 2, 2, 2, 3, 4)))])
    world.risk, world.remembers = random.choice((0, 0, 0, 0.02, 0.1)), random.random() < 0.25

    def fresh(*may):
        return Statements(random, world, may=frozenset(may))

    write = fresh()
    lines = [f"players {', '.join(world.players)}"]
    if write.often(0.8):
        lines += _board(write)
    lines += [_variable(write, f"v{number}") for number in range(random.randint(1, 4))]
    if write.often(0.3):
        row, values = write.one(*_INDEXES[1:5]), write.one(range(3), range(16), range(256))
        world.variables.append(Variable("bytes", "number", ("player", row), values))
        lines.append(f"var bytes[player][{row[0]}..{row[-1]}]: 0..{values[-1]} = 0")
    if world.shape == "grid" and world.size == 16 and "only=" not in lines[1]:
        world.variables.append(Variable("rights", "cells", allowed="{a1, d4}"))
        lines.append('var rights: cells(a1 "Q", d4 "k") = {a1}')
    lines += _start(fresh())
    if write.often(0.1):
        lines.append(f'refuse "no" when {write.number(1)} % 17 == 16')
    guarded = len(world.kinds) > 1 and len(world.players) > 1 and write.often(0.6)
    for number in range(random.randint(1, 3)):
        lines += fresh().move(f"m{number}", plain=guarded and write.often(0.8))
        world.moves += [f"m{number}"] * write.often()
    askable, world.moves = world.moves, []
    if guarded:
        lines += _king_safety(fresh())
    elif write.often(0.2):
        lines += braced("after", fresh("move").block(1, 2))
    if write.often(0.7):
        lines += braced("move wait", [fresh().store()])
    if write.often(0.2):
        roll = fresh("chance")
        body = [*roll.pick(), *roll.block(1, 2), "rolled = true"]
        lines += ["var rolled: bool = false", *braced("chance roll when not rolled", body)]
        lines += [f"after {{ rolled = {write.truth(0)} }}"]
    world.moves = askable
    if write.often(0.25):
        lines += braced("settle", fresh().block(1, 2))
    return "\n".join([*lines, *_verdicts(write), ""])


games = strategies.integers(0, 2**48).map(write_game)


def _board(write):
    world, random = write.world, write.random
    world.shape = write.one("grid", "grid", "grid", "grid", "hexgrid", "graph")
    files, ranks = write.one(*_SIZES)
    world.size = files * ranks
    options = [f"first={write.one('top', 'left', 'right')}"] * write.often(0.2)
    if world.shape == "graph":
        points = [f"{file}{rank}" for file in "abcd" for rank in range(1, 5)]
        paths = [points[at : at + 4] for at in (0, 4, 12)] + [points[at::4] for at in (0, 2, 3)]
        kept = [sorted(random.sample(path, write.one(2, 3, 4))) for path in paths]
        world.size, arguments = 16, [f'"{" ".join(path)}"' for path in kept]
    else:
        arguments = [str(files), str(ranks)]
        options += ["wrap=true"] * write.often(0.2) + ["names=numbers"] * (files > 25)
        options += [f"only={write.one('dark', 'cells - centre')}"] * write.often(0.2)
    lines = [f"board {world.shape}({', '.join(arguments + options)})"]
    lines += [f"def sample = {_scattered(write, 7)}"]
    for number in range(write.one(0, 1, 1, 2, 3, 3, 4)):
        neutral = number > 0 and write.often(0.15)
        letters = _LETTERS[number][: 1 if neutral else len(world.players)]
        lines.append(f"piece k{number} " + " ".join(f'"{letter}"' for letter in letters))
        world.kinds.append(f"k{number}")
    if world.shape == "grid" and "only=dark" not in options and write.often(0.2):
        lines.append(f"symmetry {write.one('flip_files', 'half_turn', 'flip_files, flip_ranks')}")
    return lines


def _scattered(write, most):
    """A few cells, if the board has them. They lie within a short way of its two far corners."""
    places = set()
    for _ in range(most):
        across, up = write.one(0, 0, 1, 1, 2, 3, 4, 6), write.one(0, 0, 1, 1, 2, 3, 5)
        file = write.one(f"1 + {across} % files", f"files - {across} % files")
        places.add(f"at({file}, {write.one(f'1 + {up} % ranks', f'ranks - {up} % ranks')})")
    return " | ".join(sorted(places))


def _variable(write, name):
    world = write.world
    board = bool(world.shape)
    holds = write.one("number", "number", "number", "number", "bool", "player", board and "cells")
    row = write.one(*_INDEXES)
    indexes = write.one(
        *((), (), (), ("player",), (row,), ("player", row), (range(2), range(1, 4))),
        board and world.size < 200 and holds != "cells" and ("cell",),
    )
    if holds == "cells" and row in indexes:
        indexes = (range(2),)
    values = write.one(*_RANGES) if holds == "number" else range(2)
    world.variables.append(Variable(name, holds, indexes, values))
    written = "".join(f"[{i if isinstance(i, str) else f'{i[0]}..{i[-1]}'}]" for i in indexes)
    if holds == "number":
        first = write.one(values[0], values[-1], min(max(1, values[0]), values[-1]))
        return f"var {name}{written}: {values[0]}..{values[-1]} = {first}"
    first = {"bool": "false", "player": world.players[-1], "cells": "sample"}[holds]
    return f"var {name}{written}: {holds} = {first}"


def _start(write):
    world, lines = write.world, []
    each = min(world.size // (2 * len(world.kinds) * len(world.players) + 1), 4) + 1
    for player in world.players:
        lines += [f"put({k}, {_scattered(write, each)}, {player})" for k in world.kinds]
    for variable in world.variables:
        if (
            variable.holds == "number"
            and variable.indexes
            and isinstance(variable.indexes[-1], range)
        ):
            *outer, row = variable.indexes
            place = variable.name + "".join(f"[{write.index(over, -2)}]" for over in outer)
            value = f"(n * n * 7 + n) % 11 % {len(variable.values)} + {variable.values[0]}"
            lines.append(f"for n in {row[0]}..{row[-1]} {{ {place}[n] = {value} }}")
    return braced("start", lines)


def _king_safety(write):
    world = write.world

    def attack():
        attackers = f"s & {write.one(*world.kinds, f'({write.kind()} | {write.kind()})')}"
        over = write.one(
            *["empty"] * 6, f"empty | theirs & {write.kind()}", "empty & dark", "cells"
        )
        ways = write.directions()
        return write.one(f"step({attackers}, {ways})", f"ray({attackers}, {ways}, {over})")

    attacks = " | ".join(attack() for _ in range(write.random.randint(2, 4)))
    threatened = write.one("attacks(theirs)", "by(player_after(me), attacks(mine))")
    king = write.one(*[f"mine & {world.kinds[0]}"] * 5, world.kinds[0], "mine & sample")
    king = write.one(*[king] * 9, "lowest(cells)", "empty & sample")
    return [f"def attacks(s) = {attacks}", f"after {{ require not {king} & {threatened} }}"]


def _verdicts(write):
    lines = []
    for _ in range(write.one(0, 1, 1, 2)):
        verdict = write.one("win", "lose", "draw", "win 2", lambda: f"score {write.real(1)}")
        rare = write.one(
            lambda: f"{write.number(2)} % 11 == 7",
            lambda: f"{write.truth(2)} and {write.truth(1)} and {write.number(0)} % 3 == 2",
            bool(write.world.kinds) and (lambda: f"line(mine, {write.one(3, 4)})"),
            bool(write.world.kinds) and "connects(mine, home(1), far_row)",
            bool(write.world.kinds) and (lambda: f"not mine & {write.kind()}"),
            bool(write.world.kinds) and (lambda: f"mine & far_row & {write.cells(1)}"),
        )
        lines.append(f"{verdict} when {rare}")
    if not write.risky():
        lines.insert(write.random.randint(0, len(lines)), f"{write.one('lose', 'draw')} when stuck")
    lines.append(f"eval whole = {write.number(3)} % 1000003")
    if write.world.shape:
        lines.append(f"eval spread = sum(file(c) * 67 + rank(c) ** 2 for c in {write.cells(3)})")
    return [
        *lines,
        write.one(
            lambda: f"eval other = {write.real(2)}",
            lambda: f"eval other(win=50) = ({write.number(1)}, {write.real(1)})",
            lambda: f"eval other(final=true, low=-9, high=9) = payoff if over else {write.real(1)}",
        ),
    ]
