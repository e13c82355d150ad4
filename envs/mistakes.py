"""Turns pydantic's findings into messages that name the key and the fix."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .errors import suggest

MOST_SHOWN = 5

_WANTED = {
    "int_type": "a whole number, without quotes",
    "float_type": "a number, without quotes",
    "finite_number": "a number",
    "bool_type": "true or false, without quotes",
    "string_type": "text in quotes",
    "string_too_long": "at most {max_length} letters long",
    "model_type": "a table of keys",
    "dict_type": "a table of keys",
    "greater_than": "above {gt:g}",
    "greater_than_equal": "{ge:g} or more",
    "less_than_equal": "at most {le:g}",
}


def describe(error: ValidationError, model: type[BaseModel]) -> str:
    mistakes = error.errors()
    lines = [
        f"{'.'.join(map(str, mistake['loc']))}: {_advice(mistake, model)}"
        for mistake in mistakes[:MOST_SHOWN]
    ]
    if len(mistakes) > MOST_SHOWN:
        lines.append(f"... and {len(mistakes) - MOST_SHOWN} more.")
    return "\n".join(lines)


def _advice(mistake: ErrorDetails, model: type[BaseModel]) -> str:
    kind, context, (*parents, key) = mistake["type"], mistake.get("ctx", {}), mistake["loc"]
    if kind == "extra_forbidden":
        return f"is not a known key. {suggest(key, _keys_at(model, parents))}"
    if kind == "missing":
        return "is missing. Add it."
    if kind == "list_type":
        return f"must be a list. Write [[{key}]], with double brackets, above each entry."
    if kind == "value_error":
        return str(context["error"])
    if kind in _WANTED:
        given = repr(mistake["input"])
        given = given if len(given) <= 40 else given[:37] + "..."
        return f"must be {_WANTED[kind].format(**context)}, not {given}."
    return f"{mistake['msg']}."


def _keys_at(kind: Any, path: list[str | int]) -> list[str]:
    for part in path:
        # A list or a chart is indexed by position or label, and holds one type of thing.
        kind = get_args(kind)[0] if get_origin(kind) else kind.model_fields[part].annotation
    return [field.alias or name for name, field in kind.model_fields.items()]
