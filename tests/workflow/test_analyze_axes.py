"""Analyze scans stop a run until their axes are set, and the setting reaches their jobs alone."""

import json

import nibabel as nib
import numpy as np
from harness import ALZFLOW, Project, call, jobs_run
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform
from phantoms import head, write_head


def test_the_axes_are_asked_for_used_and_tracked(tmp_path):
    project = Project(tmp_path)
    write_head(project.input / "b.nii", seed=1)
    upright = head(seed=1)
    stored = upright.as_reoriented(
        ornt_transform(io_orientation(upright.affine), axcodes2ornt("ASL"))
    )
    image = nib.AnalyzeImage(stored.get_fdata(dtype=np.float32), np.diag([3.0, 3, 3, 1]))
    image.to_filename(project.input / "a.img")
    scans = {"a": "a.hdr", "b": "b.nii"}
    project.write_sheet([{"participant": p, "diagnosis": "CN", "t1": f} for p, f in scans.items()])
    project.configure(cohort={"sheet": "../input/people.csv"}, imaging={"resolution_mm": 4})

    assert "analyze_axes: ASL" in call(ALZFLOW, "check", project.study, succeeds=False)
    output = project.run("features", "--cores", "1", succeeds=False)
    assert "analyze_axes: ASL" in output
    assert not jobs_run(output)

    project.configure(cohort={"analyze_axes": "asl"})
    statuses = [
        f"results/derivatives/sub-{p}/ses-M000/anat/sub-{p}_ses-M000_status.json" for p in scans
    ]
    project.run("results/cohort/accepted.tsv", "--cores", "1")
    analyze, nifti = (json.loads((project.study / path).read_bytes()) for path in statuses)
    assert analyze["processed"]
    assert analyze["volumes"] == nifti["volumes"]

    project.configure(cohort={"analyze_axes": "ASR"})
    jobs = project.planned("results/cohort/accepted.tsv")
    assert {job for job in jobs if job.startswith("t1")} == {"t1 a M000"}
