"""The building blocks of a ruleset's scenario keys."""

import unicodedata
from enum import IntEnum
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic_core import core_schema

from .errors import suggest

MOST_FIGHTERS = 12
SIDES = ("heroes", "foes")

Count = Annotated[int, Field(strict=True, ge=0, le=100)]
Positive = Annotated[int, Field(strict=True, ge=1, le=100)]
Modifier = Annotated[int, Field(strict=True, ge=-100, le=100)]
Switch = Annotated[bool, Field(strict=True)]
_Stake = Annotated[float, Field(strict=True, gt=0, le=1, allow_inf_nan=False)]


class Words(IntEnum):
    """A few named things. `TAKE_10` is "take-10" to the user, and a small number to the engine."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return count

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    def __format__(self, format_spec: str) -> str:
        return format(str(self), format_spec)

    @classmethod
    def _parse(cls, text: object) -> Self:
        words = {str(word): word for word in cls}
        spelling = "-".join(str(text).lower().replace("_", " ").split())
        if spelling not in words:
            raise ValueError(f"{text!r} is not known here. {suggest(spelling, words)}")
        return words[spelling]

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(str)
        return core_schema.no_info_plain_validator_function(cls._parse, serialization=as_text)


class Settings(BaseModel):
    """A table in a scenario. Its fields are the keys, and steps read them as run-time data."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_default=True,
        defer_build=True,
        serialize_by_alias=True,
    )


def _one_line(name: str) -> str:
    if any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise ValueError("a name cannot hold line breaks or control characters. Remove them.")
    return name.strip()


class Sheet(Settings):
    """One `[[heroes]]` or `[[foes]]` entry. A ruleset's defaults are its bundled duellist."""

    name: Annotated[str, Field(strict=True, max_length=80), AfterValidator(_one_line)] = ""
    count: Annotated[int, Field(strict=True, ge=1, le=MOST_FIGHTERS)] = 1


def all_over(kind: type[Words], *parts: str) -> BeforeValidator:
    """Let one word stand for every key of a table: `armour = "leather"`."""

    def spread(given: object) -> object:
        is_word = given is None or isinstance(given, str)
        return dict.fromkeys(parts, str(kind._parse(given))) if is_word else given

    return BeforeValidator(spread)


class Stakes(Settings):
    """What leaving costs, where being put out costs 1. An exit with no stake is not offered."""

    surrender: _Stake | None = None
    retreat: _Stake | None = None
