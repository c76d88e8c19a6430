"""`prepare` makes what needs a network, and processes no scan."""

from harness import jobs_run


def test_it_plans_the_atlases_and_envs_of_a_default_run(project):
    next(project.results.glob("derivatives/sub-p1/*/anat/*_status.json")).unlink()
    project.configure(gupta2019={"blocks": ["gm_aal"]}, radiomics=True)
    envs = {f"environment {name}" for name in ("tables", "papers", "radiomics")}
    assert project.planned("prepare") == {"atlas aal", "atlas desikan", *envs}


def test_it_fails_for_an_atlas_that_cannot_be_had(project):
    project.configure(atlas_dir="no such folder")
    assert "brainnetome atlas could not be prepared" in project.run("prepare", succeeds=False)


def test_a_cohort_of_tables_needs_no_template(tables):
    assert jobs_run(tables.run("prepare")) == {"index", "environment tables", "environment papers"}
