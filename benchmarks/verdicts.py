"""Measures how often the planner's verdicts are right, and refits its error model.

Usage: python benchmarks/verdicts.py FOLDER [NAME ...] [--refit]

A NAME is a case below, or a bundled party. With none it takes them all, which is about an hour of
one core. FOLDER keeps each result, so a stopped run goes on where it was, and the tables cover all
that it holds. --refit prints the constants that best suit the fitted cases, for `FITTED`.
"""

import math
import pickle
import statistics
import sys
import tempfile
import time
from dataclasses import asdict, astuple, replace
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.optimize import minimize

import tiltyard
from tiltyard.envs.engine.restrictions import Restrictions
from tiltyard.evaluation.audit import examining
from tiltyard.evaluation.matches.error_model import FITTED, ErrorModel

HERE = Path(__file__).parent
PARTIES = {path.stem: path for path in sorted(HERE.glob("parties/*.toml"))}
LANES = {path.stem: path for path in sorted(HERE.glob("lanes/*.toml"))}
OTHERS = {
    "day": "classic-d20/day",
    "blind": "deeper-bones/blind",
    "rules-day": "test-your-luck/day",
    "rules-secrets": "dwindling-pools",
    "rules-party": "shield-wall/ogre",
    "rules-list": "spellbook",
    "map-zones": "skirmish/zones",
    "map-grid": "skirmish/grid",
    "at-a-cost": HERE / "lopsided.toml",
}
CASES = PARTIES | OTHERS | LANES
FITTED_ON = {"knight-and-thief", "fighter-and-archer", "road-robbers", "troll-bridge"}
FITTED_ON |= {"alley-brawl", "ambush", "goblin-raid", "guards-and-ogre", "map-grid"}
FITTED_ON |= {"courtyard", "footbridge", "day", "blind", "three-a", "five-a", "map-zones"}
FITTED_ON |= {"mill-yard", "crossroads", "vault-run", "pillared-hall"}
MINOR = {"interchangeable", "rarely-matters"}
BUNDLED = [x.name for x in tiltyard.list_scenarios().scenarios if x.name.endswith("/party")]


def truth_of(name):
    if name not in LANES:
        return tiltyard.audit(CASES[name], method="exact", quick=True).to_dict()
    # An option moves its own duel's odds, and the fight's by the chance that this duel decides it.
    whole = tiltyard.load_scenario(LANES[name]).to_dict()
    pairs = zip(whole["heroes"], whole["foes"], strict=True)
    duels = [whole | {"rules": {"needed": 1}, "heroes": [a], "foes": [b]} for a, b in pairs]
    odds, needed, rows = (
        [tiltyard.solve(x).score / 100 for x in duels],
        whole["rules"]["needed"],
        [],
    )
    for lane, duel in enumerate(duels):
        decides = wins_in(odds[:lane] + odds[lane + 1 :])[needed - 1]
        limits = tiltyard.Thresholds(negligible=0.1 / decides, small=1 / decides, lopsided=0)
        for row in tiltyard.audit(duel, quick=True, thresholds=limits).to_dict()["options"]:
            scaled = {figure: decides * row[figure] for figure in ("worth", "always_cost")}
            rows.append(row | scaled | {"entry": lane})
    return {"score": 100 * sum(wins_in(odds)[needed:]), "options": rows, "outcomes": []}


def wins_in(odds):
    chances = np.ones(1)
    for each in odds:
        chances = np.convolve(chances, [1 - each, each])
    return chances.tolist()


def measure(name):
    """With an empty cache of planners. The kernels should be compiled already."""
    heard, analyses, examine = [], [], examining.Search

    def search(analysis, *rest):
        analyses.append(analysis)
        return examine(analysis, *rest)

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("tiltyard.training.planner_cache.planners_folder", return_value=Path(folder)),
        mock.patch.object(examining, "Search", search),
    ):
        began = time.perf_counter(), time.process_time()
        audit = tiltyard.audit(
            CASES.get(name, name),
            method="agents",
            quick=True,
            on_settling=lambda now: heard.append(now.to_dict()["options"]),
        )
    times = {"seconds": time.perf_counter() - began[0], "cpu": time.process_time() - began[1]}
    found = {"name": name, "planned": audit.to_dict(), "told": heard[1:], **times}
    return found, evidence_in(analyses[0])


