"""The commands and their flags."""

from typing import Annotated

import typer
from typer import Option

import tiltyard

from ..agents.exact.limits import DEFAULT_MEMORY
from ..envs.errors import InputError
from ..evaluation.results import Progress
from . import authoring, summaries, workbench
from .flags import (
    AGENT,
    Changes,
    Device,
    Fights,
    Json,
    Memory,
    Method,
    Plugins,
    Ray,
    Scenario,
    Seed,
    Workers,
    report_folder,
)
from .terminal import run, show_early, survive_any_encoding

app = typer.Typer(
    help="Find out whether the choices in your combat rules matter.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_RESTRICTION = "SIDE[.N]:[DECISION/]OPTION"


@app.command("list")
def list_scenarios(plugins: Plugins = None, as_json: Json = False) -> None:
    """Show the bundled scenarios."""
    run(lambda _: tiltyard.list_scenarios(), summaries.show_listing, as_json, plugins)


@app.command()
def audit(
    scenario: Scenario,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Where report.html goes. [default: reports/NAME]")
    ] = None,
    quick: Annotated[bool, Option("--quick", help="Stop at the verdicts, luck and pace.")] = False,
    train: Annotated[
        float | None,
        Option(
            metavar="SECONDS", help="Ask an agent trained for this long. [default: 120 if needed]"
        ),
    ] = None,
    train_steps: Annotated[
        int | None, Option(help="Or for this many decisions, repeatably.")
    ] = None,
    agent: Annotated[str | None, Option(metavar="DIR", help="Or ask this trained agent.")] = None,
    method: Method = "auto",
    fights: Fights = None,
    device: Device = "cpu",
    negligible: Annotated[float, Option(help="Points under which is dead, or dominant.")] = 0.1,
    small: Annotated[float, Option(help="Points under which is marginal, or near-dominant.")] = 1.0,
    lopsided: Annotated[float, Option(help="A score this near 0 or 100 gets no verdicts.")] = 5.0,
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Say which options are dominant, dead or situational, and write a report."""
    run(
        lambda progress: tiltyard.audit(
            scenario,
            out=report_folder(out, scenario),
            quick=quick,
            on_verdicts=None if as_json else show_early(summaries.show_verdicts),
            train=train,
            train_steps=train_steps,
            agent=agent,
            method=method,
            fights=fights,
            device=device,
            thresholds=tiltyard.Thresholds(negligible=negligible, small=small, lopsided=lopsided),
            seed=seed,
            overrides=changes or (),
            max_memory=max_memory,
            progress=progress,
        ),
        summaries.show_rest_of_audit,
        as_json,
        plugins,
    )


@app.command()
def solve(
    scenario: Scenario,
    ban: Annotated[
        list[str] | None, Option(metavar=_RESTRICTION, help="Forbid an option. Repeatable.")
    ] = None,
    always: Annotated[
        list[str] | None, Option(metavar=_RESTRICTION, help="Force an option. Repeatable.")
    ] = None,
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Work out the exact value of a fight under best play."""
    run(
        lambda _: tiltyard.solve(
            scenario,
            ban=ban or (),
            always=always or (),
            overrides=changes or (),
            max_memory=max_memory,
        ),
        summaries.show_solution,
        as_json,
        plugins,
    )


@app.command()
def train(
    scenario: Scenario,
    out: Annotated[str, Option(metavar="DIR", help="The folder to save the agent in.")],
    seconds: Annotated[float | None, Option(help="Train for this long.")] = None,
    steps: Annotated[int | None, Option(help="Or for this many decisions, repeatably.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the agent in DIR.")] = False,
    against: Annotated[
        str | None, Option(metavar="AGENT", help="Learn to exploit this agent, not by self-play.")
    ] = None,
    save_every: Annotated[float, Option(metavar="SECONDS", help="Between checkpoints.")] = 5.0,
    seeds: Annotated[int | None, Option(help="Train so many agents, in DIR/seed-N.")] = None,
    workers: Workers = None,
    ray: Ray = None,
    device: Device = "cpu",
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Teach an agent a fight by self-play."""

    def several(progress: Progress) -> "tiltyard.Trainings":
        if seeds is None or against:
            raise InputError("--workers and --ray go with --seeds, and --against does not.")
        return tiltyard.train_seeds(
            scenario,
            out=out,
            seeds=seeds,
            seconds=seconds,
            steps=steps,
            device=device,
            workers=workers,
            ray=ray,
            seed=seed,
            overrides=changes or (),
            max_memory=max_memory,
            progress=progress,
        )

    if (seeds, workers, ray) != (None, None, None):
        run(several, summaries.show_trainings, as_json, plugins)
        return
    run(
        lambda progress: tiltyard.train(
            scenario,
            out=out,
            seconds=seconds,
            steps=steps,
            resume=resume,
            against=against,
            save_every=save_every,
            device=device,
            seed=seed,
            overrides=changes or (),
            max_memory=max_memory,
            progress=progress,
        ),
        summaries.show_training,
        as_json,
        plugins,
    )


@app.command()
def evaluate(
    scenario: Scenario,
    heroes: Annotated[str, Option(metavar="AGENT", help=AGENT)],
    foes: Annotated[str, Option(metavar="AGENT", help="The same, for the foes.")],
    fights: Annotated[int, Option(help="How many to play.")] = 100_000,
    exact: Annotated[bool, Option(help="Also solve the match, where it can be.")] = True,
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Play two agents against each other, and show where each departs from best play."""
    run(
        lambda progress: tiltyard.evaluate(
            scenario,
            heroes=heroes,
            foes=foes,
            fights=fights,
            exact=exact,
            seed=seed,
            overrides=changes or (),
            max_memory=max_memory,
            progress=progress,
        ),
        summaries.show_evaluation,
        as_json,
        plugins,
    )


@app.command()
def check(
    scenario: Scenario,
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Check that a ruleset behaves as the solver and the environments need. Exits 1 if not."""
    conformance = run(
        lambda progress: tiltyard.check(
            scenario, seed=seed, overrides=changes or (), max_memory=max_memory, progress=progress
        ),
        summaries.show_conformance,
        as_json,
        plugins,
    )
    if not conformance.passed:
        raise typer.Exit(1)


for _command in (
    *(workbench.compare, workbench.sweep, workbench.matchups, workbench.tune, workbench.play),
    *(authoring.new, authoring.schema),
):
    app.command()(_command)


def main() -> None:
    survive_any_encoding()
    app(prog_name="tiltyard")
