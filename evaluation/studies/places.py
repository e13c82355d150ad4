"""Where to stand: how much each place and tag is used and is worth, and what picking well is."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ...agents.scripted import ScriptedAgent
from ...envs.adapters.batch import draw_seeds
from ...envs.engine.agent import Agent
from ...envs.engine.fights import Fights
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import Ints, Reals
from ...envs.engine.maps import Map
from ...envs.settings import SIDES
from ..analysis.base import Analysis, Team
from ..analysis.course import Course, summed
from ..analysis.exact import ExactAnalysis
from ..results.base import Progress
from ..results.estimates import Estimate, mean_of
from ..results.facts import BoardFacts, Ground, PlaceRow, PlacingRow

_SCRIPT = "sensible"
_FIGHTS = 1000
_HARDLY_PICKED = 0.02  # times a fight
_LEAST_EXACT = 12  # places of a side that the solver prices, however large the fight


def ground(
    analysis: Analysis, sides: Sequence[int], seed: int, progress: Progress
) -> Ground | None:
    """None without a map. Only these sides' picks are priced."""
    game, scenario = analysis.game, analysis.game.scenario
    if not scenario.maps:
        return None
    places, tags, placing = list[PlaceRow](), list[PlaceRow](), []
    tagged: dict[str, list[str]] = {}
    for tag, names in (each for board in scenario.maps for each in board.tags):
        tagged.setdefault(tag, []).extend(names)
    for side in (0, 1):
        progress("Finding where to stand", side / 2)
        use = _Use(analysis, side, is_priced=side in sides)
        tags += [use.row(tag, names, is_priced=True) for tag, names in tagged.items()]
        dear = use.most_picked()
        places += [use.row(name, [name], is_priced=name in dear) for name in scenario.places]
        if use.contested and _SCRIPT in game.ruleset.scripts:
            cost = _sensible_cost(analysis, use.team, seed)
            placing.append(PlacingRow(side=SIDES[side], cost=cost.middle, interval=cost.interval))
    return Ground(
        boards=tuple(_boards(game)), places=tuple(places), tags=tuple(tags), placing=tuple(placing)
    )


class _Use:
    """One side's use of the map."""

    def __init__(self, analysis: Analysis, side: int, *, is_priced: bool) -> None:
        self._analysis, self._game, self._course = analysis, analysis.game, analysis.course
        self.team = Team(side, self._game.scenario.fighters_of(side))
        self.contested = 0  # the places that are ever on offer beside another, as actions
        for kind in self._game.scenario.kinds_of(side) if is_priced else ():
            for offer in analysis.offers(kind):
                self.contested |= offer * ((offer >> self._game.first_place).bit_count() > 1)
        course = self._course
        self._stands = course.tally.places[course.opens_round][:, self.team.fighters]
        self._is_move = np.isin(course.choosers[course.sources] - 1, self.team.fighters)
        self._is_move &= course.actions >= self._game.first_place

    def most_picked(self) -> list[str]:
        """Those that there is time to price. A planner is asked of none that it never picks."""
        analysis, names = self._analysis, self._game.scenario.places
        times = {x: self._picked([x]).middle for x in names if self._bits([x]) & self.contested}
        ranked = sorted(times, key=lambda name: -times[name])
        if analysis.is_exact:
            return ranked[: max(_LEAST_EXACT, analysis.questions)]
        return [name for name in ranked if times[name] >= _HARDLY_PICKED][: analysis.questions]

    def row(self, name: str, places: Sequence[str], *, is_priced: bool) -> PlaceRow:
        course, ban = self._course, self._bits(places) & self.contested
        is_there = np.isin(self._stands, [*map(self._game.scenario.place_number, places)])
        there, anywhere = (self._by_round(x.sum(1)) for x in (is_there, self._stands > 0))
        used = course.ratio(there, anywhere)
        is_priced &= bool(ban and self._analysis.questions)
        worth = self._analysis.price(self.team, ban=ban) if is_priced else None
        return PlaceRow(
            side=SIDES[self.team.side],
            name=name,
            used=used.middle if used else 0.0,
            used_interval=used.interval if used else (0.0, 0.0),
            picked=self._picked(places).middle,
            worth=worth.middle if worth else None,
            interval=worth.interval if worth else None,
        )

    def _by_round(self, fighters: Ints) -> Reals:
        course: Course = self._course
        amounts = np.zeros(len(course.steps))
        amounts[course.opens_round] = fighters
        return course.total(amounts * course.visits)

    def _picked(self, places: Sequence[str]) -> Estimate:
        course, edges = self._course, np.flatnonzero(self._is_move)
        edges = edges[np.isin(course.actions[edges], self._actions(places))]
        taken = summed(course.sources[edges], course.chances[edges], len(course.steps))
        return course.per_fight(course.visits * taken, math.inf)

    def _actions(self, places: Sequence[str]) -> list[int]:
        return [self._game.first_place + self._game.scenario.place_number(x) - 1 for x in places]

    def _bits(self, places: Sequence[str]) -> int:
        return sum({1 << action for action in self._actions(places)})


def _sensible_cost(analysis: Analysis, team: Team, seed: int) -> Estimate:
    """Of leaving every pick of a place to the script, with all else played well."""
    game, sign = analysis.game, 1 - 2 * team.side
    script = ScriptedAgent(game.ruleset, _SCRIPT)
    steps = [step for step, each in game.ruleset.decisions.items() if each.of_places]
    if isinstance(analysis, ExactAnalysis):
        solver = analysis.solver
        nodes = solver.offers(team.fighters)
        with suppress(ValueError):  # a script tells twins apart, and this graph may not
            chances = solver.chances(script, script)
            value = solver.value_following(
                nodes[np.isin(solver.graph.steps[nodes], steps)], chances
            )
            lost = sign * (analysis.score.middle - 50 - 50 * value.middle)
            return Estimate(*[max(0.0, lost)] * 3)
    seeds = draw_seeds(np.random.default_rng(seed), min(_FIGHTS, analysis.course.fights or _FIGHTS))
    fights = Fights(game, analysis.agents, steps, team.fighters)
    free, bound = (_results(fights, seeds, each) for each in (None, script))
    return mean_of(50 * sign * (free - bound), -100, 100)


def _results(fights: Fights, seeds: Ints, picker: Agent | None) -> Reals:
    """With the `picker`, if there is one, choosing wherever the fights pause."""
    asked = Fights(fights.game, [picker] * 2) if picker else None
    rows, going, results = fights.openings(len(seeds)), np.arange(len(seeds)), np.zeros(len(seeds))
    pauses = fights.deal(rows, seeds)
    while len(going):
        results[going] = pauses.results
        going, rows, picks = (each[pauses.going] for each in (going, rows, pauses.advice))
        if asked:
            picks = asked.deal(rows.copy(), seeds[going]).advice
        pauses = fights.go_on(rows, picks)
    return results


def _boards(game: Game) -> Iterator[BoardFacts]:
    seen: list[Map] = []
    for number, board in enumerate(game.scenario.maps):
        if board not in seen:
            seen.append(board)
            links: dict[str, list[str]] = {name: [] for name in board.names}
            for one, other in board.links:
                links[one].append(other)
                links[other].append(one)
            starts = game.scenario.places_in(number)
            yield BoardFacts(
                encounter=number if game.scenario.encounters else None,
                links={name: tuple(others) for name, others in links.items()},
                grid=(len(board.grid[0]), len(board.grid)) if board.grid else None,
                tags=dict(board.tags),
                starts={game.scenario.fighter_names[n]: at for n, at in starts.items()},
            )
