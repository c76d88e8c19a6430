import csv

import pandas as pd
import pytest
from alzflow.tsv import read_tsv, read_tsv_text, write_tsv
from hypothesis import given, settings
from hypothesis import strategies as st

AWKWARD = ["007", "NA", "1e5", "n/a", "true", "=1+1", "-1", "'quoted", '"a"\tb', " @x", ""]
texts = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0\r"))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(texts, st.floats(allow_infinity=False), st.booleans()), min_size=1))
def test_any_table_comes_back_as_it_was(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.tsv"
    frame = pd.DataFrame(rows, columns=["participant", "=value", "headline"])
    write_tsv(frame, path)
    pd.testing.assert_frame_equal(read_tsv(path), frame, check_exact=True)


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "a\r=1"])
def test_no_cell_starts_like_a_formula(tmp_path, formula):
    write_tsv(pd.DataFrame({formula: [formula], "mixed": [formula]}, dtype=object), tmp_path / "t")
    with (tmp_path / "t").open(newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    assert len(rows) == 2
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


def test_the_file_is_plain_for_other_readers(tmp_path):
    frame = pd.DataFrame({"participant": ["007", "8"], "x": [-0.5, None], "ok": [True, False]})
    write_tsv(frame, tmp_path / "t")
    assert (tmp_path / "t").read_text() == "participant\tx\tok\n007\t-0.5\ttrue\n8\tn/a\tfalse\n"


def test_formatted_cells_can_be_read_as_text(tmp_path):
    write_tsv(pd.DataFrame({"score": ["0.50"], "peak": ["-24, 10"]}), tmp_path / "t")
    assert read_tsv_text(tmp_path / "t") == [["score", "peak"], ["0.50", "-24, 10"]]
    assert read_tsv(tmp_path / "t", text=["score"])["score"].item() == "0.50"
