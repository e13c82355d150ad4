"""Reading text as people save it, and writing files so that a crash loses nothing."""

import codecs
import os
import tempfile
import uuid
from pathlib import Path

from .errors import InputError

LARGEST_TEXT = 1_000_000


def read_bytes(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(most + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot be read ({reason}). Check the path.") from None
    _require_within(raw, most, path)
    return raw


def _require_within(raw: bytes, most: int, path: Path) -> None:
    if len(raw) > most:
        raise InputError(f"{path}: is over {most // 10**6} MB. Check that it is the right file.")


def read_text(path: Path) -> str:
    return decoded(read_bytes(path, LARGEST_TEXT), path)


def decoded(raw: bytes, path: Path) -> str:
    _require_within(raw, LARGEST_TEXT, path)
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if utf16 else ("utf-8-sig", "cp1252"):
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path}: is not plain text. Save it as UTF-8 text.")


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def writable_folder(folder: str | os.PathLike[str]) -> Path:
    """Make the folder and try it, so that a bad one is found before the long work."""
    path = Path(folder)
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError as error:
        raise InputError(
            f"{path}: cannot be used as a folder ({error.strerror}). Choose another with --out."
        ) from None
    return path
