"""Reading an atlas of the user's own."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.tables import read_table
from alzflow.errors import InputError
from alzflow.imaging.atlas_sources import SourceAtlas, packaged_brain
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.reading import UnusableScanError, read_image
from alzflow.imaging.volume import Volume

MAX_LABEL = np.iinfo(np.uint16).max
MIN_SHARE_ON_BRAIN = 0.75


def read_custom(files: Mapping[str, str | Path]) -> SourceAtlas:
    """`files` is an entry of `custom_atlases`. Its template is a name or, as a Path, a file."""
    image, table, template = Path(files["image"]), Path(files["labels"]), files["template"]
    labels = _read(image)
    numbers = np.rint(labels.data)
    if np.abs(labels.data - numbers).max() > 1e-3 or numbers.max() > MAX_LABEL:
        raise InputError(
            f"{image} holds values that are not whole numbers from 0 to {MAX_LABEL}. "
            "An atlas needs one label per voxel; resample it with nearest-neighbour interpolation."
        )
    labels = labels.like(numbers.astype(np.uint16))
    regions = _read_regions(table)
    unnamed = sorted(set(np.unique(labels.data).tolist()) - {0, *regions["index"]})
    if unnamed:
        raise InputError(
            f"{table} has no row for {len(unnamed)} of the labels in {image.name}, starting with "
            f"{unnamed[0]}. Add a row for each."
        )
    brain = _read(template) if isinstance(template, Path) else packaged_brain(template)
    on_brain = np.mean(brain.sample(labels.like(labels.data > 0).points()) > 0)
    if on_brain < MIN_SHARE_ON_BRAIN:
        raise InputError(
            f"Only {on_brain:.0%} of the labelled voxels of {image} lie on the brain of "
            f"{template}. Under custom_atlases, name the template that the atlas was drawn on."
        )
    return SourceAtlas(labels, regions, brain)


def _read(path: Path) -> Volume:
    try:
        image = read_image(path)
    except UnusableScanError as error:
        raise InputError(f"{path}: {error} Correct the file or custom_atlases.") from error
    return image.like(np.maximum(image.data, 0))


def _read_regions(path: Path) -> pd.DataFrame:
    problems = Problems(path)
    table = read_table(path, ("index", "name", "tissue"), problems)
    index, name, tissue = (table.find(column) for column in ("index", "name", "tissue"))
    if index is None or name is None:
        raise InputError(f"{path} needs the columns index and name. Add a header row with both.")

    regions: dict[int, tuple[str, str]] = {}
    names = {"participant", "month"}  # the other columns of a feature table
    for row, number in zip(table.rows, table.numbers(index, table.rows, problems), strict=True):
        title, kind = row.value(name), (row.value(tissue) or "GM").upper()
        if number == 0:
            continue
        if number is None or not number.is_integer() or not 0 < number <= MAX_LABEL or not title:
            problems.add(
                f"{row.place}: no label number or no name",
                f"Give each region a whole number up to {MAX_LABEL} and a name.",
            )
        elif number in regions or title in names:
            problems.add(
                f"{row.place}: {quoted(title)} repeats a number or a name",
                "Give each region its own number and name, but not participant or month.",
            )
        elif kind not in TISSUES:
            problems.add(f"{row.place}: tissue is {quoted(kind)}", "Write GM, WM or CSF.")
        else:
            regions[int(number)] = title, kind
            names.add(title)
    problems.raise_if_any()
    if all(kind != "GM" for _, kind in regions.values()):
        raise InputError(f"{path} has no grey-matter region to measure. Check its tissue column.")
    rows = [(number, *region) for number, region in regions.items()]
    return pd.DataFrame(rows, columns=["index", "name", "tissue"])
