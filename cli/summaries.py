"""Each command's result, in words."""

from typing import TYPE_CHECKING

from .terminal import Screen

if TYPE_CHECKING:
    from .. import Audit, Conformance, Evaluation, Listing, Solution, Training

_BOUNDS_MEET = 1e-7


def show_listing(listing: "Listing", screen: Screen) -> None:
    rows = [(each.name, each.env_id, each.description) for each in listing.scenarios]
    screen.table(("Scenario", "Gymnasium id", "About"), rows)


def show_solution(solution: "Solution", screen: Screen) -> None:
    if solution.upper - solution.lower < _BOUNDS_MEET:
        value = round(solution.value, 7) + 0.0
        screen.say(
            f"{solution.scenario}: with best play the heroes score {solution.score:.4f} "
            f"out of 100 (value {value:+.7f})."
        )
    else:
        screen.say(
            f"{solution.scenario}: the bounds did not meet. With best play the value is from "
            f"{solution.lower:+.7f} to {solution.upper:+.7f}, and the score {solution.score:.4f} "
            f"give or take {25 * (solution.upper - solution.lower):.2g}."
        )
    screen.say(f"Solved {solution.states:,} states in {solution.seconds:.2f} seconds.")
    _show_assumptions(solution.assumptions, screen)


def show_audit(audit: "Audit", screen: Screen) -> None:
    from ..evaluation.report import wording
    from ..evaluation.report.sections import sections

    screen.say(f"Do the choices matter in {audit.scenario}?", "bold")
    if audit.credit:
        screen.say(f"Rules: {audit.credit}.")
    screen.say(wording.headline(audit))
    for section in sections(audit):
        screen.say()
        screen.say(section.title, "bold")
        screen.bullets(wording.findings(section))
        screen.say()
        screen.table(*wording.table(section))
        if section.agent_options:
            screen.say()
            screen.say(" ".join(wording.agent_findings(section)))
    if audit.agent:
        screen.say()
        screen.say(wording.agent_summary(audit.agent))
    screen.say()
    screen.say(wording.LEGEND, "dim")
    _show_assumptions(audit.assumptions, screen)
    screen.say()
    screen.say(f"Report, with charts: {audit.report}", "bold")


def show_training(training: "Training", screen: Screen) -> None:
    screen.say(
        f"Trained on {training.scenario} for {training.steps:,} steps "
        f"({training.steps_per_second:,.0f} a second), and saved the agent in {training.out}."
    )
    if training.exploitability is None:
        screen.say(
            "The scenario is too large to grade the agent exactly. "
            "`tiltyard evaluate` measures it against other agents."
        )
    else:
        screen.say(
            f"Against an opponent who knows its every habit it gives up "
            f"{training.exploitability:.2f} points (its exploitability)."
        )


def show_evaluation(evaluation: "Evaluation", screen: Screen) -> None:
    low, high = evaluation.interval
    screen.say(
        f"{evaluation.scenario}: the heroes ({evaluation.heroes}) score {evaluation.score:.2f} "
        f"against the foes ({evaluation.foes}), with a 95% interval of {low:.2f} to {high:.2f}."
    )
    screen.say(
        f"They won {evaluation.wins:.1%} and lost {evaluation.losses:.1%} of "
        f"{evaluation.fights:,} fights, which lasted {evaluation.rounds:.1f} rounds on average."
    )
    if evaluation.unfinished:
        stopped = round(evaluation.unfinished * evaluation.fights)
        screen.say(f"{stopped:,} of them were stopped at the round cap, and count as draws.")
    _show_assumptions(evaluation.assumptions, screen)


def show_conformance(conformance: "Conformance", screen: Screen) -> None:
    verdict = "passes" if conformance.passed else "fails"
    screen.say(f"{conformance.scenario} {verdict} the conformance check.", "bold")
    screen.bullets(
        [
            f"{each.claim}: {each.outcome} ({each.detail.rstrip('.')})."
            for each in conformance.checks
        ]
    )


def _show_assumptions(assumptions: tuple[str, ...], screen: Screen) -> None:
    if assumptions:
        screen.say()
        screen.say("What this rests on", "bold")
        screen.bullets(assumptions)
