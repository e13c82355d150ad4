"""What the report and the workbench need to know of `jorunequest`."""

from ...study import Harm, Study

study = Study(
    harm=Harm("hit points lost", health=("hit_points",)),
    tunable=("fighters.dodge=30,40,50,60,70", "fighters.parry=40,50,60,70"),
)
