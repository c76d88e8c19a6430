"""Tables 2 to 4 and S1: conversions, visits, the settings chosen and the voxels selected."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, Table
from alzflow.papers.huang2017 import names

Rows = list[list[str | None]]
PRINTED = SOURCE_TITLES["printed"]
MEANINGS = {
    "t_s": "Confidence that selects a voxel",
    "t_h": "Confidence that passes a voxel or patch up",
    "w": "Width of a patch, in voxels",
}


def conversion_table(each: Comparison) -> Table:
    months = each.fits[0].details["intervals"]
    own = _by_month(each.results.printed["conversions"])
    # Other settings can split one of the paper's intervals, and its count then fits neither part.
    by_span = {(start, end): str(own[end]) for start, end in pairwise([0, *own])}
    rows = [[PRINTED, *map(by_span.get, pairwise(months)), str(sum(own.values()))]] + [
        [SOURCE_TITLES[fit.protocol], *_with_total(fit.details["conversions"][1:])]
        for fit in each.fits
    ]
    caption = (
        "Converters, by the months in which dementia was first diagnosed. The nested protocol "
        "leaves out those who had dementia by its landmark."
    )
    spans = (f"{start} to {end}" for start, end in pairwise(months))
    return Table("2", caption, ["Source", *spans, "Total"], rows)


def visit_table(comparisons: Sequence[Comparison]) -> Table:
    months = comparisons[0].fits[0].details["intervals"]
    rows: Rows = []
    for each in comparisons:
        for label in each.task.classes:
            stubs = each.task.name, label
            if printed := _by_month(each.results.printed["visits"].get(label, {})):
                rows.append([*stubs, PRINTED, *_with_total([printed.get(m) for m in months])])
            for fit in each.fits:
                for kind, title in (("visits", "visits"), ("scans", "scans read")):
                    source = f"{SOURCE_TITLES[fit.protocol]}: {title}"
                    rows.append([*stubs, source, *_with_total(fit.details[kind][label])])
    caption = (
        "People with a visit by each month and since the column before, and those whose scan of "
        "it the classifiers read. A time point with no scan repeats the one before."
    )
    headings = ["Task", "Class", "Source", "Baseline", *(f"{m} m" for m in months[1:]), "Total"]
    return Table("3", caption, headings, rows, stubs=3)


def setting_table(comparisons: Sequence[Comparison]) -> Table:
    rows: Rows = []
    for each in comparisons:
        for parameter in names.SWEEPS:
            chosen = []
            for fit in (each.published, each.nested):
                counts = Counter(fold[parameter] for fold in fit.details.get("choices", []))
                listed = ", ".join(f"{value:g} ({n})" for value, n in sorted(counts.items()))
                chosen.append(listed or None)
            printed = f"{each.results.printed['settings'][parameter]:g}"
            rows.append([each.task.name, parameter, printed, *chosen])
    caption = (
        "The paper's parameters, and the values that the inner folds chose, with the number of "
        "outer folds in brackets. "
    ) + " ".join(f"{parameter}: {meaning.lower()}." for parameter, meaning in MEANINGS.items())
    return Table("4", caption, ["Task", "Parameter", *SOURCE_TITLES.values()], rows, stubs=2)


def selection_table(comparisons: Sequence[Comparison]) -> Table:
    rows: Rows = [
        [
            each.task.name,
            SOURCE_TITLES[fit.protocol],
            f"{entry['t_s']:g}",
            *(f"{entry[key]:.0f}" for key in ("selected", "by_chance", "by_chance_high")),
        ]
        for each in comparisons
        for fit in each.fits
        for entry in fit.details["selection"]
    ]
    details = comparisons[0].fits[0].details
    caption = (
        f"Voxels selected, of {details['voxels']:,} at {details['voxel_mm']:g} mm, as a mean over "
        "the outer folds. Confidence is measured on the training people, so many voxels pass by "
        "chance. That count is estimated by shuffling the training labels, on a sample of voxels."
    )
    headings = ["Task", "Source", "t_s", "Selected", "By chance, mean", "By chance, 95th centile"]
    return Table("S1", caption, headings, rows, stubs=3)


def _with_total(counts: Sequence[int | None]) -> list[str | None]:
    return [None if n is None else str(n) for n in (*counts, sum(filter(None, counts)))]


def _by_month(printed: dict[str, int]) -> dict[int, int]:
    """A step's arguments travel as JSON, whose keys are text."""
    return {int(month): count for month, count in printed.items()}
