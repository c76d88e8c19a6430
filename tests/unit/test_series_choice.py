"""Which series become a visit's T1 and PET. Names and tables are typed as ADNI writes them."""

from pathlib import Path

import pytest
from alzflow.cohort.adni.download import walk
from alzflow.cohort.adni.images.choice import choose_scans
from alzflow.cohort.adni.images.descriptions import kind_of
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.index import Index, Visit
from alzflow.cohort.problems import Problems
from alzflow.cohort.views import write_views
from alzflow.errors import InputError
from alzflow.tsv import read_tsv
from series_samples import PTID, noise, series_folder, write_dicom, write_zip

VISITS = [Visit(PTID, 0, "CN", date="2006-05-10"), Visit(PTID, 6, "MCI", date="2006-11-02")]
XML = """<?xml version="1.0" encoding="UTF-8"?>
<idaxs xmlns="http://ida.loni.usc.edu"><project xmlns=""><subject><study><series>
<seriesLevelMeta><relatedImageDetail><originalRelatedImage><protocolTerm>
<protocol term="TE">3.9</protocol><protocol term="Field Strength">3.0</protocol>
</protocolTerm></originalRelatedImage></relatedImageDetail></seriesLevelMeta>
</series></study></subject></project></idaxs>"""


class Download:
    def __init__(self, study):
        self.study, self.root = study, study / "download"

    def add(self, description, series, image, when="2006-04-18_08_20_30", kind="MR", who=PTID):
        processed = "__" in description or description.lower().startswith(("co", "av45"))
        middle = "Br_20070319113435616" if processed else "br_raw_20060418193713091_1"
        name = f"ADNI_{who}_{kind}_{description}_{middle}_S{series}_I{image}.nii"
        (series_folder(self.root, description, when, f"I{image}", who) / name).touch()

    def table(self, name, *lines):
        (self.root / name).write_text("\n".join(lines) + "\n")

    def choose(self, visits=VISITS, field_strength=None):
        problems = Problems("the download")
        found = walk(self.study, Path("download"), problems)
        chosen = choose_scans(found, visits, field_strength, Shelf(found.files, problems))
        problems.raise_if_any()
        return chosen


@pytest.fixture
def download(tmp_path):
    return Download(tmp_path)


def images(scans):
    return {scan.month: [series["image"] for series in scan.series] for scan in scans}


def reason(chosen, image):
    (found,) = (e.reason for e in chosen.exclusions if f"/{image}" in e.reason)
    return found


@pytest.mark.parametrize(
    ("modality", "descriptions"),
    [
        (
            "t1",
            "MPRAGE MP-RAGE MP_RAGE MP-RAGE_REPEAT mprage_repeat MPRAGE_GRAPPA2 MPRAGE_SENSE2 "
            "MPRAGE_S2_DIS3D SAG_3D_MPRAGE 3D_MPRAGE Sag_IR-SPGR Sag_IR-FSPGR MT1__N3m "
            "Accelerated_Sag_IR-FSPGR Sagittal_3D_Accelerated_MPRAGE MPR____N3__Scaled_2 "
            "Accelerated_Sagittal_MPRAGE_(MSV21) Accelerated_Sagittal_MPRAGE__MSV22_ "
            "MPR__GradWarp__B1_Correction__N3__Scaled MPR-R__GradWarp__N3 MT1__GradWarp__N3m",
        ),
        (
            "pet",
            "ADNI_Brain_PET__Raw_FDG ADNI_Brain_PET__Raw Co-registered_Dynamic "
            "Co-registered,_Averaged Coreg,_Avg,_Standardized_Image_and_Voxel_Size "
            "Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_Resolution Dy1_[F-18]FDG_4i_16s "
            "Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_6mm_Res",
        ),
        (
            None,
            "3-plane_localizer B1-Calibration_Body B1-Calibration_PA Calibration_Scan "
            "Field_Mapping Accelerated_Sagittal_MPRAGE_MPR_Tra MPRAGE_MPR_Cor Axial_T2-FLAIR "
            "Accelerated_Sagittal_MPRAGE_ND MPR__GradWarp__N3_<-_MPRAGE MPR__GradWarp__N3__Mask "
            "Spatially_Normalized,_Masked_and_N3_corrected_T1_image ADNI_Brain_PET__Raw_AV45 "
            "AV45_Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_Resolution AV1451_Co-registered_Dynamic "
            "FBB_Co-registered,_Averaged ADNI_FDG_Early_Frames",
        ),
    ],
)
def test_descriptions(modality, descriptions):
    found = {name: kind_of(name, False, False).modality for name in descriptions.split()}
    assert found == dict.fromkeys(found, modality)


