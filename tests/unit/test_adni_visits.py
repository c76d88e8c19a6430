import pytest
from adni_samples import EARLY, LATE, MIDDLE, causes, feature, field, read
from alzflow.cohort.index import Index
from alzflow.errors import InputError
from alzflow.files import write_json

ADNIMERGE = """
    RID,COLPROT,ORIGPROT,PTID,VISCODE,EXAMDATE,DX_bl,AGE,PTGENDER,PTEDUCAT,PTRACCAT,APOE4,ABETA,TAU,PTAU,MMSE,RAVLT_learning,FLDSTRENG,FSVERSION,Hippocampus,ICV,DX,MMSE_bl,Years_bl
    2,ADNI1,ADNI1,011_S_0002,bl,2006-01-20,CN,70.5,Male,16,White,0,>1700,<80,<8,29,-1,1.5 Tesla MRI,Cross-Sectional FreeSurfer (FreeSurfer Version 4.3),8000,1500000,CN,29,0
    2,ADNI2,ADNI1,011_S_0002,m72,2012-01-20,CN,70.5,Male,16,White,0,,,,24,-4,,,,,MCI to Dementia,29,6
    2,ADNI2,ADNI1,011_S_0002,m78,2012-07-20,CN,70.5,Male,16,White,0,,,,,,,,,,,29,6.5
    4567,ADNI2,ADNI2,123_S_4567,bl,2012-03-15,EMCI,66,Female,12,Black,1,700.5,>1300,30,27,3,3 Tesla MRI,Cross-Sectional FreeSurfer (5.1),7000,1400000,,27,0
    4568,ADNI2,ADNI2,123_S_4568,bl,2012-03-16,SMC,68,Female,12,Unknown,2,,,,30,5,3 Tesla MRI,Cross-Sectional FreeSurfer (5.1),7500,1450000,CN,30,0
"""  # noqa: E501


def test_five_digit_roster_numbers_and_phases(tmp_path):
    index = read(tmp_path)
    assert field(index, "diagnosis") == {
        (EARLY, 0): "CN",
        (EARLY, 12): "MCI",
        (MIDDLE, 0): "MCI",
        (LATE, 0): "AD",
    }
    assert [(v.site, v.phase) for v in index.visits if v.month == 0] == [
        ("011", "ADNI1"),
        ("123", "ADNI2"),
        ("941", "ADNI4"),
    ]


def test_three_codings_in_an_old_file_without_ptids(tmp_path):
    changes = "".join(f"ADNI2,{4000 + n},v03,bl,-4,{n},\n" for n in range(1, 10))
    index = read(
        tmp_path,
        DXSUM=None,
        DXSUM_PDXCONV_ADNIALL="Phase,RID,VISCODE,VISCODE2,DXCURREN,DXCHANGE,DIAGNOSIS\n"
        f"ADNI1,2,bl,bl,3,,\nADNI3,6001,bl,bl,,,2\n{changes}",
        ROSTER="Phase,RID,PTID\nADNI1,2,011_S_0002\nADNIGO,2,011_S_0002\n",
    )
    found = {visit.participant: visit.diagnosis for visit in index.visits}
    assert (found.pop(EARLY), found.pop("6001")) == ("AD", "MCI")
    assert " ".join(found.values()) == "CN MCI AD MCI AD AD CN MCI CN"
    assert any("10 participants go by their RID" in note for note in index.notes)


def test_screening_joins_baseline_which_overrules_it(tmp_path):
    index = read(
        tmp_path,
        DXSUM="""
            PTID,VISCODE,VISCODE2,EXAMDATE,DIAGNOSIS
            123_S_4567,v01,sc,2012-02-15,1
            123_S_4567,v03,bl,2012-03-15,2
            123_S_4568,v01,sc,2012-02-15,3
            123_S_4568,v05,m06,2012-09-15,3
            123_S_4569,v01,sc,2012-02-15,1
            011_S_0003,f,f,2006-01-15,1
        """,
        MMSE="RID,VISCODE,VISCODE2,MMSCORE\n4567,v01,sc,27\n4567,v03,bl,-1\n4569,v01,sc,30\n",
    )
    assert field(index, "diagnosis") == {
        (MIDDLE, 0): "MCI",
        ("123_S_4568", 0): "AD",
        ("123_S_4568", 6): "AD",
    }
    assert field(index, "date")[MIDDLE, 0] == "2012-03-15"
    assert feature(index, "cognitive", "MMSE") == {(MIDDLE, 0): 27}
    unenrolled = [("123_S_4569", None), ("011_S_0003", None)]
    assert causes(index) == dict.fromkeys(unenrolled, "Screened, but not enrolled")


