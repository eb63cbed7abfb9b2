"""The `plyforge` command: finds the subcommand, and turns every failure into an exit status."""

from __future__ import annotations

import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from plyforge.cli.options import BAD_INPUT, INTERRUPTED, printable
from plyforge.dsl.errors import PlyforgeError, SourceError
from plyforge.errors import RulesError
from plyforge.registry import registry

Commands = Mapping[str, Callable[..., None]]

# Each module has a `COMMANDS` dict. Naming its commands here spares importing the others.
_MODULES = {
    "listing": ("list",),
    "authoring": ("new", "check", "test"),
    "positions": ("show", "perft", "playout"),
    "searching": ("search", "solve"),
    "explain": ("explain",),
    "harness": ("match", "tournament", "compare", "analyze", "export", "replay"),
    "playing": ("play", "serve"),
}
# Word processors turn the hyphens of a flag into a dash.
_PASTED_FLAG = re.compile(r"-?[–—−]+[a-z]")


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit status."""
    if arguments is None:
        # What is imported lasts until the exit, and sweeping it is a tenth of a quick command.
        gc.freeze()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    status = 0
    try:
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
        if sys.stdout is not None:
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except (SourceError, RulesError) as error:
        return _refuse(str(error))
    except PlyforgeError as error:
        return _refuse(f"plyforge: {error}")
    except MemoryError:
        return _refuse("plyforge: out of memory; give a smaller budget, table or game")
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        _drop_unwritten_output()
    except OSError as error:
        _drop_unwritten_output()
        place = f"{error.filename}: " if error.filename else ""
        return _refuse(f"plyforge: {place}{error.strerror or error}")
    return status


def _run(arguments: list[str]) -> int:
    for argument in filter(_PASTED_FLAG.match, arguments):
        raise PlyforgeError(f"'{argument[:60]}' has a typographic dash; a flag takes plain hyphens")
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.callback()(_plyforge)
    for name, function in _commands(arguments[0] if arguments else "").items():
        app.command(name)(function)
    command = typer.main.get_command(app)
    command.context_settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    try:
        command.main(arguments or ["--help"], prog_name="plyforge")
    except SystemExit as ending:
        # Typer answers a closed pipe with status 1, which here would mean a failed test.
        if isinstance(ending.__context__, BrokenPipeError):
            raise ending.__context__ from None
        if isinstance(ending.code, str):
            raise PlyforgeError(ending.code) from None
        return ending.code or 0
    return 0


def _commands(wanted: str) -> Commands:
    homes = [module for module, names in _MODULES.items() if wanted in names]
    if homes:
        return _commands_of(homes[0])
    if wanted == "--version":
        return {}
    own = {name: run for module in _MODULES for name, run in _commands_of(module).items()}
    return own | {name: run for name, run in registry().commands.items() if name not in own}


def _commands_of(module: str) -> Commands:
    commands: Commands = importlib.import_module(f"{__name__}.{module}").COMMANDS
    return commands


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"plyforge {version('plyforge')}")
        raise typer.Exit


def _plyforge(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version and exit.", is_eager=True, callback=_print_version
        ),
    ] = False,
) -> None:
    """Write a game's rules in a short file, and search them at native speed."""


def _refuse(message: str) -> int:
    with suppress(OSError):
        print(printable(message), file=sys.stderr)
    return BAD_INPUT


def _drop_unwritten_output() -> None:
    """Python flushes once more as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
