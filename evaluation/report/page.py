"""The HTML report: one file, with no scripts and nothing to fetch."""

import base64
import json
from collections.abc import Iterator
from pathlib import Path

import jinja2

from ..findings import Audit
from . import agent_wording, wording
from .charts import Figures, bar_chart
from .sections import Section, sections

FORMAT = 1


def render(audit: Audit) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        format=FORMAT,
        audit=audit,
        sections=sections(audit),
        wording=wording,
        agent_wording=agent_wording,
        chart=_chart,
        settings=list(_flattened(audit.settings, "")),
    )


def _chart(section: Section, figures: Figures) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(bar_chart(section, figures)).decode()


def _flattened(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Each key as `--set` names it, with its value."""
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(item, f"{key}.{name}" if key else str(name))
    elif value != "":
        yield key, value if isinstance(value, str) else json.dumps(value)
