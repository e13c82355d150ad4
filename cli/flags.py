"""The arguments and flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

Scenario = Annotated[
    str, Argument(metavar="SCENARIO", help="A TOML file, or a name from `tiltyard list`.")
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one key, as in foes.0.count=2. Repeatable."),
]
Seed = Annotated[int, Option(min=0, help="Seeds whatever is sampled or trained.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Memory = Annotated[str, Option(metavar="SIZE", help="The most that the solver may use.")]
Device = Annotated[str, Option(help="Where torch trains, such as cpu or cuda.")]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", metavar="FILE.py", help="Run this file, to add its ruleset. Repeatable."),
]
