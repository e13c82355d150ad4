"""How long a map's gists take with nothing learnt, and how its planner does against `sensible`.

python benchmarks/maps.py [SCENARIO]

The kernels should be compiled already, as by a run that is stopped after its first look.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

import tiltyard
from tiltyard.envs.engine.game import Game
from tiltyard.evaluation.matches.lineup import Lineup
from tiltyard.evaluation.matches.rollouts import Arena
from tiltyard.evaluation.results.estimates import mean_of

FIGHTS = 1000


def time_gists(name: str) -> None:
    began, tasks = (time.perf_counter(), time.process_time()), set[str]()

    def note(what: str) -> None:
        seconds, cpu = time.perf_counter() - began[0], time.process_time() - began[1]
        print(f"{what}: {seconds:.0f} s, {cpu:.0f} CPU s", flush=True)

    def progress(task: str, _: float | None) -> None:
        if task.startswith("Following the course") and task not in tasks:
            note("The gists")
        tasks.add(task)

    audit = tiltyard.audit(name, method="agents", quick=True, progress=progress)
    note("The whole quick audit")
    unsure = sum(row.gist == "unsure" for row in audit.options)
    print(f"Score {audit.score:.1f}; {unsure} of {len(audit.options)} gists are unsure")


def play_the_script(name: str) -> None:
    """With plain dice, so that nothing rests on the planner's own values."""
    lineup = Lineup(Game(tiltyard.load_scenario(name)))
    agents = {"planner": lineup.learnt.planner.agent(), "sensible": lineup.agent("sensible")}
    for heroes, foes in ("sensible", "sensible"), ("planner", "sensible"), ("sensible", "planner"):
        results = Arena(lineup.game, agents[heroes], agents[foes]).play(np.arange(FIGHTS)).results
        score = mean_of(50 + 50 * results, 0, 100)
        print(f"{heroes} against {foes}: the heroes score {score.middle:.1f} ± {score.margin:.1f}")


def main(name: str = "skirmish/party") -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("tiltyard.training.planner_cache.planners_folder", return_value=Path(folder)),
    ):
        time_gists(name)
        play_the_script(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
