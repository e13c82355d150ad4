"""What the report and the workbench need to know of `deeper-bones`."""

from ...study import Cue, Harm, Study

study = Study(
    harm=Harm("hit dice lost", health=("hit_dice",)),
    cues=(
        Cue("the bank on you", lambda seen: seen.own.banked),
        Cue("the bank on the foe", lambda seen: seen.foe.banked),
    ),
    bookkeeping=("bank", "banked"),
    tunable=(
        "rules.manoeuvres.reckless.to_hit=2..6",
        "rules.manoeuvres.reckless.defence=-6..-2",
        "rules.guard_bonus=2..8",
    ),
)
