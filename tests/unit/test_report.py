"""The report, from made-up results of one paper."""

import base64
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from alzflow.cohort.losses import Loss
from alzflow.files import read_json, write_json
from alzflow.papers.exhibits import Axes, Chart, Marks, Outputs, Table
from alzflow.report.draw import publish
from alzflow.report.page import write_report
from alzflow.report.provenance import write_provenance
from alzflow.settings.load import load_settings
from alzflow.tsv import read_tsv, write_tsv
from bs4 import BeautifulSoup
from PIL import Image

MARKUP = "<script>alert(1)</script>"
DASH = "\N{EN DASH}"


def write_paper(folder):
    metrics = [
        ("nested", "AD vs CN", "accuracy", 0.8, 0.7, 0.9, 40, True),
        ("nested", "AD vs CN", "accuracy", 0.1, 0.0, 0.2, 40, False),
        ("nested", "AD vs CN", "auc", 0.85, 0.75, 0.95, 40, True),
        ("published", "AD vs CN", "accuracy", 0.95, 0.9, 1.0, 44, True),
        ("nested", f"{MARKUP} vs CN", "auc", 0.6, 0.4, 0.8, 30, True),
    ]
    columns = ["protocol", "task", "metric", "value", "ci_low", "ci_high", "n", "headline"]
    write_tsv(pd.DataFrame(metrics, columns=columns), folder / "metrics.tsv")
    outputs = Outputs(
        [
            Table("1", MARKUP, [MARKUP, "Empty", "Peak"], [["0.50", None, "-24, 10"]]),
            Chart("3", "A plot.", [Axes("", "x", "y", [Marks("line", "", [0, 1], [0, 1])])]),
        ],
        printed=[{"task": "AD vs CN", "metric": "accuracy", "value": 0.9286}],
        caveats={"published": "Other people."},
    )
    about = {
        "title": "A paper",
        "citation": "A journal",
        "blocks": ["gm_aal"],
        "design": "2 by 3 folds",
        "skipped": [{"task": "MCI vs CN", "reason": "Too few."}],
    }
    publish(outputs, folder, about, simulated=False)


def write_cohort(folder):
    visits = pd.DataFrame(
        {
            "participant": ["SECRET1", "SECRET2", "SECRET3", "SECRET3"],
            "month": [0, 0, 0, 6],
            "diagnosis": ["AD", "AD", MARKUP, "AD"],
            "age": [70, 74, 91, 91.5],
            "sex": ["F", "M", "M", "M"],
        }
    )
    write_tsv(visits, folder / "visits.tsv")
    flow = [
        *(("total", "Listed", group, 3, 3) for group in ("(all)", "AD")),
        *(("source", "No age", group, 1, 1) for group in ("(all)", "AD")),
    ]
    columns = ["stage", "step", "diagnosis", "participants", "visits"]
    write_tsv(pd.DataFrame(flow, columns=columns), folder / "flow.tsv")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    write_cohort(folder / "cohort")
    write_paper(folder / "paper")
    jobs = {"t1/a": ("t1", "1.0"), "t1/b": ("t1", "1.1"), "other/fit": ("fit", "9.9")}
    behind = [f"{folder}/jobs/t1/{name}.json" for name in ("a", "b", "touched")]
    for name, (step, version) in jobs.items():
        write_json(folder / "jobs" / f"{name}.json", {"step": step, "versions": {"numpy": version}})
    changes = {
        "cohort": {"sheet": "/SECRET/people.csv"},
        "qc": {"reject": ["SECRET2"]},
        "imaging": {"engine": "syn"},
        "seed": 17,
    }
    for part in ("cohort", "paper"):
        record = load_settings([], changes), {"sub-SECRET1": ["0a"], f"{part}.csv": ["1b"]}
        write_provenance(folder / part / "provenance.json", *record, behind)
    return folder


def report_of(results, papers):
    write_report(results, papers)
    return BeautifulSoup((results / "report.html").read_bytes(), "html.parser")


@pytest.fixture(scope="module")
def report(results):
    return report_of(results, ["paper"])


def rows_of(figure):
    return [[cell.text.strip() for cell in row.select("th, td")] for row in figure.select("tr")]


