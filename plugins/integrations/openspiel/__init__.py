"""Ply games as OpenSpiel games, and our agents as its bots. Needs the `openspiel` extra."""

from plyforge import require_extra

require_extra("pyspiel", "openspiel")

from .bot import Bot  # noqa: E402
from .game import register  # noqa: E402

__all__ = ["Bot", "register"]
