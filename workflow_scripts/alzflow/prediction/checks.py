"""Why a model must not be applied to a study. Light enough for the Snakefile to import."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from statistics import fmean, median

from alzflow.cohort.index import Index
from alzflow.cohort.problems import quoted
from alzflow.errors import InputError
from alzflow.prediction.card import COVARIATES, Card, Origins
from alzflow.prediction.origins import differences, other_release

# By feature, one value for each person.
Features = Mapping[str, Sequence[float | None]]

_EXAMPLES = 3
# A SNP counts its other allele if that is so much likelier, and moves its frequency so far.
_FLIP_LOG_ODDS, _FLIP_DISTANCE = 10, 0.3


def refuse(objections: Mapping[str, Iterable[str]]) -> None:
    """Raise one error for all. `objections` are by paper."""
    papers: dict[str, list[str]] = {}
    for paper, own in objections.items():
        for objection in dict.fromkeys(own):
            papers.setdefault(objection, []).append(paper)
    if papers:
        lines = [f"  - {', '.join(names)}: {objection}" for objection, names in papers.items()]
        ending = "Mend these, or choose other papers with --paper."
        raise InputError("\n".join(["The models do not fit the new study:", *lines, ending]))


def require_fit(
    cards: Iterable[Card],
    origins: Origins,
    tables: Mapping[str, Features],
    sites: Collection[str | None],
    any_release: bool = False,
) -> None:
    """`tables` are those of the new study's blocks that are known so far, at baseline."""
    objections: dict[str, list[str]] = {}
    for card in cards:
        objections.setdefault(card.paper, []).extend(_objections(card, origins, tables, sites))
        if not any_release and (shift := other_release(card, origins)):
            objections[card.paper].append(
                f"{shift} Fit it again with this release, by leaving out --saved, or use alzflow "
                f"{card.alzflow}. To apply it all the same, set `predict: {{any_release: true}}` "
                "in the new study."
            )
    refuse(objections)


def _objections(
    card: Card, origins: Origins, tables: Mapping[str, Features], sites: Iterable[str | None]
) -> Iterator[str]:
    yield from differences(card.origins, origins)
    if card.sites:
        yield from new_sites(card.cohort_sites, sites)
    for block in filter(tables.__contains__, card.used):
        features = with_indicators(tables[block], card.used[block])
        known = {name: [v for v in values if v is not None] for name, values in features.items()}
        lacking = [name for name in card.used[block] if name not in known]
        if lacking and block != COVARIATES:
            yield (
                f"The block {block} lacks {len(lacking)} of the model's features "
                f"({_some(lacking)}). Add them under those names, or fit the model without them."
            )
        yield from _other_units(block, card.limits.get(block, {}), known)
        if block == "snp":
            yield from _other_alleles(card.allele_frequencies, known)


def new_sites(trained: Collection[str], sites: Iterable[str | None]) -> Iterator[str]:
    if unseen := sorted(set(filter(None, sites)).difference(trained)):
        yield (
            f"ComBat has no correction for a new site ({_some(unseen)}). Leave those people out "
            "with `cohort.participants`, or fit the model without `evaluation.combat`."
        )


def baseline_tables(index: Index) -> dict[str, Features]:
    """What can be checked before any scan is processed."""
    rows = [row for row, visit in enumerate(index.visits) if visit.month == 0]
    tables = {**index.blocks, COVARIATES: {"icv": [visit.icv for visit in index.visits]}}
    return {
        block: {name: [values[row] for row in rows] for name, values in features.items()}
        for block, features in tables.items()
    }


def with_indicators(features: Features, wanted: Iterable[str]) -> Features:
    """A category that nobody has gets no column. It is zero if the others account for everyone."""
    completed = dict(features)
    for name in (name for name in wanted if name not in features and "=" in name):
        start = name.partition("=")[0] + "="
        others = [values for other, values in features.items() if other.startswith(start)]
        people = list(zip(*others, strict=True))
        if people and all(None in own or 1 in own for own in people):
            completed[name] = [None if None in own else 0.0 for own in people]
    return completed


def _other_units(
    block: str, limits: Mapping[str, Sequence[float]], known: Mapping[str, list[float]]
) -> Iterator[str]:
    medians = {name: median(known[name]) for name in limits if known.get(name)}
    if odd := [
        name for name, at in medians.items() if not limits[name][0] <= at <= limits[name][1]
    ]:
        low, high = limits[odd[0]]
        remedy = "Convert the values to the unit of the model's study"
        if block != COVARIATES:
            remedy += f", or, if they are alike, give both studies `cohort.measured_with.{block}`"
        yield (
            f"The unit or assay of {_some(odd)} is not the model's: the median of {quoted(odd[0])} "
            f"is {medians[odd[0]]:g}, outside {low:g} to {high:g}. {remedy}."
        )


def _other_alleles(
    frequencies: Mapping[str, float], known: Mapping[str, list[float]]
) -> Iterator[str]:
    flipped = []
    for name, then in frequencies.items():
        if counts := known.get(name):
            now = fmean(counts) / 2
            log_odds = 2 * len(counts) * (1 - 2 * now) * math.log(then / (1 - then))
            if log_odds > _FLIP_LOG_ODDS and abs(now - then) > _FLIP_DISTANCE:
                flipped.append(name)
    if flipped:
        yield (
            f"By their frequencies, {len(flipped)} SNPs ({_some(flipped)}) count the other allele "
            "than in the model's study. Count the same one, or, if they do, give both studies "
            "`cohort.measured_with.snp`."
        )


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names[:_EXAMPLES])) + ", ..." * (len(names) > _EXAMPLES)
