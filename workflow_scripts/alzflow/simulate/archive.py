"""The image tree as the archive delivers it: partly unpacked, and partly still in zip files."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from itertools import groupby
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import nibabel as nib
import numpy as np

from alzflow.imaging.volume import Volume
from alzflow.simulate.dicom import dicom_files
from alzflow.simulate.metadata import metadata_xml
from alzflow.simulate.options import Options
from alzflow.simulate.pictures import Session
from alzflow.simulate.series import Series

# Where each person's images go, in turn. The rest are unpacked.
ZIPS = {2: "Simulated collection.zip", 5: "Simulated collection_1.zip"}
ZIP_CYCLE = 6
MACOS_STUB = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        "


def zip_of(series: Series) -> str | None:
    return ZIPS.get(series.record.person.number % ZIP_CYCLE)


def folder_of(series: Series, options: Options) -> str:
    person = series.record.person
    by_series = options.old and person.number % 2
    last = f"S{series.series_id}" if by_series else f"I{series.image_id}"
    return f"ADNI/{person.ptid}/{_described(series)}/{series.taken:%Y-%m-%d_%H_%M_%S}.0/{last}"


def write_images(folder: Path, planned: Sequence[Series], options: Options, workers: int) -> None:
    visits = [list(of_visit) for _, of_visit in groupby(planned, lambda series: series.record)]
    with ExitStack() as stack:
        each = map if workers == 1 else stack.enter_context(ProcessPoolExecutor(workers)).map
        zips = {
            name: stack.enter_context(ZipFile(folder / name, "x"))
            for name in filter(None, set(map(zip_of, planned)))
        }
        for files in each(partial(_visit_files, options=options), visits):
            for packed, name, content in files:
                if packed:
                    # A ZipInfo has a fixed date, so the same seed gives the same bytes.
                    zips[packed].writestr(ZipInfo(name), content, ZIP_DEFLATED, 1)
                else:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(content)
    unfinished = f"ADNI/{planned[0].record.person.ptid}/MPRAGE/2012-01-01_08_00_00.0/I999"
    (folder / unfinished).mkdir(parents=True)


def _visit_files(planned: list[Series], options: Options) -> list[tuple[str | None, str, bytes]]:
    """Each file's zip, name and content."""
    session = Session(planned[0].record, options.voxel_mm)
    return [
        (zip_of(series), *file)
        for series in planned
        for file in _files(series, session.frames(series), options)
    ]


def _described(series: Series) -> str:
    return re.sub("[ ;:]", "_", series.description)


def _files(series: Series, frames: list[Volume], options: Options) -> Iterator[tuple[str, bytes]]:
    person, folder = series.record.person, folder_of(series, options)
    # The digits in a name are when the archive took the file in, not the scan's date.
    stamp = f"{series.taken + timedelta(days=400 if series.processed else 9):%Y%m%d%H%M%S}123"
    kind = "Br" if series.processed else "br_raw"
    start = f"ADNI_{person.ptid}_{series.modality}_{_described(series)}_{kind}_{stamp}"
    end = f"S{series.series_id}_I{series.image_id}"
    if series.form == "dicom":
        files = list(dicom_files(series, frames))
        # The counter says nothing about a slice's place.
        counters = person.random("counters", series.image_id).permutation(len(files)) + 1
        for counter, (uid, content) in zip(counters, files, strict=True):
            name = uid if person.phase == "ADNI4" else f"{start}_{counter}_{end}"
            yield f"{folder}/{name}.dcm", content
        if person.number % 4 == 0:
            yield f"{folder}/._{name}.dcm", MACOS_STUB
    elif series.processed:
        stacked = np.stack([frame.data for frame in frames], axis=-1)
        volume = frames[0] if series.modality == "MR" else frames[0].like(stacked)
        counted = "_1" if series.modality == "PT" else ""
        yield f"{folder}/{start}{counted}_{end}.nii", _nifti(volume, series)
    else:
        for counter, frame in enumerate(frames, 1):
            yield f"{folder}/{start}_{counter}_{end}.nii", _nifti(frame, series)
    if options.old:
        yield f"ADNI/ADNI_{person.ptid}_{_described(series)}_{end}.xml", metadata_xml(series)


def _nifti(volume: Volume, series: Series) -> bytes:
    data = volume.data if series.modality == "MR" else volume.data.astype(np.float32)
    image = nib.Nifti1Image(data, volume.affine)
    image.header.set_xyzt_units("mm", "sec")
    image.header["descrip"] = f"SIMULATED {series.record.person.header_name}"
    return image.to_bytes()
