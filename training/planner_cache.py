"""Keeps what planners have learnt between runs. It holds weights and hashes, and no scenario.

A file that is missing, damaged or of another format costs only time.
"""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple, cast

import numpy as np

from ..agents.planning.features import FeatureRun
from ..agents.planning.value_network import Knowledge
from ..envs.engine.dispatch import dispatcher
from ..envs.engine.game import Game
from ..envs.engine.jit.cache import cache_folder
from ..envs.engine.jit.sources import Sources
from ..envs.engine.ruleset import Ruleset
from ..envs.files import write_atomically
from ..envs.language.backend import runtime
from ..envs.outputs import as_shared
from ..envs.plugins.loading import source_of
from .planner import learning_code

FORMAT = 1
LARGEST = 300_000_000  # bytes in all

_FEW_KEYS = 4  # that may differ, between a fight and one that it starts from
_LOOKED_AT = 30
_UNREADABLE = OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile


class Kept(NamedTuple):
    knowledge: Knowledge
    notes: dict[str, Any]


def planners_folder() -> Path:
    return cache_folder() / "planners"


class PlannerCache:
    """For one fight. Its *kin* have the same rules by name, and the same number on each side."""

    def __init__(self, game: Game, seating: object, seed: int) -> None:
        scenario, self._folder = game.scenario, planners_folder()
        facts = {**as_shared(scenario.to_dict()), "ruleset": code_of(game.ruleset)[-1]}
        self._keys = sorted({zlib.crc32(each.encode()) for each in _flattened(facts, "")})
        kin = game.ruleset.name, scenario.headcounts, seating, seed, FORMAT, learning_code()
        self._kin = digest_of(kin)
        self.fight = digest_of(
            [facts, code_of(game.ruleset), kin, game.action_names, game.feature_names]
        )

    def get(self, key: object) -> Kept | None:
        return _read(self._path(key))

    def nearest(self) -> Kept | None:
        """The most that is known of the fight most like this one, if any is much like it."""
        near = []
        for path in _newest_first(self._folder, f"{self._kin}-*.npz")[:_LOOKED_AT]:
            with suppress(*_UNREADABLE), np.load(path) as stored:
                apart = len(set(stored["keys"].tolist()) ^ set(self._keys))
                near.append((apart, -json.loads(stored["notes"].item())["work"], path))
        return _read(min(near)[2]) if near and min(near)[0] <= 2 * _FEW_KEYS else None

    def put(self, key: object, kept: Kept) -> None:
        knowledge, archive = kept.knowledge, io.BytesIO()
        notes = json.dumps(kept.notes | {"format": FORMAT, "fields": knowledge.fields})
        np.savez(
            archive,
            weights=knowledge.weights,
            widths=knowledge.widths,
            keys=self._keys,
            notes=notes,
            rounds=knowledge.rounds,
        )
        _write(self._path(key), archive.getvalue())

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._kin}-{digest_of([self.fight, key])}.npz"


def read_notes(name: str) -> dict[str, Any]:
    with suppress(*_UNREADABLE):
        stored = json.loads((planners_folder() / f"{name}.json").read_bytes())
        return dict(stored["notes"]) if stored["format"] == FORMAT else {}
    return {}


def write_notes(name: str, notes: dict[str, Any]) -> None:
    content = json.dumps({"format": FORMAT, "notes": notes}).encode()
    _write(planners_folder() / f"{name}.json", content)


def digest_of(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=int).encode()).hexdigest()[:20]


@cache
def code_of(ruleset: Ruleset) -> list[str]:
    """As it was loaded, whatever is in its files by now."""
    routine = runtime.perform if ruleset.is_rules_file else dispatcher(ruleset)
    steps = Sources(cast(FunctionType, routine)).behaviour()
    return [version("tiltyard"), steps, hashlib.sha256(source_of(ruleset)).hexdigest()]


def _flattened(value: object, key: str) -> Iterator[str]:
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(each, f"{key}.{name}")
    else:
        yield f"{key}={value!r}"


def _read(path: Path) -> Kept | None:
    with suppress(*_UNREADABLE), np.load(path) as stored:
        notes = json.loads(stored["notes"].item())
        fields = tuple(FeatureRun(*each) for each in notes.pop("fields"))
        knowledge = Knowledge(fields, stored["weights"], stored["widths"], float(stored["rounds"]))
        with suppress(OSError):
            os.utime(path)
        return Kept(knowledge, notes) if notes.pop("format") == FORMAT else None
    return None


def _write(path: Path, content: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        size = 0
        for each in _newest_first(path.parent, "[0-9a-f]" * 20 + "*"):
            if (size := size + each.stat().st_size) > LARGEST:
                each.unlink()


def _newest_first(folder: Path, pattern: str) -> list[Path]:
    with suppress(OSError):  # another run may be pruning
        return sorted(folder.glob(pattern), key=lambda path: -path.stat().st_mtime_ns)
    return []
