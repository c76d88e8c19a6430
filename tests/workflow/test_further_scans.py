"""PET, follow-up scans and FreeSurfer runs: made only on demand, and at no other paper's cost."""

import os

import numpy as np
import surfer_stand_in
from alzflow.simulate import heads
from harness import environment, jobs_run, read_rows, rules_of
from phantoms import write_head

PET_BLOCK = "results/features/pet_neuromorphometrics.tsv"
PET_RULES = {"pet", "pet_regional", "accept_further"}


def write_pet(path, seed):
    """Of the same person as `write_head` with that seed."""
    random = np.random.default_rng(seed)
    uptake = heads.fdg_uptake(heads.Head.draw(random), random, 0, 0, 4, tilt_degrees=5)
    heads.pet_frame(uptake, random, 0.03, 0).save(path)


def test_pet_is_processed_on_demand_and_refits_no_other_paper(project):
    write_pet(project.input / "good {pet}.nii.gz", seed=0)
    (project.input / "bad.nii").write_text("not an image")
    (project.input / "orphan.nii").write_text("of someone whose T1 is unreadable")
    given = {"p1": "good {pet}.nii.gz", "p2": "bad.nii", "broken": "orphan.nii"}
    project.write_sheet([row | {"pet": given.get(row["participant"], "")} for row in project.rows])
    assert not {*PET_RULES, "t1", "fit"} & set(rules_of(project.planned("xiao2017", "report")))

    jobs = rules_of(jobs_run(project.run("features", "xiao2017")))
    assert (jobs["pet"], jobs["t1"], jobs["fit"]) == (3, 0, 0)
    (row,) = read_rows(project.study / PET_BLOCK)
    volumes = read_rows(project.results / "features/gm_neuromorphometrics.tsv")[0]
    assert (row["participant"], list(row)) == ("p1", list(volumes))
    assert 1 < float(row["Left_PCu_precuneus"]) < 3
    used = [r for r in read_rows(project.results / "cohort/scans.tsv") if r["modality"] == "pet"]
    assert [(r["participant"], r["level"]) for r in used] == [("p1", "unstated")]
    lost = read_rows(project.results / "cohort/exclusions.tsv")
    causes = {r["participant"]: r["cause"] for r in lost if r["item"] == "pet"}
    assert causes.keys() == {r["participant"] for r in project.rows} - {"p1"}
    assert causes["p2"] == "Could not be processed"
    assert causes["broken"] == "Aligned to a T1 that is not accepted"
    assert "sub-p1_ses-M000_pet" in (project.results / "qc/index.html").read_text("utf-8")

    assert project.planned("xiao2017") == set()
    project.configure(pet={"reference": "cerebellum"})
    assert set(rules_of(project.planned("features", "xiao2017"))) == {
        *PET_RULES,
        *("scan_block", "qc_page", "views"),
    }


def test_follow_ups_get_the_light_step_and_only_for_huang2017(project):
    rows = [row | {"month": 0, "diagnosis": "MCI"} for row in project.rows[:2]]
    rows.append(project.rows[2] | {"month": 0, "diagnosis": "CN"})
    write_head(project.input / "p1 later.nii.gz", seed=0, atrophy=0.2)
    for name in ("p2 later.nii", "too late.nii", "healthy.nii"):
        (project.input / name).write_text(name)
    rows += [
        rows[0] | {"month": 12, "t1": "p1 later.nii.gz"},
        rows[0] | {"month": 60, "t1": "too late.nii"},
        rows[1] | {"month": 12, "t1": "p2 later.nii", "diagnosis": "AD"},
        rows[2] | {"month": 12, "t1": "healthy.nii"},
    ]
    project.write_sheet(rows)
    project.configure(longitudinal={"voxel_mm": 6})
    assert not {"t1", "follow_up", "baseline_volume"} & set(rules_of(project.planned("features")))
    jobs = project.planned("huang2017")
    assert {job for job in jobs if " M0" in job} == {
        *("baseline_volume p1 M000", "baseline_volume p2 M000"),
        *("follow_up p1 M012", "follow_up p2 M012"),
    }

    project.run("results/features/intensity.npy")
    project.run("cohort")
    cohort = project.results / "cohort"
    used = [(r["participant"], r["month"]) for r in read_rows(cohort / "accepted_longitudinal.tsv")]
    assert used == [("p1", "0"), ("p1", "12"), ("p2", "0")]
    (lost,) = read_rows(cohort / "exclusions.tsv")
    assert (lost["participant"], lost["month"], lost["item"]) == ("p2", "12", "longitudinal")
    assert read_rows(cohort / "outcomes.tsv")[1]["dementia_month"] == "12"

    jobs = project.planned("huang2017", "compare")
    assert {"baseline_volume p3 M000", "intensity intensity_baseline"} < jobs
    assert "intensity intensity" not in jobs
    project.configure(longitudinal={"full_chain": True})
    assert rules_of(project.planned("cohort"))["t1"] == 4


def test_the_users_freesurfer_gives_the_regional_blocks(project, tmp_path):
    project.write_sheet([project.rows[0], project.rows[-1]])
    project.configure(run_freesurfer={"program": "freesurfer"})
    assert "freesurfer" not in rules_of(project.planned("cohort"))
    folder = surfer_stand_in.install(tmp_path / "bin")
    env = environment(PATH=f"{folder}:{os.environ['PATH']}")
    project.run("results/features/thickness.tsv", env=env)
    (row,) = read_rows(project.results / "features/thickness.tsv")
    assert (row["participant"], len(row)) == ("p1", 2 + 68)


def test_an_atlas_that_cannot_be_had_stops_its_paper_early_and_no_other(project):
    project.configure(atlas_dir="no such folder")
    output = project.run("gupta2019", succeeds=False)
    assert "BN_Atlas_246_2mm.nii.gz does not exist" in output
    assert not jobs_run(output)
    output = project.run("--dry-run")
    assert "Leaving out gupta2019. The block gm_brainnetome lacks its atlas" in output
    assert "rule report_page:" in output
    assert "atlas=brainnetome" not in output
