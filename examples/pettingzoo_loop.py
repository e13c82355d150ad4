"""Both sides of a party fight, played at random through PettingZoo."""

import tiltyard

env = tiltyard.make_aec_env("jrpg-basic/party", render_mode="ansi")
env.reset(seed=0)
for number, side in enumerate(env.agents):
    env.action_space(side).seed(number)

rewards = {}
for side in env.agent_iter():
    seen, reward, terminated, truncated, info = env.last()
    rewards[side] = reward
    env.step(
        None if terminated or truncated else env.action_space(side).sample(seen["action_mask"])
    )

print(env.render())
print(f"Score {50 + 50 * rewards['heroes']:.1f}")
