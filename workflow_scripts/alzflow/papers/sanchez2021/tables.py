"""Tables 4 to 6, and the extra ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import METRIC_TITLES, SOURCE_TITLES, Source, Table
from alzflow.papers.sanchez2021.names import BLIND_TEST, METRICS, MODEL
from alzflow.papers.sanchez2021.views import SetView, set_views
from alzflow.papers.score_table import Line, score_table, shown_metrics

Rows = list[list[str | None]]

LISTED_FEATURES = 50
NAMED_IN_A_CELL = 8
STUBS = ["Task", "Set"]
AUC_REMARK = " The printed balanced accuracy is what the paper calls AUC."


def final_models(comparisons: Sequence[Comparison]) -> Table:
    rows: Rows = []
    for each, view in _views(comparisons):
        stubs = [each.task.name, view.title]
        if own := each.results.printed["models"].get(each.task.name, {}).get(view.name):
            sizes = map(str, (own["offered"], len(own["features"]), own["c"]))
            rows.append([*stubs, SOURCE_TITLES["printed"], *sizes, ", ".join(own["features"])])
        for source, record in view.records.items():
            fits = [(s["offered"], len(s["selected"]), s["c"]) for s in record["selections"]]
            spans = (_span(values) for values in zip(*fits, strict=True))
            rows.append([*stubs, SOURCE_TITLES[source], *spans, _selected(view, source)])
    caption = (
        "The final models: the features offered to the search, the number kept, the linear SVM's "
        "C, and the features. Every nested fold has its own model, so ranges are given, and in "
        "brackets the number of folds that chose a feature."
    )
    return Table("4", caption, [*STUBS, "Source", "Offered", "Kept", "C", "Features"], rows, 3)


def cross_validation(comparisons: Sequence[Comparison]) -> Table:
    caption = (
        "Cross-validation, in percent: the mean ± standard deviation over the folds. Nested "
        "testing is the result, and Table S1 has its intervals. The paper prints D1 alone."
    )
    return _both_sides("5", caption, "Testing", MODEL, comparisons)


def blind_test(comparisons: Sequence[Comparison]) -> Table:
    caption = (
        "The final model on the people who chose it and on the blind test, in percent. Every "
        "nested fold is a blind test: its column gives their mean ± standard deviation."
    )
    return _both_sides("6", caption, "Blind test", BLIND_TEST, comparisons)


def all_scores(comparisons: Sequence[Comparison]) -> Table:
    lines = [Line(view.title, view.name, MODEL) for view in set_views(comparisons[0])]
    caption = "Cross-validated scores of each feature set." + AUC_REMARK
    return score_table("S1", caption, "Set", lines, comparisons, ("auc", *METRICS))


def frequent_features(comparisons: Sequence[Comparison]) -> Table:
    rows: Rows = []
    for each, view in _views(comparisons):
        shares = [view.frequency(s) if s in view.records else None for s in ("published", "nested")]
        selected = view.folds_in_which("nested", "selected")
        for rank, at in enumerate(list(shares[1] or shares[0] or ())[:LISTED_FEATURES], 1):
            cells = [f"{share.get(at, 0):.1f}" if share else None for share in shares]
            stubs = [each.task.name, view.title, str(rank), view.feature(at)]
            rows.append([*stubs, *cells, str(selected[at])])
    caption = (
        "The features that occur most often among the searches' winners, as a percentage of the "
        "winners, and the number of nested folds whose final model has them."
    )
    columns = [*STUBS, "Rank", "Feature", "Published protocol", "Nested", "Folds"]
    return Table("S2", caption, columns, rows, 4)


def dropped_features(comparisons: Sequence[Comparison]) -> Table:
    rows: Rows = []
    for each in comparisons:
        widest = set_views(each)[0]
        published, nested = (widest.folds_in_which(s, "dropped") for s in ("published", "nested"))
        for at in sorted(published | nested):
            missing = f"{100 * widest.main['missing'][at]:.1f}"
            fates = ["yes" if published[at] else "no", str(nested[at])]
            rows.append([each.task.name, widest.feature(at), missing, *fates])
    caption = (
        "Features dropped for too many missing values, or for being constant: the percentage of "
        "people who lack each, whether the published protocol drops it, and how many nested "
        "folds do."
    )
    columns = ["Task", "Feature", "Missing", "Published protocol", "Nested folds"]
    return Table("S3", caption + " None was dropped." * (not rows), columns, rows, 2)


def _views(comparisons: Sequence[Comparison]) -> Iterator[tuple[Comparison, SetView]]:
    return ((each, view) for each in comparisons for view in set_views(each))


def _both_sides(
    number: str, caption: str, held_out: str, model: str, comparisons: Sequence[Comparison]
) -> Table:
    rows: Rows = []
    for each, view in _views(comparisons):
        for side, ending in (("Training", ", training"), (held_out, "")):
            printed = _printed(each, view, model + ending)
            for metric in shown_metrics(each, METRICS):
                published = _score(view, "published", model + ending, metric)
                nested = _score(view, "nested", MODEL + ending, metric)
                stubs = [each.task.name, view.title, side, METRIC_TITLES[metric]]
                rows.append([*stubs, printed.get(metric), published, nested])
    columns = [*STUBS, "Side", "Metric", *SOURCE_TITLES.values()]
    return Table(number, caption + AUC_REMARK, columns, rows, 4)


def _printed(each: Comparison, view: SetView, model: str) -> dict[str, str]:
    """By metric, with the standard deviation where the paper gives one."""
    printed = each.results.printed
    errors = printed["errors"].get(each.task.name, {}).get(view.name, {}).get(model, [])
    spread = {m: f" ± {error:.2f}" for m, error in zip(printed["metrics"], errors, strict=False)}
    means = each.printed_scores(view.name, model)
    return {metric: f"{mean:.2f}{spread.get(metric, '')}" for metric, mean in means.items()}


def _span(values: Sequence[float]) -> str:
    return " to ".join(f"{value:g}" for value in sorted({min(values), max(values)}))


def _selected(view: SetView, source: Source) -> str:
    counts = view.folds_in_which(source, "selected").most_common()
    if source == "published":
        return ", ".join(view.feature(at) for at, _ in counts)
    named = ", ".join(f"{view.feature(at)} ({n})" for at, n in counts[:NAMED_IN_A_CELL])
    others = len(counts) - NAMED_IN_A_CELL
    return f"{named} and {others} more" if others > 0 else named


def _score(view: SetView, source: Source, model: str, metric: str) -> str | None:
    if source not in view.records:
        return None
    values = 100 * np.array([fold[metric] for fold in view.records[source]["scores"][model]])
    return f"{values.mean():.2f}" + (f" ± {values.std(ddof=1):.2f}" if len(values) > 1 else "")
