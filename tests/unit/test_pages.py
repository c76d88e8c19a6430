import base64
import io
from dataclasses import replace
from urllib.parse import unquote

import pandas as pd
import pytest
from alzflow.cohort.index import Exclusion, Index, Visit
from alzflow.cohort.verdicts import judge
from alzflow.cohort.views import write_views
from alzflow.files import write_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.quality import CUT_OFFS
from alzflow.report.page import write_report
from alzflow.report.qc_page import write_qc_page
from alzflow.tsv import write_tsv
from bs4 import BeautifulSoup
from cohort_samples import index_with_scans, status, statuses
from PIL import Image

MARKUP = "<script>alert(1)</script>"
INDEX = index_with_scans(
    {"SECRET1": "AD", "SECRET2": "AD", f"SECRET3{MARKUP}": MARKUP, "SECRET4": "AD"},
    exclusions=[Exclusion("SECRET5", 0, "source", "visit", "SECRET5.csv", "No diagnosis", None)],
)
CUT_OFF = next(cut_off for cut_off in CUT_OFFS if cut_off.low)
STATUSES = statuses(
    INDEX,
    SECRET1=status(margin=0.2),
    SECRET2=status("Poor match.", measures={"margin": -1, CUT_OFF.measure: CUT_OFF.low / 2}),
    SECRET4=status("raw/SECRET4.nii is not an image.", processed=False),
)


def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def rows_of(table):
    return [[cell.text.strip() for cell in row.select("th, td")] for row in table.select("tr")]


@pytest.fixture
def qc_page(tmp_path):
    for scan in INDEX.scans[:3]:
        picture = ScanFiles(scan.prefix(tmp_path)).picture
        picture.parent.mkdir(parents=True)
        picture.touch()
    write_qc_page(INDEX, judge(INDEX, STATUSES, {}), tmp_path)
    return parse(tmp_path / "qc" / "index.html")


@pytest.fixture
def png():
    content = io.BytesIO()
    Image.new("L", (4, 3)).save(content, "png")
    return content.getvalue()


@pytest.fixture
def results(tmp_path, png):
    """Made-up results of one paper."""
    write_views(INDEX, judge(INDEX, STATUSES, {}), tmp_path / "cohort")
    folder = tmp_path / "paper"
    metrics = [
        ("nested", "AD vs CN", "accuracy", 0.8, 0.7, 0.9, 40, True),
        ("nested", "AD vs CN", "accuracy", 0.1, 0.0, 0.2, 40, False),
        ("nested", "AD vs CN", "auc", 0.85, None, None, 40, True),
        ("published", "AD vs CN", "accuracy", 0.95, 0.9, 1.0, 40, True),
    ]
    columns = ["protocol", "task", "metric", "value", "ci_low", "ci_high", "n", "headline"]
    frame = pd.DataFrame(metrics, columns=columns).assign(model="SVM", features="csf")
    write_tsv(frame, folder / "metrics.tsv")
    table = pd.DataFrame({MARKUP: ["0.50"], "Peak": ["-24, 10"]})
    write_tsv(table, folder / "tables" / "table1.tsv")
    (folder / "figures").mkdir()
    (folder / "figures" / "figure3.png").write_bytes(png)
    outputs = {
        "title": "A paper",
        "citation": "A journal",
        "notes": ["A note."],
        "skipped": [{"task": "MCI vs CN", "reason": "Too few."}],
        "printed": [{"task": "AD vs CN", "metric": "accuracy", "value": 0.9286}],
        "outputs": [
            {"kind": "table", "name": "table1", "label": "Table 1", "caption": MARKUP},
            {"kind": "figure", "name": "figure3", "label": "Figure 3", "caption": "A plot."},
        ],
    }
    write_json(folder / "outputs.json", outputs)
    return tmp_path


def report_of(results, papers=("paper",)):
    write_report(results, papers)
    return parse(results / "report.html")


def test_the_qc_page_puts_the_worst_first_and_marks_what_failed(qc_page):
    cards = qc_page.select("article")
    assert [card["id"][4:11] for card in cards] == ["SECRET4", "SECRET2", "SECRET1", "SECRET3"]
    assert ["excluded" in card["class"] for card in cards] == [True, True, False, False]
    assert "is not an image" in cards[0].text
    assert cards[1].select_one("tr.failure th").text == CUT_OFF.title


def test_the_qc_page_links_each_picture_that_exists_lazily(qc_page, tmp_path):
    images = qc_page.select("img")
    assert [image["loading"] for image in images] == ["lazy"] * 3
    for image in images:
        picture = tmp_path / "qc" / unquote(image["src"])
        assert picture.is_file()
        assert picture.name.startswith(image.find_parent("article")["id"])


def test_markup_stays_text_on_both_pages(qc_page, results):
    for page in (qc_page, report_of(results)):
        assert not page.select("script")
        assert MARKUP in page.text


def test_the_report_sets_the_three_figures_side_by_side(results):
    report = report_of(results)
    assert rows_of(report.select_one(".headline"))[1:] == [
        ["AD vs CN 40 participants · SVM, on csf"],
        ["Accuracy", "92.9", "95.0 90.0\N{EN DASH}100.0", "80.0 70.0\N{EN DASH}90.0"],
        ["Balanced accuracy", *"\N{EN DASH}" * 3],
        ["AUC", *"\N{EN DASH}" * 2, "85.0"],
    ]
    assert "MCI vs CN was not run: Too few." in report.text


def test_the_report_counts_exclusions_by_diagnosis(results):
    rows = rows_of(report_of(results).select_one(".flow"))
    assert [[cell.replace("\N{MINUS SIGN}", "-") for cell in row] for row in rows] == [
        ["Participants", MARKUP, "AD", "(missing)", "All"],
        ["Listed", "1", "3", "1", "5"],
        ["No diagnosis (reading)", "0", "0", "-1", "-1"],
        ["In the cohort", "1", "3", "0", "4"],
        ["Failed quality control (QC)", "0", "-1", "0", "-1"],
        ["Could not be processed (QC)", "0", "-1", "0", "-1"],
        ["With an accepted T1", "1", "1", "0", "2"],
    ]


def test_the_report_stands_alone_and_names_nobody(results, png):
    report = report_of(results)
    assert rows_of(report.select_one(".result-table")) == [[MARKUP, "Peak"], ["0.50", "-24, 10"]]
    assert base64.b64decode(report.img["src"].removeprefix("data:image/png;base64,")) == png
    links = [tag.get("src") or tag["href"] for tag in report.select("[src], [href]")]
    assert all(link.startswith(("data:", "#")) for link in links)
    for private in ("SECRET", "raw/", str(results)):
        assert private not in str(report)


def test_pages_for_a_cohort_with_no_scan_and_no_paper(tmp_path):
    visit = Visit("a", 0, "AD")
    index = Index([visit, replace(visit, month=6)], [])
    write_views(index, [], tmp_path / "cohort")
    write_qc_page(index, [], tmp_path)
    assert "has no scans" in parse(tmp_path / "qc" / "index.html").text
    assert rows_of(report_of(tmp_path, []).table)[-1] == ["In the cohort", "1 (2)", "1 (2)"]


def test_a_paper_whose_tasks_were_all_too_small(results):
    metrics = results / "paper" / "metrics.tsv"
    metrics.write_text(metrics.read_text().splitlines()[0] + "\n")
    report = report_of(results)
    assert not report.select(".headline")
    assert "Too few." in report.text
