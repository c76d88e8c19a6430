"""Which regions and genes were chosen: Table 4, Figure 3 and Table S1."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, RegionFigure, Table
from alzflow.papers.stored import Fit

LISTED = 5
_SIDES = {"lh": "left", "rh": "right", "l": "left", "r": "right"}
_NO_PLACE = ("ctx", "proper", "thickness", "volume")


def region_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for each in comparisons:
        printed = each.results.printed["regions"].get(each.task.name, [])
        always = [_in_every_fold(fit) for fit in (each.published, each.nested)]
        commonest = _commonest(_regions(each.nested))
        rows.append([each.task.name, ", ".join(printed) or None, *always, commonest])
    caption = (
        "The imaging features that the joint selection chose in every fold. Nested has more folds "
        "to agree, so its most frequent follow, with their share of folds. Printed regions are the "
        "paper's, under its names, from its own participants and FreeSurfer's measures."
    )
    columns = ["Task", *SOURCE_TITLES.values(), "Nested, most often"]
    return Table("4", caption, columns, rows)


def region_figure(comparisons: Sequence[Comparison]) -> RegionFigure:
    printed = comparisons[0].results.printed
    in_paper = [
        printed["region_names"][name]
        for each in comparisons
        for name in printed["regions"].get(each.task.name, [])
    ]
    shares = {
        "printed": [dict.fromkeys(in_paper, 100.0)] if in_paper else [],
        "published": [_regions(each.published) for each in comparisons],
        "nested": [_regions(each.nested) for each in comparisons],
    }
    maps: dict[str, dict[str, float]] = {}
    unplaced = set()
    for source, by_task in shares.items():
        for name, share in (entry for found in by_task for entry in found.items()):
            drawn = maps.setdefault(SOURCE_TITLES[source], {})
            if region := atlas_region(name):
                drawn[region] = max(share, drawn.get(region, 0))
            else:
                unplaced.add(name)
    caption = (
        "Where the chosen imaging features lie, on the Desikan atlas. A region's colour is the "
        "share of folds that chose it, in the task where that is highest; the paper prints only "
        "those chosen in every fold. Deep structures are seen through the brain, with its left on "
        "the left and the highest share in front."
    )
    if unplaced:
        caption += f" Chosen features whose names are of no Desikan region: {len(unplaced)}."
    return RegionFigure("3", caption, "Folds that chose the region (%)", maps)


def gene_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for each in comparisons:
        printed = ", ".join(each.results.printed["genes"].get(each.task.name, []))
        fits = each.published, each.nested
        genes = [_commonest(_genes(fit)) for fit in fits]
        snps = [_commonest(_shares(fit, lambda choice: choice["snps"])) for fit in fits]
        rows.append([each.task.name, "Genes", printed or None, *genes])
        rows.append([each.task.name, "SNPs", None, *snps])
    caption = (
        "The genes and SNPs that the joint selection chose most often, with their share of folds. "
        "A gene counts if any of its SNPs is chosen, which favours long genes. Printed genes are "
        "from the paper's text, which names CR1 and SORCS1 for MCI, in no one task, and also DAPK1."
    )
    return Table("S1", caption, ["Task", "Chosen", *SOURCE_TITLES.values()], rows, stubs=2)


def atlas_region(feature: str) -> str | None:
    """The atlas's name for `lh_precentral`, `left.inferior.parietal` and the like."""
    return _ATLAS_NAMES.get(_place(feature))


def _place(name: str) -> str:
    words = [_SIDES.get(word, word) for word in re.findall("[a-z0-9]+", name.lower())]
    side_first = sorted(words, key=lambda word: word not in _SIDES.values())
    return "".join(word for word in side_first if word not in _NO_PLACE)


_ATLAS_NAMES = {
    _place(name): name
    for name in (
        *(f"ctx-{region.replace('_', '-')}" for region in THICKNESS),
        *(region.replace("Thalamus", "Thalamus-Proper") for region in VOLUME),
    )
}


def _in_every_fold(fit: Fit) -> str | None:
    if fit.skipped:
        return None
    return ", ".join(name for name, share in _regions(fit).items() if share == 100) or "none"


def _choices(fit: Fit) -> list[dict]:
    """Nested alone is skipped where too few sites can be held out."""
    return [] if fit.skipped else fit.details["choices"]


def _regions(fit: Fit) -> dict[str, float]:
    """A name that two blocks share is given with its block."""
    columns = {tuple(column) for choice in _choices(fit) for column in choice["regions"]}
    blocks = Counter(name for _, name in columns)
    return _shares(
        fit,
        lambda choice: (
            name if blocks[name] == 1 else f"{name} ({block})" for block, name in choice["regions"]
        ),
    )


def _genes(fit: Fit) -> dict[str, float]:
    genes = fit.details.get("genes", {})
    return _shares(fit, lambda choice: (genes[snp] for snp in choice["snps"] if snp in genes))


def _shares(fit: Fit, named: Callable[[dict], Iterable[str]]) -> dict[str, float]:
    """The percentage of folds that chose each, highest first."""
    choices = _choices(fit)
    counts = Counter(name for choice in choices for name in dict.fromkeys(named(choice)))
    return {name: 100 * count / len(choices) for name, count in counts.most_common()}


def _commonest(shares: dict[str, float]) -> str | None:
    listed = list(shares.items())[:LISTED]
    return ", ".join(f"{name} ({share:.0f}%)" for name, share in listed) or None
