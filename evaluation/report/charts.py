"""The report's charts, as SVG."""

import io
from collections.abc import Sequence
from typing import Literal

import matplotlib
from matplotlib.figure import Figure

from ..findings import OptionRow
from .sections import Section

_EXACT, _AGENT = "#3d6b99", "#c25a14"
_STYLE = {
    "font.size": 11,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "path",
    "svg.hashsalt": "tiltyard",  # the same audit gives the same file
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LABELS = {
    "worth": "Points lost if it is banned",
    "always": "Points lost if it is always taken",
}

Figures = Literal["worth", "always"]


def bar_chart(section: Section, figures: Figures) -> bytes:
    """Exact figures as bars, and any agent's as dots with their intervals."""
    exact, learnt = _figures(section.options, figures), _figures(section.agent_options, figures)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.8, 1.1 + 0.38 * len(exact)), layout="constrained")
        axes = figure.subplots()
        places = range(len(exact))
        axes.barh(places, [each[0] for each in exact.values()], 0.6, color=_EXACT, label="Exact")
        if learnt:
            middles, lows, highs = zip(*learnt.values(), strict=True)
            reach = [
                [middle - low for middle, low in zip(middles, lows, strict=True)],
                [high - middle for middle, high in zip(middles, highs, strict=True)],
            ]
            axes.errorbar(
                middles,
                places,
                xerr=reach,
                fmt="o",
                color=_AGENT,
                markeredgecolor="white",
                capsize=4,
                label="Agent, with its margin",
            )
            figure.legend(loc="outside upper right", ncols=2, frameon=False, fontsize=9)
        for place, (name, (middle, _, _)) in enumerate(exact.items()):
            end = max(middle, learnt[name][2]) if learnt else middle
            axes.annotate(
                f"{middle:.2f}", (end, place), (8, 0), textcoords="offset points", va="center"
            )
        axes.set_yticks(places, list(exact))
        axes.invert_yaxis()
        left, right = axes.get_xlim()
        axes.set_xlim(min(0, left) if learnt else 0, max(1, right * 1.2))
        axes.set_xlabel(_LABELS[figures])
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _figures(rows: Sequence[OptionRow], figures: Figures) -> dict[str, tuple[float, float, float]]:
    found = {}
    for row in rows:
        if figures == "worth":
            found[f"{row.decision}/{row.option}"] = (row.worth, *row.interval)
        elif row.always_cost is not None and row.always_interval is not None:
            found[f"{row.decision}/{row.option}"] = (row.always_cost, *row.always_interval)
    return found
