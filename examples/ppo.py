"""Plain Stable-Baselines3 PPO on one environment. Usage: python examples/ppo.py [STEPS]

PPO knows nothing of action masks. The environment replaces an illegal action with a legal one.
"""

import sys

import gymnasium
from stable_baselines3 import PPO

import tiltyard

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
env = gymnasium.make("tiltyard/Drolleries-v0", opponent="sensible")
model = PPO("MlpPolicy", env, n_steps=512, gamma=0.995, seed=0, device="cpu").learn(steps)

match = tiltyard.evaluate("drolleries/exits", heroes=model, foes="sensible", fights=10_000)
print(f"Score {match.score:.1f}, with {match.illegal_actions:.0%} of its picks illegal.")
