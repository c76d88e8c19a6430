"""The paper's learned steps, from the settings."""

from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from alzflow.methods.genetic import GeneticSelector
from alzflow.methods.missing import MissingValueFilter
from alzflow.methods.stepwise import StepwiseSelector
from alzflow.methods.svm_grid import GridSvm, SvmGrid
from alzflow.papers.plan import Request


def whole_method(request: Request) -> Pipeline:
    """From raw columns to a decision. The first three steps use no label."""
    settings, seed, nested = request.settings, request.seed, request.protocol == "nested"
    search = GeneticSelector(
        settings["searches"],
        **settings["search"],
        balanced=nested,
        top=settings["selection"]["top"],
        random_state=seed,
    ).set_params(generations=sorted(settings["search"]["generations"]))
    if not nested:
        search.set_params(sample=settings["published"]["sample"])
    selection = settings["selection"]
    grid = SvmGrid(settings["svm"]["c"], (1,), balanced=nested, kernel="linear")
    folds = settings["inner_folds"] if nested else settings["published"]["folds"]
    return Pipeline(
        [
            ("filter", MissingValueFilter(settings["max_missing"])),
            ("impute", SimpleImputer(keep_empty_features=True)),
            ("scale", StandardScaler()),
            (
                "select",
                StepwiseSelector(search, selection["repeats"], selection["tolerance"], seed),
            ),
            ("svm", GridSvm(grid=grid, folds=folds, random_state=seed)),
        ]
    )
