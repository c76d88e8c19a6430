"""Running FreeSurfer and FastSurfer, against programs that stand in for them."""

import os
import signal
import sys

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import surfer_stand_in
from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError
from alzflow.files import read_json, write_json
from alzflow.imaging.surfer import SurferFiles, find_program
from alzflow.steps import freesurfer, freesurfer_block
from alzflow.tsv import read_tsv, write_tsv


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(surfer_stand_in.install(tmp_path / "bin")))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    return tmp_path / "a study $(touch PWNED)" / "results"


def run(results, name="a", program="freesurfer", options=(), override=None, mm=5, **status):
    """The T1 chain chose the second candidate, whose mean is 2."""
    affine = np.diag([-mm, 5, 5, 1])
    voxels = np.resize(np.float32([1, 3]), (50, 20, 20))
    files = SurferFiles(results, f"sub-{name}_ses-M000")
    write_json(results / "t1.json", {"candidate": 1, "processed": True, "failures": []} | status)
    nib.MGHImage(voxels, affine).to_filename(results / "a scan.mgz")
    candidates = [results / "unreadable.nii", results / "a scan.mgz"]
    arguments = override, program, list(options), results, files.stem
    freesurfer.run(candidates, results / "t1.json", *arguments)
    return files


def gather(results, block, months):
    prefixes = [f"derivatives/sub-{name}_ses-M{month:03}" for name, month in months.items()]
    rows = {"participant": list(months), "month": list(months.values()), "prefix": prefixes}
    write_tsv(pd.DataFrame(rows), results / "cohort" / "accepted.tsv")
    freesurfer_block.run(results, block, results / "block.tsv")
    return read_tsv(results / "block.tsv")


@pytest.mark.parametrize(
    ("program", "threads", "version"),
    [
        ("freesurfer", "-openmp", "FreeSurfer 7.4, Desikan regions"),
        ("fastsurfer", "--threads", "FastSurfer 2.3, DKT regions"),
    ],
)
def test_the_chosen_scan_becomes_both_blocks(results, program, threads, version):
    files = run(results, program=program, options=["--extra", "a; touch PWNED"])
    assert read_json(files.subject / "arguments.json")[-4:] == [
        *(threads, "3", "--extra", "a; touch PWNED")
    ]
    given, stored = nib.load(files.subject / "input.nii.gz"), nib.load(results / "a scan.mgz")
    np.testing.assert_array_equal(given.affine, stored.affine)
    assert read_json(files.measures)["version"] == version
    for block, names in (("thickness", THICKNESS), ("volume", VOLUME)):
        table = gather(results, block, {"later": 12, "a": 0})
        assert table.to_dict("records") == [
            {"participant": "a", "month": 0} | dict.fromkeys(names, 2)
        ]


def test_a_field_of_view_over_256_mm_is_cropped_and_a_rerun_starts_afresh(results):
    assert "-cw256" not in read_json(run(results).subject / "arguments.json")
    assert "-cw256" in read_json(run(results, mm=5.5).subject / "arguments.json")


@pytest.mark.parametrize(
    ("override", "status", "runs"),
    [
        (None, {"failures": ["Blurred."]}, False),
        ("accept", {"failures": ["Blurred."]}, True),
        ("accept", {"failures": ["Unreadable."], "processed": False}, False),
        ("reject", {}, False),
    ],
)
def test_only_accepted_scans_are_run(results, override, status, runs):
    files = run(results, override=override, **status)
    assert files.subject.exists() == ("volume" in read_json(files.measures)) == runs


def test_a_failure_stops_the_job_and_keeps_what_was_made(results, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAILS", "1")
    with pytest.raises(InputError, match=r"recon-all stopped with exit code 1.*reject: \[sub-a_"):
        run(results)
    files = SurferFiles(results, "sub-a_ses-M000")
    assert (files.subject / "arguments.json").exists()
    assert not files.measures.exists()


def test_versions_are_never_pooled(results, monkeypatch):
    run(results, "a")
    monkeypatch.setenv("STAND_IN_VERSION", "8.0")
    run(results, "b")
    with pytest.raises(InputError, match=r"FreeSurfer 7\.4.*sub-a.*FreeSurfer 8\.0.*sub-b"):
        gather(results, "volume", {"a": 0, "b": 0})


def test_a_missing_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="recon-all is not on PATH"):
        find_program("freesurfer")


def test_a_stopped_job_leaves_no_child_running(results, tmp_path):
    """The script's child holds a pipe open for as long as it lives."""
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    script = f"exec 3>'{tmp_path}/pipe'\n(/bin/sleep 20; echo alive >&3) &\n"
    # On a busy machine, the signal could otherwise come before Popen has returned.
    script += "/bin/sleep 2\nkill $PPID\nwait\n"
    (tmp_path / "bin" / "recon-all").write_text(f"#!/bin/sh\n{script}")
    before = signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with pytest.raises(SystemExit):
            run(results)
    finally:
        signal.signal(signal.SIGTERM, before)
    os.set_blocking(reader, True)
    with os.fdopen(reader) as pipe:
        assert pipe.read() == ""
