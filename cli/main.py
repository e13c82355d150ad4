"""The `tiltyard` program."""

import gc
from typing import Annotated

import typer

import tiltyard

from . import agents, auditing, authoring, benchmark, forecast, roster, studio, summaries, workbench
from .first_run import share_the_compiling
from .flags import Json, Plugins
from .terminal import run, survive_any_encoding

app = typer.Typer(
    help="Find out whether the choices in your combat rules matter.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        print(f"tiltyard {tiltyard.__version__}")
        raise typer.Exit


@app.callback()
def _own_flags(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version, and exit.")
    ] = False,
) -> None:
    share_the_compiling()


@app.command("list")
def list_scenarios(plugins: Plugins = None, as_json: Json = False) -> None:
    """Show the bundled scenarios."""
    run(lambda _: tiltyard.list_scenarios(), summaries.show_listing, as_json, plugins)


for _command in (
    studio.studio,
    *(
        auditing.audit,
        forecast.forecast,
        auditing.solve,
        agents.train,
        agents.evaluate,
        agents.export,
    ),
    benchmark.benchmark,
    *(workbench.compare, workbench.sweep, workbench.matchups, workbench.gauntlet),
    *(workbench.tune, workbench.play),
    *(authoring.new, authoring.schema, roster.roster, auditing.check),
):
    app.command()(_command)


def main() -> None:
    gc.set_threshold(10_000)  # or a tenth of the imports' time goes to looking for garbage
    survive_any_encoding()
    app(prog_name="tiltyard")
