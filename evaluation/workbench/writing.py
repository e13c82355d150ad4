"""What every workbench command leaves in its folder: a page, its charts and tables, and JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...envs.files import write_atomically
from ...envs.scenario import Scenario
from ..report.blocks import Page
from ..results import Progress, Result

_Result = TypeVar("_Result", bound=Result)


def publish(
    result: _Result,
    page_of: Callable[[_Result], Page],
    folder: Path | None,
    name: str,
    progress: Progress,
) -> _Result:
    """Gives the result with its `report` filled in."""
    if folder is None:
        return result
    result = replace(result, report=str(folder / f"{name}.html"))  # type: ignore[call-arg]
    write_atomically(folder / f"{name}.json", json.dumps(result.to_dict(), indent=1).encode())
    progress("Drawing the charts", None)
    from ..report.page import write_report  # only now, because matplotlib is slow to import

    write_report(page_of(result), folder / f"{name}.html", with_files=True)
    return result


def assumptions_of(scenarios: Sequence[Scenario], names: Sequence[str] = ()) -> tuple[str, ...]:
    """Those of all the fights, and then those of only some."""
    each = [scenario.assumptions for scenario in scenarios]
    shared = [line for line in each[0] if all(line in own for own in each)]
    partial = (
        f"({names[number] if names else 'Some'} only) {line}"
        for number, own in enumerate(each)
        for line in own
        if line not in shared
    )
    return (*shared, *dict.fromkeys(partial))
