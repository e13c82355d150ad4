"""MaskablePPO's parts without the bookkeeping that, on a network this small, is half the work."""

from typing import Any

import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

_Three = tuple[torch.Tensor, torch.Tensor, torch.Tensor]

_ILLEGAL = -50.0  # a logit that is never drawn, yet not so low as to make exp() slow


class LeanPolicy(MaskableActorCriticPolicy):
    """The stock policy's weights and chances. The stock one normalises its logits three times."""

    # Entropy's pull on an action fades with that action's chance, so a rarely right one is lost
    # for good. This much of the legal actions' log-chances, whose pull does not fade, is added.
    barrier = 0.0

    def forward(
        self, obs: torch.Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> _Three:
        values, log_chances = self._judge(obs, action_masks)
        if deterministic:
            actions = log_chances.argmax(0)
        else:
            totals = log_chances.exp().cumsum(0)
            actions = (totals < (1 - torch.rand(len(obs))) * totals[-1]).sum(0)
        return actions, values, log_chances.gather(0, actions[None])[0]

    def evaluate_actions(
        self, obs: torch.Tensor, actions: torch.Tensor, action_masks: Any = None
    ) -> _Three:
        values, log_chances = self._judge(obs, action_masks)
        entropy = -(log_chances.exp() * log_chances).sum(0)
        entropy = entropy + self.barrier * (log_chances * torch.as_tensor(action_masks).T).sum(0)
        return values, log_chances.gather(0, actions[None])[0], entropy

    def _judge(self, obs: torch.Tensor, masks: Any) -> tuple[torch.Tensor, torch.Tensor]:
        """Values, and log-chances as (actions, batch): torch is slow along a short last axis."""
        actor, critic = self.mlp_extractor(obs)
        head: Any = self.action_net
        logits = torch.addmm(head.bias[:, None], head.weight, actor.T)
        legal = torch.as_tensor(masks).T.contiguous().bool()
        best = logits.detach().masked_fill(~legal, -torch.inf).amax(0)
        logits = (logits - best).clamp(min=_ILLEGAL / 2).masked_fill(~legal, _ILLEGAL)
        return self.value_net(critic), logits.log_softmax(0)


class LeanPPO(MaskablePPO):
    def _update_info_buffer(self, infos: Any, dones: Any = None) -> None:
        """Nobody reads the episode statistics."""
