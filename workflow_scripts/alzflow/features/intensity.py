"""The brain intensities of every accepted visit, as one matrix of bytes that stays on disk."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from alzflow.errors import InputError
from alzflow.files import atomic, read_json, write_json
from alzflow.imaging.longitudinal.outputs import INTENSITY_STEP
from alzflow.imaging.longitudinal.stored import read_mask, read_steps
from alzflow.imaging.volume import Volume

FORMAT = 1


@dataclass(frozen=True)
class IntensityMatrix:
    """One row per scan, and one column per voxel of `mask`, in C order.

    `rows` has each participant's rows by month. A byte times `step` is an intensity of 0 to 100.
    """

    path: Path
    rows: dict[str, dict[int, int]]
    mask: Volume
    step: float

    @property
    def participants(self) -> list[str]:
        return [name for name, by_month in self.rows.items() if 0 in by_month]

    def series(self, participant: str, months: Sequence[int]) -> list[int]:
        """For each month, the row of the participant's last scan by then."""
        by_month = self.rows[participant]
        return [by_month[max(m for m in by_month if m <= month)] for month in months]

    def read(self, rows: np.ndarray, start: int, stop: int) -> np.ndarray:
        """The voxels from `start` to `stop` of some rows.

        The file is read and not mapped, as mapped pages count against a job's memory.
        """
        offset, width = self._layout
        values = np.empty((len(rows), stop - start), np.uint8)
        with self.path.open("rb", buffering=0) as file:
            for row, into in zip(rows.tolist(), values, strict=True):
                file.seek(offset + row * width + start)
                if file.readinto(into.data) < len(into):
                    raise InputError(f"{self.path} is cut short. Delete it and run again.")
        return values

    @cached_property
    def _layout(self) -> tuple[int, int]:
        with self.path.open("rb") as file:
            np.lib.format.read_magic(file)
            (_, width), _, _ = np.lib.format.read_array_header_1_0(file)
            return file.tell(), width


def write_intensity(volumes: Mapping[tuple[str, int], Path], mask: Path, path: Path) -> None:
    """Write `path` (.npy) from volumes by participant and month, and beside it its mask and the
    list of its rows."""
    brain = read_mask(mask)
    scans = sorted(volumes)
    header = {"descr": "|u1", "fortran_order": False, "shape": (len(scans), int(brain.data.sum()))}
    with atomic(path) as partial, partial.open("wb") as matrix:
        np.lib.format.write_array_header_1_0(matrix, header)
        for scan in scans:
            matrix.write(read_steps(volumes[scan], brain).tobytes())
        with atomic(_mask_path(path)) as partial_mask:
            partial_mask.write_bytes(mask.read_bytes())
        description = {"format": FORMAT, "step": INTENSITY_STEP, "scans": scans}
        write_json(path.with_suffix(".json"), description)


def read_intensity(path: Path) -> IntensityMatrix:
    description = read_json(path.with_suffix(".json"))
    if description["format"] > FORMAT:
        raise InputError(f"{path} comes from a newer alzflow. Upgrade, or delete the file.")
    rows: dict[str, dict[int, int]] = {}
    for row, (participant, month) in enumerate(description["scans"]):
        rows.setdefault(participant, {})[month] = row
    return IntensityMatrix(path, rows, read_mask(_mask_path(path)), description["step"])


def _mask_path(matrix: Path) -> Path:
    return matrix.with_name(f"{matrix.stem}_mask.nii.gz")
