"""Hypothesis strategies for varied scenarios of every ruleset, kept small enough to solve."""

import operator

from hypothesis import strategies as st

flag = st.booleans()


def one_of(*values):
    return st.sampled_from(values)


def table(**keys):
    return st.fixed_dictionaries(keys)


def house_rules(**modifiers):
    """None, or else one row with these keys."""
    row = table(name=st.just("trick"), uses=one_of(1, "unlimited"), **modifiers)
    return st.just({}) | table(manoeuvres=st.lists(row, min_size=1, max_size=1))


_SHIFT = one_of(-2, 0, 3)
_WORN = one_of("none", "leather", "mail", "plate")

# By ruleset: its rules, and a fighter
KEYS = {
    "drolleries": (
        table(
            wound_limits=st.just({"scratch": 1, "minor": 1, "major": 0}),
            advantage_dice=one_of("2d8", "2d6", "d12+2"),
            defender_sees_injury=flag,
            called_shots=flag,
            armour_use=one_of("first", "chosen"),
        ),
        table(
            weapon=one_of("knife", "sword", "spear", "axe", "greatsword", "bow", "blaster"),
            armour=st.integers(0, 1),
        ),
    ),
    "jorune": (
        table(free_evade=flag, called_shots=flag, out_at_penalty=st.integers(1, 6)),
        table(
            rank=st.integers(0, 22),
            agility=st.integers(0, 21),
            advantage=st.integers(-6, 6),
            weapon=table(**{"class": one_of("light", "medium", "heavy"), "ranged": flag}),
            armour=table(head=_WORN, torso=_WORN, arms=_WORN, legs=_WORN),
            isho=one_of(0, 5, 12),
        ),
    ),
    "jorunequest": (
        table(hit_locations=one_of(False, False, True)),
        table(
            strength=st.integers(3, 30),
            constitution=st.integers(3, 5),
            size=st.integers(2, 3),
            attack=st.integers(0, 130),
            parry=st.integers(0, 110),
            dodge=st.integers(0, 110),
            weapon=one_of("dagger", "broadsword", "battleaxe", "self bow"),
            shield=one_of(0, 8),
            armour=one_of("none", "leather", "chain"),
            magic_points=one_of(0, 3),
        ),
    ),
    "skill-2d10": (
        table(fight_defensively=flag, check_dice=one_of("2d10", "3d6", "d20")),
        table(
            fortitude=st.integers(1, 4),
            reflex=st.integers(-2, 8),
            attack=st.integers(-3, 10),
            shield=flag,
            attacks=st.integers(1, 3),
            armour=table(reduction=st.integers(0, 6), penalty=st.integers(0, 4)),
            weapon=one_of("dagger", "rapier", "longsword", "greatsword"),
        ),
    ),
    "jrpg-basic": (
        table(
            surprise=one_of("none", "heroes", "foes"),
            **dict.fromkeys(("cover", "escape_route", "perilous_retreat"), flag),
            **dict.fromkeys(("flee_concealed", "pursuit", "reach"), flag),
        ),
        table(
            hit_points=st.integers(1, 4),
            armour=one_of("none", "leather", "chain", "plate"),
            weapon=one_of("dagger", "sword", "bow", "spear"),
            dexterity=st.integers(3, 18),
            stealth=st.integers(0, 20),
            spell=table(uses=st.integers(0, 1)),
            area_spell=table(uses=st.integers(0, 1), reaches_concealed=flag),
            **dict.fromkeys(("shield", "thief", "keen_senses"), flag),
            out_of_reach=one_of(False, False, True),
        ),
    ),
    "deeper-bones": (
        table(
            declare=one_of("blind", "gm-first", "alien", "in-turn"), bank_limit=st.integers(0, 3)
        ),
        table(
            hit_dice=one_of("d8", "2d6", "2d12"),
            armour_class=st.integers(8, 19),
            attack_bonus=st.integers(0, 5),
            weapon=table(damage=one_of("d4", "d8", "2d4", "d6+d3")),
        ),
    ),
    "classic-d20": (
        table(
            initiative=one_of("once", "each-round", "heroes-first", "foes-first"),
            attack_die=one_of("d20", "3d6"),
            criticals=flag,
        ),
        table(
            hit_points=st.integers(1, 9),
            armour_class=st.integers(5, 18),
            attack_bonus=st.integers(0, 8),
            initiative_bonus=st.integers(-2, 4),
            weapon=table(damage=one_of("d4-2", "d8", "2d6+1"), crit_from=one_of(12, 20)),
        ),
    ),
}

HOUSE_RULES = {
    "drolleries": house_rules(damage=one_of(0, 1), defence=one_of(-1, 0), advantage=one_of(0, 1)),
    "jorune": house_rules(to_hit=_SHIFT, damage=_SHIFT, defence=_SHIFT, advantage=_SHIFT),
    "jorunequest": house_rules(damage=_SHIFT, defence=one_of(0, 20), melee_only=flag),
    "skill-2d10": house_rules(to_hit=_SHIFT, damage=_SHIFT, defence=_SHIFT),
    "jrpg-basic": house_rules(to_hit=_SHIFT, damage=_SHIFT, defence=_SHIFT, melee_only=flag),
    "deeper-bones": house_rules(defence=_SHIFT, advantage=_SHIFT, attacks=flag),
    "classic-d20": house_rules(to_hit=_SHIFT, damage=_SHIFT, heal=one_of("0", "1")),
}


def scenarios(ruleset, least=1, most=1):
    """With so many entries a side, each of as many fighters."""
    rules, fighter = KEYS[ruleset]
    rules = st.builds(operator.or_, rules, HOUSE_RULES[ruleset])
    entry = st.builds(lambda keys, n: keys | {"count": n}, fighter, st.integers(1, most))
    side = st.lists(entry, min_size=least, max_size=most)
    stake = st.floats(0.1, 1)
    stakes = st.fixed_dictionaries({}, optional={"retreat": stake, "surrender": stake})
    return table(ruleset=st.just(ruleset), rules=rules, stakes=stakes, heroes=side, foes=side)
