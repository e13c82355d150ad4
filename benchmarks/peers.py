"""The peers' trials, for run.py."""

import random
from pathlib import Path

from timing import BATCH, Figures, batch_rate, rate, serve, single_rate, timed


def storm_pig() -> Figures:
    """At Storm's default precision, since stormpy has no setting for its game solver's."""
    import payntbind
    import stormpy

    def solve() -> float:
        program = stormpy.parse_prism_program(str(Path(__file__).with_name("pig.prism")))
        goal = stormpy.parse_property("<<first>> Pmax=? [F turn=2]", program)
        model = stormpy.build_model(program, [goal])
        result = payntbind.synthesis.model_check_smg(
            model,
            goal.get_raw_formula(),
            only_initial_states=True,
            set_produce_schedulers=False,
            env=stormpy.Environment(),
        )
        return 2 * result.get_value(model.initial_states[0]) - 1

    value, seconds = timed(solve)
    return {"value": value, "seconds": seconds}


def open_spiel_pig(goal: int) -> Figures:
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    game = pyspiel.load_game("pig", {"winscore": goal})
    values, seconds = timed(lambda: value_iteration(game, -1, 1e-9, cyclic_game=True))
    return {"value": values[str(game.new_initial_state())], "seconds": seconds}


def open_spiel_steps() -> Figures:
    """It has no batches. Both players' decisions count, and the throws between them are timed."""
    import pyspiel

    game, luck = pyspiel.load_game("pig"), random.Random(0).random

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(int(6 * luck()))
            else:
                state.observation_tensor()
                mask, action = state.legal_actions_mask(), int(luck() < 0.5)
                state.apply_action(action if mask[action] else 1 - action)
                decisions += 1
        return decisions

    return {"rate": rate(lambda: timed(play))}


def pgx_steps() -> Figures:
    """A step makes the observations and masks, and starts ended games anew."""
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("tic_tac_toe")
    keys = jax.random.split(jax.random.PRNGKey(0), BATCH)
    state = jax.jit(jax.vmap(env.init))(keys)
    jitted = jax.jit(jax.vmap(auto_reset(env.step, env.init)))

    def on_device(actions: object) -> object:
        return jax.block_until_ready(jax.numpy.asarray(actions, "int32"))

    def step(actions: object) -> object:
        nonlocal state
        state = jax.block_until_ready(jitted(state, actions, keys))
        return state.legal_action_mask

    return {"rate": batch_rate(state.legal_action_mask, step, on_device)}


def blackjack() -> Figures:
    return single_rate("Blackjack-v1")


def default_ppo() -> Figures:
    import gymnasium
    import torch
    from sb3_contrib import MaskablePPO

    torch.set_num_threads(1)
    model = MaskablePPO("MlpPolicy", gymnasium.make("tiltyard:tiltyard/Drolleries-v0"), seed=0)
    model.learn(model.n_steps)  # to warm up
    _, seconds = timed(lambda: model.learn(3 * model.n_steps))
    return {"rate": model.num_timesteps / seconds}


if __name__ == "__main__":
    serve(globals())
