import shutil
import subprocess

import numpy as np
import pytest
from alzflow.errors import InputError
from alzflow.evaluation.metrics import METRICS
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.files import read_json
from alzflow.papers.exhibits import Table
from alzflow.papers.fitting import fit
from alzflow.papers.registry import PAPERS, plan_tasks
from alzflow.papers.summary import summarise
from alzflow.papers.xiao2017.inputs import uncorrected_p
from alzflow.report.draw import draw
from alzflow.report.tables import write_table
from alzflow.settings.load import load_settings
from alzflow.tsv import read_tsv, write_tsv
from vbm_cohort import ATROPHY_MM, paper_file, write_cohort

HEADER = ["protocol", "task", "features", "model"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def run(folder, visits, blocks, folds=3, tasks=None, hold_out_sites=False, **overrides):
    settings = paper_file() | {"published": {"folds": 4, "repeats": 1}} | overrides
    results = folder / "xiao2017"
    fits = []
    for task in plan_tasks("xiao2017", tasks, read_tsv(visits)["diagnosis"]):
        for protocol in PROTOCOLS:
            fits.append(results / "fits" / f"{task.slug}_{protocol}.json")
            evaluation = {"folds": folds, "repeats": 1, "hold_out_sites": hold_out_sites}
            arguments = protocol, settings, evaluation, 0, visits, blocks, fits[-1]
            fit("xiao2017", task.classes, *arguments)
    summarise(fits, results)
    for path in blocks.values():
        path.unlink()  # drawing needs no features
    printed = paper_file("printed.yaml")
    draw("xiao2017", fits, results, printed, visits, None, folder / "resources")
    return results


def listed(results):
    return {entry["name"] for entry in read_json(results / "outputs.json")["outputs"]}


def notes(results):
    return " ".join(read_json(results / "outputs.json")["notes"])


def compile_latex(path, folder):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", path]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"Output written" in done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    return run(folder, *write_cohort(folder, {"AD": 12, "MCI": 13, "CN": 14}))


def test_every_table_and_figure_of_the_paper_is_made(results):
    tables = {f"table{n}" for n in [*range(1, 11), "4_2"]}
    figures = {f"figure{n}" for n in [*range(3, 10), "5_2"]}
    assert listed(results) == tables | figures
    made = {path.name for kind in ("tables", "figures") for path in (results / kind).iterdir()}
    expected = {f"{name}.{suffix}" for name in tables for suffix in ("tsv", "tex")}
    assert made == expected | {f"{name}.{s}" for name in figures for s in ("png", "pdf")}
    shareable = [results / "outputs.json", *(results / "tables").iterdir()]
    assert not any("p00" in path.read_text(encoding="utf-8") for path in shareable)


def test_metrics_have_one_headline_and_an_interval_around_every_value(results):
    metrics = read_tsv(results / "metrics.tsv")
    assert list(metrics) == [*HEADER, "metric", "value", "ci_low", "ci_high", "n", "headline"]
    headline = metrics[metrics["headline"]]
    assert set(headline["features"] + headline["model"]) == {"texture+vbmcovariance SVM-RFE"}
    groups = headline.groupby(["protocol", "task"])["metric"].agg(tuple)
    assert list(groups) == [METRICS] * 8
    valued = metrics.dropna(subset="value")
    assert valued.eval("ci_low <= value <= ci_high and ci_low < ci_high").all()
    auc = headline.query("protocol == 'nested' and task == 'AD vs CN' and metric == 'auc'")
    assert auc["value"].item() > 0.95
    assert auc["n"].item() == 26


def test_predictions_hold_everyone_once_per_repeat_with_a_score_per_class(results):
    predictions = read_tsv(results / "predictions.tsv")
    own = ["repeat", "fold", "participant", "truth", "predicted", "score"]
    assert list(predictions) == [*HEADER, *own, "score_AD", "score_MCI", "score_CN"]
    assert not predictions.duplicated([*HEADER, "repeat", "participant"]).any()
    pair = predictions[predictions["task"] == "MCI vs CN"]
    assert ((pair["score"] > 0) == (pair["predicted"] == "MCI")).all()
    nested = pair[pair["protocol"] == "nested"]
    assert set(nested.groupby(["features", "model"]).size()) == {27}
    assert set(nested.groupby("participant")["fold"].nunique()) == {1}
    three = predictions[predictions["task"] == "AD vs MCI vs CN"]
    winners = three.filter(like="score_").idxmax(axis=1)
    assert (winners == "score_" + three["predicted"]).all()


@pytest.mark.parametrize("name", ["table2", "table3"])
def test_the_largest_cluster_is_the_planted_atrophy(results, name):
    table = read_tsv(results / "tables" / f"{name}.tsv").set_index(["Source", "Cluster"])
    for source in ("Published protocol", "Nested"):
        largest = table.loc[source, 1]
        assert np.linalg.norm(largest[["x", "y", "z"]] - ATROPHY_MM) < 11
        assert largest["t"] < 0
        assert largest["Region at peak"] == "Left half"
    assert len(table.loc["Printed"]) == 8


def test_tables_put_the_three_sources_side_by_side(results):
    table = read_tsv(results / "tables/table10.tsv").set_index(["Task", "Method", "Metric"])
    row = table.loc["MCI vs CN", "Proposed", "Accuracy"]
    assert row["Printed"] == 97.22
    metrics = read_tsv(results / "metrics.tsv")
    values = metrics.query("headline and task == 'MCI vs CN' and metric == 'accuracy'")
    for protocol, column in (("published", "Published protocol"), ("nested", "Nested")):
        value = values.set_index("protocol").loc[protocol, "value"]
        assert row[column].startswith(f"{100 * value:.1f} (")
    # The search's score for the chosen subset is the engine's on the same test part.
    tested = table.loc["MCI vs CN", "Proposed, 3:1 test part", "Accuracy"]["Published protocol"]
    by_k = read_tsv(results / "tables/table6.tsv")
    assert float(tested.split()[0]) in by_k["Published protocol, test"].tolist()
    assert by_k["Printed, test"].tolist() == [88.7, 97.0, 91.7, 91.7, 94.3, 91.7]


@needs_latex
def test_every_table_compiles_alone_and_inside_a_document(results, tmp_path):
    tables = sorted((results / "tables").glob("*.tex"))
    assert b"Overfull \\hbox" not in compile_latex(results / "tables/table5.tex", tmp_path)
    inputs = "".join(f"\\input{{{path}}}\n" for path in tables)
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(preamble + inputs + r"\typeout{THE END}\end{document}")
    assert b"THE END" in compile_latex("paper.tex", tmp_path)


@needs_latex
def test_a_users_text_is_never_run_as_latex(tmp_path):
    texts = [r"\undefined{", "[a] 5% & $#_^~ <b>", "*é\n\nAβ+ λ ≥ 3"]
    write_table(Table("1", " ".join(texts), ["a"], [[text] for text in texts]), tmp_path, "table")
    compile_latex("table.tex", tmp_path)


def test_another_task_takes_the_first_numbers_and_no_printed_figure(tmp_path):
    visits, blocks = write_cohort(tmp_path, {"older $_": 10, "younger": 10})
    table = read_tsv(visits)
    table["age"] -= 50 * (table["diagnosis"] == "younger")
    write_tsv(table.assign(icv=np.nan), visits)
    texture = read_tsv(blocks["texture"])
    write_tsv(texture.iloc[1:], blocks["texture"])

    results = run(tmp_path, visits, blocks)
    assert listed(results) == {*(f"table{n}" for n in (1, 2, 5, 9, 10)), "figure3", "figure6"}
    assert read_tsv(results / "tables/table10.tsv")["Printed"].isna().all()
    assert read_json(results / "outputs.json")["printed"] == []
    assert "age was dropped, because the groups do not overlap" in notes(results)
    assert "icv was dropped, because it is unknown" in notes(results)
    assert read_tsv(results / "exclusions.tsv").to_numpy().tolist() == [
        ["older $_ vs younger", texture["participant"][0], "no baseline values of texture", "both"]
    ]


def test_small_tasks_are_reported_with_their_counts_and_the_others_go_on(tmp_path):
    visits, blocks = write_cohort(tmp_path, {"AD": 6, "MCI": 2, "CN": 6})
    results = run(tmp_path, visits, {"texture": blocks["texture"]})
    skipped = {s["task"]: s["reason"] for s in read_json(results / "outputs.json")["skipped"]}
    assert skipped.keys() == {"MCI vs CN", "AD vs MCI", "AD vs MCI vs CN"}
    assert "2 MCI, 6 CN" in skipped["MCI vs CN"]
    assert set(read_tsv(results / "metrics.tsv")["task"]) == {"AD vs CN"}
    assert listed(results) == {"table1", "table5", "table9", "table10", "figure6"}
    assert "lacks these blocks: vbm" in notes(results)
    methods = read_tsv(results / "tables/table10.tsv").dropna(subset="Printed")
    assert set(methods["Method"]) == {"No selection"}  # the paper's only score for texture alone


def test_the_published_scores_are_drawn_when_no_site_can_be_held_out(tmp_path):
    visits, blocks = write_cohort(tmp_path, {"AD": 6, "CN": 6})
    write_tsv(read_tsv(visits).assign(site="one"), visits)
    results = run(tmp_path, visits, blocks, hold_out_sites=True)
    assert listed(results) == {"table1", "table9", "table10"}
    assert "Only one protocol ran for AD vs CN" in notes(results)


def test_a_cohort_too_small_for_any_task_still_gets_its_first_table(tmp_path):
    results = run(tmp_path, *write_cohort(tmp_path, {"AD": 1, "CN": 2}))
    assert listed(results) == {"table1"}
    assert read_tsv(results / "metrics.tsv").empty


@pytest.mark.filterwarnings("error", "ignore::RuntimeWarning:sklearn.decomposition._pca")
@pytest.mark.parametrize("groups", [{"b": 2, "a": 2}, {"c": 2, "b": 3, "a": 2}])
def test_the_smallest_cohort_runs_with_no_cluster_at_all(tmp_path, groups):
    visits, blocks = write_cohort(tmp_path, groups, effect=0)
    vbm = paper_file()["vbm"] | {"p": 1e-12}
    results = run(tmp_path, visits, {"vbm": blocks["vbm"]}, 2, [list(groups)], vbm=vbm)
    assert "In 2 of 2 folds, there was no cluster" in notes(results)
    assert set(read_tsv(results / "metrics.tsv").query("metric == 'auc'")["value"]) == {0.5}


@pytest.mark.parametrize(("own", "expected"), [({}, 0.05), ({"CN vs MCI": 0.02}, 0.02)])
def test_the_voxel_threshold_ignores_which_class_is_positive(own, expected):
    vbm = load_settings([], {"xiao2017": {"vbm": {"p_by_task": own}}})["xiao2017"]["vbm"]
    assert uncorrected_p(vbm, Task(("MCI", "CN"))) == expected
    assert uncorrected_p(vbm, Task(("CN", "MCI"))) == expected
    assert uncorrected_p(vbm, Task(("AD", "MCI", "CN"))) == 0.001


def test_a_threshold_for_an_unknown_diagnosis_is_refused():
    def check(task):
        settings = load_settings([], {"xiao2017": {"vbm": {"p_by_task": {task: 0.01}}}})
        PAPERS["xiao2017"].check(settings["xiao2017"], ["ill", "frail", "well"])

    check("ill+frail vs well")
    with pytest.raises(InputError, match="names 'wel', which nobody has"):
        check("ill vs wel")
