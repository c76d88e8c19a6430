"""A few odd cells in a long table are missing values, with a note. Many are an error."""

import pytest
from adni_samples import EARLY, LATE, MIDDLE, causes, feature, field, read
from alzflow.errors import InputError

OTHERS = range(100, 200)


def long_table(header, usual, *odd):
    return "\n".join([header, *odd, *(usual.format(rid=rid) for rid in OTHERS)]) + "\n"


def diagnoses(*odd):
    return long_table("PTID,RID,VISCODE,EXAMDATE,DIAGNOSIS", ",{rid},bl,2006-01-20,1", *odd)


def notes_on(index, table):
    return [note for note in index.notes if note.startswith(f"{table}.csv line")]


def test_an_unknown_diagnosis_costs_its_visit_alone(tmp_path):
    index = read(tmp_path, DXSUM=diagnoses(",2,bl,2006-01-20,2", ",2,m12,2007-01-20,10"))
    assert len(index.visits) == 101
    assert causes(index) == {("2", 12): "No diagnosis"}
    (note,) = notes_on(index, "DXSUM")
    assert "line 3: DIAGNOSIS is '10'" in note
    assert "1 of its 102 rows" in note


@pytest.mark.parametrize("day", ["2006-02-30", "2106-01-20", "01/02/2006", "--/--/2006"])
def test_an_odd_date_is_no_date(tmp_path, day):
    index = read(tmp_path, DXSUM=diagnoses(f",2,bl,{day},2"))
    assert field(index, "diagnosis")["2", 0] == "MCI"
    assert field(index, "date") == {(str(rid), 0): "2006-01-20" for rid in OTHERS}
    assert day in "".join(notes_on(index, "DXSUM"))


def test_a_row_that_names_two_people_is_neithers(tmp_path):
    index = read(tmp_path, DXSUM=diagnoses("011_S_0003,4,bl,,3", "011_S_5,5,bl,,3"))
    assert {v.participant for v in index.visits if v.diagnosis == "AD"} == {"5"}
    assert len(notes_on(index, "DXSUM")) == 2


def test_odd_numbers_and_codes_are_missing(tmp_path):
    index = read(
        tmp_path,
        DXSUM=diagnoses(",2,bl,2006-01-20,2"),
        UPENNBIOMK9=long_table("RID,VISCODE,ABETA,TAU", "{rid},bl,900,90", "2,bl,QNS,>1300"),
        PTDEMOG=long_table("RID,PTGENDER,PTHAND,PTDOBYY", "{rid},1,1,1940", "2,2,3,1040"),
        UCSFFSX7=long_table("RID,VISCODE,OVERALLQC,ST24TA", "{rid},bl,,3", "2,bl,Rerun,3"),
    )
    (visit,) = (visit for visit in index.visits if visit.participant == "2")
    assert (visit.sex, visit.handedness, visit.age, visit.amyloid) == ("F", None, None, None)
    assert feature(index, "csf", "tau")["2", 0] == 1300
    assert "'QNS'" in notes_on(index, "UPENNBIOMK9")[0]
    # A rating that we do not know is no pass.
    assert len(feature(index, "thickness", "lh_entorhinal")) == 100


def test_many_odd_cells_are_another_coding(tmp_path):
    with pytest.raises(InputError, match="line 2: DIAGNOSIS is '0', which is not one of its codes"):
        read(tmp_path, DXSUM=diagnoses(*(f",{rid},bl,,0" for rid in range(1, 7))))


def test_a_number_with_two_readings_is_an_error_however_rare(tmp_path):
    table = long_table("RID;VISCODE;ABETA;TAU", "{rid};bl;900;90", "2;bl;1.250;90")
    with pytest.raises(InputError, match=r"may mean 1\.25 or 1250"):
        read(tmp_path, UPENNBIOMK9=table)


def test_a_measure_in_the_wrong_unit_is_missing(tmp_path):
    vitals = """
        RID,VISCODE2,VSWEIGHT,VSWTUNIT,VSHEIGHT,VSHTUNIT,VSTEMP,VSTMPUNT
        2,sc,1500,1,170,1,98.6,2
        4567,sc,68,2,68,2,37,1
        10002,sc,68,2,178,2,37,2
    """
    index = read(tmp_path, VITALS=vitals)
    assert feature(index, "clinical", "weight_kg") == {(MIDDLE, 0): 68, (LATE, 0): 68}
    assert feature(index, "clinical", "height_cm") == {(LATE, 0): 178}
    assert feature(index, "clinical", "temperature_c") == {(LATE, 0): 37}
    assert len(notes_on(index, "VITALS")) == 3


@pytest.mark.parametrize("prefix", ["", "All_Subjects_"])
def test_other_studies_tables_are_no_versions_of_ours(tmp_path, prefix):
    tables = {
        "FAQ_02Jan2026": "RID,VISCODE2,FAQTOTAL\n2,bl,3\n",
        "BHR_SP_FAQ_02Jan2026": "RID,Timepoint,QID1\n2,m00,1\n",
        "APOERES_02Jan2026": "RID,GENOTYPE\n2,3/4\n",
        "RMT_APOERES_03Jan2026": "ADNIOnlineID,GENOTYPE\nx,2/2\n",
        "RMT_PTDEMOG_02Jan2026": "ADNIOnlineID,Gender\nx,1\n",
    }
    index = read(tmp_path, **{prefix + name: text for name, text in tables.items()})
    assert feature(index, "cognitive", "FAQ") == {(EARLY, 0): 3}
    assert feature(index, "apoe", "allele2")[EARLY, 0] == 4


@pytest.mark.parametrize(("at_enrolment", "married"), [(1, {1.0}), (5, set())])
def test_marital_status_never_comes_from_a_later_phase(tmp_path, at_enrolment, married):
    index = read(
        tmp_path,
        PTDEMOG=f"""
        PHASE,PTID,RID,VISCODE,VISCODE2,VISDATE,PTGENDER,PTDOB,PTDOBYY,PTEDUCAT,PTHAND,PTMARRY
        ADNI1,011_S_0002,2,sc,sc,2006-01-02,1,04/1931,1931,16,1,{at_enrolment}
        ADNI2,011_S_0002,2,v06,m72,2012-01-02,1,04/1931,1931,16,1,2
        """,
    )
    assert set(index.blocks["clinical"].get("married", ())) - {None} == married
