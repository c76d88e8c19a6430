"""The paper's tables and figures, in its order and under its numbers."""

from collections import Counter
from collections.abc import Sequence

from alzflow.evaluation.tasks import Task
from alzflow.papers.comparison import Comparison, common_notes, compare_sources, printed_headlines
from alzflow.papers.demographics import people_table
from alzflow.papers.exhibits import Outputs, Results
from alzflow.papers.xiao2017 import names
from alzflow.papers.xiao2017.cluster_outputs import cluster_figure, cluster_table
from alzflow.papers.xiao2017.entry import PAPER
from alzflow.papers.xiao2017.score_tables import feature_table, method_table
from alzflow.papers.xiao2017.selection_outputs import selection_figure, selection_table

OWN_TASKS = PAPER.tasks
PAIR_SLOTS, THREE_WAY_SLOT = (0, 1, 2), 3

PROTOCOL_NOTE = (
    "Nested is the result: clusters, ranking, subset and tuning come from the training fold "
    "alone. The paper does not say that it made those choices again in each fold, so the "
    "published protocol makes them on everyone, held-out people included. The two also differ in "
    "covariates, class weights and folds. Printed figures are the authors' own, on their 170 ADNI "
    "participants."
)


def describe(results: Results) -> Outputs:
    slots = _slots(list(dict.fromkeys(fit.task for fit in results.fits)))
    comparisons = sorted(compare_sources(results), key=lambda each: slots[each.task])
    outputs = Outputs([people_table(results, "1")], [PROTOCOL_NOTE])
    if not comparisons:
        return outputs

    # Clusters and curves are drawn in pairs, and nested alone is skipped where too few sites can
    # be held out.
    paired = [each for each in comparisons if len(each.fits) == 2]
    if "vbm" in comparisons[0].nested.blocks:
        # The paper maps its three pairs only, so all other maps follow the last of those.
        mapped = [min(slots[each.task], PAIR_SLOTS[-1]) for each in paired]
        for each, (slot, suffix) in zip(paired, _suffixed(mapped), strict=True):
            outputs.exhibits.append(cluster_table(each, f"{2 + slot}{suffix}"))
            outputs.exhibits.append(cluster_figure(each, f"{3 + slot}{suffix}"))
    places = _suffixed([slots[each.task] for each in paired])
    for each, (slot, suffix) in zip(paired, places, strict=True):
        outputs.exhibits.append(selection_table(each, f"{5 + slot}{suffix}"))
        outputs.exhibits.append(selection_figure(each, f"{6 + slot}{suffix}"))
    outputs.exhibits += [feature_table(comparisons), method_table(comparisons)]
    outputs.notes += _notes(comparisons)
    outputs.printed = printed_headlines(comparisons)
    return outputs


def _slots(tasks: Sequence[Task]) -> dict[Task, int]:
    """Each task's place among the paper's four, in that order. Its own tasks keep theirs."""
    slots = {task: slot for slot, task in enumerate(OWN_TASKS) if task in tasks}
    free = [slot for slot in PAIR_SLOTS if slot not in slots.values()]
    for task in tasks:
        if task not in slots and len(task.classes) > 2:
            slots[task] = THREE_WAY_SLOT
        elif task not in slots:
            slots[task] = free.pop(0) if free else PAIR_SLOTS[-1]
    return dict(sorted(slots.items(), key=lambda entry: entry[1]))


def _suffixed(slots: Sequence[int]) -> list[tuple[int, str]]:
    """Tasks that share a slot are numbered like 7, 7.2, 7.3."""
    seen: Counter[int] = Counter()
    places = []
    for slot in slots:
        seen[slot] += 1
        places.append((slot, f".{seen[slot]}" if seen[slot] > 1 else ""))
    return places


def _notes(comparisons: Sequence[Comparison]) -> list[str]:
    first = comparisons[0].nested
    notes = []
    if not all(each.in_paper for each in comparisons):
        notes.append(
            "A task that the paper lacks takes the first table and figure numbers that are free, "
            "and numbers that no task needs are left out."
        )
    if alone := [each.task.name for each in comparisons if len(each.fits) < 2]:
        notes.append(f"Only one protocol ran for {', '.join(alone)}: see Tables 9 and 10.")
    if comparisons[0].features != names.OWN_FEATURES:
        notes.append(
            f"The features are {comparisons[0].features} and the paper's are "
            f"{names.OWN_FEATURES}. Printed figures stand only beside the same features."
        )
    if "vbm" not in first.blocks:
        notes.append("Without VBM there are no clusters, and no Tables 2 to 4 or Figures 3 to 5.")
    return [*notes, *common_notes(comparisons)]
