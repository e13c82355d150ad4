"""The commands and their flags."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import tiltyard

from ..agents.exact.limits import DEFAULT_MEMORY
from . import summaries
from .flags import Changes, Device, Json, Memory, Plugins, Scenario, Seed
from .terminal import run, show_early, survive_any_encoding

app = typer.Typer(
    help="Find out whether the choices in your combat rules matter.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

_RESTRICTION = "SIDE[.N]:[DECISION/]OPTION"
_AGENT = "optimal, random, one of the ruleset's scripts (such as sensible) or a `train` folder."


@app.command("list")
def list_scenarios(as_json: Json = False) -> None:
    """Show the bundled scenarios."""
    run(lambda _: tiltyard.list_scenarios(), summaries.show_listing, as_json)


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
    method: Annotated[
        str, Option(help="exact, agents, or auto for exact where it can be.")
    ] = "auto",
    fights: Annotated[int | None, Option(help="The most to sample for one figure.")] = None,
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
            out=_report_folder(scenario) if out is None else out,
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
    device: Device = "cpu",
    changes: Changes = None,
    plugins: Plugins = None,
    seed: Seed = 0,
    max_memory: Memory = DEFAULT_MEMORY,
    as_json: Json = False,
) -> None:
    """Teach an agent a fight by self-play."""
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
    heroes: Annotated[str, Option(metavar="AGENT", help=_AGENT)],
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


def _report_folder(scenario: str) -> Path:
    name = Path(scenario).stem if Path(scenario).suffix else scenario
    return Path("reports", re.sub(r"\W+", "-", name).strip("-")[-80:] or "scenario")


def main() -> None:
    survive_any_encoding()
    app(prog_name="tiltyard")
