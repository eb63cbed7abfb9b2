"""What is installed. A plugin that fails is named and skipped; the first of a name wins."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import pluggy

from plyforge import hooks

if TYPE_CHECKING:
    from plyforge.algorithm import Algorithm
    from plyforge.domain import Domain

_log = logging.getLogger("plyforge")
_OWN_PLUGINS = "plyforge.plugins."


def _by_name(classes: Iterable[Any]) -> Iterable[tuple[str, Any]]:
    return ((offered.name, offered) for offered in classes)


def _games_in(folders: Iterable[Path]) -> Iterable[tuple[str, Path]]:
    return ((p.stem.lower(), p) for folder in folders for p in sorted(Path(folder).glob("*.ply")))


@attrs.define
class Registry:
    domains: dict[str, type[Domain[Any]]] = attrs.field(factory=dict)
    algorithms: dict[str, type[Algorithm]] = attrs.field(factory=dict)
    games: dict[str, Path] = attrs.field(factory=dict)
    commands: dict[str, Callable[..., None]] = attrs.field(factory=dict)
    problems: list[str] = attrs.field(factory=list)
    _owners: dict[tuple[str, str], str] = attrs.field(factory=dict)

    def register(self, plugin: object, name: str) -> None:
        """Adds all that a module or an object of hook implementations offers."""
        manager = pluggy.PluginManager("plyforge")
        manager.add_hookspecs(hooks)
        manager.register(plugin, name)
        manager.check_pending()
        hook = manager.hook
        offers: list[tuple[str, dict[str, Any], list[tuple[str, Any]]]] = [
            ("domain", self.domains, [i for r in hook.plyforge_domains() for i in _by_name(r)]),
            (
                "algorithm",
                self.algorithms,
                [i for r in hook.plyforge_algorithms() for i in _by_name(r)],
            ),
            ("game", self.games, [i for r in hook.plyforge_game_folders() for i in _games_in(r)]),
            ("command", self.commands, [i for r in hook.plyforge_commands() for i in r.items()]),
        ]
        for kind, known, items in offers:
            for key, item in items:
                if known.setdefault(key, item) != item:
                    first = self._owners[kind, key]
                    self.report(
                        f"the plugins '{first}' and '{name}' both offer the {kind} '{key}'; using the one from '{first}'"
                    )
                self._owners.setdefault((kind, key), name)

    def report(self, problem: str) -> None:
        self.problems.append(problem)
        _log.warning("plyforge: %s", problem)


@cache
def registry() -> Registry:
    found = Registry()
    points = entry_points(group="plyforge")
    for point in sorted(points, key=lambda p: (not p.value.startswith(_OWN_PLUGINS), p.name)):
        try:
            found.register(point.load(), point.name)
        except Exception as error:  # A plugin's code may fail in any way.
            found.report(
                f"skipped the plugin '{point.name}' ({point.value}): {type(error).__name__}: {error}"
            )
    return found
