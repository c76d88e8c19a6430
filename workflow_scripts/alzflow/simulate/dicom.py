"""A series as DICOM files, one for each slice."""

from collections.abc import Iterator
from datetime import timedelta
from io import BytesIO

import nibabel as nib
import numpy as np
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform
from pydicom import Dataset, FileMetaDataset, dcmread, uid

from alzflow.imaging.volume import Volume
from alzflow.simulate.series import DOUBLED_SLICE, MISSING_SLICE, Series

FRAME_SECONDS = 300
# The directions in which a slice's columns, its rows and the slices advance.
_AXES = {"MR": ("P", "I", "L"), "PT": ("L", "P", "S")}
_RAS_TO_LPS = np.diag([-1, -1, 1, 1])


def dicom_files(series: Series, frames: list[Volume]) -> Iterator[tuple[str, bytes]]:
    """Each file's instance UID and content."""
    header = _header(series, len(frames))
    for frame_number, frame in enumerate(frames):
        turn = ornt_transform(io_orientation(frame.affine), axcodes2ornt(_AXES[series.modality]))
        image = nib.Nifti1Image(frame.data, frame.affine).as_reoriented(turn)
        data, affine = np.asarray(image.dataobj), _RAS_TO_LPS @ image.affine
        _describe_grid(header, data.shape, affine)
        started = series.taken + timedelta(seconds=FRAME_SECONDS * frame_number)
        header.AcquisitionTime = f"{started:%H%M%S}"
        header.ImagesInAcquisition = data.shape[2] * len(frames)
        if series.modality == "PT":
            header.NumberOfSlices = data.shape[2]
            header.FrameReferenceTime = 1000 * FRAME_SECONDS * (frame_number + 0.5)
        header = _encoded(header)
        for copy, index in enumerate(_slices(series, data.shape[2])):
            pixels = data[:, :, index].T
            header.InstanceNumber = frame_number * data.shape[2] + index + 1
            header.ImagePositionPatient = (affine @ [0, 0, index, 1])[:3].round(3).tolist()
            if series.modality == "PT":
                # As in real PET, every slice has a scale of its own.
                header.RescaleSlope = slope = float(f"{max(pixels.max(), 1) / 32000:.5g}")
                header.ImageIndex = header.InstanceNumber
                pixels = np.rint(pixels / slope)
            header.add_new("PixelData", "OW", pixels.astype("<i2").tobytes())
            header.SOPInstanceUID = f"{header.SeriesInstanceUID}.{frame_number + 1}.{copy + 1}"
            header.file_meta.MediaStorageSOPInstanceUID = header.SOPInstanceUID
            yield header.SOPInstanceUID, _written(header)


def _written(header: Dataset) -> bytes:
    content = BytesIO()
    header.save_as(content, enforce_file_format=True)
    return content.getvalue()


def _encoded(header: Dataset) -> Dataset:
    """pydicom writes an element that it has read as it is, and encodes any other every time."""
    header.SOPInstanceUID = header.SeriesInstanceUID
    return dcmread(BytesIO(_written(header)))


def _slices(series: Series, count: int) -> list[int]:
    middle = count // 2
    whole = [index for index in range(count) if index != middle or series.fault != MISSING_SLICE]
    return [*whole, middle] if series.fault == DOUBLED_SLICE else whole


def _describe_grid(header: Dataset, shape: tuple[int, ...], affine: np.ndarray) -> None:
    spacing = nib.affines.voxel_sizes(affine).round(4)
    header.Columns, header.Rows = shape[:2]
    header.PixelSpacing = [float(spacing[1]), float(spacing[0])]
    header.SliceThickness = float(spacing[2])
    header.ImageOrientationPatient = (affine[:3, :2] / spacing[:2]).T.ravel().round(4).tolist()


def _header(series: Series, frames: int) -> Dataset:
    person = series.record.person
    # 2.25 is the root for UIDs that no organisation has issued.
    study = f"2.25.{person.seed + 1}{series.study_id}"
    day, start = f"{series.taken:%Y%m%d}", f"{series.taken:%H%M%S}"
    header = Dataset()
    header.file_meta = FileMetaDataset()
    header.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    tags: dict = {
        "PatientName": person.header_name,
        "PatientID": person.ptid,
        "PatientBirthDate": f"{person.birth:%Y%m%d}",
        "PatientSex": person.sex,
        "PatientPosition": "HFS",
        "InstitutionName": "SIMULATED",
        "Manufacturer": series.maker,
        "ManufacturerModelName": "SIMULATED",
        "Modality": series.modality,
        "StudyInstanceUID": study,
        "FrameOfReferenceUID": f"{study}.0",
        "SeriesInstanceUID": f"{study}.{series.image_id}",
        "SeriesNumber": series.series_id % 100,
        "SeriesDescription": series.description,
        "ProtocolName": series.description,
        **dict.fromkeys(("StudyDate", "SeriesDate", "AcquisitionDate"), day),
        **dict.fromkeys(("StudyTime", "SeriesTime"), start),
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 16,
        "BitsStored": 16,
        "HighBit": 15,
        "PixelRepresentation": 1,
    }
    header.update(
        tags | (_pet_tags(series, frames) if series.modality == "PT" else _mr_tags(series))
    )
    return header


def _mr_tags(series: Series) -> dict:
    return {
        "SOPClassUID": uid.MRImageStorage,
        "ImageType": ["ORIGINAL", "PRIMARY", "M"],
        "ScanningSequence": ["GR", "IR"],
        "MRAcquisitionType": "3D" if series.content == "t1" else "2D",
        "MagneticFieldStrength": series.field_strength,
        "RepetitionTime": 2300,
        "EchoTime": 3,
        "InversionTime": 900,
        "FlipAngle": 9,
    }


def _pet_tags(series: Series, frames: int) -> dict:
    return {
        "SOPClassUID": uid.PositronEmissionTomographyImageStorage,
        "ImageType": ["DERIVED" if series.processed else "ORIGINAL", "PRIMARY"],
        "SeriesType": ["DYNAMIC" if frames > 1 else "STATIC", "IMAGE"],
        "Units": "BQML",
        "DecayCorrection": "START",
        "NumberOfTimeSlices": frames,
        "ActualFrameDuration": 1000 * FRAME_SECONDS,
        "RescaleIntercept": 0,
    }