def test_it_opens_with_the_three_figures_side_by_side(report):
    table, plot = report.select("figure")[:2]
    nested = ["80.0 (70.0 to 90.0)", "85.0 (75.0 to 95.0)"]
    assert rows_of(table)[1:] == [
        ["paper"],
        ["AD vs CN", "Accuracy", "92.9", "95.0 (90.0 to 100.0)", *nested, "40", "a"],
        [f"{MARKUP} vs CN", "AUC", DASH, DASH, *["60.0 (40.0 to 80.0)"] * 2, "30", DASH],
    ]
    assert plot.img
    assert "(a) paper: Other people." in report.text
    assert "Not in this report: gupta2019, huang2017" in report.text
    assert "MCI vs CN was not run: Too few." in report.text


def test_unequal_exclusion_is_said_above_the_results(report, results, tmp_path):
    assert not report.select("#unequal-exclusion")
    copy = shutil.copytree(results, tmp_path / "results")
    losses = [Loss("t1", MARKUP, 1, 20, 6), Loss("t1", "CN", 1, 20, 0)]
    write_tsv(pd.DataFrame(losses), copy / "cohort" / "qc_losses.tsv")
    notice = report_of(copy, []).select_one("#unequal-exclusion")
    assert f"{MARKUP} 6 of 20 (30.0%), CN 0 of 20 (0.0%)" in notice.text
    assert notice.find_next_sibling()["id"] == "results"


def test_the_cohort_is_counted_and_no_one_persons_values_are_shown(report):
    assert rows_of(report.select_one("#overview-table2"))[1:] == [
        ["Listed", "3", "3"],
        ["Left out (No age)", "-1", "-1"],
    ]
    assert rows_of(report.select_one("#overview-table3"))[:4] == [
        ["Measure", MARKUP, "AD", "All participants"],
        ["Participants", "1", "2", "3"],
        ["Age, years", DASH, "72.0 ± 2.8", "78.3 ± 11.2"],
        ["Sex F", DASH, "1 (50%)", "1 (33%)"],
    ]


def test_downloads_are_the_very_files(report, results):
    for link in report.select("#paper-table1 a"):
        file = results / "paper" / "tables" / link["download"].removeprefix("paper_")
        assert base64.b64decode(link["href"].partition(",")[2]) == file.read_bytes()
    assert [link.text for link in report.select("#paper-table1 a")] == ["TSV", "LaTeX"]


def test_an_empty_column_is_only_in_the_files(report, results):
    assert rows_of(report.select_one("#paper-table1")) == [[MARKUP, "Peak"], ["0.50", "-24, 10"]]
    assert "Empty" in read_tsv(results / "paper" / "tables" / "table1.tsv")


def test_a_figure_on_the_page_is_a_faithful_small_copy(report, results):
    file = results / "paper" / "figures" / "figure3.png"
    embedded = base64.b64decode(report.select_one("#paper-figure3 img")["src"].partition(",")[2])
    copy, original = Image.open(io.BytesIO(embedded)), Image.open(file)
    assert (copy.width, original.width) == (7.1 * 200, 7.1 * 300)
    assert len(embedded) < file.stat().st_size / 2
    expected = original.resize(copy.size).convert("L")
    assert np.abs(np.subtract(copy.convert("L"), expected, dtype=int)).max() < 64


def test_the_methods_follow_the_settings_and_cite_only_what_ran(report):
    methods = report.select_one("#methods")
    references = [item.text for item in methods.select("li")]
    cited = {n for n in range(1, 30) if f"[{n}]" in methods.text}
    assert cited == set(range(1, len(references) + 1))
    assert f"paper [{references.index('A journal') + 1}] ran on gm_aal, in 2 by 3" in methods.text
    assert all(word in methods.text for word in ("SyN", "Avants", "AAL", "seed 17"))
    assert not any(word in methods.text for word in ("greedy", "ComBat", "PET", "Brainnetome"))


def test_provenance_has_every_version_that_ran(report, results):
    record = read_json(results / "paper" / "provenance.json")
    assert record["software"] == {"t1": {"numpy": ["1.0", "1.1"]}}
    text = report.select_one("#provenance").text
    assert "numpy 1.0 and 1.1" in text
    assert "3 tables, images and other files" in text


def test_it_stands_alone_names_nobody_and_keeps_markup_as_text(report, results):
    links = [tag.get("src") or tag["href"] for tag in report.select("[src], [href]")]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert "SECRET" not in str(report)
    assert str(results) not in str(report)
    assert not report.select("script")
    assert MARKUP in report.text


def test_a_cohort_with_no_paper_still_has_its_tables(report, results):
    alone = report_of(results, [])
    assert "No paper has a result yet" in alone.text
    assert read_tsv(results / "overview" / "tables" / "table3.tsv").shape == (4, 4)
