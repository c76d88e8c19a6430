import pytest
from adni_samples import EARLY, LATE, MIDDLE, causes, feature, field, read
from alzflow.cohort.adni.ucsf_catalogue import REGIONS
from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError

ELECSYS = """
    PHASE,RID,VISCODE2,EXAMDATE,BATCH,ABETA40,ABETA42,TAU,PTAU,COMMENT
    ADNI1,2,bl,2006-01-25,UPENNBIOMK9,,2500,200,,"ABETA42>1700, PTau<8"
    ADNI1,2,m12,2007-01-25,UPENNBIOMK9,,979.9,,,"Tau>1300, PTau>120"
"""
ALZBIO3 = """
    RID,VISCODE,BATCH,DRAWDTE,ABETA,TAU,PTAU,ABETA_RAW,TAU_RAW,PTAU_RAW
    2,bl,UPENNBIOMK,2006-01-25,100,50,20,1,1,1
    2,bl,MEDIAN,2006-01-25,150,60,25,,,
    2,bl,UPENNBIOMK2,2006-01-25,120,90,,2,2,2
    4567,bl,UPENNBIOMK5,2012-03-20,230,70,30,3,3,3
"""
FREESURFER_5 = """
    COLPROT,RID,VISCODE2,EXAMDATE,IMAGETYPE,RUNDATE,OVERALLQC,TEMPQC,LHIPQC,RHIPQC,ST10CV,ST24TA,ST56TA,ST22TA,st29sv,ST88SV
    ADNI2,4567,scmri,2012-03-01,Non-Accelerated T1,2014-01-01,Partial,Fail,Pass,Pass,1400000,1,1,9,1,1
    ADNI2,4567,scmri,2012-03-01,Accelerated T1,2012-06-01,Pass,Pass,Pass,Pass,1400000,2,2,9,2,2
    ADNI2,4567,scmri,2012-03-01,Accelerated T1,2013-06-01,Pass,Pass,Pass,Pass,1450000,3.125,2.5,9,3500,3600
    ADNI2,4567,scmri,2012-03-01,Non-Accelerated T1,2015-01-01,Pass,Pass,Pass,Pass,1400000,4,4,9,4,4
    ADNI2,10002,sc,2024-05-01,Accelerated T1,2024-06-01,Partial,Fail,Pass,Fail,1300000,2.75,2.25,9,2500,2600
    ADNI2,2,m12,2007-01-20,Accelerated T1,2013-06-01,Fail,Fail,Fail,Fail,1300000,5,5,9,5,5
"""  # noqa: E501
FREESURFER_4 = "RID,VISCODE,FLDSTRENG,OVERALLQC,ST24TA\n2,sc,1.5,Pass,3.5\n2,f,1.5,Pass,9\n"


def baseline(index, block, row=0):
    return {name: values[row] for name, values in index.blocks[block].items()}


@pytest.mark.parametrize(
    "table",
    [
        "RID,APGEN1,APGEN2\n2,4,3\n10002,2,2\n4567,-4,-4\n",
        "PTID,GENOTYPE\n011_S_0002,3/4\n941_S_10002,2/2\n123_S_4567,\n",
        "RID,GENOTYPE\n2,4-Mar\n10002,02/02/2026\n",
    ],
)
def test_apoe_in_either_layout_and_as_a_spreadsheets_date(tmp_path, table):
    block = read(tmp_path, APOERES=table).blocks["apoe"]
    assert block == {"allele1": [3, 3, None, 2], "allele2": [4, 4, None, 2]}


def test_totals_are_made_where_a_table_has_none(tmp_path):
    index = read(
        tmp_path,
        CDR="""
            RID,VISCODE2,CDMEMORY,CDORIENT,CDJUDGE,CDCOMMUN,CDHOME,CDCARE,CDGLOBAL
            2,sc,1,0.5,0.5,0,1,0,0.5
            2,m12,1,-1,0.5,0,1,0,-1
        """,
        FAQ="""
            RID,VISCODE2,FAQFINAN,FAQFORM,FAQSHOP,FAQGAME,FAQBEVG,FAQMEAL,FAQEVENT,FAQTV,FAQREM,FAQTRAVL,FAQTOTAL
            2,bl,0,1,2,3,4,5,0,0,0,0,-1
        """,
        NEUROBAT="""
            RID,VISCODE2,AVTOT1,AVTOT2,AVTOT3,AVTOT4,AVTOT5,AVDEL30MIN
            2,bl,5,6,7,6,4,8
            4567,bl,0,0,0,0,0,0
        """,
        ADASSCORES="RID,VISCODE,TOTAL11,TOTALMOD\n2,bl,10.67,18.67\n",
        ADAS_ADNIGO23="RID,VISCODE,VISCODE2,TOTSCORE,TOTAL13\n4567,v03,bl,7,12\n",
    )
    assert baseline(index, "cognitive") == {
        "CDGLOBAL": 0.5,
        "CDRSB": 3,
        "ADAS11": 10.67,
        "ADAS13": 18.67,
        "FAQ": 7,
        "AVDEL30MIN": 8,
        "RAVLT_immediate": 28,
        "RAVLT_learning": -1,
        "RAVLT_forgetting": -4,
        "RAVLT_perc_forgetting": -100,
    }
    assert feature(index, "cognitive", "CDRSB") == {(EARLY, 0): 3}
    assert feature(index, "cognitive", "ADAS13")[MIDDLE, 0] == 12
    assert (MIDDLE, 0) not in feature(index, "cognitive", "RAVLT_perc_forgetting")


