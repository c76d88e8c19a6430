import io
import subprocess
import sys

import nibabel as nib
import numpy as np
import pytest
from alzflow.cli.main import main
from alzflow.settings.load import load_settings


@pytest.fixture
def alzflow(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"p{n},{'AD' if n < 6 else 'CN' if n < 13 else 'MCI'},{n}\n" for n in range(15)]
    (tmp_path / "people.csv").write_text("".join(["participant,diagnosis,tau\n", *rows, "x,,1\n"]))

    def call(*arguments, status=0):
        assert main(arguments) == status
        return "".join(capsys.readouterr())

    return call


def test_help_imports_nothing_heavy():
    code = "import sys, alzflow.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "argparse" in loaded
    assert not {"numpy", "rich", "snakemake", "yaml", "importlib.metadata"} & set(loaded)


@pytest.mark.parametrize("name", ["a.csv", 'it\'s "é" #1: {x} \\ 😀.csv'])
def test_init_names_the_sheet_exactly(alzflow, tmp_path, name):
    sheet = (tmp_path / "people.csv").rename(tmp_path / name)
    alzflow("init", "a/study", "--sheet", name)
    assert load_settings([tmp_path / "a/study/config.yaml"])["cohort"]["sheet"] == str(sheet)


def test_a_sheet_inside_the_study_moves_with_it(alzflow, tmp_path):
    alzflow("init", ".", "--sheet", "people.csv")
    assert load_settings([tmp_path / "config.yaml"])["cohort"]["sheet"] == "people.csv"


def test_init_never_overwrites(alzflow, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    assert "already exists" in alzflow("init", ".", "--sheet", "people.csv", status=1)
    assert (tmp_path / "config.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("init bids/study --bids bids", "would be written inside the input"),
        ("init link/study --bids bids", "would be written inside the input"),
        ("init bids --bids bids", "would be written inside the input"),
        ("init old --sheet old/results/a.csv", "which alzflow overwrites"),
        ("init old --sheet people.csv", "alzflow did not make"),
        ("init study --sheet nobody.csv", "nobody.csv does not exist"),
        ("init study --adni people.csv", "--sheet takes a file"),
        ("init study --bids people.csv", "people.csv is not a folder"),
        ("init people.csv --sheet people.csv", "is a file"),
        ("check people.csv", "is a file. A study is a folder"),
        ("check bids", "alzflow init"),
        ("run bids", "alzflow init"),
    ],
)
def test_refusals_write_nothing(alzflow, tmp_path, arguments, message):
    (tmp_path / "bids").mkdir()
    (tmp_path / "link").symlink_to("bids")
    (tmp_path / "old/results").mkdir(parents=True)
    (tmp_path / "old/results/a.csv").touch()
    before = set(tmp_path.rglob("*"))
    assert message in alzflow(*arguments.split(), status=1)
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("settings", "target", "message"),
    [
        ("cohort: {sheet: people.csv}", "xiao2071", "Did you mean `xiao2017`?"),
        ("cohort: {bids: .}", "all", "would be written inside the input"),
        ("seed: 1", "all", "No cohort is set"),
    ],
)
def test_run_refuses_before_it_writes(alzflow, tmp_path, settings, target, message):
    (tmp_path / "config.yaml").write_text(settings)
    assert message in alzflow("run", ".", target, status=1)
    assert {path.name for path in tmp_path.iterdir()} == {"config.yaml", "people.csv"}


def test_check_gives_group_sizes_and_writes_nothing(alzflow, tmp_path):
    (tmp_path / "config.yaml").write_text(
        "cohort: {sheet: people.csv, blocks: {csf: [tau]}}\nxiao2017: {blocks: [csf, vbm]}"
    )
    output = alzflow("check", ".")
    assert "15 participants" in output
    assert "Blocks: csf (absent: vbm)" in output
    assert "AD vs CN: 6 AD, 7 CN" in output
    assert "MCI vs CN: too few people (2 MCI, 7 CN)" in output
    assert "Left out" in output
    assert {path.name for path in tmp_path.iterdir()} == {"config.yaml", "people.csv"}


