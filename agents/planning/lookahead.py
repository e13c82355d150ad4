"""Expectimax from one position: a branch for each pick, through the rolls that follow it.

Rolls are followed while the tree stays narrow, since their odds are known and need not be learnt.
The value network answers for the leaves. A pick that leads straight to picking a place has a branch
for each place, so that moving is weighed against staying by where each would leave the fighter.
"""

import math

import numpy as np

from ...envs.engine.fights import NOBODY, State
from ...envs.engine.game import Game
from ...envs.engine.jit.memory import WORD, reals
from ...envs.engine.jit.views import Parcel, View, layout
from ...envs.engine.table import PASS
from .features import differ
from .value_network import ValueFunction, ValueNetwork

# Waiting ties with the move that it puts off. Discounted, it is worth a little less to the winner.
DISCOUNT = 0.9995  # for each round

_WIDEST = 18.0  # leaves under one pick
_LISTED_PER_SAMPLED = 4  # exact odds are worth that much more work
_SPARE_NODES = 2048
GUESS_WORDS = 2048  # of working memory for `guessing`
_COLDEST, _WARMEST = 0.0005, 0.02
_PATIENCE_IF_STALLED = 8.0  # rounds
_STAKED = 0.15  # of a side's lead: the most that its temperature rises by
_ASTRAY = 0.9  # in learning secret picks, since a mix turns on the cells that it avoids


class Branch(View):
    action: int
    prior: float  # a followed agent's chance, or a mix's. Else 1, or 0 for a forbidden pick
    value: float  # to the heroes
    meant: float  # the same for one who means to take it, and may slip
    chance: float  # as last weighed
    stays: bool  # a slip may come to it


class TreeNode(View):
    branch: int
    chance: float  # within its branch. 0 once it has given way to its roll's outcomes
    width: float  # of the tree at its depth, if every roll were as wide as those above it
    value: float
    discounted: float  # by the rounds that have opened since the root


_BRANCH_BYTES, _NODE_BYTES = WORD * len(layout(Branch)), WORD * len(layout(TreeNode))


