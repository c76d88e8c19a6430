import csv
import io

import openpyxl
import pytest
from alzflow.cohort import table_files
from alzflow.cohort.cells import tidy
from alzflow.cohort.problems import Problems
from alzflow.cohort.tables import read_table
from alzflow.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st

CLEAN = "id,site,tau\n007,Zürich,1320.5\nNA,Genève,1.234\n1e5,Zürich,\n"
EUROPEAN = "id;site;tau\n007;Zürich;1.320,5\nNA;Genève;1,234\n1e5;Zürich;n/a\n"
EXPECTED = [("007", "Zürich", 1320.5), ("NA", "Genève", 1.234), ("1e5", "Zürich", None)]


def read(path):
    problems = Problems(path)
    table = read_table(path, ["id", "site", "tau"], problems)
    numbers = table.numbers(table.find("tau"), table.rows, problems)
    problems.raise_if_any()
    return [
        (row.cells[table.find("id")], row.value(table.find("site")), value)
        for row, value in zip(table.rows, numbers, strict=True)
    ]


def saved(folder, text, encoding="utf-8", name="table.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def workbook(folder, **worksheets):
    book = openpyxl.Workbook()
    for title, rows in worksheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book, folder / "table.xlsx"


SAVED_AS = {
    "clean": (CLEAN, "utf-8"),
    "byte order mark": (CLEAN, "utf-8-sig"),
    "windows": (EUROPEAN.replace("\n", "\r\n"), "cp1252"),
    "unicode text": (CLEAN.replace(",", "\t"), "utf-16"),
    "old mac": (CLEAN.replace("\n", "\r"), "utf-8"),
    "separator hint": ("sep=;\n" + EUROPEAN, "utf-8"),
    "title": ("Memory clinic, 2020, final, really\n\n" + CLEAN, "utf-8"),
    "empty rows": (CLEAN.replace("\n", "\n,,\n\n"), "utf-8"),
    "empty column": (CLEAN.replace("\n", ",\n"), "utf-8"),
    "capitals": (CLEAN.replace("id,site,tau", "ID,Site,TAU"), "utf-8"),
    "padding": (CLEAN.replace(",", "\N{NO-BREAK SPACE}, "), "utf-8"),
    "thousands": (CLEAN.replace("1320.5", '"1,320.5"'), "utf-8"),
    "decomposed accents": (CLEAN.replace("ü", "u\N{COMBINING DIAERESIS}"), "utf-8"),
    "header repeated": (CLEAN.replace("1e5", "id,site,tau\n1e5"), "utf-8"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, form):
    assert read(saved(tmp_path, *SAVED_AS[form])) == EXPECTED


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    rows = [[7, "Zürich", "1320,5"], ["NA", "Genève", 1.234], ["1e5", "Zürich", "#N/A"]]
    book, path = workbook(tmp_path, Notes=[["Read me"]], Data=[["id", "site", "tau"], *rows])
    book["Data"]["A2"].number_format = "000"
    book.save(path)
    assert read(path) == EXPECTED


def test_two_worksheets_that_both_fit_are_ambiguous(tmp_path):
    rows = [["id", "site", "tau"], ["a", "x", 1]]
    book, path = workbook(tmp_path, Old=rows, New=rows)
    book.save(path)
    with pytest.raises(InputError, match="'Old', 'New' have the same columns"):
        read(path)


def test_other_columns_settle_a_decimal_mark(tmp_path):
    assert read(saved(tmp_path, "id;site;tau;age\na;x;1.234;71,5\n"))[0][2] == 1234
    assert read(saved(tmp_path, "id;site;tau;age\na;x;1.234;71.5\n"))[0][2] == 1.234


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;site;tau\na;x;1,234\n", "line 2: tau is 1,234, which may mean 1234 or 1.234"),
        ("id;site;tau\na;x;1.234\n", "line 2: tau is 1.234, which may mean"),
        ("id,site,tau\na,x,1,5\n", "line 2 has 4 cells, but the header has 3"),
        ("id,site,tau\na,x,1\nb,x", "line 3 has 2 cells"),
        ('id,site,tau\na,"x\ny",1\n\nb,x,<80\n', "line 5: tau is '<80', not a number"),
        ("id,site,tau\na,x,1e999\n", "not a number"),
        ('id,site,tau\na,"x,1\nb,x,2\n', "line 2: .* quotation marks"),
        ("id,site,tau,tau\na,x,1,2\n", "2 columns are named 'tau'"),
        ("id,site,Tau,TAU\na,x,1,2\n", "may mean the column 'Tau' or 'TAU'"),
        ("\n\n", "is empty"),
        ("id\0\1\2", "is not text"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, text))


@pytest.mark.parametrize(("name", "message"), [("t.xlsx", "not a readable"), ("t.xls", "as .xlsx")])
def test_an_unreadable_workbook_is_named(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, CLEAN, name=name))


def test_tables_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "MAX_CELLS", 8)
    with pytest.raises(InputError, match="over 8 cells"):
        read(saved(tmp_path, CLEAN))
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(table_files.MAX_MEGABYTES * 2**20 + 1)
    with pytest.raises(InputError, match="over 256 MB"):
        read(tmp_path / "huge.csv")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    rows=st.lists(
        st.tuples(
            st.text(st.characters(codec="utf-8", exclude_categories=["C"]), max_size=12).map(tidy),
            st.floats(-1e9, 1e9),
        ),
        max_size=6,
    ),
    delimiter=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, delimiter, decimal, encoding):
    rows = [*rows, ("settles the decimal mark", 0.5)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["id", "site", "tau"])
    writer.writerows((name, "x", repr(value).replace(".", decimal)) for name, value in rows)
    path = saved(tmp_path_factory.getbasetemp(), text.getvalue(), encoding)
    assert read(path) == [(name, "x", value) for name, value in rows]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.binary(max_size=40) | st.text('ab1,;."\t\n\r', max_size=40).map(str.encode))
def test_any_bytes_give_rows_that_fit_the_header_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        table = read_table(path, ["a"], Problems(path))
    except InputError as error:
        message = str(error)
    else:
        assert all(set(row.cells) <= set(table.columns) for row in table.rows)
        return
    assert str(path) in message
