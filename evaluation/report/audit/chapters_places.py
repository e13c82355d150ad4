"""The chapter on where to stand."""

from collections.abc import Iterator

from ....envs.settings import SIDES
from ...results.audit import Audit
from ...results.facts import BoardFacts, Ground, PlaceRow
from ..blocks import Block, Cell, DataTable, Figure, MapChart, Plot, Points, Text, chapter, figure
from .wording import points

_HARDLY_USED = 0.005


@chapter("places", "Where should they stand?")
def places(audit: Audit) -> Iterator[Block]:
    found = audit.ground
    if found is None:
        return
    if lines := [*findings(found, audit.thresholds.small)]:
        yield Points(lines)
    for board in found.boards:
        fight = f" in fight {(board.encounter or 0) + 1}" * (len(found.boards) > 1)
        for side in SIDES:
            rows = [row for row in found.places if row.side == side and row.name in board.links]
            used = {x.name: _used(x) for x in rows if x.used >= _HARDLY_USED}
            worths = {x.name: y for x in rows if (y := figure(x.worth, x.interval, ".1f"))}
            for name, label, figures, caption in (
                ("used", "Share of their rounds", used, f"Where the {side} stand{fight}."),
                ("worth", "Points lost", worths, f"What each place is worth to the {side}{fight}."),
            ):
                if any(each.value >= _HARDLY_USED for each in figures.values()):
                    drawing = MapChart(label, figures, board.links, board.grid, _notes(board))
                    yield Plot(f"places {name} {side}{fight}", caption, drawing)
    headings = ["Stood in", "Picked a fight", "Worth"]
    yield DataTable("tags", ["Side", "Tag", *headings], [*map(_cells, found.tags)])
    rows = [
        x for x in found.places if x.used >= _HARDLY_USED or x.picked >= _HARDLY_USED or x.worth
    ]
    title = "The places as a table"
    yield DataTable("places", ["Side", "Place", *headings], [*map(_cells, rows)], fold=title)
    yield Text(
        "Stood in: the share of their rounds that a side's fighters begin there. Worth: the points "
        "lost if they never pick it where another place is on offer. They may still start there. "
        "A blank is a place that is no choice, or is picked too seldom to have been priced.",
        is_aside=True,
    )


def findings(found: Ground, small: float) -> Iterator[str]:
    """A line for each side that picks places, first the one to which that means more."""
    for placing in sorted(found.placing, key=lambda row: -row.cost):
        side, cost = placing.side, points(placing.cost, placing.interval)
        said = [f"Picking places well is worth {cost} to the {side}, beside a sensible habit."]
        if placing.interval[1] < _HARDLY_USED:
            said = [f"A sensible habit picks places as well for the {side} as best play does."]
        # Only the places that are picked most have a price, and a threat may be worth more.
        places = "Of the places that they often pick, the one"
        for rows, what in ((found.places, places), (found.tags, "The kind of ground")):
            priced = [row for row in rows if row.side == side and row.worth is not None]
            best = max(priced, key=lambda row: row.worth or 0, default=None)
            if best and best.worth is not None and best.interval and best.worth >= small:
                worth = points(best.worth, best.interval)
                said.append(f"{what} that they would miss most is {best.name}, worth {worth}.")
            elif best and rows is found.tags:
                said.append(f"Moving to {best.name} is worth under {small:g} to them.")
        yield " ".join(said)


def _used(row: PlaceRow) -> Figure:
    return Figure(row.used, row.used_interval, ".0%")


def _cells(row: PlaceRow) -> list[Cell]:
    return [row.side, row.name, _used(row), Figure(row.picked), figure(row.worth, row.interval)]


def _notes(board: BoardFacts) -> dict[str, str]:
    """A place's tag, or else who starts there."""
    notes = {place: name for name, place in reversed(board.starts.items())}
    return notes | {place: tag for tag, places in board.tags.items() for place in places}
