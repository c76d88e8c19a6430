"""Faults in the settings of sites, own methods, `compare` and `audit` that a schema cannot see."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from alzflow.comparison.roster import BASELINES
from alzflow.evaluation.sites import Sites
from alzflow.papers.registry import PAPERS

Nearest = Callable[[str, Iterable[str]], str]


def conflicts(
    settings: Mapping[str, Any], blocks: Collection[str], nearest: Nearest
) -> Iterator[tuple[str, str]]:
    """Each problem, after its top-level key. `blocks` are all the names that a block can have."""
    tables = set(blocks) - {"intensity", "vbm"}
    yield from (("evaluation", fault) for fault in _sites(settings["evaluation"], tables, nearest))

    usable = {*tables, "vbm", "visits"}
    for name, method in settings["methods"].items():
        if name in (*PAPERS, BASELINES):
            yield "methods", f"`methods: {name}` is a built-in name. Choose another."
        for block in sorted(set(method["blocks"]) - usable):
            fault = f"{block!r} is no block that it can use. {nearest(block, usable)}"
            yield "methods", f"`methods: {name}: blocks`: {fault}"

    known = [*PAPERS, *settings["methods"]]
    for key in ("compare", "audit"):
        for name in settings[key]["methods"] or ():
            if name not in known:
                fault = f"{name!r} is neither a paper nor under `methods`."
                yield key, f"`{key}: methods`: {fault} {nearest(name, known)}"


def _sites(evaluation: Mapping[str, Any], tables: set[str], nearest: Nearest) -> Iterator[str]:
    sites = Sites.of(evaluation)
    if sites.hold_out and sites.combat:
        yield (
            "`evaluation` has both `hold_out_sites` and `combat`, but ComBat has nothing to apply "
            "to a site that it was not fitted on. Keep one."
        )
    for block in sites.combat if isinstance(sites.combat, tuple) else ():
        if block not in tables:
            yield f"`evaluation: combat`: {block!r} is no table block. {nearest(block, tables)}"
