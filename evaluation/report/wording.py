"""An audit in plain sentences and table cells. The terminal and the report both use these."""

from collections.abc import Iterator, Sequence

from ..findings import AgentFindings, Audit, ExitsRow, OptionRow
from ..results import Interval
from .sections import Section

# In the order in which a designer wants to hear of them
_SENTENCES = {
    "dominant": "{name} is dominant: taking it whenever possible costs only {always}.",
    "dead": "{name} is dead: going without it costs only {worth}.",
    "interchangeable": "{name} is interchangeable: a twin does as well, so a ban costs {worth}.",
    "near-dominant": "{name} is near-dominant: taking it whenever possible costs just {always}.",
    "low-stakes": "{name} is low-stakes: it and a rival are both cheap habits ({always}).",
    "marginal": "{name} is marginal: going without it costs just {worth}.",
    "situational": "{name} is situational: it is worth {worth}{but}.",
    "unsure": "{name} is {possible}: the bounds on its figures did not meet.",
    "lopsided": "{name} is worth {worth}, but the fight is too lopsided for a verdict.",
}

LEGEND = (
    "A point is 1 of score, or about one win in a hundred fights. Worth: the points that a side "
    "loses if it may not pick the option. Always: the points that it loses if it must. Picked: how "
    "often best play takes it when it can. Verdicts hold for this scenario, against a foe who "
    "plays perfectly."
)


def headline(audit: Audit) -> str:
    low, high = audit.interval
    score = f"{audit.score:.2f}" if high - low < 0.005 else f"from {low:.2f} to {high:.2f}"
    sentence = (
        f"With best play on both sides the heroes score {score} out of 100 "
        f"(solved exactly, over {audit.states:,} states)."
    )
    return sentence if audit.options else f"{sentence} Nobody ever has a real choice to make."


def findings(section: Section) -> list[str]:
    order = list(_SENTENCES)
    rows = sorted(section.options, key=lambda row: (order.index(row.verdict), -row.worth))
    lines = [_sentence(row) for row in rows]
    for exits in section.exits:
        if len(exits.options) > 1:
            names = _listed(exits.options, "and").capitalize()
            lines.append(f"{names} together are worth {exits.worth:.2f} points.")
    if not any(row.verdict in ("lopsided", "unsure") for row in rows):
        verdicts = {row.verdict for row in rows}
        if absent := [verdict for verdict in ("dominant", "dead") if verdict not in verdicts]:
            lines.insert(0, f"No option is {_listed(absent, 'or')}.")
    return lines


def _sentence(row: OptionRow) -> str:
    name = row.option.capitalize()
    if row.stake is not None:
        name += f", at our stand-in stake of {row.stake:g},"
    always = "" if row.always_cost is None else f"{row.always_cost:.2f}"
    sentence = _SENTENCES[row.verdict].format(
        name=name,
        worth=f"{row.worth:.2f} points",
        always=f"{always} points",
        but=always and f", and always taking it costs {always}",
        possible=_listed(row.possible_verdicts, "or"),
    )
    if row.picked is None:
        sentence += " Best play never comes to this choice."
    return sentence + (f" It is outclassed by {row.outclassed_by}." if row.outclassed_by else "")


def agent_summary(agent: AgentFindings) -> str:
    return (
        f"An agent taught itself this fight in {agent.seconds:.0f} seconds ({agent.steps:,} "
        "decisions), without seeing the exact answers. Against an opponent who knows its every "
        f"habit it gives up {agent.exploitability:.2f} points. Each of its figures comes from "
        f"{agent.fights:,} fights against itself. The margins are 95% intervals for the dice, "
        "widened to allow for its mistakes. Where the two differ, trust the exact figure."
    )


def agent_findings(section: Section) -> Iterator[str]:
    pairs = list(zip(section.options, section.agent_options, strict=True))
    agreed = sum(exact.verdict == learnt.verdict for exact, learnt in pairs)
    side = section.options[0].side
    yield f"As the {side}, the agent reached the exact verdict on {agreed} of {len(pairs)} options."
    for exact, learnt in pairs:
        if exact.verdict != learnt.verdict:
            possible = _listed(learnt.possible_verdicts, "or")
            how = "cannot tell whether" if learnt.verdict == "unsure" else "wrongly finds that"
            yield f"It {how} {exact.option} is {possible}; exactly, it is {exact.verdict}."


def table(section: Section) -> tuple[list[str], list[list[str]]]:
    """The headings, and the cells of each row."""
    headings = ["Option", "Verdict", "Worth", "Always", "Picked"]
    rows = [
        [
            f"{row.decision}/{row.option}",
            row.verdict,
            f"{row.worth:.2f}",
            "-" if row.always_cost is None else f"{row.always_cost:.2f}",
            "-" if row.picked is None else f"{row.picked:.0%}",
        ]
        for row in section.options
    ]
    rows += [["all exits", "", f"{row.worth:.2f}", "-", "-"] for row in _several(section.exits)]
    if section.agent_options:
        headings += ["Agent's worth", "Agent says"]
        learnt = [(row.worth, row.interval, row.verdict) for row in section.agent_options]
        learnt += [(row.worth, row.interval, "") for row in _several(section.agent_exits)]
        for cells, (worth, interval, verdict) in zip(rows, learnt, strict=True):
            cells += [_give_or_take(worth, interval), verdict]
    return headings, rows


def _several(exits: Sequence[ExitsRow]) -> list[ExitsRow]:
    return [row for row in exits if len(row.options) > 1]


def _give_or_take(figure: float, interval: Interval) -> str:
    margin = max(figure - interval[0], interval[1] - figure)
    return f"{round(figure, 2) + 0.0:.2f} \N{PLUS-MINUS SIGN}{margin:.2f}"


def _listed(words: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
