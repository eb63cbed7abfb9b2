"""The file that `plyforge play` saves.

It holds no agent: a spec can name a program to run, and the file may come from a stranger.
"""

from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path

import attrs
from attrs.validators import deep_iterable, deep_mapping, instance_of

from plyforge.dsl.errors import PlyforgeError

FORMAT, VERSION = "plyforge saved game", 1
MOST_BYTES = 4 * 2**20
_TEXT = instance_of(str)


@attrs.frozen
class SavedGame:
    game: str = attrs.field(validator=_TEXT)
    parameters: dict[str, str] = attrs.field(
        validator=deep_mapping(_TEXT, _TEXT, instance_of(dict))
    )
    position: str = attrs.field(validator=_TEXT)
    """Where the game began."""
    moves: list[str] = attrs.field(validator=deep_iterable(_TEXT, instance_of(list)))


def read_saved_game(path: Path) -> SavedGame:
    refusal = PlyforgeError(f"{path} is not a saved game")
    try:
        if not path.is_file():
            raise PlyforgeError(f"there is no file {path}")
        if path.stat().st_size > MOST_BYTES:
            raise PlyforgeError(f"{path} is past the limit of {MOST_BYTES:,} bytes in a saved game")
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise refusal
        if stored["version"] > VERSION:
            raise PlyforgeError(
                f"{path} is a saved game of version {stored['version']}, and this Plyforge reads"
                f" up to {VERSION}; upgrade it"
            )
        return SavedGame(**{name: stored[name] for name in attrs.fields_dict(SavedGame)})
    except OSError as error:
        raise PlyforgeError(f"cannot read {path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise PlyforgeError(f"{refusal}: line {error.lineno} is not JSON") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise refusal from None


def write_saved_game(path: Path, saved: SavedGame) -> None:
    """Replaces nothing but an earlier saved game, and that only once the new one is whole."""
    text = json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(saved)}, indent=1)
    try:
        if path.exists():
            try:
                read_saved_game(path)
            except PlyforgeError as error:
                raise PlyforgeError(f"{error}, so it is left as it is; use another name") from None
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            (draft := Path(folder) / "draft").write_text(f"{text}\n", encoding="utf-8")
            os.replace(draft, path)
    except (OSError, ValueError) as error:
        raise PlyforgeError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
