"""Charts, as SVG."""

import io
from collections.abc import Sequence
from typing import Literal

import matplotlib
from matplotlib.figure import Figure

from ...training.checkpoint import CurvePoint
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
    """Exact figures as bars, and an agent's as dots with their intervals."""
    shown = _figures(section.options, figures)
    learnt = shown if section.is_estimated else _figures(section.agent_options, figures)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4.8, 1.1 + 0.38 * len(shown)), layout="constrained")
        axes = figure.subplots()
        places = range(len(shown))
        if not section.is_estimated:
            lengths = [each[0] for each in shown.values()]
            axes.barh(places, lengths, 0.6, color=_EXACT, label="Exact")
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
                clip_on=False,
                label="Agent, with its interval",
            )
            figure.legend(loc="outside upper right", ncols=2, frameon=False, fontsize=9)
        for place, (name, (middle, _, _)) in enumerate(shown.items()):
            end = max(middle, learnt[name][2]) if learnt else middle
            axes.annotate(
                f"{middle:.2f}", (end, place), (8, 0), textcoords="offset points", va="center"
            )
        axes.set_yticks(places, list(shown))
        axes.set_ylim(len(shown) - 0.4, -0.6)
        axes.set_xlim(0, max(1, axes.get_xlim()[1] * 1.2))
        axes.set_xlabel(_LABELS[figures])
        return _svg(figure)


def learning_curve(curve: Sequence[CurvePoint], yardstick: str) -> bytes:
    lines = {f"Score against {yardstick}": [(point.steps, point.score) for point in curve]}
    if graded := [(p.steps, p.exploitability) for p in curve if p.exploitability is not None]:
        lines["Exploitability, in points"] = graded
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(6, 0.6 + 2.4 * len(lines)), layout="constrained")
        panels = figure.subplots(len(lines), sharex=True, squeeze=False)[:, 0]
        for axes, (label, points) in zip(panels, lines.items(), strict=True):
            steps, heights = zip(*points, strict=True)
            axes.plot([each / 1e6 for each in steps], heights, "o-", color=_AGENT)
            axes.set_ylabel(label)
        if graded:
            panels[1].set_ylim(bottom=0)
        panels[-1].set_xlim(left=0)
        panels[-1].set_xlabel("Millions of steps")
        return _svg(figure)


def _svg(figure: Figure) -> bytes:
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
