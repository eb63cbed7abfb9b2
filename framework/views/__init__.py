"""Positions, results and searches as text and as pictures."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plyforge.views.explanation import Explanation, explain
    from plyforge.views.looks import check_looks
    from plyforge.views.position_svg import svg
    from plyforge.views.position_text import plain_text, terminal
    from plyforge.views.results import result_html

__all__ = ["Explanation", "check_looks", "explain", "plain_text", "result_html", "svg", "terminal"]

# Each view is imported at first use, so that a command pays only for the one that it prints.
_MODULES = {
    "Explanation": "explanation",
    "check_looks": "looks",
    "explain": "explanation",
    "plain_text": "position_text",
    "result_html": "results",
    "svg": "position_svg",
    "terminal": "position_text",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
