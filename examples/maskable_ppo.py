"""MaskablePPO, and where it goes wrong. Usage: python examples/maskable_ppo.py [STEPS]

For speed, give it `tiltyard.make_sb3_env(...)` in place of one environment.
"""

import sys

import gymnasium
from sb3_contrib import MaskablePPO

import tiltyard

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
env = gymnasium.make("tiltyard/Jorune-v0", opponent="sensible")
model = MaskablePPO("MlpPolicy", env, n_steps=512, gamma=0.995, seed=0, device="cpu").learn(steps)

match = tiltyard.evaluate("jorune/exits", heroes=model, foes="sensible", fights=10_000)
print(f"Score {match.score:.1f}. Its dearest departures from best play:")
for each in match.exact.policies[0].departures[:3]:
    print(f"  {each.picked} in place of {each.best}: {each.cost:.2f} points")