def test_a_rollovers_first_visit_is_no_baseline(tmp_path):
    index = read(
        tmp_path,
        DXSUM="""
            PTID,VISCODE,VISCODE2,EXAMDATE,DIAGNOSIS
            011_S_0002,bl,bl,2006-01-20,1
            011_S_0002,v06,,2011-02-01,1
            011_S_0002,v11,,2012-01-15,1
            011_S_0002,init,,,2
            011_S_0002,4_init,m216,2024-01-15,3
            011_S_0002,uns1,uns1,2006-07-15,3
            011_S_0005,v06,,2011-02-01,3
            123_S_4567,v03,,,2
            123_S_4567,v11,,,3
        """,
        REGISTRY="""
            Phase,RID,VISCODE,VISCODE2,EXAMDATE,VISTYPE
            ADNI3,2,init,m132,2017-01-25,1
            ADNI2,4567,v11,m12,2013-03-25,3
        """,
        MMSE="RID,VISCODE,MMSCORE\n2,init,25\n2,v21,20\n",
    )
    months = [(visit.participant, visit.month) for visit in index.visits]
    assert months == [*((EARLY, m) for m in (0, 60, 72, 132, 216)), (MIDDLE, 0), (MIDDLE, 12)]
    assert feature(index, "cognitive", "MMSE") == {(EARLY, 132): 25}
    assert field(index, "date")[EARLY, 132] == "2017-01-25"
    assert (MIDDLE, 12) not in field(index, "date")
    assert [(e.participant, e.item, e.cause) for e in index.exclusions] == [
        (EARLY, "visit", "Not at a time point"),
        ("011_S_0005", "visit", "Not at a time point"),
        ("011_S_0005", "visit", "No diagnosis"),
        (EARLY, "row", "Not at a time point"),
    ]


def test_rows_that_disagree_give_no_diagnosis(tmp_path):
    rows = "2,bl,1\n2,bl,1\n2,m06,1\n2,m06,2\n"
    index = read(tmp_path, DXSUM=f"RID,VISCODE,DIAGNOSIS\n{rows}")
    assert field(index, "diagnosis") == {("2", 0): "CN"}
    assert causes(index) == {("2", 6): "Diagnoses disagree"}


def test_a_row_joins_its_visit_within_ninety_days(tmp_path):
    rows = "2,sc,2005-10-22,30\n4567,sc,2011-12-15,27\n"
    index = read(tmp_path, MMSE=f"RID,VISCODE2,VISDATE,MMSCORE\n{rows}")
    assert feature(index, "cognitive", "MMSE") == {(EARLY, 0): 30}
    assert [e.reason for e in index.exclusions] == [
        "MMSE.csv has a row dated 91 days from the visit"
    ]


def test_adnimerge_alone(tmp_path):
    index = read(tmp_path, DXSUM=None, ADNIMERGE=ADNIMERGE)
    other = "123_S_4568"
    assert [(v.month, v.diagnosis, v.group, v.age, v.sex) for v in index.visits] == [
        (0, "CN", "CN", 70.5, "M"),
        (72, "AD", "CN", 76.5, "M"),
        (0, "MCI", "EMCI", 66, "F"),
        (0, "CN", "SMC", 68, "F"),
    ]
    assert index.blocks["csf"] == {
        "abeta42": [1700, None, 700.5, None],
        "tau": [80, None, 1300, None],
        "ptau": [8, None, 30, None],
    }
    assert index.blocks["cognitive"]["RAVLT_learning"] == [-1, -4, 3, 5]
    assert index.blocks["clinical"]["race_black"] == [0, 0, 1, None]
    assert index.blocks["apoe"] == {"e4_count": [0, 0, 1, 2]}
    assert feature(index, "volume", "Hippocampus") == {(MIDDLE, 0): 7000, (other, 0): 7500}
    assert field(index, "field_strength") == {(EARLY, 0): 1.5, (MIDDLE, 0): 3, (other, 0): 3}
    assert causes(index) == {(EARLY, 78): "No diagnosis", (EARLY, 0): "Another FreeSurfer version"}


def test_source_tables_overrule_adnimerge_which_fills_their_gaps(tmp_path):
    index = read(tmp_path, ADNIMERGE=ADNIMERGE, MMSE="RID,VISCODE2,MMSCORE\n2,sc,28\n10002,bl,20\n")
    scores = feature(index, "cognitive", "MMSE")
    assert (scores[EARLY, 0], scores[EARLY, 72], scores[LATE, 0]) == (28, 24, 20)


