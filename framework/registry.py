"""What is installed. A plugin that fails is named and skipped; the first of a name wins."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import pluggy

from plyforge import hooks

if TYPE_CHECKING:
    from plyforge.algorithm import Algorithm
    from plyforge.domain import Domain

_log = logging.getLogger("plyforge")
_loading = threading.RLock()
_OWN_PLUGINS = "plyforge."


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
    waiting: list[EntryPoint] = attrs.field(factory=list)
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
                        f"the plugins '{first}' and '{name}' both offer the {kind} '{key}';"
                        f" using the one from '{first}'"
                    )
                self._owners.setdefault((kind, key), name)

    def load(self, until: Callable[[Registry], bool]) -> Registry:
        with _loading:
            while self.waiting and not until(self):
                point = self.waiting.pop(0)
                try:
                    self.register(point.load(), point.name)
                except Exception as error:  # A plugin's code may fail in any way.
                    cause = f"{type(error).__name__}: {error}"
                    self.report(f"skipped the plugin '{point.name}' ({point.value}): {cause}")
        return self

    def report(self, problem: str) -> None:
        self.problems.append(problem)
        _log.warning("plyforge: %s", problem)


class InstalledGames(Mapping[str, Path]):
    """As `registry().games`, but a look-up loads no more plugins than it must."""

    def __getitem__(self, name: str) -> Path:
        return _unloaded().load(until=lambda known: name in known.games).games[name]

    def __iter__(self) -> Iterator[str]:
        return iter(registry().games)

    def __len__(self) -> int:
        return len(registry().games)


@cache
def _unloaded() -> Registry:
    def order(point: EntryPoint) -> tuple[bool, int, str]:
        return not point.value.startswith(_OWN_PLUGINS), point.value.count("."), point.name

    return Registry(waiting=sorted(entry_points(group="plyforge"), key=order))


def registry() -> Registry:
    return _unloaded().load(until=lambda _known: False)
