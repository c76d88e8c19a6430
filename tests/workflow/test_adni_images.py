"""An ADNI download's images and genotypes through the real workflow."""

import json
import shutil
import tarfile
import zipfile

import nibabel as nib
import numpy as np
from harness import Project, read_rows, rules_of
from phantoms import head
from series_samples import (
    BIRTH_DATE,
    PATIENT_NAME,
    PTID,
    series_folder,
    write_dicom,
    write_zip,
)

TABLES = {
    "DXSUM_02Jan2026.csv": (
        f"PHASE,PTID,RID,VISCODE,VISCODE2,EXAMDATE,DIAGNOSIS\nADNI1,{PTID},295,bl,bl,2006-05-10,1\n"
    ),
    "APOERES_02Jan2026.csv": f"PHASE,PTID,RID,GENOTYPE\nADNI1,{PTID},295,3/4\n",
}
PLINK = {
    "ADNI_1_GWAS_Plink/set.bed": b"\x6c\x1b\x01\x02",
    "ADNI_1_GWAS_Plink/set.bim": "19\trs2075650\t0\t50087459\tG\tA\n",
    "ADNI_1_GWAS_Plink/set.fam": f"1 {PTID} 0 0 1 -9\n",
}


def project_with_tables(root):
    project = Project(root)
    project.input.mkdir(parents=True)
    for name, text in TABLES.items():
        (project.input / name).write_text(text)
    project.configure(cohort={"adni": "../input"}, imaging={"resolution_mm": 4})
    return project


def simulated_voxels(seed):
    voxels = nib.as_closest_canonical(head(seed)).get_fdata()[::-1, ::-1]
    return np.rint(4000 * voxels.clip(0) / voxels.max()).astype(np.uint16)


def test_a_zipped_download_from_a_missing_slice_to_the_repeat_scan(tmp_path):
    project, staging = project_with_tables(tmp_path / "a [b] c"), tmp_path / "staging"
    voxels = simulated_voxels(0)
    folder = series_folder(staging, "MPRAGE", "2006-04-18_08_20_30", "I1")
    files = write_dicom(folder, voxels, "S1", "I1", mm=3)
    del files[20]
    folder = series_folder(staging, "MPRAGE_Repeat", "2006-04-18_08_30_00", "I2")
    files += write_dicom(folder, voxels, "S2", "I2", mm=3)
    zips = [write_zip(project.input / f"part {n}.zip", staging, files[n::2]) for n in (0, 1)]
    with zipfile.ZipFile(project.input / "ADNI_1_GWAS_Plink.zip", "w") as zipped:
        for name, content in PLINK.items():
            zipped.writestr(name, content)

    project.run("cohort", "results/features/snp.tsv", "--cores", "1")
    (scan,) = read_rows(project.results / "cohort/scans.tsv")
    assert (scan["image"], scan["qc"], scan["field_strength"]) == ("I2", "Passed", "1.5")
    (passed_over,) = read_rows(project.results / "cohort/exclusions.tsv")
    assert "/I1: A slice is missing" in passed_over["reason"]
    assert read_rows(project.results / "features/snp.tsv") == [
        {"participant": PTID, "month": "0", "rs429358": "1", "rs7412": "2", "rs2075650": "1"}
    ]
    for file in filter(lambda path: path.is_file(), project.study.rglob("*")):
        content = nib.load(file).to_bytes() if file.name.endswith(".nii.gz") else file.read_bytes()
        assert PATIENT_NAME[:8].encode() not in content, file
        assert BIRTH_DATE.encode() not in content, file

    for archive in zips:
        shutil.unpack_archive(archive, project.input)
        archive.unlink()
    planned = rules_of(project.planned("features"))
    assert (planned["texture"], planned["t1"], planned["snp_block"]) == (1, 0, 0)
    write_dicom(project.input / folder.relative_to(staging), simulated_voxels(1), "S2", "I2", mm=3)
    assert rules_of(project.planned("cohort"))["t1"] == 1


def test_a_real_ge_series_converts_and_fails_quality_control_as_a_melon(tmp_path, shared_data):
    project = project_with_tables(tmp_path)
    folder = series_folder(project.input, "Accelerated_SAG_IR-SPGR", "2006-04-18_08_20_30", "I1")
    with tarfile.open(shared_data / "dicom" / "ge-ir-spgr-melon.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.copytree(tmp_path / "ge-ir-spgr-melon", folder, dirs_exist_ok=True)

    project.run("cohort", "--cores", "1")
    (status,) = project.results.rglob("*_status.json")
    assert json.loads(status.read_text())["failures"]
    # There is a picture only of a scan that was read.
    assert list(status.parent.glob("*_desc-qc_T1w.jpg"))
    assert read_rows(project.results / "cohort/scans.tsv") == []
    assert [row["stage"] for row in read_rows(project.results / "cohort/exclusions.tsv")] == ["qc"]
