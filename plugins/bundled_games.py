"""Registers the folder of games that ships with the package."""

from importlib import resources
from pathlib import Path

from plyforge import hookimpl


@hookimpl
def plyforge_game_folders() -> set[Path]:
    return {Path(str(entry)).parent for entry in resources.files("plyforge.games").iterdir()}
