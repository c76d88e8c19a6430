"""Tables 2 to 4 and Figures 3 to 5: where the groups' grey matter differs."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import nibabel as nib
import numpy as np

from alzflow.features.regional import grey_regions
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.imaging.outputs import AtlasFiles
from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, BrainFigure, BrainMap, Table
from alzflow.papers.stored import Fit

# A peak further than this from grey matter, as in the brain stem, is given no region.
SEARCH_MM = 5


def cluster_table(each: Comparison, number: str) -> Table:
    rows: list[list[str | None]] = []
    printed = each.results.printed["clusters"].get(each.task.name, [])
    for rank, (voxels, *peak, region) in enumerate(printed, start=1):
        place = (f"{mm:.1f}" for mm in peak)
        rows.append([SOURCE_TITLES["printed"], str(rank), region, str(voxels), *place, None, None])
    for fit in (each.published, each.nested):
        found = fit.details["clusters"]["found"]
        if not found:
            rows.append([SOURCE_TITLES[fit.protocol], "none", *[None] * 7])
        for rank, cluster in enumerate(found, start=1):
            share = cluster["frequency"]
            rows.append(
                [
                    SOURCE_TITLES[fit.protocol],
                    str(rank),
                    region_at(cluster["peak_mm"], each.results.resources / "atlases"),
                    str(cluster["voxels"]),
                    *(f"{mm:z.1f}" for mm in cluster["peak_mm"]),
                    f"{cluster['statistic']:.1f}",
                    None if share is None else f"{100 * share:.0f}",
                ]
            )
    caption = (
        f"The largest clusters of grey-matter difference, {each.task.name}, with their peaks in "
        f"MNI millimetres. {_method(each)} Every nested fold finds its own clusters: the rows "
        "shown come from everyone and enter no score, and the last column is the share of folds "
        "whose clusters hold that peak. Our regions are the nearest grey matter of the "
        f"Neuromorphometrics atlas, within {SEARCH_MM} mm."
    )
    columns = ["Source", "Cluster", "Region at peak", "Voxels", "x", "y", "z"]
    return Table(number, caption, [*columns, _statistic(each), "Folds (%)"], rows, stubs=3)


def cluster_figure(each: Comparison, number: str) -> BrainFigure:
    fits = each.published, each.nested
    peaks = [
        cluster["peak_mm"] for fit in reversed(fits) for cluster in fit.details["clusters"]["found"]
    ]
    images = [_inside_clusters(fit) for fit in fits]
    limit = max(1.0, *(float(np.abs(image.dataobj).max()) for image in images))
    titles = "Published protocol: clusters of everyone", "Nested model: clusters of everyone"
    maps = [
        BrainMap(title, _statistic(each), image, limit, signed=len(each.task.classes) == 2)
        for title, image in zip(titles, images, strict=True)
    ]
    frequency = nib.Nifti1Image.from_filename(each.nested.image("frequency"))
    percent = nib.Nifti1Image(100 * frequency.get_fdata(dtype=np.float32), frequency.affine)
    maps.append(
        BrainMap("Nested: clusters of the training folds", "% of folds", percent, 100, False)
    )
    caption = (
        f"Grey-matter differences, {each.task.name}, on the template. (a, b) The clusters found on "
        f"everyone. {_method(each)} (c) How often a voxel lay in a cluster of a nested training "
        "fold; only those clusters enter the nested scores."
    )
    background = each.results.resources / "template" / "t1_1mm.nii.gz"
    return BrainFigure(number, caption, background, peaks, maps)


def region_at(point_mm: Sequence[float], atlases: Path) -> str | None:
    """The grey-matter region nearest to a point."""
    labels, affine, names = _atlas(atlases)
    voxel = np.round(nib.affines.apply_affine(np.linalg.inv(affine), point_mm)).astype(int)
    reach = np.ceil(SEARCH_MM / nib.affines.voxel_sizes(affine)).astype(int)
    start, stop = np.maximum(voxel - reach, 0), np.maximum(voxel + reach + 1, 0)
    nearby = np.argwhere(np.isin(labels[tuple(map(slice, start, stop))], list(names))) + start
    distances = np.linalg.norm(nib.affines.apply_affine(affine, nearby) - point_mm, axis=1)
    if not (distances <= SEARCH_MM).any():
        return None
    return names[int(labels[tuple(nearby[distances.argmin()])])]


@cache
def _atlas(atlases: Path) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
    files = AtlasFiles(atlases, ANATOMY)
    image = nib.Nifti1Image.from_filename(files.labels)
    names = {number: name.replace("_", " ") for name, number in grey_regions(files).items()}
    return np.asarray(image.dataobj), np.asarray(image.affine), names


def _inside_clusters(fit: Fit) -> nib.Nifti1Image:
    statistic, clusters = (
        nib.Nifti1Image.from_filename(fit.image(name)) for name in ("statistic", "clusters")
    )
    inside = np.asarray(clusters.dataobj) > 0
    return nib.Nifti1Image(statistic.get_fdata(dtype=np.float32) * inside, statistic.affine)


def _statistic(each: Comparison) -> str:
    return "t" if len(each.task.classes) == 2 else "F"


def _method(each: Comparison) -> str:
    def threshold(fit: Fit) -> str:
        used = fit.details["clusters"]
        if used["corrected"]:
            return f"p ≤ {used['p']:g} and FDR {used['fdr']:g}"
        return f"p ≤ {used['p']:g} uncorrected, as nothing survived FDR"

    covariates = ", ".join(each.nested.details["covariates"]).replace("icv", "ICV") or "nothing"
    text = (
        f"Published protocol: no covariates, {threshold(each.published)}. "
        f"Nested: adjusted for {covariates}, {threshold(each.nested)}."
    )
    if len(each.task.classes) == 2:
        text += f" A negative t means less grey matter in {each.task.classes[0]}."
    return text
