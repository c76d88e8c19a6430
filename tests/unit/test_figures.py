"""What figures and cluster tables show, against known truths."""

import subprocess
import sys
from types import SimpleNamespace

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from alzflow.papers.curves import GRID, mean_roc
from alzflow.papers.exhibits import BrainFigure, BrainMap
from alzflow.papers.xiao2017.cluster_outputs import region_at
from alzflow.report.plots_brain import draw_slices
from alzflow.tsv import write_tsv
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_curve

AFFINE = nib.affines.from_matvec(2 * np.eye(3), [-40, -40, -40])
SCORES = st.lists(st.integers(-4, 4), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(SCORES, SCORES)
def test_a_roc_curve_is_scikit_learns_even_with_ties(patients, controls):
    truth, scores = ["AD"] * len(patients) + ["CN"] * len(controls), patients + controls
    names = {"features": "csf", "model": "SVM", "repeat": 1, "fold": 1}
    fit = SimpleNamespace(
        classes=["AD", "CN"], predictions=names | {"truth": truth, "score": scores}
    )
    expected = np.interp(GRID, *roc_curve(truth, scores, pos_label="AD")[:2])
    assert mean_roc(fit, "csf", "SVM")[1][1:] == pytest.approx(expected)


def test_a_peak_is_named_by_nearby_grey_matter_or_not_at_all(tmp_path):
    labels = np.ones((41, 41, 41), np.int16)
    labels[:20] = 2  # up to x = -2 mm
    nib.Nifti1Image(labels, AFFINE).to_filename(tmp_path / "neuromorphometrics.nii.gz")
    regions = {"index": [1, 2], "name": ["Brain_Stem", "Left_Hippocampus"], "tissue": ["WM", "GM"]}
    write_tsv(pd.DataFrame(regions), tmp_path / "neuromorphometrics.tsv")
    found = [region_at([x, 0, 0], tmp_path) for x in (-20, 2, 4, 30, 200)]
    assert found == ["Left Hippocampus", "Left Hippocampus", None, None, None]


@pytest.mark.parametrize("flipped", [False, True])
def test_a_voxel_is_drawn_where_it_lies_on_the_template(tmp_path, flipped):
    template = nib.Nifti1Image(np.ones((41, 41, 41), np.float32), AFFINE)
    template.to_filename(tmp_path / "t1.nii")
    values = np.zeros(template.shape, np.float32)
    values[10, 25, 36] = 1
    image = nib.Nifti1Image(values, AFFINE)
    maps = [BrainMap("", "t", image.slicer[::-1] if flipped else image, 1, signed=False)]
    figure = draw_slices(BrainFigure("1", "", tmp_path / "t1.nii", [[-20, 10, 32]], maps), 7)
    drawn = figure.axes[0].images
    centres = np.reshape([each.get_extent() for each in drawn], (-1, 2, 2)).mean(axis=-1)
    voxels = np.flatnonzero([each.get_array().size == 1 for each in drawn])
    # Each follows its slice of the template, whose centre is the origin.
    assert (centres[voxels] - centres[voxels - 1]).tolist() == [[10, 32], [-20, 32], [-20, 10]]


def test_charts_are_drawn_without_the_libraries_of_learning_and_imaging():
    modules = ["steps.report", "steps.comparison_draw", "papers.gupta2019.outputs"]
    code = (
        "".join(f"import alzflow.{name}; " for name in modules) + "import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn", "nibabel", "numba"} & set(loaded)
