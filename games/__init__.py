"""The bundled games, registered as any other folder of games would be."""

from pathlib import Path

from plyforge import hookimpl


@hookimpl
def plyforge_game_folders() -> list[Path]:
    return [Path(__file__).parent]