def test_units_vary_by_row(tmp_path):
    vitals = """
        RID,VISCODE2,VSWEIGHT,VSWTUNIT,VSHEIGHT,VSHTUNIT,VSTEMP,VSTMPUNT,VSPULSE
        2,sc,150,1,70,1,98.6,1,-1
        4567,sc,68,2,178,2,37,2,60
        10002,sc,150,-4,-1,-1,-4,-4,70
    """
    clinical = read(tmp_path, VITALS=vitals).blocks["clinical"]
    assert clinical["weight_kg"] == [68.0389, None, 68, None]
    assert clinical["height_cm"] == [177.8, None, 178, None]
    assert clinical["temperature_c"] == [37, None, 37, None]
    assert clinical["VSPULSE"] == [None, None, 60, 70]


def test_both_laboratories_and_nothing_that_restates_the_diagnosis(tmp_path):
    index = read(
        tmp_path,
        LABDATA="RID,VISCODE,RECNO,RCT392,HMT40,BAT126\n2,sc,1,0.9,-1,<150\n4567,v01,1,TNP,14,400\n",
        URMC_LABDATA="""
            RID,VISCODE,TestID,TestName,ResultValue,ResultValueConv,ResultValueSI,SampleDate
            10002,4_sc,GLU,Glucose,CANCELLED,,,2024-05-01
            10002,4_sc,GLU,Glucose,90,90,5,2024-05-02
        """,
        MEDHIST="RID,VISCODE,MHSOURCE,MH4CARD\n2,sc,1,1\n",
        PTDEMOG="RID,PTGENDER,PTDOBYY,PTADBEG\n4567,-4,-4,2010\n",
    )
    assert index.blocks["clinical"] == {
        "MH4CARD": [1, None, None, None],
        "lab_RCT392": [0.9, None, None, None],
        "lab_HMT40": [None, None, 14, None],
        "lab_BAT126": [150, None, 400, None],
        "urmc_GLU": [None, None, None, 90],
    }


def test_censored_csf_is_kept_at_its_limit(tmp_path):
    index = read(tmp_path, UPENNBIOMK_ROCHE_ELECSYS=ELECSYS)
    assert baseline(index, "csf") == {"abeta42": 1700, "tau": 200, "ptau": 8}
    assert baseline(index, "csf", 1) == {"abeta42": 979.9, "tau": 1300, "ptau": 120}
    assert field(index, "amyloid") == {(EARLY, 0): "negative", (EARLY, 12): "positive"}


def test_two_assays_are_never_pooled(tmp_path):
    batch = "RID,VISCODE,ABETA,TAU,PTAU\n10002,bl,111,22,33\n"
    tables = {"UPENNBIOMK_ROCHE_ELECSYS": ELECSYS, "UPENNBIOMK_MASTER": ALZBIO3}
    index = read(tmp_path, UPENNBIOMK3=batch, **tables)
    assert feature(index, "csf", "abeta42") == {(EARLY, 0): 150, (MIDDLE, 0): 230}
    assert field(index, "amyloid")[MIDDLE, 0] == "negative"
    for asked, expected in {
        "elecsys": {(EARLY, 0): 1700, (EARLY, 12): 979.9},
        "UPENNBIOMK3": {(LATE, 0): 111},
    }.items():
        assert feature(read(tmp_path, {"csf_source": asked}), "csf", "abeta42") == expected
    with pytest.raises(InputError, match="choose from: Elecsys, UPENNBIOMK_ROCHE_ELECSYS, AlzBio3"):
        read(tmp_path, {"csf_source": "UPENNBIOMK9"})


