"""The compile cache: private to its user, bounded in size, and written atomically.

A file's name holds its key and the hash of its bytes, so a damaged entry is never used.
"""

from __future__ import annotations

import atexit
import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import attrs
import platformdirs

MOST_BYTES = 256 * 2**20
_ABANDONED_SECONDS = 3600


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        hashed.update(len(data).to_bytes(8, "little") + data)
    return hashed.hexdigest()[:32]


@attrs.frozen
class Cache:
    folder: Path

    def find(self, key: str) -> Path | None:
        for path in self.folder.glob(f"{key}-*"):
            with suppress(OSError):
                if path.stem == f"{key}-{digest(path.read_bytes())}":
                    os.utime(path)
                    return path
                path.unlink()
        return None

    def workshop(self) -> tempfile.TemporaryDirectory[str]:
        """A folder from which a finished file can be moved in at one stroke."""
        return tempfile.TemporaryDirectory(prefix="work-", dir=self.folder)

    def add(self, key: str, finished: Path) -> Path:
        data = finished.read_bytes()
        self._trim(MOST_BYTES - len(data))
        return finished.replace(self.folder / f"{key}-{digest(data)}{finished.suffix}")

    def _trim(self, room: int) -> None:
        entries = []
        for path in self.folder.iterdir():
            with suppress(OSError):
                status = path.stat()
                if not path.is_dir():
                    entries.append((status.st_mtime, status.st_size, path))
                elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(path)
        for _, size, path in sorted(entries, reverse=True):
            room -= size
            if room < 0:
                with suppress(OSError):
                    path.unlink()


def open_cache() -> Cache:
    """The user's cache; or, if it cannot be written or is not theirs alone, a temporary one."""
    root = Path(os.environ.get("PLYFORGE_CACHE") or platformdirs.user_cache_dir("plyforge"))
    # A folder of our own, so that trimming never touches what else the user keeps there.
    folder = root.absolute() / "compiled-games"
    with suppress(OSError):
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        if _is_private(folder) and os.access(folder, os.W_OK):
            folder.chmod(0o700)
            return Cache(folder)
    return _temporary_cache()


def _is_private(folder: Path) -> bool:
    status = folder.lstat()
    return not hasattr(os, "geteuid") or (
        status.st_uid == os.geteuid() and not status.st_mode & 0o022
    )


@cache
def _temporary_cache() -> Cache:
    folder = tempfile.mkdtemp(prefix="plyforge-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Cache(Path(folder))
