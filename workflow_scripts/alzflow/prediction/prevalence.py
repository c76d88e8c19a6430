"""The share of each class among the people to be scored. Light enough for the Snakefile."""

from collections.abc import Mapping, Sequence

from alzflow.errors import InputError

# A number is the share of a task's first class.
Stated = float | Mapping[str, float] | None


def prevalence(stated: Stated, counts: Mapping[str, int]) -> dict[str, float]:
    """Classes that are not named share the rest as in `counts`, which is in the task's order."""
    given = {next(iter(counts)): stated} if isinstance(stated, float) else stated or {}
    named = {name: given[name] for name in counts if name in given}
    others = sum(count for name, count in counts.items() if name not in named)
    total = sum(named.values())
    if not others:
        return {name: share / total for name, share in named.items()}
    if total >= 1:
        raise InputError(
            f"The prevalences of {' and '.join(named)} leave nothing for the other classes of "
            f"{' vs '.join(counts)}. Give shares that add up to less than 1."
        )
    return {name: named.get(name, (1 - total) * n / others) for name, n in counts.items()}


def check_prevalence(stated: Stated, tasks: Sequence[Sequence[str]]) -> None:
    known = dict.fromkeys(name for classes in tasks for name in classes)
    for name in stated if isinstance(stated, Mapping) else ():
        if name not in known:
            raise InputError(
                f"The prevalence names {name!r}, which is a class of no model. "
                f"Choose from: {', '.join(known)}."
            )
    for classes in tasks:
        prevalence(stated, dict.fromkeys(classes, 1))
