"""Importing what an optional extra installs."""

from __future__ import annotations

import importlib
from types import ModuleType

from plyforge.dsl.errors import PlyforgeError


def require_extra(module: str, extra: str) -> ModuleType:
    """The module; or an error that gives the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise PlyforgeError(
            f"this needs the '{extra}' extra ({error}). In Plyforge's source folder, run:"
            f' pip install ".[{extra}]"'
        ) from None
