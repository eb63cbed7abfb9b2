"""The public surface, one fact to a line in surface.txt.

A release may add lines and may never lose one. After an addition, write the file again with
`python tests/surface/test_surface.py`.
"""

import importlib
import inspect
import re
from pathlib import Path

import attrs
import typer

import plyforge
from plyforge import cli, hooks
from plyforge.dsl.check.builtins import BUILTINS
from plyforge.dsl.modules import standard_library
from plyforge.dsl.outline import Outline
from plyforge.dsl.parser import _parser
from plyforge.registry import registry
from plyforge.searching import SearchOptions
from plyforge.specs import options_of

PINNED = Path(__file__).with_name("surface.txt")
MODULES = [
    "plyforge",
    "plyforge.agents",
    "plyforge.authoring",
    "plyforge.harness",
    "plyforge.testing",
    "plyforge.views",
    "plyforge.plugins.algorithms.policy",
    "plyforge.plugins.algorithms.puzzles",
    "plyforge.plugins.domains.lattice",
    "plyforge.plugins.domains.utility",
    "plyforge.plugins.integrations.openspiel",
    "plyforge.plugins.integrations.pgn",
]


def parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return ""
    named = ["*" * (p.kind is p.KEYWORD_ONLY) + p.name for p in found if p.name != "self"]
    return f"({', '.join(named)})"


def members(owner, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("plyforge")]
    names = {name for base in ours for name in (*vars(base), *getattr(base, "__annotations__", ()))}
    if attrs.has(kind):
        names |= set(attrs.fields_dict(kind))
    for name in names:
        if not name.startswith("_"):
            member = inspect.getattr_static(kind, name, None)
            yield f"{owner}.{name}{parameters(member) if inspect.isfunction(member) else ''}"


def python_api():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            item, owner = getattr(module, name), f"api {module.__name__}.{name}"
            yield owner + (parameters(item) if inspect.isfunction(item) else "")
            if inspect.isclass(item):
                yield from members(owner, item)
    yield f"api plyforge.Searcher{parameters(plyforge.Searcher)}"
    yield from (f"api plyforge.search option {name}" for name in SearchOptions.__annotations__)
    yield from members("api plyforge.Game.outline", Outline)
    yield from (f"hook {name}" for name in vars(hooks) if name.startswith("plyforge_"))


def commands():
    for name, function in cli._commands("").items():
        app = typer.Typer(add_completion=False)
        app.command(name)(function)
        yield f"command {name}"
        for parameter in typer.main.get_command(app).params:
            yield from (f"command {name} {flag}" for flag in parameter.opts if flag[0] == "-")


def plugins():
    for kind, known in (("algorithm", registry().algorithms), ("domain", registry().domains)):
        for name, plugin in known.items():
            yield f"{kind} {name}"
            yield from (f"{kind} {name}:{option}" for option in options_of(plugin))


def language():
    words = (terminal.pattern.value for terminal in _parser().terminals)
    yield from (f"keyword {word}" for word in words if word.isalpha())
    yield from (f"built-in {name}" for name in BUILTINS if name.isidentifier())
    for definition in standard_library():
        yield f"library {definition.name.word}/{len(definition.parameters or ())}"


def games():
    for name in registry().games:
        game = plyforge.load(name, backend="reference")
        settings = " ".join(f"{key}={value}" for key, value in game.recipe.parameters.items())
        yield f"game {name} players {' '.join(game.players)}"
        yield from (f"game {name} {setting}" for setting in settings.split())
        yield from (f"game {name} eval {evaluation}" for evaluation in game.evaluations)


def result_keys():
    result = plyforge.solve(plyforge.loads("tree max(1, 2)"), all_best=True, distance=True)
    yield from (f"result key {key}" for key in result.to_json())


def headers():
    for path in Path(plyforge.get_include()).glob("*.h"):
        yield from (
            f"header {name}" for name in re.findall(r"\b(?:Ply|PLY_|ply_)\w+", path.read_text())
        )


def surface():
    parts = (python_api, commands, plugins, language, games, result_keys, headers)
    return {line for part in parts for line in part()}


def test_the_surface_is_as_pinned():
    pinned, now = set(PINNED.read_text("utf-8").splitlines()), surface()
    assert not pinned - now, "a release must keep these"
    assert not now - pinned, "pin these, or make them private"


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(surface())), "utf-8")