def test_check_names_the_diagnoses_that_no_task_takes(alzflow, tmp_path):
    (tmp_path / "config.yaml").write_text(
        "cohort: {sheet: people.csv, blocks: {volume: [tau]}}\nxiao2017: {blocks: [volume]}\n"
        "tasks: [[AD, CN], [MCI, CN]]"
    )
    assert "In no paper's task" not in alzflow("check", ".")
    with (tmp_path / "people.csv").open("a") as sheet:
        sheet.write("y,Control,1\nz,Control,2\n")
    assert "In no paper's task: 2 Control\n" in alzflow("check", ".")


def test_text_that_the_terminal_cannot_show_is_escaped(alzflow, monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr(sys, "stdout", terminal)
    alzflow("init", "étude", "--sheet", "people.csv")
    assert rb"Wrote \xe9tude" in terminal.buffer.getvalue()


def test_an_option_before_the_study_is_told_where_to_go(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "--cores", "2", "study"])
    assert "go after STUDY" in capsys.readouterr().err


def test_check_lists_all_problems_at_once(alzflow, tmp_path):
    (tmp_path / "config.yaml").write_text(
        "cohort: {sheet: people.csv}\nsead: 1\nqc: {reject: [nobody]}\ntasks: [[AD, XX]]\n"
        "custom_atlases: {mine: {image: a.nii, labels: people.csv, template: MNI152NLin6Asym}}"
    )
    output = alzflow("check", ".", status=1)
    for problem in ("`sead`", "'nobody'", "'XX'", "a.nii is not a file"):
        assert problem in output


def test_check_says_where_a_missing_atlas_comes_from(alzflow, tmp_path):
    (tmp_path / "scan.nii").write_text("never opened")
    (tmp_path / "people.csv").write_text("participant,diagnosis,t1\na,AD,scan.nii\nb,CN,\n")
    (tmp_path / "config.yaml").write_text("cohort: {sheet: people.csv}\natlases: [brainnetome]")
    output = alzflow("check", ".")
    assert "BN_Atlas_246_2mm.nii.gz" in output
    assert "(1 AD, 0 CN)" in output
    # With a folder named, a run downloads nothing.
    with (tmp_path / "config.yaml").open("a") as config:
        config.write("\natlas_dir: atlases")
    assert "atlases/BN_Atlas_246_2mm.nii.gz does not exist" in alzflow("check", ".", status=1)


def test_check_reads_a_custom_atlas(alzflow, tmp_path):
    labels = np.arange(27, dtype=np.uint8).reshape(3, 3, 3) % 3
    nib.Nifti1Image(labels, np.eye(4)).to_filename(tmp_path / "a.nii")
    (tmp_path / "config.yaml").write_text(
        "cohort: {sheet: people.csv}\n"
        "custom_atlases: {mine: {image: a.nii, labels: a.csv, template: a.nii}}"
    )
    (tmp_path / "a.csv").write_text("index,name\n1,one\n")
    assert "a.csv has no row for 1 of the labels" in alzflow("check", ".", status=1)
    (tmp_path / "a.csv").write_text("index,name\n1,one\n2,two\n")
    assert "No problems found" in alzflow("check", ".")


def test_check_counts_only_people_with_some_value_in_every_block(alzflow, tmp_path):
    (tmp_path / "people.csv").write_text(
        "participant,diagnosis,tau,abeta,mmse\na,AD,1,,20\nb,AD,,,21\nc,CN,,0,30\nd,CN,2,3,\n"
    )
    (tmp_path / "config.yaml").write_text(
        "cohort: {sheet: people.csv, blocks: {csf: [tau, abeta], cognitive: [mmse]}}\n"
        "xiao2017: {blocks: [csf, cognitive]}"
    )
    assert "AD vs CN: too few people (1 AD, 1 CN)" in alzflow("check", ".")
