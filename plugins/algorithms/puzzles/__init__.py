"""Searches for games with one player, and a check of their estimates."""

from collections.abc import Callable

from plyforge import Algorithm, hookimpl
from plyforge.plugins.algorithms.puzzles.algorithms import AStar, Greedy, IdaStar
from plyforge.plugins.algorithms.puzzles.estimates import (
    EstimateReport,
    check_estimate,
    check_estimate_command,
)

__all__ = ["EstimateReport", "check_estimate"]


@hookimpl
def plyforge_algorithms() -> list[type[Algorithm]]:
    return [Greedy, AStar, IdaStar]


@hookimpl
def plyforge_commands() -> dict[str, Callable[..., None]]:
    return {"check-estimate": check_estimate_command}
