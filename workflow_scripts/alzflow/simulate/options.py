"""What can be chosen about a simulated download. Light enough for the command's help."""

from dataclasses import dataclass

from alzflow.errors import InputError

LAYOUTS = ("current", "old")
IMAGES = ("all", "mci", "baseline", "none")
LIMITS = {"people": (1, 2500), "voxel_mm": (1, 5), "effect": (0, 3), "seed": (0, 2**32 - 1)}


@dataclass(frozen=True)
class Options:
    people: int = 48
    layout: str = "current"
    images: str = "all"
    voxel_mm: float = 3.0
    effect: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= (value := getattr(self, name)) <= high:
                flag = "--" + name.replace("_", "-")
                raise InputError(f"{flag} is {value}. Choose a value from {low} to {high}.")
        for name, choices in (("layout", LAYOUTS), ("images", IMAGES)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"--{name} is {value!r}. Choose one of {', '.join(choices)}.")

    @property
    def old(self) -> bool:
        return self.layout == "old"


# Scans are most of the demo's cost, so it has few people. With this seed, missed visits and tests
# still leave every task four in each class. The stronger disease makes up for the small groups.
DEMO = Options(people=36, images="mci", effect=1.5, seed=2)
