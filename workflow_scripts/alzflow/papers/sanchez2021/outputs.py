"""The paper's tables and figures, under its numbers."""

from alzflow.papers.comparison import common_notes, compare_sources
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results
from alzflow.papers.sanchez2021 import figures, tables
from alzflow.papers.sanchez2021.names import MODEL

NOTES = (
    "D1 is every feature, D2 has no neuropsychological test but CDR, and D3 has no test, rating "
    "scale or medication. ADNI defines its diagnoses by CDR, MMSE and logical memory, so there D1 "
    "and D2 largely restate the diagnosis. D3 is our addition, and the headline.",
    "Nested is the result: the missing-value filter, imputation, scaling, searches, selection and "
    "C come from the training fold alone. The published protocol follows our reading of the "
    "paper's text: its folds score the people who chose the features, and its blind test does not.",
    "The paper's AUC equals the mean of its sensitivity and specificity, so it stands beside our "
    "balanced accuracy.",
)
CAVEATS = {
    "printed": "The printed figures are of D1, whose MMSE and CDR define ADNI's diagnoses. The "
    "headline, D3, has neither, so the gap is no measure of leakage: Table S1 compares like with "
    "like.",
    "published": "The published protocol scores only the people outside its blind test, and does "
    "not weight the classes.",
}


def describe(results: Results) -> Outputs:
    outputs = Outputs(notes=list(NOTES), caveats=dict(CAVEATS))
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
        outputs.printed = [
            {"task": each.task.name, "metric": metric, "value": round(value / 100, 4)}
            for each in comparisons
            for metric, value in each.printed_scores("D1", MODEL).items()
        ]
    outputs.exhibits.append(people_table(results, "S4"))
    return outputs
