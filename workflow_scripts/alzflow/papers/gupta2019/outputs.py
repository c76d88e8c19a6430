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
OWN_FEATURES = "apoe+csf+gm_brainnetome+pet_brainnetome"
ATLAS_CAVEAT = "The paper's regions are Brainnetome's, and those here are another atlas's."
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
    caveats = []
    # Fusion on another atlas, as in the demo, is still the paper's method.
    if not outputs.printed and _kinds(comparisons[0].features) == _kinds(OWN_FEATURES):
        outputs.printed = printed_headlines(comparisons, OWN_FEATURES)
        caveats.append(ATLAS_CAVEAT)
    if any(each.in_paper and {CONVERTER, STABLE} & {*each.task.classes} for each in comparisons):
        caveats.append(CONVERSION_CAVEAT)
        outputs.notes.append(CONVERSION_CAVEAT)
    if caveats:
        outputs.caveats = {"printed": " ".join(caveats)}
    return outputs


def _kinds(features: str) -> list[str]:
    return [block.partition("_")[0] for block in features.split("+")]


def _notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    own = [each for each in comparisons if each.in_paper]
    if own and not printed_headlines(own):
        yield (
            f"The model is the {own[0].model} on {own[0].features}, which the paper does not have. "
            "Below, printed figures stand only beside the same features and kernel."
        )
    if any(len(each.task.classes) > 2 for each in comparisons):
        yield "Tasks of more than two classes have no ROC curve, and no threshold is chosen."
