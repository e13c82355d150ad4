"""Stable-Baselines3 DQN on one environment. Usage: python examples/dqn.py [STEPS]"""

import sys

import gymnasium
from stable_baselines3 import DQN

import tiltyard

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
env = gymnasium.make("tiltyard/DeeperBones-v0", opponent="sensible")
model = DQN("MlpPolicy", env, buffer_size=steps, target_update_interval=500, seed=0, device="cpu")
model.learn(steps)

match = tiltyard.evaluate("deeper-bones/exits", heroes=model, foes="sensible", fights=10_000)
print(f"Score {match.score:.1f}, where best play on both sides gives {match.exact.best_score:.1f}.")