class Lookahead(View):
    network: int
    followed: int  # the sides, as bits, whose every pick is left to the seated agent
    rolls: int  # how many outcomes are sampled, of a roll that has too many to list
    tries_forbidden: bool
    ignores_slips: bool
    discount: float
    patience: float  # in rounds
    stalled: float  # rounds, where somebody keeps a `StallClock`
    first_place: int  # among the actions
    widths: int
    work: int  # the positions that it has made so far
    seen: int  # by step: how often a look began at its roll, and their outcomes in all
    # What the last look found
    size: int
    places: int  # the branches that pick one
    is_steered: bool
    is_guessed: bool
    samples: int  # or 0 if the odds are exact
    best: float  # of the picks that are allowed
    regret: float  # what the chooser would gain from one that is not
    slip: float
    # Working memory
    made: int
    room: int
    branches: int
    nodes: int
    fights: int
    guess: int

    def branch(self, number: int) -> Branch:
        return Branch(self.branches + _BRANCH_BYTES * number, self._root)

    def node(self, number: int) -> TreeNode:
        return TreeNode(self.nodes + _NODE_BYTES * number, self._root)

    def fight_at(self, node: int, fight: State) -> State:
        return fight.at(self.fights + WORD * node * fight.width)

    def clear(self) -> None:
        self.size = self.places = self.made = self.samples = 0
        self.is_steered = self.is_guessed = False
        self.slip = self.regret = 0.0
        ValueNetwork(self.network, self._root).last = 0

    def open_branch(self, fight: State, action: int, prior: float) -> State:
        """Its first node, as yet a copy of the fight."""
        branch, after = self.branch(self.size), self.fight_at(self.made, fight)
        branch.action, branch.prior, branch.value, branch.stays = action, prior, 0.0, False
        after.copy_from(fight.address)
        self._add(self.size, 1.0, 1.0)
        self.size += 1
        return after

    def open_picks(self, fight: State) -> None:
        """Or at a roll, one branch. Not for a secret pick, since the values see both sides'."""
        self.clear()
        if fight.chooser == NOBODY:
            self.open_branch(fight, PASS, 1.0)
            self.node(0).width = 0.0  # it is made, however wide
            return
        self.is_steered = not self.followed >> fight.side & 1
        self.slip = 0.0 if self.ignores_slips else fight.slip
        picked = PASS if self.is_steered else fight.ask_agent()
        for place in range(fight.offered_count):
            action = fight.offered_pick(place)
            is_legal = fight.is_legal(action)
            prior = 1.0 * is_legal
            if is_legal and not self.is_steered:
                prior = fight.chance_of(action, picked)
            if prior or (is_legal and self.slip) or (self.is_steered and self.tries_forbidden):
                after = self.open_branch(fight, action, prior)
                after.step(action)
                self.places += action >= self.first_place
                self.branch(self.size - 1).stays = is_legal and not fight.is_exit(action)
                if self.is_steered and not self.slip and after.chooser == fight.chooser:
                    self._open_places(after)

    def picks_place(self, fight: State) -> bool:
        is_open = fight.chooser != NOBODY and not fight.is_secret
        return is_open and fight.offered_pick(0) >= self.first_place

    def _open_places(self, fight: State) -> None:
        """Of the last branch, whose node this is. It is left with the first of them."""
        last, count = self.branch(self.size - 1), fight.offered_count
        if not self.picks_place(fight) or self.made + count > _SPARE_NODES:
            return
        self.places += count
        for number in range(count - 1, -1, -1):
            place = fight.offered_pick(number)
            prior = last.prior * fight.is_legal(place)
            after = self.open_branch(fight, last.action, prior) if number else fight
            after.step(place)
            last.prior = last.prior if number else prior

    def evaluate(self, fight: State) -> None:
        """Grow the branches that are open, and give each its value."""
        network, number, drawn = ValueNetwork(self.network, self._root), 0, fight.endless_result
        while number < self.made:
            node, after = self.node(number), self.fight_at(number, fight)
            if after.is_terminal:
                node.value = after.result
            elif after.chooser != NOBODY or not self._roll(after, node):
                node.value = network.value(after)
            node.discounted = node.value
            for _ in range(after.round - fight.round):
                node.discounted = drawn + self.discount * (node.discounted - drawn)
            self.branch(node.branch).value += node.chance * node.discounted
            number += 1
        if fight.chooser != NOBODY and not fight.is_secret:
            self._compare_picks(1 - 2 * fight.side)

    def temperature_in(self, fight: State) -> float:
        """A side that is behind has no reason to end a stall, so it stays cold."""
        lead = (1 - 2 * fight.side) * (self.best - fight.endless_result)
        return _COLDEST + min(self.impatience_in(fight), max(0.0, _STAKED * lead))

    def impatience_in(self, fight: State) -> float:
        """Play is all but greedy. It loosens in a long fight, or a tie could stall for ever."""
        overdue = max(fight.round / self.patience, self.stalled / _PATIENCE_IF_STALLED)
        return min(_WARMEST, _COLDEST * overdue * overdue * overdue * overdue)

    def weigh(self, temperature: float, stray: float) -> float:
        """Give each branch its chance, and the position its value.

        Picks go by softmax, but for a share `stray` that goes to all alike.
        """
        total = choices = staying = slipped = mean = 0.0
        for number in range(self.size):
            branch = self.branch(number)
            branch.chance = branch.prior
            if self.is_steered and branch.prior > 0:
                branch.chance = math.exp(-abs(branch.meant - self.best) / temperature)
            total += branch.chance
            choices += self.is_guessed or branch.prior > 0
            staying += branch.stays
        stray = _ASTRAY * (stray > 0) if self.is_guessed else stray * self.is_steered
        for number in range(self.size):
            branch = self.branch(number)
            branch.chance *= (1 - stray) / total
            branch.chance += stray * (self.is_guessed or branch.prior > 0) / choices
            slipped += self.slip * branch.chance * branch.stays
        for number in range(self.size):
            branch = self.branch(number)
            if branch.stays:
                branch.chance += slipped / staying - self.slip * branch.chance
            mean += branch.chance * branch.value
        return mean

    def take(self, fight: State) -> TreeNode:
        """Move the fight to a leaf that is drawn by its chance."""
        luck, drawn = fight.random(), 0
        for number in range(self.made):
            chance = self.node(number).chance * self.branch(self.node(number).branch).chance
            if luck >= 0 and chance > 0:
                drawn, luck = number, luck - chance
        fight.move_to(self.fight_at(drawn, fight).address)
        fight.check_ranges()
        return self.node(drawn)

    def _add(self, branch: int, chance: float, width: float) -> None:
        node = self.node(self.made)
        node.branch, node.chance, node.width, node.value = branch, chance, width, 0.0
        self.made, self.work = self.made + 1, self.work + 1

    def _roll(self, fight: State, node: TreeNode) -> bool:
        """Put its outcomes in a node's place, unless that would make the tree too wide."""
        first, usual = self.made, reals(self.widths)[fight.step_number]
        is_root = node.width == 0
        most = _LISTED_PER_SAMPLED * self.rolls if is_root else int(_WIDEST / node.width)
        most, count = min(most, self.room - first - 2), 0
        is_listed = usual <= most or (is_root and usual == math.inf)
        while is_listed:
            after = self.fight_at(self.made, fight)
            chance = node.chance * after.next_outcome(fight, count == 0)
            if chance < 0:
                break
            before = self.fight_at(self.made - 1, fight)
            if count and not differ(after.address, before.address, fight.width):
                self.node(self.made - 1).chance += chance
                self.work += 1
            else:
                self._add(node.branch, chance, 0.0)
            count += 1
            is_listed = count <= most
        if is_root:
            reals(self.seen)[2 * fight.step_number] += 1
            reals(self.seen)[2 * fight.step_number + 1] += count if is_listed else 4 * most
        if not is_listed:
            self.made, self.samples = first, self.rolls if is_root else self.samples
            for _ in range(self.rolls * is_root):
                # This node is a copy, whose random numbers the fight itself has yet to use.
                self.fight_at(self.made, fight).sample_outcome(fight, new_seed(fight) + self.work)
                self._add(node.branch, 1 / self.rolls, 0.0)
        for number in range(first, self.made):  # it grows even where nothing is rolled
            self.node(number).width = max(1.0, node.width) * (self.made - first) + 0.25
        if self.made > first:
            node.chance = 0.0
        return self.made > first

    def _compare_picks(self, sign: int) -> None:
        by_chance = staying = 0.0
        for number in range(self.size):
            by_chance += self.branch(number).value * self.branch(number).stays
            staying += self.branch(number).stays
        allowed = offered = -math.inf
        for number in range(self.size):
            branch = self.branch(number)
            branch.meant = branch.value
            if branch.stays:
                branch.meant += self.slip * (by_chance / staying - branch.value)
            offered = max(offered, sign * branch.meant)
            if branch.prior > 0:
                allowed = max(allowed, sign * branch.meant)
        self.best, self.regret = sign * allowed, (offered - allowed) * self.is_steered


def new_seed(fight: State) -> int:
    return int(fight.random() * 2.0**52)


def make_lookahead(game: Game, function: ValueFunction) -> tuple[Lookahead, Parcel]:
    """With working memory of its own, which lives as long as the parcel."""
    room = _SPARE_NODES + 4 * len(game.action_names)
    given: dict[str, int | Parcel | np.ndarray] = {
        "network": function.parcel(),
        "widths": function.widths,
        "seen": np.zeros(2 * len(game.steps)),
        "room": room,
        "branches": np.empty((room, len(layout(Branch))), np.int64),
        "nodes": np.empty((room, len(layout(TreeNode))), np.int64),
        "fights": np.empty((room, len(game.slots)), np.int64),
        "guess": np.zeros(GUESS_WORDS, np.int64),
    }
    parcel = Parcel(Lookahead, **{name: given.get(name, 0) for name in layout(Lookahead)})
    look = Lookahead(parcel.address, 0)
    look.rolls, look.discount, look.patience = 16, DISCOUNT, 2 * function.rounds or math.inf
    look.first_place = game.first_place
    return look, parcel
