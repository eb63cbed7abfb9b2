"""Finding a C compiler, and running it."""

from __future__ import annotations

import importlib.util
import os
import platform
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import attrs

from plyforge.dsl.errors import PlyforgeError

INCLUDE = Path(__file__).parent.parent / "include"
LIBRARY_SUFFIX = ".dll" if sys.platform == "win32" else ".so"
_SYSTEM_COMPILERS = ("cc", "gcc", "clang")
# Fused multiply-adds would round differently from the interpreter.
_FLAGS = ("-O2", "-std=gnu11", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno")
_QUIET = ("-fno-strict-aliasing", "-fvisibility=hidden", "-Wno-psabi")
_SECONDS_ALLOWED = 300


@attrs.frozen
class Toolchain:
    command: tuple[str, ...]
    flags: tuple[str, ...]

    def identity(self) -> str:
        """Differs whenever the same C could give another library."""
        programs = [Path(found) for word in self.command if (found := shutil.which(word))]
        stamps = [(str(p.resolve()), p.stat().st_size, p.stat().st_mtime_ns) for p in programs]
        return repr((self.command, self.flags, stamps, _processor()))

    def compile(self, source: Path, library: Path) -> None:
        command = [
            *self.command,
            *self.flags,
            f"-I{INCLUDE}",
            str(source),
            "-o",
            str(library),
            "-lm",
        ]
        name = shlex.join(self.command)
        try:
            done = subprocess.run(
                command,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS_ALLOWED,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise PlyforgeError(f"the C compiler ({name}) did not finish: {error}") from None
        if done.returncode or not library.exists():
            raise PlyforgeError(f"the C compiler ({name}) failed:\n{done.stderr[:2000]}")


def find_toolchain() -> Toolchain:
    flags = [*_FLAGS, *_QUIET]
    if os.environ.get("PLYFORGE_PORTABLE", "0") not in ("", "0"):
        flags.append("-DPLY_PORTABLE")
    elif platform.machine().lower() in ("x86_64", "amd64"):
        flags.append("-march=native")
    flags += _words("PLYFORGE_CFLAGS")
    if chosen := _words("CC"):
        if not shutil.which(chosen[0]):
            raise PlyforgeError(f"CC names '{chosen[0]}', which was not found; correct or unset CC")
        return Toolchain(tuple(chosen), tuple(flags))
    for name in _SYSTEM_COMPILERS:
        if shutil.which(name):
            return Toolchain((name,), tuple(flags))
    if importlib.util.find_spec("ziglang"):
        return Toolchain((sys.executable, "-m", "ziglang", "cc"), tuple(flags))
    raise PlyforgeError(
        f"no C compiler was found (tried CC, {', '.join(_SYSTEM_COMPILERS)} and the ziglang"
        " package). Install gcc or clang, or run: pip install ziglang"
    )


def _words(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""), posix=os.name == "posix")
    except ValueError as error:
        raise PlyforgeError(f"cannot read {variable}: {error}") from None


@cache
def _processor() -> str:
    """The CPU's features; where the system does not list them, this machine's name."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text("utf-8").splitlines() if listing.exists() else []
    features = next((line for line in lines if line.startswith(("flags", "Features"))), None)
    return f"{platform.machine()} {features or platform.node()}"


def get_include() -> str:
    """The folder of the C headers and the `.pxd` that a native plugin builds against."""
    return str(INCLUDE)