def test_the_corrected_image_comes_first_and_the_repeat_before_another_copy(download):
    download.add("MPRAGE", 1, 10)
    download.add("MPRAGE_Repeat", 2, 20, "2006-04-18_08_30_00")
    download.add("MPR__GradWarp", 1, 11)
    download.add("MPR__GradWarp__B1_Correction__N3", 1, 13)
    download.add("MPR__GradWarp__B1_Correction__N3__Scaled", 1, 14)
    download.add("B1-Calibration_Body", 3, 30)
    chosen = download.choose()
    assert images(chosen.t1) == {0: ["I13", "I20", "I14"]}
    assert chosen.t1[0].candidates[0].endswith("_S1_I13.nii")
    assert "I13 is at a preferred level of processing" in reason(chosen, "I10")
    assert "calibration" in reason(chosen, "I30")
    assert [(e.month, e.cause) for e in chosen.exclusions if e.item == "t1"] == [
        (6, "No T1 at the visit")
    ]


def test_the_plain_first_scan_comes_before_the_repeat_and_the_accelerated(download):
    download.add("MPRAGE_GRAPPA2", 1, 1)
    download.add("MPRAGE_Repeat", 2, 2)
    download.add("MPRAGE", 3, 3)
    assert images(download.choose().t1) == {0: ["I3", "I2", "I1"]}


def test_series_go_to_the_nearest_visit_within_90_days(download):
    for image, day in enumerate(["2006-02-08", "2006-02-09", "2006-08-07", "2007-02-01"]):
        download.add("MPRAGE", image, image, f"{day}_23_59_00")
    download.add("MPRAGE", 9, 9, who="941_S_10002")
    chosen = download.choose()
    assert images(chosen.t1) == {0: ["I1"], 6: ["I2"]}
    assert "91 days from the nearest visit" in reason(chosen, "I0")
    assert "91 days from the nearest visit" in reason(chosen, "I3")
    assert "no dated visit" in reason(chosen, "I9")


def test_a_screening_scan_comes_before_a_corrected_one_of_month_three(download):
    download.add("MPRAGE", 1, 1)
    download.add("MT1__N3m", 2, 2, "2006-07-25_09_00_00")
    assert images(download.choose().t1) == {0: ["I1", "I2"]}


@pytest.mark.parametrize(
    ("name", "lines", "expected"),
    [
        ("MRIQUALITY.csv", ["RID,LONIUID,PASS", "295,S1,0", "295,S2002,1"], ["I2"]),
        ("MRIQUALITY.csv", ["rid;loniuid;pass", "295;1;0", "295;2.002;0"], []),
        ("MRIPROT_02Jan2026.csv", ["RID,LONIUID,PASS", "295,S1,-4"], ["I11", "I2", "I1"]),
        (
            "MAYOADIRL_MRI_IMAGEQC_12_08_15.csv",
            ["RID,loni_image,series_type,series_quality,series_selected", "295,I1,T1,4,0"],
            ["I2"],
        ),
    ],
)
def test_a_failed_acquisition_is_dropped_with_what_was_made_from_it(
    download, name, lines, expected
):
    download.add("MPRAGE", 1, 1)
    download.add("MT1__N3m", 1, 11)
    download.add("MPRAGE_Repeat", 2002, 2)
    download.table(name, *lines)
    assert images(download.choose().t1).get(0, []) == expected


def test_the_selected_scan_comes_first_and_then_the_better_rated(download):
    for image in (1, 2, 3):
        download.add("MPRAGE", image, image)
    header = "RID,loni_image,series_quality,series_selected"
    rows = ["295,I1,3,0", "295,I2,1,0", "295,I3,2,1"]
    download.table("MAYOADIRL_MRI_IMAGEQC_05_07_15.csv", header, *rows)
    assert images(download.choose().t1) == {0: ["I3", "I2", "I1"]}


def test_a_qc_table_without_its_verdict_is_a_problem(download):
    download.add("MPRAGE", 1, 1)
    download.table("MRIPROT.csv", "RID,LONIUID", "295,S1")
    with pytest.raises(InputError, match=r"MRIPROT\.csv has no column PASS"):
        download.choose()


