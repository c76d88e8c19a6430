from urllib.parse import unquote

import pytest
from alzflow.cohort.index import Exclusion, Index, Visit
from alzflow.cohort.verdicts import judge
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.quality import CUT_OFFS
from alzflow.report.qc_page import write_qc_page
from bs4 import BeautifulSoup
from cohort_samples import index_with_scans, status, statuses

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


def test_markup_stays_text(qc_page):
    assert not qc_page.select("script")
    assert MARKUP in qc_page.text


def test_the_qc_page_counts_exclusions_by_diagnosis(qc_page):
    assert rows_of(qc_page.select_one(".flow")) == [
        ["Step", MARKUP, "AD", "(missing)", "All"],
        ["Listed", "1", "3", "1", "5"],
        ["Left out (No diagnosis)", "0", "0", "-1", "-1"],
        ["In the cohort", "1", "3", "0", "4"],
        ["Left out (Failed quality control)", "0", "-1", "0", "-1"],
        ["Left out (Could not be processed)", "0", "-1", "0", "-1"],
        ["With an accepted T1", "1", "1", "0", "2"],
    ]


def test_the_page_of_a_cohort_with_no_scan(tmp_path):
    write_qc_page(Index([Visit("a", 0, "AD")], []), [], tmp_path)
    assert "has no scans" in parse(tmp_path / "qc" / "index.html").text
