"""Keeps a task from telling scanners or recruitment drives apart in place of diagnoses.

Light enough for `alzflow check` to import.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any


def confounded(
    people: Mapping[str, Mapping[str, Any]], classes: Collection[str], factors: Collection[str]
) -> dict[str, str]:
    """Who must go, and why, so that all the classes occur at every level of every factor.

    `people` are baseline visits. Someone whose level is None stays.
    """
    reasons: dict[str, str] = {}
    # A class that nobody has stops the task anyway, and the others' counts should stay true.
    classes = [name for name in classes if any(v["diagnosis"] == name for v in people.values())]
    # Dropping a phase can empty a class at one field strength, and the other way round.
    while True:
        before = len(reasons)
        for factor in sorted(factors):
            staying = {name: visit for name, visit in people.items() if name not in reasons}
            reasons |= _one_sided(staying, classes, factor)
        if len(reasons) == before:
            return reasons


def _one_sided(
    people: Mapping[str, Mapping[str, Any]], classes: Collection[str], factor: str
) -> dict[str, str]:
    present = defaultdict(set)
    for visit in people.values():
        present[visit.get(factor)].add(visit["diagnosis"])
    reasons = {
        level: f"{factor.replace('_', ' ')} {level} has no {' and no '.join(absent)}"
        for level, found in present.items()
        if level is not None and (absent := [name for name in classes if name not in found])
    }
    return {name: reasons[v.get(factor)] for name, v in people.items() if v.get(factor) in reasons}
