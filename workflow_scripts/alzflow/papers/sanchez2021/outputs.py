"""The paper's tables and figures, under its numbers."""

from dataclasses import replace

from alzflow.papers.comparison import Comparison, common_notes, compare_sources, printed_headlines
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results
from alzflow.papers.sanchez2021 import figures, tables
from alzflow.papers.sanchez2021.views import set_views

NOTES = (
    "D1 is every feature, D2 has no neuropsychological test but CDR, and D3 has no test, rating "
    "scale or medication. CDR, MMSE and logical memory are among ADNI's diagnostic criteria, so "
    "there D1 and D2 largely restate the diagnosis. We add D3, which is the headline unless empty.",
    "Nested is the result: the missing-value filter, imputation, scaling, searches, selection and "
    "C come from the training fold alone. The published protocol follows our reading of the "
    "paper's text: its folds score the people who chose the features, and its blind test does not.",
    "The paper's AUC equals the mean of its sensitivity and specificity, so it stands beside our "
    "balanced accuracy.",
)
PUBLISHED_CAVEAT = (
    "The published protocol scores only the people outside its blind test, and does not weight "
    "the classes."
)


def describe(results: Results) -> Outputs:
    outputs = Outputs(notes=list(NOTES), caveats={"published": PUBLISHED_CAVEAT})
    if comparisons := compare_sources(results):
        outputs.exhibits += [
            tables.final_models(comparisons),
            tables.cross_validation(comparisons),
            tables.blind_test(comparisons),
            tables.all_scores(comparisons),
            tables.frequent_features(comparisons),
            tables.dropped_features(comparisons),
        ]
        for at, each in enumerate(comparisons):
            outputs.exhibits += figures.charts(each, f".{at + 1}" if at else "")
        outputs.notes += common_notes(comparisons)
        outputs.printed = printed_headlines(comparisons, "D1")
        outputs.caveats["printed"] = _printed_caveat(comparisons[0])
    people = people_table(results, "S4")
    caption = f"{people.caption} The paper counts 106 people, and uses the 103 with a baseline."
    outputs.exhibits.append(replace(people, caption=caption))
    return outputs


def _printed_caveat(each: Comparison) -> str:
    text = (
        "The printed figure is the paper's cross-validated AUC, which equals a balanced accuracy. "
        "It is of D1, whose MMSE and CDR are among ADNI's diagnostic criteria."
    )
    if each.features == "D1":
        return text
    text += f" The headline here is {each.features}, so the gap is no measure of leakage."
    has_d1 = any(view.name == "D1" for view in set_views(each))
    return text + " Table S1 has D1 too." * has_d1
