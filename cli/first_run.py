"""The kernels that a second core compiles on a first run."""

from ..envs.engine.jit import ahead

_EXACT, _ENGINE = "tiltyard.agents.exact", "tiltyard.envs.engine"

# The run itself starts with the rules, which take as long as the first few of these. It then goes
# on to explore, so up to an audit's first verdict the rest go backwards, to meet it half way.
KERNELS = {
    f"{_ENGINE}.enumeration.successors:_expand": "",
    f"{_EXACT}.value_iteration:_solve_parts": "bounds before safe",
    f"{_EXACT}.ties:_hasten": "",
    f"{_EXACT}.policy:_pick": "bounds",
    f"{_EXACT}.policy:_flow": "",
    f"{_EXACT}.graph:_spread": "",
    f"{_EXACT}.weights:_read_shapes": "",
    f"{_EXACT}.components:_copy_edges": "",
    f"{_EXACT}.components:_renumber": "",
    f"{_EXACT}.components:_number": "",
    f"{_EXACT}.components:_order_by_round": "stacks",
    f"{_EXACT}.components:_find_parts": "found stacks",
    f"{_EXACT}.components:_count_edges": "",
    f"{_ENGINE}.enumeration.state_index:unpack_all": "rows",
    f"{_ENGINE}.fights:_to_pause": "rows masks",
    f"{_ENGINE}.enumeration.state_index:find_all": "rows",
    f"{_ENGINE}.sampling.sampler:step_fights": "fights openings observations masks flags",
    f"{_EXACT}.weights:_ask": "",
    "tiltyard.evaluation.matches.luck_adjusted:_play": "totals",
    f"{_ENGINE}.enumeration.size_estimate:_wander": "rows",
}


def share_the_compiling() -> None:
    ahead.expect(KERNELS)
