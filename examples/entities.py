"""One policy for any headcount and any monster. Usage: python examples/entities.py [STEPS]

It trains against one or two monsters of four kinds, and then meets three at once, and a new kind.
"""

import sys

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import nn

import tiltyard

WIDTH = 32


def symlog(numbers):
    """The observation's numbers are not scaled."""
    return numbers.sign() * numbers.abs().log1p()


class DeepSet(BaseFeaturesExtractor):
    """The same layers read every fighter. Gives a summary, and a score for each row."""

    def __init__(self, space):
        rows, columns = space["fighters"].shape
        columns += space["traits"].shape[1] if "traits" in space.spaces else 0
        super().__init__(space, WIDTH + rows)
        self.fighter = nn.Sequential(nn.Linear(columns, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.summary = nn.Sequential(
            nn.Linear(3 * WIDTH + space["fight"].shape[0], WIDTH), nn.ReLU()
        )
        self.query = nn.Linear(WIDTH, WIDTH)

    def forward(self, seen):
        fight, row = seen["mask"].nonzero(as_tuple=True)  # most rows are not in use
        fighters = torch.cat([seen[x][fight, row] for x in ("fighters", "traits") if x in seen], 1)
        read = self.fighter(symlog(fighters))
        own, choosing = fighters[:, :1], fighters[:, 1:2]
        groups = torch.cat([read * choosing, read * own / 2, read * (1 - own) / 2], 1)
        pooled = groups.new_zeros(len(seen["mask"]), 3 * WIDTH).index_add(0, fight, groups)
        summary = self.summary(torch.cat([pooled, symlog(seen["fight"])], 1))
        scores = (read * self.query(summary)[fight]).mean(1)
        return torch.cat(
            [summary, torch.zeros_like(seen["mask"]).index_put((fight, row), scores)], 1
        )


class Pointer(nn.Module):
    """The last actions are the targets, and target n is the fighter in row n."""

    def __init__(self, actions, rows):
        super().__init__()
        self.options = nn.Linear(WIDTH, actions - rows)

    def forward(self, features):
        return torch.cat([self.options(features[:, :WIDTH]), features[:, WIDTH:]], 1)


class EntityPolicy(MaskableMultiInputActorCriticPolicy):
    def __init__(self, *spaces_and_schedule):
        super().__init__(*spaces_and_schedule, net_arch=[], features_extractor_class=DeepSet)

    def _build(self, schedule):
        super()._build(schedule)
        self.action_net = Pointer(self.action_space.n, self.features_dim - WIDTH)
        self.optimizer = torch.optim.Adam(self.parameters(), schedule(1))


def train(fights, steps, seed=0):
    settings = {"n_steps": 4, "batch_size": 512, "n_epochs": 1, "gamma": 1, "gae_lambda": 0.5}
    model = MaskablePPO(
        EntityPolicy, fights, lambda left: 1e-2 * left, seed=seed, device="cpu", **settings
    )

    def explore_less(*_):
        model.ent_coef = 0.4 * max(0, 1 - model.num_timesteps / steps) ** 2
        return True

    return model.learn(steps, callback=explore_less)


if __name__ == "__main__":
    monsters = {
        "rat": {"hit_points": 4, "armour_class": 10, "weapon": {"damage": "d4"}},
        "ooze": {"hit_points": 20, "armour_class": 6, "weapon": {"damage": "d6"}},
        "sentry": {"hit_points": 8, "armour_class": 18, "weapon": {"damage": "d8"}},
        "brute": {"hit_points": 14, "armour_class": 9, "weapon": {"damage": "d12"}},
        "toad": {"hit_points": 17, "armour_class": 7, "weapon": {"damage": "2d4"}},
    }
    heroes = [{"count": 2, "hit_points": 14, "armour_class": 14, "attack_bonus": 3}]
    fight = {
        "ruleset": "classic-d20",
        "roster": monsters,
        "heroes": heroes,
        "foes": [{"is": "rat"}],
    }
    family = tiltyard.Family(fight, {"foes.0.is": [*monsters][:4], "foes.0.count": [1, 2]})
    fights = tiltyard.make_sb3_env(family, 512, observations="entities")
    model = train(fights, int(sys.argv[1]) if len(sys.argv) > 1 else 200_000)

    for monster, count in [("toad", 2), ("sentry", 3), ("toad", 3)]:
        new = tiltyard.load_scenario(fight, {"foes.0.is": monster, "foes.0.count": count})
        found = tiltyard.evaluate(
            new, heroes=[model, "sensible", "random"], foes="sensible", fights=2000, exact=False
        )
        ours, script, chance = (each.score for each in found.cross_table)
        print(
            f"Score {ours:.1f} on {count} x {monster} (sensible {script:.1f}, random {chance:.1f})."
        )
