"""The paper's tables and figures, in its order and under its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from alzflow.papers.comparison import Comparison, common_notes, compare_sources, printed_headlines
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results
from alzflow.papers.sheng2022 import chosen_outputs, names, score_outputs

PROTOCOL_NOTE = (
    "Nested is the result: covariate adjustment, SNP filters, selection and tuning come from the "
    "training fold alone. The published protocol follows our reading of the paper's text: it "
    "adjusts and scales everyone together. The paper does not say how it chose its penalties and "
    "C; we assume the best on the reported folds. The two protocols also differ in class weights, "
    "repeats, and whether the adjustment allows for diagnosis. Printed figures are the authors' "
    "own, on their 100 ADNI participants."
)


def describe(results: Results) -> Outputs:
    people = people_table(results, "1", {"age": "Age", "education": "Education"})
    caption = f"{people.caption} The paper prints the mean and range of age, and mean education."
    outputs = Outputs([replace(people, caption=caption)], [PROTOCOL_NOTE])
    comparisons = compare_sources(results)
    if not comparisons:
        return outputs

    details = comparisons[0].fits[-1].details
    outputs.exhibits += [
        score_outputs.classifier_table(comparisons),
        score_outputs.modality_table(comparisons),
        score_outputs.selection_figure(comparisons),
    ]
    if details["n_imaging"]:
        outputs.exhibits.append(chosen_outputs.region_table(comparisons))
        if (figure := chosen_outputs.region_figure(comparisons)).maps:
            outputs.exhibits.append(figure)
    outputs.exhibits.append(score_outputs.headline_table(comparisons))
    if details["n_snps"]:
        outputs.exhibits.append(chosen_outputs.gene_table(comparisons))
        outputs.exhibits.append(score_outputs.filter_table(comparisons))
    outputs.notes += [*_feature_notes(comparisons), *common_notes(comparisons)]
    outputs.printed = printed_headlines(comparisons)
    return outputs


def _feature_notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    first = comparisons[0].fits[-1]
    yield (
        f"The candidates are {first.details['n_imaging']} imaging features and "
        f"{first.details['n_snps']} SNPs ({comparisons[0].features}). The paper has 95 FreeSurfer "
        "measures and 916 SNPs. A printed score stands only beside the same task and blocks."
    )
    if names.OWN_REGIONS in first.blocks:
        yield (
            f"{names.OWN_REGIONS} holds alzflow's own grey-matter volumes of the Desikan regions. "
            "They are not FreeSurfer's measures, and include no thickness."
        )
    if not first.details["n_snps"]:
        yield "Without SNPs there is one modality, and no Table S1 or S2."
