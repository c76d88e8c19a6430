"""An atlas's regions in a scan's own space, and the grey matter in each."""

from dataclasses import dataclass

import numpy as np

from alzflow.imaging.outputs import TISSUES, AtlasFiles, ScanFiles
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp
from alzflow.tsv import read_tsv

# A voxel keeps the tissue that the atlas expects unless another's fraction is this much larger.
ATLAS_WEIGHT = 0.25


@dataclass(frozen=True)
class Regions:
    labels: Volume
    grey_ml: dict[str, float]


def measure_regions(scan: ScanFiles, atlas: AtlasFiles) -> Regions:
    """The warp says which regions are near a voxel; the voxel's tissue says which it is in."""
    mask = Volume.load(scan.brain_mask)
    mask = mask.like(mask.data > 0)
    fractions = np.array([Volume.load(scan.probseg(tissue)).data[mask.data] for tissue in TISSUES])
    in_template = Warp.load(scan.warp).apply(mask.moved(np.loadtxt(scan.affine)).points())
    by_tissue = Volume.load(atlas.lookup).nearest(in_template).T
    expected = Volume.load(atlas.labels).nearest(in_template)

    evidence = fractions + ATLAS_WEIGHT * ((by_tissue == expected) & (expected > 0))
    labels = np.take_along_axis(by_tissue, evidence.argmax(axis=0)[None], 0)[0]
    regions = read_tsv(atlas.regions, text=["name"])
    regions = regions[regions["tissue"] == "GM"]
    grey = TISSUES.index("GM")
    totals = np.bincount(
        by_tissue[grey], fractions[grey], regions["index"].to_numpy().max(initial=0) + 1
    )
    volumes = (totals[regions["index"]] * mask.voxel_ml).round(4)
    return Regions(mask.filled(labels), dict(zip(regions["name"], volumes.tolist(), strict=True)))
