"""`alzflow predict`, from one simulated study to another."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from alzflow.cli.main import main
from alzflow.prediction.card import Card, arrays_file
from alzflow.tsv import read_tsv
from harness import ALZFLOW, QUICK, Project, call, jobs_run, rules_of, snapshot
from sklearn.metrics import roc_auc_score

XIAO = ("--paper", "xiao2017")


def people(prefix, count, seed, unit=1):
    noise = np.random.default_rng(seed).normal(size=(count, 3))
    return [
        {"participant": f"{prefix}{number}", "diagnosis": ["CN", "AD"][number % 2]}
        | {f"marker{k}": unit * (10 + v + 1.5 * (number % 2)) for k, v in enumerate(values)}
        for number, values in enumerate(noise)
    ]


def study_of(root, rows, **cohort):
    project = Project(root)
    project.write_sheet(rows)
    blocks = {"csf": ["marker*"]}
    project.configure(cohort={"sheet": "../input/people.csv", "blocks": blocks, **cohort}, **QUICK)
    project.configure(xiao2017={"blocks": ["csf"]}, tasks=None)
    return project


def predict(source, target, *options, **more):
    return call(ALZFLOW, "predict", source.study, target.study, "--cores=1", *options, **more)


def refusal(capsys, source, target, *options):
    assert main(["predict", str(source.study), str(target.study), *options]) == 1
    return capsys.readouterr().err


def result(project, name):
    return read_tsv(project.results / "predict" / f"{name}.tsv")


@pytest.fixture(scope="module")
def applied(tmp_path_factory):
    root = tmp_path_factory.mktemp("predict")
    trained = people("secret", 30, 0)
    new = people("n", 40, 1)
    new[0]["diagnosis"] = ""
    new[1] |= dict.fromkeys(["marker0", "marker1", "marker2"], "")
    new[2]["marker1"] = ""
    new[3]["diagnosis"] = "MCI"
    source = study_of(root / "first {a}", trained)
    target = study_of(root / "it's new", [*new, *trained[:4]])
    return source, target, predict(source, target, *XIAO, "--prevalence", "AD=0.1")


def test_everyone_has_a_probability_or_a_reason(applied):
    _, target, output = applied
    scored, left_out = result(target, "predictions"), result(target, "exclusions")
    everyone = [*scored["participant"], *left_out["participant"]]
    assert sorted(everyone) == sorted(row["participant"] for row in target.rows)
    assert left_out[["participant", "reason"]].to_numpy().tolist() == [
        ["n1", "no baseline values of csf"]
    ]
    assert scored["probability"].between(0, 1, "neither").all()
    assert set(scored["prevalence"]) == {0.1}
    assert "43 people have a probability, for a prevalence of AD 0.1, CN 0.9" in output
    assert "exclusions.tsv says why 1 got none" in output
    assert f"held-out AUC of {result(target, 'models')['held_out_auc'].max():.2f}" in output


def test_the_validation_is_of_labelled_strangers_alone(applied):
    _, target, output = applied
    scored = result(target, "predictions").set_index("participant")
    assert scored["not_validated"].dropna().to_dict() == {
        "n0": "no diagnosis",
        "n3": "in no class of the task",
        **{f"secret{n}": "the same identifier is in the training cohort" for n in range(4)},
    }
    unseen = scored[scored["not_validated"].isna()]
    auc = result(target, "metrics").set_index("metric").loc["auc"]
    assert auc["n"] == 37
    assert auc["value"] == pytest.approx(roc_auc_score(unseen["truth"] == "AD", unseen["score"]))
    assert 0.5 < auc["ci_low"] < auc["value"] < auc["ci_high"]
    assert "--unrelated-identifiers" in output


def test_saved_models_need_nothing_of_their_study(applied, tmp_path):
    source, target, _ = applied
    models = source.results / "xiao2017" / "models"
    assert b"secret" not in b"".join(file.read_bytes() for file in models.iterdir())
    sent = Project(tmp_path / "sent")
    shutil.copytree(models, sent.results / "xiao2017" / "models")
    before = snapshot(sent.root)
    rows = [{k: v for k, v in row.items() if k != "diagnosis"} for row in target.rows[4:7]]
    unlabelled = study_of(tmp_path / "new", rows)
    output = predict(sent, unlabelled, "--saved")
    assert snapshot(sent.root) == before
    assert "There is no validation" in output
    again = result(unlabelled, "predictions").set_index("participant")
    first = result(target, "predictions").set_index("participant").loc[again.index]
    assert again["score"].tolist() == pytest.approx(first["score"].tolist())
    assert (again["probability"] > first["probability"]).all()  # 0.5 in training, 0.1 at first
    assert result(unlabelled, "metrics").empty


def test_models_are_not_fitted_again_nor_bring_their_paper_into_the_report(applied):
    source, _, _ = applied
    planned = source.planned("models", "report")
    assert any(job.startswith("model sanchez2021") for job in planned)
    assert not any("xiao2017" in job for job in planned)


def test_another_unit_is_refused(applied, tmp_path):
    target = study_of(tmp_path, people("n", 6, 1, unit=1000))
    output = predict(applied[0], target, "--saved", succeeds=False)
    assert "The unit or assay of" in output
    assert not (target.results / "predict").exists()


def test_another_assay_is_refused_before_anything_runs(tmp_path, capsys):
    source = study_of(tmp_path / "a", people("a", 8, 0), measured_with={"csf": "Elecsys"})
    target = study_of(tmp_path / "b", people("b", 8, 1), measured_with={"csf": "Lumipulse"})
    message = refusal(capsys, source, target)
    assert "csf comes from Elecsys for the model, and from Lumipulse in the new study" in message
    target.configure(cohort={"measured_with": {}})
    assert '{measured_with: {csf: "Elecsys"}}' in refusal(capsys, source, target)
    assert not source.results.exists()
    assert not target.results.exists()


def test_combat_refuses_a_new_site_before_anything_runs(tmp_path, capsys):
    source = study_of(tmp_path / "a", [row | {"site": "Oslo"} for row in people("a", 8, 0)])
    source.configure(evaluation={"combat": ["csf"]})
    target = study_of(tmp_path / "b", [row | {"site": "Lund"} for row in people("b", 8, 1)])
    assert "no correction for a new site ('Lund')" in refusal(capsys, source, target)
    assert not source.results.exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--prevalence", "10%"], "above 0 and below 1"),
        (["--prevalence", "1"], "above 0 and below 1"),
        (["--prevalence", "0.1", "--prevalence", "AD=0.2"], "one for each class"),
        (["--prevalence", "Alzheimer=0.2"], "Choose from: AD, CN"),
        (["--paper", "xiao"], "xiao2017"),
        (["--paper", "huang2017"], "There is no model of huang2017"),
        (["--saved"], "Leave out --saved"),
    ],
)
def test_bad_options_are_named(tmp_path, capsys, options, message):
    source, target = (study_of(tmp_path / name, people(name, 8, 0)) for name in "ab")
    assert message in refusal(capsys, source, target, *options)


def test_snakemake_s_options_reach_both_studies(tmp_path, monkeypatch):
    source, target = (study_of(tmp_path / name, people(name, 8, 0)) for name in "ab")
    runs = {}

    def run(study, words, say_where):
        runs[study] = words[:3]
        return int(study == target.study)

    monkeypatch.setattr("alzflow.cli.predict.run", run)
    monkeypatch.setattr("alzflow.cli.predict._check_snps_first", lambda *_: 0)
    options = ["--cores=3", "--sdm=conda"]
    assert main(["predict", str(source.study), str(target.study), *options]) == 1
    assert runs == {source.study: ["models", *options], target.study: ["predict", *options]}


def test_a_study_without_the_blocks_or_the_same_study_is_refused(tmp_path, capsys):
    source = study_of(tmp_path / "a", people("a", 8, 0))
    target = study_of(tmp_path / "b", people("b", 8, 0), blocks={"clinical": ["marker*"]})
    assert "xiao2017: the new study lacks the blocks csf" in refusal(capsys, source, target)
    assert "given twice" in refusal(capsys, source, source)


def test_raw_scans_of_people_without_a_diagnosis_are_scored(project, tmp_path, capsys):
    from phantoms import write_head

    target = Project(tmp_path / "new")
    scans = {"well": "well.nii.gz", "ill": "ill.nii.gz", "copy": "copy.nii.gz", "lost": ""}
    target.write_sheet([{"participant": name, "t1": scan} for name, scan in scans.items()])
    write_head(target.input / "well.nii.gz", seed=20, atrophy=0)
    write_head(target.input / "ill.nii.gz", seed=21, atrophy=0.5)
    shutil.copy(project.input / project.rows[0]["t1"], target.input / "copy.nii.gz")
    target.configure(cohort={"sheet": "../input/people.csv"}, texture={"grey_levels": 16})
    message = refusal(capsys, project, target, *XIAO)
    assert "`imaging.resolution_mm` is 4 for the model, and 1.5 in the new study" in message
    assert "Set `imaging: {resolution_mm: 4}` there" in message
    assert "`texture.grey_levels` is 32 for the model, and 16" in message
    assert not target.results.exists()

    target.configure(imaging={"resolution_mm": 4}, texture={"grey_levels": 32})
    for study in (project, target):
        study.configure(longitudinal={"voxel_mm": 6})
    jobs = rules_of(jobs_run(predict(project, target, *XIAO, "--paper", "huang2017")))
    assert (jobs["t1"], jobs["model"], jobs["fit"]) == (3, 2, 0)
    for paper in ("huang2017", "xiao2017"):
        scored = result(target, "predictions").set_index(["paper", "participant"]).loc[paper]
        assert scored.loc["ill", "score"] > scored.loc["well", "score"]
        assert scored.loc["copy", "not_validated"] == "the same scan is in the training cohort"
    assert result(target, "exclusions")["participant"].tolist() == ["lost", "lost"]

    (path,) = project.results.glob("xiao2017/models/*.json")
    replace(Card.load(path), alzflow="0.2.0").save(path, arrays_file(path).read_bytes())
    output = predict(project, target, *XIAO, "--saved", succeeds=False)
    assert "measured by alzflow 0.2.0" in output
    assert set(rules_of(jobs_run(output))) <= {"index"}
    target.configure(predict={"any_release": True})
    assert "can shift every probability" in predict(project, target, *XIAO, "--saved")
