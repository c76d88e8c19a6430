"""The paper's tables and figures, in its order and under its numbers."""

from collections.abc import Iterator, Sequence

from alzflow.papers.classes import CONVERTER, STABLE
from alzflow.papers.comparison import Comparison, common_notes, compare_sources, printed_headlines
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results
from alzflow.papers.gupta2019.score_outputs import (
    feature_figure,
    feature_table,
    roc_figure,
    spread_table,
)
from alzflow.papers.gupta2019.tuning_outputs import tuning_figure, tuning_table

MEASURES = {
    "age": "Age",
    "mmse": "MMSE",
    "faq": "FAQ",
    "weight_kg": "Weight (kg)",
    "gdtotal": "GDS",
}
PROTOCOL_NOTE = (
    "Nested is the result: everything, the decision threshold included, comes from the training "
    "fold. The published protocol follows our reading of the paper's text: it tunes on the "
    "training part of a split, but takes the threshold of two classes from the test part's ROC "
    "curve, which flatters accuracy but not AUC. The two also differ in class weights and splits. "
    "Printed figures are the authors' own, on their 158 ADNI participants."
)
CONVERSION_CAVEAT = (
    "The paper divides MCIc from MCIs at 24 months, and names no least follow-up. Here the window "
    "is the setting conversion_months, and MCIs must be followed throughout it."
)


def describe(results: Results) -> Outputs:
    outputs = Outputs([people_table(results, "2", MEASURES)], [PROTOCOL_NOTE])
    comparisons = compare_sources(results)
    if not comparisons:
        return outputs

    outputs.exhibits += [
        tuning_table(comparisons),
        tuning_figure(comparisons),
        feature_table(comparisons),
        feature_figure("5", "Cohen's kappa", ["kappa"], comparisons),
    ]
    pairs = [each for each in comparisons if len(each.task.classes) == 2]
    for number, protocol in (("6", "nested"), ("6.2", "published")):
        # Nested alone is skipped where too few sites can be held out.
        if fitted := [each for each in pairs if protocol in each.ran]:
            outputs.exhibits.append(roc_figure(number, protocol, fitted))
    outputs.exhibits += [
        feature_figure("7", "Accuracy and AUC", ["accuracy", "auc"], comparisons),
        spread_table(comparisons),
    ]
    outputs.notes += [*_notes(comparisons), *common_notes(comparisons)]
    outputs.printed = printed_headlines(comparisons)
    if any(each.in_paper and {CONVERTER, STABLE} & {*each.task.classes} for each in comparisons):
        outputs.caveats = {"printed": CONVERSION_CAVEAT}
        outputs.notes.append(CONVERSION_CAVEAT)
    return outputs


def _notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    own = [each for each in comparisons if each.in_paper]
    if own and not printed_headlines(own):
        yield (
            f"The model is the {own[0].model} on {own[0].features}, which the paper does not have. "
            "Printed figures stand only beside the same features and kernel."
        )
    if any(len(each.task.classes) > 2 for each in comparisons):
        yield "Tasks of more than two classes have no ROC curve, and no threshold is chosen."
