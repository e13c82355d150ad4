"""What has moved since the pinned version."""

from functools import partial

from ...evaluation.report.audit.wording import GISTS
from ..pins import Pin, PinnedRow, Since
from ..wording import CONTROLS
from ..workers import Run
from ..workspace import Workspace
from .auditing import in_words
from .parts import button, live_if, tag

_MOST_KEYS = 8
_TO = "\N{RIGHTWARDS ARROW}"


def since_the_pin(workspace: Workspace) -> None:
    def versions() -> tuple[Pin, Run] | None:
        run, document = workspace.findings.shown.get("audit"), workspace.document
        return (document.work.pin, run) if run and document and document.work.pin else None

    def watch() -> object:
        if found := versions():
            pin, run = found
            return pin, run.result, run.state, workspace.is_at(pin)
        return None

    def pinned() -> tuple[Pin, bool] | None:
        found = versions()
        return found and (found[0], workspace.is_at(found[0]))

    def draw(pin: Pin, is_at_it: bool) -> None:
        """The buttons outlast each new result, since a click on one that is replaced is lost."""
        with tag("div", "since"):
            with tag("div", "heading"):
                tag("h3", "", "Since the pin")
                if not is_at_it:
                    button("Go back to it", partial(workspace.go_back_to, pin), kind="quiet")
                button("Unpin", partial(workspace.pin, None), kind="quiet")
            live_if(versions, lambda found: _changes(workspace, *found), watch)

    live_if(pinned, lambda found: draw(*found))


def _changes(workspace: Workspace, pin: Pin, run: Run) -> None:
    now = Pin.of(run.result)
    since = Since(pin, now)
    keys, rows = list(since.keys()), list(since.verdicts())
    # A lopsided fight's verdicts are those at a cost, which come last.
    is_early = run.state != "done" and run.result.is_lopsided and not run.result.at_a_cost
    with tag("ul"):
        if workspace.is_at(pin) and keys and workspace.findings.is_fresh(run):
            tag("li", "quiet", "A sheet or a rules file that it uses has changed.")
        for name, old in pin.options.items():
            if (new := workspace.findings.options.get(name, old)) != old:
                tag(
                    "li",
                    "",
                    f"{CONTROLS[name]}: {in_words(name, old)} {_TO} {in_words(name, new)}",
                )
        for names, verb in ((since.gone, "Removed"), (since.come, "Added")):
            if names:
                tag("li", "", f"{verb}: {', '.join(names)}")
        for key, old, new in keys[:_MOST_KEYS]:
            with tag("li"):
                if key == "rules_text":
                    tag("span", "", "The rules changed")
                else:
                    tag("code", "", key)
                    tag("span", "", _from_to(old, new))
        if len(keys) > _MOST_KEYS:
            tag("li", "quiet", f"And {len(keys) - _MOST_KEYS} more keys.")
        if is_early or run.result.stage == "first-look":
            tag("li", "quiet", f"Its verdicts{' at a cost' * is_early} are not in yet.")
            return
        for label, before, after in rows:
            with tag("li", "", f"{label}: {_said(before, after, pin)} {_TO} "):
                tag("strong", "", _said(after, before, now))
        if not rows:
            tag("li", "quiet", "No verdict has changed.")


def _said(row: PinnedRow | None, other: PinnedRow | None, version: Pin) -> str:
    if row is None:
        return "no choice"
    word = GISTS[row.gist] if other and other.verdict == row.verdict else row.verdict
    return word + " at a cost" * version.is_at_a_cost


def _from_to(old: str | None, new: str | None) -> str:
    if "\n" in f"{old}{new}":
        return " changed"
    return f" {old or 'not set'} {_TO} {new or 'not set'}"
