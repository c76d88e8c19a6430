"""The voxels of each of a visit's series."""

from functools import cached_property

import numpy as np
from nibabel.affines import from_matvec

from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume
from alzflow.simulate import heads
from alzflow.simulate.measures import Record
from alzflow.simulate.series import AVERAGED, MOTION, UNIFORM, Series

PET_FRAMES = 6
PET_FRAME_NOISE = 0.08
PET_COARSER = 1.25
UNIFORM_FWHM_MM = 8
# How far from the head each scanner's origin may lie.
ORIGIN_MM = {"MR": 20, "PT": 60}


class Session:
    """A person lies still for all of a visit's scans on one scanner."""

    def __init__(self, record: Record, voxel_mm: float) -> None:
        self._person, self._month = record.person, record.visit.month
        self._values = record.measures.values
        self._voxel_mm = voxel_mm
        self._head = heads.Head.draw(self._person.random("head"), self._person.icv_ml)

    def frames(self, series: Series) -> list[Volume]:
        # Processed copies have the noise of their original.
        random = self._person.random("noise", series.series_id)
        frames = (
            self._pet(series, random) if series.modality == "PT" else [self._mr(series, random)]
        )
        reach = ORIGIN_MM[series.modality]
        origin = self._person.random("origin", self._month, series.modality).uniform(-1, 1, 3)
        return [frame.moved(from_matvec(np.eye(3), (reach * origin).round())) for frame in frames]

    @cached_property
    def _t1(self) -> Volume:
        pose = self._person.random("pose", self._month)
        return heads.t1_signal(self._head, pose, self._values["atrophy"], self._voxel_mm)

    def _mr(self, series: Series, random: np.random.Generator) -> Volume:
        signal = self._t1
        if series.content == "localiser":
            middle = signal.shape[0] // 2
            signal = signal.cropped((slice(middle - 1, middle + 2), slice(0, None), slice(0, None)))
        elif series.content == "calibration":
            signal = signal.like(np.sqrt(signal.data)).reduced(signal.grid(8))
        elif series.fault == MOTION:
            ghost = np.roll(signal.data, round(15 / self._voxel_mm), axis=1)
            signal = signal.like(0.6 * signal.data + 0.4 * ghost)
        return heads.acquire(signal, random, heads.NOISE * (6 if series.fault == MOTION else 1))

    def _pet(self, series: Series, random: np.random.Generator) -> list[Volume]:
        standardised = series.description.endswith(UNIFORM)
        uptake = heads.fdg_uptake(
            self._head,
            self._person.random("pet pose", self._month),
            self._values["atrophy"],
            self._values["hypometabolism"] if series.content == "fdg" else 0,
            self._voxel_mm * PET_COARSER,
            tilt_degrees=0 if standardised else 5,
        )
        if not standardised and series.description != AVERAGED:
            motion_mm = 0 if series.processed else 0.8
            return [
                heads.pet_frame(uptake, random, PET_FRAME_NOISE, motion_mm)
                for _ in range(PET_FRAMES)
            ]
        mean = heads.pet_frame(uptake, random, PET_FRAME_NOISE / PET_FRAMES**0.5, 0)
        if not standardised:
            return [mean]
        extra_mm = (UNIFORM_FWHM_MM**2 - heads.SCANNER_FWHM_MM**2) ** 0.5
        smooth = mean.smoothed(extra_mm / FWHM_PER_SIGMA).data
        return [mean.like(smooth / smooth[smooth > smooth.max() / 2].mean())]
