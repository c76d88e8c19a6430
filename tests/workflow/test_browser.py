"""The report and the quality-control page, in Chromium."""

import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from harness import QUICK, Project, jobs_run, rules_of, snapshot
from playwright.sync_api import sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """Simulated tables, with markup as a diagnosis, a site and a feature's name."""
    project = Project(tmp_path_factory.mktemp("SECRET"))
    noise = np.random.default_rng(0).normal(size=(24, 3))
    project.write_sheet(
        [
            {"participant": f"SECRET{number}", "diagnosis": (MARKUP, "control")[number % 2]}
            | {"age": 60 + number, "site": (MARKUP, "b")[number // 12]}
            | {f"m{k}{MARKUP}": value + 6 * (number % 2) for k, value in enumerate(values)}
            for number, values in enumerate(noise)
        ]
    )
    cohort = {"sheet": str(project.input / "people.csv"), "blocks": {"csf": ["m?<*"]}}
    project.configure(cohort=cohort, audit={"permutations": 2, "methods": ["sanchez2021"]}, **QUICK)
    project.run("sanchez2021", "compare", "audit", "report")
    return project


@contextmanager
def opened(browser, path, **options):
    """Yields the page and the addresses that it asked for. Nothing but files can be reached."""
    context = browser.new_context(offline=True, **options)
    page, requests, faults = context.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda fault: faults.append(fault))
    page.goto(path.as_uri())
    yield page, requests
    context.close()
    assert not faults


def all_pictures_load(page):
    return page.evaluate(
        "Promise.all([...document.images].map(i => (i.loading = 'eager', i.decode())))"
        ".then(loaded => loaded.length)"
    )


def test_the_report_is_whole_offline_and_names_nobody(browser, reported):
    with opened(browser, reported.results / "report.html") as (page, requests):
        assert all_pictures_load(page) == len(list(reported.results.glob("*/figures/*.png")))
        assert requests == [page.url]
        assert "SECRET" not in page.content()
        for section in ("results", "cohort", "sanchez2021", "compare", "audit"):
            assert MARKUP in page.inner_text(f"section#{section}")
        for link in page.locator("nav a").all():
            assert page.locator(link.get_attribute("href")).is_visible()


def test_tables_download(browser, reported):
    with opened(browser, reported.results / "report.html") as (page, _):
        for title, ending in (("TSV", "tsv"), ("LaTeX", "tex")):
            with page.expect_download() as download:
                page.locator("#compare-table1").get_by_text(title, exact=True).click()
            table = reported.results / "compare" / "tables" / f"table1.{ending}"
            assert download.value.path().read_bytes() == table.read_bytes()


def test_no_table_is_cut_off_in_print(browser, reported):
    a4 = {"width": 680, "height": 1000}
    with opened(browser, reported.results / "report.html", viewport=a4) as (page, _):
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= a4["width"]
        assert page.pdf(format="A4").startswith(b"%PDF")


def test_both_pages_fit_a_phone(browser, reported, finished):
    for path in (reported.results / "report.html", finished.project.results / "qc" / "index.html"):
        with opened(browser, path, viewport=PHONE) as (page, _):
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_quality_control_page_shows_each_scan_from_local_files(browser, finished):
    with opened(browser, finished.project.results / "qc" / "index.html") as (page, requests):
        assert all_pictures_load(page) == len(finished.names)
        assert all(address.startswith("file:") for address in requests)
        text = page.locator("main").text_content()
        assert all(name in text for name in finished.names)


def test_deleted_tables_and_figures_are_redrawn_with_no_fit(reported):
    before = snapshot(reported.results).keys()
    for kind in ("tables", "figures"):
        for folder in reported.results.glob(f"*/{kind}"):
            shutil.rmtree(folder)
    rules = rules_of(jobs_run(reported.run("report")))
    assert all("draw" in rule or rule == "report_page" for rule in rules)
    assert snapshot(reported.results).keys() == before


def test_snakemakes_own_report_lists_the_figures(reported):
    reported.run("report", "--report", reported.root / "snakemake.html")
    page = (reported.root / "snakemake.html").read_text(encoding="utf-8")
    assert all(name in page for name in ("figure3.png", "table4.tsv", "report.html"))
