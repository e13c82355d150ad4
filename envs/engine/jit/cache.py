"""Keeps compiled code between runs, in files named by the sources that they came from.

A damaged or read-only cache costs only time.
"""

import hashlib
import logging
import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from ...files import write_atomically

LARGEST = 500_000_000  # bytes in all
DAYS_UNUSED = 60

_OURS = re.compile(r".+_[0-9a-f]{20}-[0-9a-f]{12}\.bin")  # the folder may hold the user's files too
_log = logging.getLogger("tiltyard")
_CHECKSUM = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("TILTYARD_CACHE") or platformdirs.user_cache_dir("tiltyard"))


def is_empty() -> bool:
    return not any(_OURS.fullmatch(path.name) for path in cache_folder().glob("*.bin"))


def read(name: str, key: object) -> bytes | None:
    """What was written under this name and key, whose `repr` must hold all that it depends on."""
    path = _path(name, key)
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, payload = stored[:_CHECKSUM], stored[_CHECKSUM:]
        if checksum == _checksum(path, payload):
            with suppress(OSError):
                os.utime(path)  # since many disks keep no time of reading
            return payload
    return None


def write(name: str, key: object, payload: bytes) -> None:
    path = _path(name, key)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _prune(path.parent)
        write_atomically(path, _checksum(path, payload) + payload)
    except OSError as error:
        say(
            f"Compiled code cannot be kept in {path.parent} ({error.strerror}), so every run "
            "will compile. Set TILTYARD_CACHE to a folder that you can write to."
        )


def _path(name: str, key: object) -> Path:
    digest = hashlib.sha256(repr(key).encode()).hexdigest()
    return cache_folder() / f"{name}_{digest[:20]}-{digest[20:32]}.bin"


@cache
def _prune(folder: Path) -> None:
    """Every edit of a plug-in and every upgrade leaves files behind. Keep those used lately."""
    found = {}
    for path in folder.glob("*.bin"):
        with suppress(OSError):  # another run may be pruning too
            if _OURS.fullmatch(path.name):
                found[path] = path.stat()
    size, oldest = 0, time.time() - DAYS_UNUSED * 24 * 3600
    for path in sorted(found, key=lambda each: -found[each].st_mtime):
        size += found[path].st_size
        if size > LARGEST or found[path].st_mtime < oldest:
            with suppress(OSError):
                path.unlink()


def _checksum(path: Path, payload: bytes) -> bytes:
    """With the name, so that one function's code is never taken for another's."""
    return hashlib.sha256(path.name.encode() + payload).digest()


@cache
def say(message: str) -> None:
    _log.warning(message)