def evidence_in(analysis):
    """By row and figure, and the free fight's under None."""
    game = analysis.game
    found = {None: analysis.evidence[Restrictions.on(game, ())]}
    for kind, option in ((kind, option) for kind in game.scenario.kinds for option in game.options):
        key = (
            ("heroes", "foes")[kind.side],
            kind.encounter,
            kind.entry,
            option.decision,
            option.name,
        )
        for figure, manner in (("worth", "ban"), ("always_cost", "always")):
            bound = Restrictions.on(game, kind.fighters, **{manner: option.bit})
            found[key, figure] = analysis.evidence.get(bound)
    return found


def key_of(row):
    return row["side"], row["encounter"], row["entry"], row["decision"], row["option"]


def pairs(found):
    """Each exact row with the planner's, at a cost too. A row that it lacks is an error."""
    for each in found:
        fights = [(each["truth"], each["planned"])]
        costly = each["truth"].get("at_a_cost"), each["planned"]["at_a_cost"]
        fights += [costly] * (all(costly) and costly[0]["costs"] == costly[1]["costs"])
        for exact, planned in fights:
            rows = {key_of(row): row for row in planned["options"]}
            yield from ((row, rows[key_of(row)]) for row in exact["options"])


def share(flags):
    return f"{sum(flags)} of {len(flags)}"


def holds(truth, interval):
    return interval[0] - 1e-6 <= truth <= interval[1] + 1e-6


def accuracy(found):
    rows, figures = list(pairs(found)), {}
    for figure, interval in (("worth", "interval"), ("always_cost", "always_interval")):
        priced = [
            (exact[figure], planned[interval]) for exact, planned in rows if planned[interval]
        ]
        width = statistics.median(high - low for _, (low, high) in priced)
        held = share([holds(*each) for each in priced])
        figures[f"Intervals that hold `{figure}`"] = f"{held}; median width {width:.2f}"

    def is_clear(exact):
        deciding = [exact["worth"], exact["always_cost"] if exact["worth"] >= 1 else None]
        return all(abs(each - 1) >= 0.5 for each in deciding if each is not None)

    def is_buried(planned):
        return planned["verdict"] in ("dead", "interchangeable")

    outs = [
        holds(exact["out"], planned["out_interval"])
        for each in found
        for exact, planned in zip(
            each["truth"]["outcomes"], each["planned"]["outcomes"], strict=False
        )
    ]
    return figures | {
        "Intervals that hold the score": share(
            [holds(each["truth"]["score"], each["planned"]["interval"]) for each in found]
        ),
        "Intervals that hold a fighter's chance of being put out": share(outs) if outs else "",
        "Worths within 1 point or 15%": share(
            [abs(a["worth"] - b["worth"]) <= max(1, 0.15 * a["worth"]) for a, b in rows]
        ),
        "Gists right, where 0.5 or more from the threshold": share(
            [a["gist"] == b["gist"] for a, b in rows if is_clear(a)]
        ),
        "The same, with `interchangeable` taken for `rarely-matters`": share(
            [
                a["gist"] == b["gist"] or {a["gist"], b["gist"]} == MINOR
                for a, b in rows
                if is_clear(a)
            ]
        ),
        "Gists that are `unsure`": share([b["gist"] == "unsure" for _, b in rows]),
        "Worth under 0.02, and called dead or interchangeable": share(
            [is_buried(b) for a, b in rows if a["worth"] < 0.02]
        ),
        "Worth over 0.3, and called so": share([is_buried(b) for a, b in rows if a["worth"] > 0.3]),
        "Gists shown as settled that later changed": share(
            [x for each in found for x in changes(each)]
        ),
    }


