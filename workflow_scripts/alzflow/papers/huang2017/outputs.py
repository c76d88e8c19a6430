"""The paper's tables and figures, in its order and under its numbers."""

from collections.abc import Iterator, Sequence
from functools import partial

from alzflow.papers.comparison import Comparison, common_notes, compare_sources, printed_headlines
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results, Table
from alzflow.papers.huang2017 import count_tables, names
from alzflow.papers.huang2017.figures import roc_figure, voxel_figure
from alzflow.papers.huang2017.people import is_conversion, months_seen
from alzflow.papers.huang2017.printed import printed_scores
from alzflow.papers.score_table import Line, score_table

METRICS = ("accuracy", "sensitivity", "specificity", "auc")
PROTOCOL_NOTE = (
    "Nested is the result: everyone is seen through the same months, and classes weigh the same. "
    "The published protocol follows our reading of the paper's text. Under both, voxels and "
    "parameters are chosen within the training fold. Printed figures are the authors' own, on "
    "their 131 ADNI1 participants."
)


def describe(results: Results) -> Outputs:
    comparisons = compare_sources(results)
    outputs = Outputs([people_table(results, "1")], [PROTOCOL_NOTE])
    if not comparisons:
        return outputs
    caveat = ""
    if conversion := next((each for each in comparisons if is_conversion(each.task)), None):
        caveat = _caveat(conversion)
        outputs.caveats = {"printed": caveat, "published": caveat}
        outputs.notes.append(caveat)
        outputs.exhibits.append(count_tables.conversion_table(conversion))
    outputs.exhibits += [
        count_tables.visit_table(comparisons),
        count_tables.setting_table(comparisons),
        *_score_tables(comparisons, caveat),
        roc_figure(comparisons, caveat),
        count_tables.selection_table(comparisons),
        *(
            voxel_figure(each, "S1" if at == 1 else f"S1.{at}")
            for at, each in enumerate(comparisons, start=1)
        ),
    ]
    outputs.notes += [*_notes(comparisons), *common_notes(comparisons)]
    outputs.printed = printed_headlines(comparisons)
    return outputs


def _caveat(each: Comparison) -> str:
    settings = each.fits[0].details["settings"]
    return (
        "Nested asks a different question of fewer people: of those still MCI at month "
        f"{settings['landmark_month']}, and from scans up to then, who has dementia in the next "
        f"{settings['conversion_months']} months. The published protocol, as we read the paper, "
        "cuts a converter's scans before the conversion and nobody else's, so a held-out person's "
        "input depends on the label."
    )


def _score_tables(comparisons: Sequence[Comparison], caveat: str) -> Iterator[Table]:
    settings = comparisons[0].fits[0].details["settings"]

    def held(*free: str) -> str:
        return ", ".join(
            f"{name} = {settings[name]:g}" for name in names.SWEEPS if name not in free
        )

    def table(number: str, caption: str, heading: str, models: dict[str, str], *free: str) -> Table:
        printed = partial(printed_scores, free=free)
        lines = [Line(title, names.FEATURES, model) for title, model in models.items()]
        caption = f"{caption} {caveat}".strip()
        return score_table(number, caption, heading, lines, comparisons, METRICS, printed)

    for name, number in names.SWEEPS.items():
        if values := sorted(settings["sweeps"][name]):
            caption = f"Scores on the outer folds for each value of {name}, with {held(name)}."
            models = {f"{value:g}": names.swept(name, value) for value in values}
            yield table(number, caption, name, models, name)
    fixed = f"with {held()}. The tuned model, whose inner folds choose these, is the headline."
    yield table(
        "8",
        f"The baseline visit against longitudinal data, {fixed}",
        "Input",
        {
            "Baseline visit": names.BASELINE,
            "Longitudinal": names.FIXED,
            "Longitudinal, tuned": names.PROPOSED,
        },
    )
    yield table(
        "9",
        f"One classifier of the selected voxels against the hierarchy, {fixed}",
        "Method",
        {
            "Single classifier": names.SINGLE,
            "Hierarchy": names.FIXED,
            "Hierarchy, tuned": names.PROPOSED,
        },
    )


def _notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    if others := [each.task.name for each in comparisons if not is_conversion(each.task)]:
        yield (
            f"No scans are cut in {', '.join(others)}, so there the protocols differ only in the "
            "months seen, class weights and folds."
        )
    for fit in comparisons[0].fits:
        months = fit.details["months"]
        if months != months_seen(fit.details["settings"], fit.protocol):
            yield (
                f"The {fit.protocol} protocol has scans for these of its months only: "
                f"{', '.join(map(str, months))}."
                + " So the longitudinal model is the baseline one."
                * (months == [0])
            )
