"""Fitted clusters as plain records and images."""

from typing import Any

import nibabel as nib
import numpy as np

from alzflow.methods.clusters import ClusterVolumes
from alzflow.papers.plan import Findings
from alzflow.papers.sample import Sample


def cluster_findings(
    clusters: ClusterVolumes, sample: Sample, frequency: np.ndarray | None = None
) -> Findings:
    """Describe clusters fitted on everyone; `frequency` is each voxel's share of the folds."""
    assert sample.vbm
    mask, affine = sample.vbm.mask, sample.vbm.affine
    classes = sample.task.classes
    # The estimator takes the classes in sorted order, and the maps in the task's.
    flipped = len(classes) == 2 and classes[0] > classes[1]
    statistic = -clusters.statistic_ if flipped else clusters.statistic_
    positions = np.argwhere(mask)
    found: list[dict[str, Any]] = []
    for number in range(1, int(clusters.labels_.max()) + 1):
        members = np.flatnonzero(clusters.labels_ == number)
        peak = members[np.abs(statistic[members]).argmax()]
        found.append(
            {
                "voxels": len(members),
                "peak_mm": nib.affines.apply_affine(affine, positions[peak]).tolist(),
                "statistic": float(statistic[peak]),
                "frequency": None if frequency is None else float(frequency[peak]),
            }
        )

    maps = {"statistic": statistic, "clusters": clusters.labels_}
    if frequency is not None:
        maps["frequency"] = frequency
    images = {}
    for name, values in maps.items():
        volume = np.zeros(mask.shape, values.dtype)
        volume[mask] = values
        images[name] = nib.Nifti1Image(volume, affine)

    notes = []
    if not found:
        notes.append(f"On everyone, no voxel reached p ≤ {clusters.p:g}, so there is no cluster.")
    elif not clusters.corrected_:
        notes.append("On everyone, no voxel survived FDR, so the clusters are uncorrected.")
    details = {"found": found, "p": clusters.p, "fdr": clusters.fdr}
    return Findings({"clusters": details | {"corrected": clusters.corrected_}}, notes, images)
