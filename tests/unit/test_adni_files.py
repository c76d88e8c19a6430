import csv
import io
from datetime import date
from textwrap import dedent

import openpyxl
import pytest
from adni_samples import DXSUM, EARLY, feature, read, write_tables
from alzflow.cli.main import main
from alzflow.cohort.adni.dates import readings
from alzflow.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from series_samples import noise, series_folder, write_dicom, write_zip

CSF = """
    RID,VISCODE2,EXAMDATE,ABETA42,TAU,PTAU,COMMENT
    2,bl,2006-01-25,>1700,200.5,18.25,réanalysé
    2,m12,2007-02-03,979.9,1250,-4,
"""


def mmse(score):
    return f"RID,VISCODE2,MMSCORE\n2,bl,{score}\n"


def add_image(root, participant=EARLY):
    folder = series_folder(root, "MPRAGE", "2006-01-05_08_20_30", "I10", participant)
    write_dicom(folder, noise()[:, :, :3])


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("All_Subjects_MMSE_02Jan2025", "MMSE_28Dec2024"),
        ("mmse_02jan2024", "MMSE"),
        ("MMSE_01_02_21", "MMSE_11_08_19"),
        ("MMSE_11_08_19_11Aug2025", "MMSE_11_08_19"),
        ("MMSE (1)", "MMSE"),
    ],
)
def test_the_newer_of_two_versions_is_read(tmp_path, newer, older):
    write_tables(tmp_path / "download" / "a [1]" / "b c", **{newer: mmse(30)})
    decoys = dict.fromkeys(["._MMSE_01Jan2030", "MMSE_DICT_01Jan2030", "XMMSE", "DATADIC"], "\0")
    index = read(tmp_path, **{older: mmse(10)}, **decoys)
    assert feature(index, "cognitive", "MMSE") == {(EARLY, 0): 30}
    assert f"{newer}.csv is read, and not the older {older}.csv." in index.notes


def test_namesakes_must_be_equal(tmp_path):
    write_tables(tmp_path / "download" / "again", MMSE=mmse(30))
    assert "cognitive" in read(tmp_path, MMSE=mmse(30)).blocks
    with pytest.raises(InputError, match="do not say which is newer"):
        read(tmp_path, MMSE=mmse(29))


def test_tables_in_a_zip_count(tmp_path):
    write_tables(tmp_path / "loose", MMSE_02Jan2024=mmse(30))
    write_zip(tmp_path / "download" / "t.zip", tmp_path, (tmp_path / "loose").iterdir())
    assert feature(read(tmp_path), "cognitive", "MMSE") == {(EARLY, 0): 30}


def resaved(text, delimiter=",", decimal=".", dates="%Y-%m-%d", case=str, top="", gap=""):
    def cell(text):
        if text[4:5] == "-" and len(text) == 10:
            return date.fromisoformat(text).strftime(dates)
        return case(text.replace(".", decimal))

    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=f"\r\n{gap}")
    writer.writerows(map(cell, line.split(",")) for line in dedent(text).split())
    return top + out.getvalue()


@pytest.mark.parametrize(
    ("changes", "encoding"),
    [
        ({"delimiter": ";", "decimal": ",", "dates": "%d.%m.%Y"}, "cp1252"),
        ({"delimiter": "\t", "dates": "%d/%m/%Y %H:%M"}, "utf-16"),
        ({"decimal": ",", "dates": "%m/%d/%y", "case": str.lower}, "utf-8-sig"),
        ({"dates": "%d-%b-%y", "case": str.upper}, "utf-8"),
        ({"dates": "%B %d, %Y", "top": "My export,,\r\n\r\n", "gap": ",,,,,,\r\n"}, "utf-8"),
    ],
)
def test_a_spreadsheet_changes_nothing(tmp_path, changes, encoding):
    tables = {"DXSUM": DXSUM, "UPENNBIOMK_ROCHE_ELECSYS": CSF}
    clean = read(tmp_path, **tables)
    for name, text in tables.items():
        (tmp_path / "download" / f"{name}.csv").write_bytes(
            resaved(text, **changes).encode(encoding)
        )
    assert read(tmp_path, DXSUM=None) == clean