def changes(found):
    for place, last in enumerate(found["planned"]["options"]):
        told = [rows[place]["gist"] for rows in found["told"] if rows[place]["gist"] != "unsure"]
        if told:
            yield told[0] != last["gist"]


def tables(found):
    known = [each for each in found if each["truth"]]
    held_out = [each for each in known if each["name"] not in FITTED_ON]
    solvable = [each for each in held_out if each["name"] not in LANES]
    members = {
        "Held out, no map": [x for x in solvable if "map" not in x["truth"]["settings"]],
        "Held out, on a map": [x for x in solvable if "map" in x["truth"]["settings"]],
        "Held out, large": [each for each in held_out if each["name"] in LANES],
        "Fitted on": [each for each in known if each["name"] in FITTED_ON],
    }
    columns = {f"{title} ({len(own)})": accuracy(own) for title, own in members.items() if own}
    yield f"| | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}"
    for line in next(iter(columns.values()), ()):
        yield f"| {line} | {' | '.join(column[line] for column in columns.values())} |"
    yield (
        "\n| Fight | Ruleset | Score | Exact | `unsure` gists | CPU seconds |\n" + "|---" * 6 + "|"
    )
    for each in found:
        planned, (low, high) = each["planned"], each["planned"]["interval"]
        cells = (
            f"`{each['name']}`" + " (fitted on)" * (each["name"] in FITTED_ON),
            planned["ruleset"],
            f"{planned['score']:.2f} ± {(high - low) / 2:.2f}",
            f"{each['truth']['score']:.2f}" if each["truth"] else "",
            share([row["gist"] == "unsure" for row in planned["options"]]),
            f"{each['cpu']:.0f}",
        )
        yield f"| {' | '.join(cells)} |"


def refit(found, evidence):
    """By the interval score, which rewards a narrow interval and charges for each miss."""
    cases = [each for each in found if each["name"] in FITTED_ON]

    def loss(logs):
        model, total = ErrorModel(*np.exp(logs)), 0.0
        for case in cases:
            own, truth = evidence[case["name"]], case["truth"]
            figures = [(truth["score"], model.score(own[None].latest))] * 4
            for row, figure in ((x, y) for x in truth["options"] for y in ("worth", "always_cost")):
                if bound := own[key_of(row), figure]:
                    side, is_forced = row["side"] == "foes", figure != "worth"
                    price = model.price(side, own[None], bound, is_forced=is_forced)
                    figures.append((row[figure], price))
            for exact, (_, low, high) in figures:
                missed = max(0.0, low - exact, exact - high)
                scale = 0.1 + 0.1 * exact + 0.05 * own[None].latest.residual
                total += (high - low + 2 / 0.05 * missed) / scale
        return total + np.square(logs - np.log(astuple(FITTED))).sum()

    best = minimize(loss, np.log(astuple(FITTED)), method="Powell", options={"ftol": 1e-3})
    constants = (float(f"{math.exp(each):.2g}") for each in best.x)
    return replace(FITTED, **dict(zip(asdict(FITTED), constants, strict=True)))


def kept(path, work):
    if not path.exists():
        print(f"Working out {path.stem}", file=sys.stderr, flush=True)
        path.write_bytes(pickle.dumps(work()))
    return pickle.loads(path.read_bytes())


if __name__ == "__main__":
    words = [each for each in sys.argv[1:] if each != "--refit"]
    if not words:
        raise SystemExit(__doc__)
    home = Path(words[0])
    home.mkdir(parents=True, exist_ok=True)
    for name in words[1:] or ([] if "--refit" in sys.argv else [*CASES, *BUNDLED]):
        kept(home / f"{name.replace('/', '-')}.planned", lambda name=name: measure(name))
    results, evidence = [], {}
    for path in sorted(home.glob("*.planned")):
        result, own = pickle.loads(path.read_bytes())
        name = result["name"]
        evidence[name] = own
        truth = name in CASES and kept(path.with_suffix(".truth"), lambda x=name: truth_of(x))
        results.append(result | {"truth": truth})
    print(refit(results, evidence) if "--refit" in sys.argv else "\n".join(tables(results)))