def test_an_export_from_r_has_dots_and_labels(tmp_path):
    table = '"",RID,VISCODE,DX.bl,DX\n1,2,bl,LMCI,NA\n2,2,m06,LMCI,Dementia\n'
    index = read(tmp_path, DXSUM=None, adnimerge=table)
    assert [(v.diagnosis, v.group) for v in index.visits] == [("MCI", "LMCI"), ("AD", "LMCI")]


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("PTDOBMM,PTDOBYY", "7,1935"),
        ("PTDOB,PTDOBYY", "07/1935,1935-01-01"),
        ("PTDOB,PTDOBYY", "Jul-35,01/01/1935"),
        ("PTDOB,PTDOBYY", "01.07.1935,1935.0"),
    ],
)
def test_age_at_each_visit_comes_from_the_enrolment_row(tmp_path, columns, cells):
    rows = f"ADNI2,2,2,18,-4,-4,-4\nADNI1,2,-4,-4,-4,-4,-4\nADNI1,2,1,16,2|5,{cells}\n"
    index = read(
        tmp_path,
        PTDEMOG=f"Phase,RID,PTGENDER,PTEDUCAT,PTRACCAT,{columns}\n{rows}",
        ARM="RID,ARM\n2,7\n4567,10\n",
    )
    assert field(index, "age") == pytest.approx({(EARLY, 0): 70.52, (EARLY, 12): 71.52}, abs=0.01)
    assert (index.visits[0].sex, index.visits[0].education) == ("M", 16)
    assert [index.blocks["clinical"][f"race_{r}"][0] for r in ("asian", "black")] == [1, 0]
    assert field(index, "group") == {(EARLY, 0): "CN", (EARLY, 12): "CN", (MIDDLE, 0): "EMCI"}


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"phases": ["ADNI1", "ADNI4"]}, {EARLY, LATE}),
        ({"field_strength": 1.5}, {EARLY}),
        ({"field_strength": 3}, {MIDDLE, "123_S_4568"}),
        ({"amyloid": "positive"}, {MIDDLE}),
        ({"amyloid": "negative"}, {EARLY}),
        ({"participants": "wanted.txt"}, {EARLY, LATE}),
    ],
)
def test_a_filter_keeps_whole_participants_and_records_the_rest(tmp_path, settings, kept):
    (tmp_path / "wanted.txt").write_text("011_S_0002\n10002\n")
    everyone = set(field(read(tmp_path, ADNIMERGE=ADNIMERGE), "diagnosis"))
    index = read(tmp_path, settings)
    assert set(field(index, "diagnosis")) == {key for key in everyone if key[0] in kept}
    filtered = {(e.participant, e.month) for e in index.exclusions if e.stage == "filter"}
    assert filtered == {key for key in everyone if key[0] not in kept}


def test_a_filter_with_nothing_to_go_by_is_skipped_with_a_note(tmp_path):
    index = read(tmp_path, {"amyloid": "positive", "field_strength": 3})
    assert len(index.visits) == 4
    assert sum("is skipped" in note for note in index.notes) == 2


def test_filters_that_leave_nobody_say_so(tmp_path):
    with pytest.raises(InputError, match=r"nobody is in the cohort \(Filtered by phase: 4\)"):
        read(tmp_path, {"phases": ["ADNI3"]})


def test_the_index_is_stored_whole(tmp_path):
    index = read(tmp_path, ADNIMERGE=ADNIMERGE)
    index.save(tmp_path / "index.json")
    assert Index.load(tmp_path / "index.json") == index


def test_an_index_without_adnis_fields_opens(tmp_path):
    visit = {"participant": "a", "month": 0, "diagnosis": "AD", "age": 70.0, "sex": "F"}
    visit |= {"education": None, "handedness": None, "icv": None, "site": None}
    scan = {"participant": "a", "month": 0, "modality": "t1", "label": "a", "candidates": ["a.nii"]}
    stored = {"visits": [visit], "scans": [scan], "blocks": {}, "exclusions": [], "notes": []}
    write_json(tmp_path / "index.json", {"format": 1, **stored})
    index = Index.load(tmp_path / "index.json")
    assert (index.visits[0].age, index.visits[0].phase, index.pet) == (70, None, [])


def test_a_code_that_a_later_phase_uses_again_keeps_both_meanings(tmp_path):
    index = read(
        tmp_path,
        DXSUM="""
            Phase,PTID,VISCODE,VISCODE2,DIAGNOSIS
            ADNIGO,011_S_0002,bl,m48,3
            ADNI1,011_S_0002,bl,bl,2
        """,
        ADASSCORES="RID,VISCODE,TOTAL11\n2,bl,10\n",
        FAQ="Phase,RID,VISCODE,FAQTOTAL\nADNIGO,2,bl,25\nADNI1,2,bl,1\n",
    )
    assert feature(index, "cognitive", "ADAS11") == {(EARLY, 0): 10}
    assert feature(index, "cognitive", "FAQ") == {(EARLY, 0): 1, (EARLY, 48): 25}
