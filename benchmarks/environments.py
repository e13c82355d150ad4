"""Prints what each kind of environment and observation costs, in CPU microseconds a step.

Usage: python benchmarks/environments.py [SCENARIO ...]
"""

import sys
import time

import gymnasium
import numpy as np

import tiltyard
from tiltyard.envs.language.backend import tiers

tiers.PATIENCE = 0  # as in a long run, in which a rules file comes to be optimised

ANY, KINDS = "tiltyard/Rules-v0", ("flat", "entities")
FIGHTS, STEPS, STEPS_ALONE, TURNS = 1024, 40, 1000, 5
SCENARIOS = ["drolleries", "drolleries/party", "classic-d20/party", "two-dice"]
SCENARIOS += ["fifth-edition/party", "skirmish/grid"]


def play(env, fights, pick):
    """As in a learner's loop, an observation lasts until the next has been made."""
    *last, info = env.reset(seed=0)
    for step in range(STEPS if fights > 1 else STEPS_ALONE):
        *last, info = env.step(pick(step, info["action_mask"]))
        if fights == 1 and (last[2] or last[3]):
            *last, info = env.reset()


def cost(env, fights):
    """The fights are played twice, so that picking the random legal actions is not timed."""
    random, actions = np.random.default_rng(0), []

    def pick(step, masks):
        actions.append((masks * (1 + random.random(masks.shape))).argmax(-1))
        return actions[step]

    play(env, fights, pick)
    began = time.process_time()
    play(env, fights, lambda step, _: actions[step])
    return 1e6 * (time.process_time() - began) / len(actions) / fights


print("| Scenario | `make_batch` | `make_vec` | Entities | Ratio | `make` | Entities | Ratio |")
print("|---" * 8 + "|")
for scenario in sys.argv[1:] or SCENARIOS:
    terms = [{"scenario": scenario, "observations": kind} for kind in KINDS]
    envs = [(tiltyard.make_batch(scenario, FIGHTS), FIGHTS)]
    envs += [(gymnasium.make_vec(ANY, FIGHTS, **each), FIGHTS) for each in terms]
    envs += [(gymnasium.make(ANY, **each), 1) for each in terms]
    both, *pairs = np.median([[cost(*each) for each in envs] for _ in range(TURNS)], axis=0)
    cells = [f"{a:.2f} | {b:.2f} | {b / a:.1f}" for a, b in np.reshape(pairs, (2, 2))]
    print(f"| `{scenario}` | {both:.2f} | {' | '.join(cells)} |")
