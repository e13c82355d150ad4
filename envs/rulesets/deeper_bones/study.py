"""What the report and the workbench need to know of `deeper-bones`."""

from ...study import Cue, Harm, Study

study = Study(
    harm=Harm("hit dice lost", health=("hit_dice",)),
    cues=(
        Cue("the bank on you", lambda seen: seen.own.banked),
        Cue("the bank on the foe", lambda seen: seen.foe.banked),
    ),
    bookkeeping=("bank", "banked"),
    tunable=("rules.reckless_bonus=2..6", "rules.reckless_penalty=2..6", "rules.guard_bonus=2..8"),
)