@pytest.mark.parametrize(("wanted", "image", "tesla"), [(None, "I2", 1.5), (3.0, "I1", 3.0)])
@pytest.mark.parametrize("source", ["headers", "zip", "MPRAGEMETA", "MRIQC"])
def test_a_visit_has_one_field_strength(download, source, wanted, image, tesla):
    for number, strength in ((1, 2.89), (2, 1.494)):
        when = f"2006-04-1{number}_08_00_00"
        if source in ("headers", "zip"):
            folder = series_folder(download.root, "MPRAGE", when, f"I{number}")
            files = write_dicom(folder, noise()[:, :, :2], f"S{number}", f"I{number}", strength)
            if source == "zip":
                write_zip(download.root / f"{number}.zip", download.root, files)
                for file in files:
                    file.unlink()
        else:
            download.add("MPR__GradWarp__N3", number, number, when)
    if source == "MPRAGEMETA":
        header = "Orig/Proc,SubjectID,MagStrength,Sequence,SeriesID,ImageUID"
        rows = [f"Original,{PTID},3.0,MPRAGE,1,71", f"Original,{PTID},1.5,MPRAGE,2,72"]
        download.table("MPRAGEMETA.csv", header, *rows)
    if source == "MRIQC":
        header = "ParticipantID,image_id,LONISeries,MagneticFieldStrength"
        download.table("MRIQC_11Aug2025.csv", header, f"{PTID},71,1,3", f"{PTID},72,2,1.5")
    chosen = download.choose(field_strength=wanted)
    assert images(chosen.t1) == {0: [image]}
    assert chosen.t1[0].field_strength == tesla
    assert f"{image} is at {tesla:g} T" in chosen.exclusions[0].reason


def test_the_xml_gives_a_processed_image_its_field_strength(download):
    download.add("MT1__N3m", 5, 7)
    assert "field strength of 1 T1 scans is unknown" in download.choose().notes[0]
    download.table(f"ADNI_{PTID}_MT1__N3m_S5_I7.xml", XML)
    assert download.choose().t1[0].field_strength == 3


def test_pet_is_chosen_by_level_and_listed(download, tmp_path):
    download.add("Dy1_[F-18]_4i_16s", 1, 1, kind="PT")
    download.add("Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_Resolution", 1, 4, kind="PT")
    download.add("Co-registered,_Averaged", 1, 2, kind="PT")
    download.add("AV45_Co-registered,_Averaged", 5, 5, kind="PT")
    download.add("30_min_Emission", 6, 6, "2006-11-02_10_00_00", kind="PT")
    chosen = download.choose()
    assert images(chosen.pet) == {0: ["I2", "I4", "I1"]}

    write_views(Index(VISITS, [], exclusions=chosen.exclusions, pet=chosen.pet), [], tmp_path)
    (row,) = read_tsv(tmp_path / "scans.tsv").itertuples()
    assert (row.modality, row.image, row.date) == ("pet", "I2", "2006-04-18")
    assert (tmp_path / row.path).is_dir()
    reasons = read_tsv(tmp_path / "exclusions.tsv")["reason"]
    assert sorted(reasons.str.extract(r"/(I\d+):")[0]) == ["I5", "I6"]

    header = "RID,VISCODE2,EXAMDATE,LONIUID,PASS"
    download.table("PETQC.csv", header, "295,bl,2006-04-18,I1,0", "295,m06,2006-11-02,I6,1")
    assert images(download.choose().pet) == {6: ["I6"]}


def test_month_three_is_counted_from_the_screening_scan_and_still_comes_second(download):
    download.add("MPRAGE", 1, 1, "2006-04-01_09_00_00")
    download.add("MT1__N3m", 2, 2, "2006-06-30_09_00_00")
    assert images(download.choose().t1) == {0: ["I1", "I2"]}


def test_a_pass_in_one_table_does_not_undo_a_failure_in_another(download):
    download.add("MPRAGE", 1, 1)
    download.add("MPRAGE_Repeat", 2, 2)
    download.table("MRIPROT.csv", "LONIUID,PASS", "S1,1", "S2,0", "S2,1")
    download.table("MAYOADIRL_MRI_IMAGEQC.csv", "loni_image,series_quality", "I1,4")
    assert images(download.choose().t1) == {0: ["I2"]}


def test_a_follow_up_at_another_strength_than_the_one_asked_for_is_left_out(download):
    download.add("MPRAGE", 1, 1)
    download.add("MPRAGE", 2, 2, "2006-11-02_09_00_00")
    download.table("MPRAGEMETA.csv", "MagStrength,SeriesID,ImageUID", "1.5,1,1", "3,2,2")
    assert images(download.choose().t1) == {0: ["I1"], 6: ["I2"]}
    chosen = download.choose(field_strength=1.5)
    assert images(chosen.t1) == {0: ["I1"]}
    assert "at 3 T, not 1.5" in reason(chosen, "I2")
    assert [e.month for e in chosen.exclusions if e.item == "t1"] == [6]


def test_a_damaged_entry_is_left_to_its_scans_job(download):
    folder = series_folder(download.study / "loose", "MPRAGE", "2006-04-18_08_00_00", "I1")
    archive = download.root / "images.zip"
    write_zip(archive, download.study / "loose", write_dicom(folder, noise()[:, :, :1], "S1", "I1"))
    archive.write_bytes(b"XX" + archive.read_bytes()[2:])
    assert images(download.choose().t1) == {0: ["I1"]}
