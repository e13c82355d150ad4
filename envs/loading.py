"""Finds a scenario by name, path or value, and applies `--set` to it."""

import copy
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError, suggest
from .files import read_text
from .rulesets import bundled_scenarios
from .scenario import Document, Scenario, from_document
from .settings import SIDES
from .spelling import as_known

ScenarioSource = str | os.PathLike[str] | Mapping[str, Any] | Scenario
Overrides = Mapping[str, object] | Sequence[str]


def load_scenario(source: ScenarioSource, overrides: Overrides = ()) -> Scenario:
    """A scenario from a bundled name, a TOML file or a dict of the same keys.

    `overrides` change it as `--set` does: `["foes.0.armour=2"]` or `{"foes.0.armour": 2}`.
    """
    scenario = _load(source)
    if isinstance(overrides, str):
        overrides = [overrides]
    if not overrides:
        return scenario
    if isinstance(overrides, Mapping):
        changes = [(key, value, f"{key}={value}") for key, value in overrides.items()]
    else:
        changes = [(*split_setting(text), text) for text in overrides]
    name = f"{scenario.name} with {', '.join(text for _, _, text in changes)}"
    with _placed("--set"):
        document = scenario.with_weapon_names()
        for key, value, _ in changes:
            for each in spelt_out(document, key):
                _set(document, each, copy.deepcopy(value))
        return from_document(document, name)


def spelt_out(document: Document, key: str) -> list[str]:
    """`fighters.armour` stands for the armour of every entry on both sides."""
    group, _, rest = key.partition(".")
    if group != "fighters" or not rest:
        return [key]
    return [f"{side}.{entry}.{rest}" for side in SIDES for entry in range(len(document[side]))]


def _load(source: ScenarioSource) -> Scenario:
    if isinstance(source, Scenario):
        return source
    if isinstance(source, Mapping):
        return from_document(source, str(source.get("ruleset")))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A scenario is a bundled name, a path or a dict, not {source!r}.")
    name, bundled = os.fspath(source), bundled_scenarios()
    path = bundled[source] if isinstance(source, str) and source in bundled else Path(name)
    if not os.path.lexists(path):
        hint = "Check the path." if path.suffix else suggest(name, bundled)
        raise InputError(f"{name}: is neither a file nor a bundled scenario. {hint}")
    text = read_text(path)
    with _placed(f"{name}:"):
        return from_document(_parse(text), name)


@contextmanager
def _placed(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        lines = [f"{place} {line}" for line in str(error).split("\n")]
        raise InputError("\n".join(lines)) from None


def _parse(text: str) -> Document:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "Check its brackets and quotes."
        if place := re.search(r"at line (\d+)", str(error)):
            line = text.split("\n")[int(place[1]) - 1].strip()
        else:
            line = text.rstrip().rpartition("\n")[2].strip()
        if re.search("[\u2018\u2019\u201c\u201d]", line):
            hint = 'Use straight quotes ("), not curly ones.'
        elif line.startswith("```"):
            hint = "Remove the lines of backticks around it."
        elif "\N{NO-BREAK SPACE}" in line:
            hint = "Replace its non-breaking spaces with plain ones."
        elif "overwrite" in str(error) or "twice" in str(error):
            hint = "Give each key once."
        elif re.search(r"=\s*(True|False|TRUE|FALSE|yes|no)\b", line):
            hint = "Write true or false, in small letters."
        elif bare := re.search(r"=\s*(?!true\b|false\b)(\d*[A-Za-z][\w+-]*)", line):
            hint = f'Dice and names need quotes: "{bare[1]}".'
        raise InputError(f"is not valid TOML: {error}, in `{line[:80]}`. {hint}") from None


def split_setting(text: str) -> tuple[str, object]:
    key, equals, value = (part.strip() for part in text.partition("="))
    if not (key and equals and value):
        raise InputError(f"--set {text}: write KEY=VALUE, such as foes.0.count=2.")
    if key.endswith(".name"):
        return key, value.strip("\"'")
    plain = {"true": True, "false": False, "none": None}
    if value.lower() in plain:
        return key, plain[value.lower()]
    try:
        parsed = tomllib.loads(f"value = {value}")
    except (ValueError, RecursionError):
        return key, value  # a die or a word, which the shell has left without quotes
    return key, parsed["value"] if len(parsed) == 1 else value


def _set(document: Document, key: str, value: object) -> None:
    node: Any = document
    parts = key.split(".")
    path: list[str | int] = []
    for depth, part in enumerate(parts):
        place = ".".join(parts[:depth])
        index: str | int = part
        if isinstance(node, list):
            if not (part.isascii() and part.isdigit() and int(part[:9]) < len(node)):
                raise InputError(
                    f"{key}: '{part}' is not an entry of {place}. They are numbered from 0, and "
                    f"the last is {place}.{len(node) - 1}."
                )
            index = int(part)
        elif isinstance(node, dict):
            index = as_known(part, node)
        else:
            raise InputError(f"{key}: {place} is one value, with no keys. Write {place}=VALUE.")
        path.append(index)
        if depth == len(parts) - 1:
            node[index] = value
            return
        if isinstance(node, dict) and isinstance(node.setdefault(index, {}), str):
            # A word may stand for a table, as a weapon's name does.
            node[index] = _at(from_document(document, "").to_dict(), path)
        node = node[index]


def _at(node: Any, path: Sequence[str | int]) -> Any:
    for part in path:
        node = node[as_known(part, node) if isinstance(part, str) else part]
    return node