def test_a_workbook_is_read_too(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["RID", "VISCODE2", "EXAMDATE", "ABETA42", "TAU"])
    book.active.append([2, "bl", date(2006, 2, 1), ">1700", 200.125])
    (tmp_path / "download").mkdir()
    book.save(tmp_path / "download" / "UPENNBIOMK9.xlsx")
    block = read(tmp_path).blocks["csf"]
    assert (block["abeta42"][0], block["tau"][0]) == (1700, 200.125)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dates(date(2000, 1, 1), date(2060, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d 00:00:00", "%Y%m%d", "%d%b%Y", "%b %d, %y", "%d.%m.%y"]),
)
def test_unambiguous_spellings_of_a_date(day, spelling):
    assert readings(day.strftime(spelling)) == (day, day)


def test_impossible_dates_and_control_samples_stop_nothing(tmp_path):
    rows = "2,bl,0000-00-00,30\n2,m12,1935-07-01,28\n999999,bl,2006-01-20,1\n"
    index = read(tmp_path, MMSE=f"RID,VISCODE2,VISDATE,MMSCORE\n{rows}")
    assert feature(index, "cognitive", "MMSE") == {(EARLY, 0): 30, (EARLY, 12): 28}
    assert index.exclusions == []


def test_every_problem_is_listed_at_once(tmp_path):
    with pytest.raises(InputError) as raised:
        read(
            tmp_path,
            DXSUM="PTID,RID,VISCODE,DIAGNOSIS\n011_S_0002,2,bl,7\n011_S_0003,4,bl,1\n",
            MMSE="RID,VISCODE2,MMSCOR\n2,bl,30\n",
            CDR="RID,VISCODE2,CDGLOBAL,update_stamp\n2,bl,0,2024-01-01\n2,m1",
            FAQ='"RID","VISCODE2","FAQTOTAL"\n"2","bl","1',
            ADAS="RID,VISCODE2,VISDATE,TOTSCORE\n2,bl,01/02/2006,ten\n",
            VITALS="RID,VISCODE2,VSWEIGHT\n2,bl,150\n",
            GDSCALE="",
        )
    for expected in (
        "DXSUM.csv line 2: DIAGNOSIS is '7', which is not one of its codes",
        "DXSUM.csv line 3: RID 4 is not that of 011_S_0003",
        "MMSE.csv has no column MMSCORE (did you mean 'MMSCOR'?)",
        "CDR.csv line 3 has 2 cells, but the header has 4\n    If the file was cut short",
        "FAQ.csv, line 2",
        "It may have been cut short",
        "ADAS.csv line 2: VISDATE is 01/02/2006, and the column does not show",
        "ADAS.csv line 2: TOTSCORE is 'ten', not a number",
        "VITALS.csv has no column VSWTUNIT",
        "GDSCALE.csv is empty",
    ):
        assert str(raised.value).count(expected) >= 1, expected


def test_a_download_cut_short_never_gives_a_wrong_value(tmp_path):
    whole = '"RID","VISCODE2","MMSCORE"\n"2","bl","30"\n"2","m12","28"\n'
    refused = 0
    for length in range(len(whole)):
        try:
            index = read(tmp_path, MMSE=whole[:length])
        except InputError:
            refused += 1
            continue
        scores = index.blocks.get("cognitive", {}).get("MMSE", [None])
        assert scores[:2] in ([None], [30, None], [30, 28])
        assert scores[0] or "," in whole[length - 1] or "no rows" in " ".join(index.notes)
    # The rest are cuts at the end of a row, or just before its last cell.
    assert refused == len(whole) - 7


def test_images_without_tables(tmp_path):
    add_image(tmp_path / "download")
    with pytest.raises(InputError, match=r"(?s)1 images, but no table of diagnoses.*DXSUM"):
        read(tmp_path, DXSUM=None)


def test_nobody_in_common(tmp_path):
    add_image(tmp_path / "download", "099_S_0999")
    with pytest.raises(InputError, match=r"099_S_0999.*011_S_0002.*nobody in common"):
        read(tmp_path)


def test_images_give_the_ptid_that_old_tables_lack(tmp_path):
    add_image(tmp_path / "download")
    index = read(tmp_path, DXSUM="RID,VISCODE,EXAMDATE,DXCURREN\n2,bl,2006-01-20,1\n")
    assert [(v.participant, v.field_strength) for v in index.visits] == [(EARLY, 1.5)]
    assert [(scan.participant, scan.month) for scan in index.scans] == [(EARLY, 0)]


def test_check_gives_group_sizes_and_what_to_download(tmp_path, capsys):
    download, study = tmp_path / "my [ADNI] (2)", tmp_path / "a [study]"
    people = [(n, n % 2 * 2 + 1) for n in range(1, 11)] + [(2001, 3), (2002, 2)]
    write_tables(
        download,
        DXSUM="RID,VISCODE,DIAGNOSIS\n" + "".join(f"{rid},bl,{dx}\n" for rid, dx in people),
        MMSE="RID,VISCODE,MMSCORE\n" + "".join(f"{rid},sc,25\n" for rid, _ in people[:-1]),
    )
    assert main(["init", str(study), "--adni", str(download)]) == 0
    assert main(["check", str(study)]) == 0
    shown = capsys.readouterr().out
    assert "Cannot run. xiao2017 needs one of the blocks" in shown
    assert "From ADNI, download T1 images (MPRAGE or IR-SPGR)" in shown
    assert "No block csf. From ADNI, download UPENNBIOMK_ROCHE_ELECSYS" in shown

    with (study / "config.yaml").open("a") as config:
        config.write("xiao2017: {blocks: [cognitive, apoe]}\n")
    assert main(["check", str(study)]) == 0
    shown = capsys.readouterr().out
    assert "(absent: apoe)\n  From ADNI, download APOERES." in shown
    assert "AD vs CN: 5 AD, 5 CN\n    1 left out: phase ADNIGO has no CN" in shown
    assert "MCI vs CN: too few people (0 MCI, 5 CN)" in shown