def test_the_first_batches_name_their_columns_otherwise(tmp_path):
    index = read(
        tmp_path,
        UPENNBIOMK="RID,VISCODE,ABETA142,TAU,PTAU181P\n2,bl,191,50,20\n",
        UPENNBIOMK2="RID,VISCODE,ABETA142,TTAU\n2,m12,192,55\n",
    )
    assert feature(index, "csf", "tau") == {(EARLY, 0): 50, (EARLY, 12): 55}
    assert field(index, "amyloid") == {(EARLY, 0): "positive", (EARLY, 12): "negative"}


def test_freesurfer_takes_the_best_run_and_blanks_failed_regions(tmp_path):
    index = read(tmp_path, UCSFFSX51_11_08_19=FREESURFER_5)
    assert index.blocks["thickness"] == {
        "lh_entorhinal": [None, None, 3.125, None],
        "lh_superiorfrontal": [None, None, 2.5, 2.25],
    }
    assert index.blocks["volume"] == {
        "Left-Hippocampus": [None, None, 3500, 2500],
        "Right-Hippocampus": [None, None, 3600, None],
    }
    assert field(index, "icv") == {(MIDDLE, 0): 1450, (LATE, 0): 1300}
    assert causes(index) == {(EARLY, 12): "Failed UCSF's quality control"}


def test_two_freesurfer_versions_are_never_pooled(tmp_path):
    tables = {"UCSFFSX51": FREESURFER_5, "UCSFFSX_11_02_15": FREESURFER_4, "UCSFFSL": FREESURFER_4}
    index = read(tmp_path, **tables)
    assert feature(index, "thickness", "lh_entorhinal") == {(MIDDLE, 0): 3.125}
    assert causes(index)[EARLY, 0] == "Another FreeSurfer version"
    for settings in ({"freesurfer_version": "4.3"}, {"phases": ["ADNI1"]}):
        assert feature(read(tmp_path, settings), "thickness", "lh_entorhinal") == {(EARLY, 0): 3.5}
    with pytest.raises(InputError, match=r"choose from: 5\.1, 4\.3"):
        read(tmp_path, {"freesurfer_version": "7"})


@pytest.mark.parametrize(("asked", "strength", "thickness"), [(None, 1.5, 2.5), (3, 3, 2.75)])
def test_a_visit_scanned_at_both_strengths_has_one(tmp_path, asked, strength, thickness):
    table = "RID,VISCODE2,FIELD_STRENGTH,OVERALLQC,ST24TA\n2,bl,3T,,2.75\n2,sc,1.5T,,2.5\n"
    index = read(tmp_path, {"field_strength": asked}, UCSFFSX7=table)
    assert field(index, "field_strength") == {(EARLY, 0): strength}
    assert feature(index, "thickness", "lh_entorhinal") == {(EARLY, 0): thickness}


def test_adnimerge_without_versions_pools_neither_phases_nor_field_strengths(tmp_path):
    table = """
        RID,COLPROT,VISCODE,DX,FLDSTRENG,Hippocampus
        2,ADNI2,m12,MCI,1.5 Tesla MRI,6000
        4567,ADNI2,bl,MCI,3 Tesla MRI,7000
        4567,ADNI3,m60,MCI,3 Tesla MRI,6500
    """
    assert feature(read(tmp_path, ADNIMERGE=table), "volume", "Hippocampus") == {(MIDDLE, 0): 7000}


def test_a_subjects_folder_takes_the_place_of_the_tables(tmp_path):
    (tmp_path / "download").mkdir()
    (tmp_path / "download" / "UCSFFSX7.csv").write_text("not read\n")
    with pytest.raises(InputError) as raised:
        read(tmp_path, {"freesurfer": "absent"})
    assert "absent" in str(raised.value)
    assert "UCSFFSX7" not in str(raised.value)


def test_every_region_has_a_column_of_its_own():
    assert set(REGIONS) == {*THICKNESS, *VOLUME}
    codes = {name: int(column[2:-2]) for name, (column, _) in REGIONS.items()}
    assert len(set(codes.values())) == len(codes)
    # ADNI numbered the left side, then the right, each in alphabetical order. Insula came later.
    left = [name for name in THICKNESS[:34] if name != "lh_insula"]
    assert [codes[name] for name in left] == sorted(codes[name] for name in left)
    for name in (*left, *(name for name in VOLUME if name.startswith("Left"))):
        assert codes[name.replace("lh_", "rh_").replace("Left", "Right")] == codes[name] + 59
