"""Published answers, random games, and a checker of proofs that shares nothing with pns."""

import csv
import math
from functools import cache
from graphlib import TopologicalSorter

import attrs

from plyforge import load, loads

# For each published game: ours, and our names for its parameters.
_GAMES = {
    "hexapawn": ("hexapawn", {"rows": ["ranks"], "cols": ["files"]}),
    "mnk": ("tictactoe", {"m": ["files"], "n": ["ranks"], "k": ["length"]}),
    "breakthrough": ("breakthrough", {"rows": ["ranks"], "cols": ["files"], "pawn_rows": ["rows"]}),
    "hex": ("hex", {"size": ["files", "ranks"]}),
    "kalah": ("kalah", {"pits": ["pits"], "seeds": ["seeds"]}),
    "othello": ("othello", {"size": ["size"]}),
    "pig": ("pig", {"goal": ["target"]}),
    "dots_and_boxes": ("dots", {"box_rows": ["ranks"], "box_cols": ["files"]}),
}
# Where the published rules are not our defaults: what they replace in our file.
_VARIANTS = {
    ("empty_capture", "yes"): (" and pit[foe][store - end] {", " {"),
    ("empties", "unscored"): (" + sign(lead) * count(empty)", ""),
}
_HEAPS = """players first, second
var heap[1..{count}]: 0..{most} = 0
start {{ for n in 1..{count} {{ heap[n] = {heaps}[n - 1] }} }}
move take "{{n}}:{{k}}" {{ pick n in 1..{count}, k in 1..{most} if k <= heap[n]; heap[n] -= k }}
{verdict} when to_move and not any(heap)
"""


@attrs.frozen
class Published:
    name: str
    game: str
    parameters: dict
    result: str
    value: str
    text: str | None = None
    """Of the rules, unless they are the bundled game's."""

    def load(self, **options):
        if self.text is None:
            return load(self.game, self.parameters, **options)
        return loads(self.text, self.parameters, **options)

    def agrees(self, found):
        if self.result == "chance":
            return round((found.value + 1) / 2, len(self.value) - 2) == float(self.value)
        sign = {"win": 1, "draw": 0, "loss": -1}[self.result]
        return found.value == (sign if self.value == "-" else int(self.value))

    def __str__(self):
        return self.name


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def published_values(folder):
    for row in table(folder / "game_values.tsv"):
        given = dict(part.split("=") for part in row["parameters"].split(","))
        if row["game"] == "nim":
            game, parameters, text = "heaps", {}, _heaps(**given)
        else:
            game, names = _GAMES[row["game"]]
            parameters = {name: int(given[key]) for key in names for name in names[key]}
            variant = next((_VARIANTS[one] for one in given.items() if one in _VARIANTS), None)
            text = load(game).recipe.text.replace(*variant) if variant else None
        name = f"{row['game']} {row['parameters']}"
        yield Published(name, game, parameters, row["result"], row["value"], text)


def _heaps(heaps, play):
    sizes = [int(size) for size in heaps.split("-")]
    verdict = "lose" if play == "normal" else "win"
    return _HEAPS.format(count=len(sizes), most=max(sizes), heaps=sizes, verdict=verdict)


def korf(folder):
    """By its number, each instance's position and the length of its shortest plan."""
    found = {}
    for row in table(folder / "korf100.tsv"):
        tiles = row["tiles"].split()
        position = "/".join(",".join(tiles[at : at + 4]) for at in range(0, 16, 4))
        found[int(row["id"])] = position, int(row["optimal_moves"])
    return found


def random_tree(chooser, chance=False, depth=4):
    """Leaves at any depth, any kind of node after any other, and some nodes shared."""
    shared = []

    def grow(left):
        if shared and chooser.random() < 0.1:
            return f"n{chooser.randrange(len(shared))}"
        if not left or (left < depth and chooser.random() < 0.2):
            return str(chooser.choice([chooser.randint(-3, 3), chooser.randint(-400, 400) / 8]))
        children = [grow(left - 1) for _ in range(chooser.randint(1, 3))]
        kind = chooser.choice(["max", "min", "chance"][: 2 + chance])
        if kind == "chance":
            odds = [chooser.randint(1, 5) for _ in children]
            children = [f"{n}/{sum(odds)}: {c}" for n, c in zip(odds, children, strict=True)]
        text = f"{kind}({', '.join(children)})"
        if left == depth or chooser.random() > 0.3:
            return text
        shared.append(text)
        return f"n{len(shared) - 1}"

    root = grow(depth)
    return loads("".join(f"node n{n} = {text}\n" for n, text in enumerate(shared)) + f"tree {root}")


def check_proof(game, proof):
    """Replays an exported proof by the rules alone, and returns the first player's bounds."""
    assert (proof["format"], proof["version"]) == ("plyforge-proof", 1)
    known = game.properties
    bounds = [known.payoff_low, known.payoff_high]
    for claim in proof["claims"]:
        seat, nodes = game.players.index(claim["player"]), claim["nodes"]
        root = game.state(proof["position"])
        waiting, after = [(0, root)], {}
        while waiting:
            number, state = waiting.pop()
            if (number, state.key) in after:
                continue
            moves = nodes[number]
            if state.over:
                assert not moves
                assert state.payoffs[seat] >= claim["at_least"], state.position
            elif state.seat == seat:
                assert len(moves) == 1, state.position
            else:
                assert sorted(moves) == sorted(state.moves), state.position
            children = [(child, state.play(move)) for move, child in moves.items()]
            after[number, state.key] = [(child, there.key) for child, there in children]
            waiting += children
        # Play without end pays 0, so a claim to more must have no cycle.
        if claim["at_least"] > 0:
            TopologicalSorter(after).prepare()
        bounds[seat] = math.copysign(1, 0.5 - seat) * claim["at_least"]
    return tuple(bounds)


# Each salt is another random graph with cycles, extra turns and margins.
WEB = """
players first, second
var at: 0..23 = 0
var salt: 0..9999 = 0
def mix(n) = (at * 31 + n * 17 + salt) * (at * at + n * 7 + salt * 3 + 11) % 1009
move go "{n}" {
    pick n in 1..1 + mix(0) % 3
    if mix(n + 3) % 4 == 0 { next me }
    at = mix(n) % 24
}
score (mix(5) % 7 - 3) * (1 if me == first else -1) when at >= 20
"""
WEB_OF_CHANCE = WEB.replace(
    "    at = mix(n) % 24\n",
    """    if mix(n + 6) % 3 == 0 {
        chance die in 1..3
        at = mix(n + 9 * die) % 24
    } else { at = mix(n) % 24 }
""",
)
ENDLESS = """
players first, second
var place[player]: 0..3 = 0
move left { place[me] = (place[me] + 3) % 4 }
move right { place[me] = (place[me] + 1) % 4 }
"""


@cache
def compiled(source, **parameters):
    return loads(source, parameters) if "\n" in source else load(source, parameters)


def reachable(start):
    """Each state, with the states after its moves."""
    graph, waiting = {}, [start]
    while waiting:
        if (state := waiting.pop()) not in graph:
            graph[state] = [state.play(move) for move in state.moves]
            waiting += graph[state]
    return graph


def values_with_cycles(start):
    """Without chance: the values of ever longer games that are drawn when time runs out."""
    graph = reachable(start)
    values = {state: state.payoffs[0] if state.over else 0 for state in graph}
    while True:
        longer = {
            state: (min if state.seat else max)(map(values.get, after)) if after else values[state]
            for state, after in graph.items()
        }
        if longer == values:
            return values
        values = longer
