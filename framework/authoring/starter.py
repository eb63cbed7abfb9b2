"""Writing a working game to start from."""

from __future__ import annotations

import os
from importlib import resources
from pathlib import Path

from plyforge.dsl.errors import PlyforgeError


def new_game(name: str | os.PathLike[str]) -> Path:
    """Writes `NAME.ply`, which must not exist yet, and returns its path."""
    given = os.fspath(name).strip()
    path = Path(given if given.lower().endswith(".ply") else f"{given}.ply")
    words = "".join(c if c.isprintable() and c not in '"_' else " " for c in path.name[:-4]).split()
    if not words or not path.suffix:
        raise PlyforgeError("a new game needs a name, as in: plyforge new my_game")
    title = " ".join(words)
    text = resources.files(__package__).joinpath("starter.ply").read_text("utf-8")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text.replace("My game", title[0].upper() + title[1:], 1))
    except FileExistsError:
        raise PlyforgeError(f"{path} already exists, and is left as it is") from None
    except OSError as error:
        raise PlyforgeError(f"cannot write {path}: {error.strerror}") from None
    return path
