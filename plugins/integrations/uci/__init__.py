"""The Universal Chess Interface, both ways: `plyforge uci`, and other engines as agents."""

from __future__ import annotations

from collections.abc import Callable

from plyforge import Algorithm, hookimpl

from .client import Uci


def uci(game: str = "chess", eval: str | None = None) -> None:
    """Be a chess engine for other programs, on standard input and output.

    --game names a file that extends chess, and --eval one of its evaluations.
    """
    from .engine import serve

    serve(game, eval)


@hookimpl
def plyforge_algorithms() -> list[type[Algorithm]]:
    return [Uci]


@hookimpl
def plyforge_commands() -> dict[str, Callable[..., None]]:
    return {"uci": uci}
