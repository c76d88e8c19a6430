"""The models' names in metrics.tsv, and what the sweeps vary."""

FEATURES = "intensity"
PROPOSED = "hierarchy"
FIXED = "hierarchy, untuned"
BASELINE = "hierarchy, baseline visit"
SINGLE = "single classifier"

# Under each parameter, the paper's table of its sweep.
SWEEPS = {"t_s": "5", "t_h": "6", "w": "7"}


def swept(parameter: str, value: float) -> str:
    return f"hierarchy, {parameter} = {value:g}"
