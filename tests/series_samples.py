"""Small DICOM series and zips, under names typed from ADNI's conventions."""

import zipfile
from copy import deepcopy

import numpy as np
from pydicom import dcmread
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import (
    EnhancedMRImageStorage,
    EnhancedPETImageStorage,
    ExplicitVRLittleEndian,
    MRImageStorage,
    PositronEmissionTomographyImageStorage,
    generate_uid,
)

PATIENT_NAME, BIRTH_DATE = "Quillfeather^Zebedee", "19310417"
PTID = "002_S_0295"


def series_folder(root, description, when, image, participant=PTID):
    folder = root / "ADNI" / participant / description / f"{when}.0" / image
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def noise(seed=0):
    return np.random.default_rng(seed).integers(1, 4000, (30, 32, 34), dtype=np.uint16)


def write_dicom(folder, voxels, series="S10", image="I10", tesla=1.5, mm=4.0, states_count=False):
    """`voxels` run to the left, the back and the top. Returns the files from the bottom up."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    count = voxels.shape[2]
    for k in range(count):
        header = Dataset()
        header.file_meta = FileMetaDataset()
        header.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        header.update(
            {
                "SOPClassUID": MRImageStorage,
                "SOPInstanceUID": generate_uid(entropy_srcs=[image, str(k)]),
                "SeriesInstanceUID": generate_uid(entropy_srcs=[image]),
                "StudyInstanceUID": generate_uid(entropy_srcs=["study"]),
                "PatientName": PATIENT_NAME,
                "PatientBirthDate": BIRTH_DATE,
                "ProtocolName": PATIENT_NAME,
                "ImageComments": PATIENT_NAME,
                "Modality": "MR",
                "ImageType": ["ORIGINAL", "PRIMARY", "M"],
                "StudyDate": "20060418",
                "StudyTime": "082030",
                "SeriesNumber": 2,
                "InstanceNumber": k + 1,
                "MagneticFieldStrength": tesla,
                "ImagePositionPatient": [-60, -60, k * mm - 60],
                "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
                "PixelSpacing": [mm, mm],
                "SliceThickness": mm,
            }
            | ({"ImagesInAcquisition": count} if states_count else {})
        )
        header.set_pixel_data(
            np.ascontiguousarray(voxels[:, :, k].T), "MONOCHROME2", 16, generate_instance_uid=False
        )
        # ADNI's counter says nothing of a slice's place.
        name = f"ADNI_{PTID}_MR_MPRAGE_br_raw_20060418193713091_{count - k}_{series}_{image}.dcm"
        header.save_as(folder / name, enforce_file_format=True)
        files.append(folder / name)
    return files


def write_dynamic_dicom(
    folder, frames, slope_of=lambda number: 0.05 + 0.01 * (number % 7), maker=""
):
    """Every slice has its own scale, and the files' names run against time."""
    shape = frames.shape
    blanks = write_dicom(folder, np.zeros(shape[:3], np.uint16), mm=5.0)
    files, count = [], frames.shape[3]
    for k, blank in enumerate(blanks):
        header = dcmread(blank)
        blank.unlink()
        for t in range(count):
            pixels = frames[::-1, ::-1, k, t].T
            number = t * shape[2] + k + 1
            slope = float(f"{slope_of(number):.6g}")
            tags = {"Modality": "PT", "SOPClassUID": PositronEmissionTomographyImageStorage}
            tags |= {"InstanceNumber": number, "ImageIndex": number, "NumberOfTimeSlices": count}
            tags |= {"SOPInstanceUID": f"2.25.{number}", "AcquisitionTime": f"13{5 * t:02}00"}
            tags |= {"FrameReferenceTime": 300_000 * t + 1, "NumberOfSlices": shape[2]}
            header.update(
                tags | {"RescaleSlope": slope, "RescaleIntercept": 0, "Manufacturer": maker}
            )
            header.PixelData = np.rint(pixels / slope).astype("<u2").tobytes()
            files.append(folder / f"PT_{999 - number}_S1_I1.dcm")
            header.save_as(files[-1], enforce_file_format=True)
    return files


def write_zip(archive, root, files):
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for file in files:
            zipped.write(file, file.relative_to(root))
    return archive


def write_enhanced(path, files):
    """The slices of `files`, which it deletes, as the frames of one enhanced DICOM file."""

    def item(**tags):
        one = Dataset()
        one.update(tags)
        return [one]

    slices = [dcmread(file) for file in files]
    places = sorted({float(one.ImagePositionPatient[2]) for one in slices})
    slices.sort(key=lambda one: one.InstanceNumber)
    header, frames = deepcopy(slices[0]), []
    for number, one in enumerate(slices):
        time, place = number // len(places) + 1, number % len(places) + 1
        frames += item(
            FrameContentSequence=item(
                StackID="1",
                InStackPositionNumber=place,
                TemporalPositionIndex=time,
                DimensionIndexValues=[1, place, time],
            ),
            PlanePositionSequence=item(ImagePositionPatient=one.ImagePositionPatient),
            PlaneOrientationSequence=item(ImageOrientationPatient=one.ImageOrientationPatient),
            PixelMeasuresSequence=item(
                PixelSpacing=one.PixelSpacing, SliceThickness=one.SliceThickness
            ),
            PixelValueTransformationSequence=item(
                RescaleIntercept=one.get("RescaleIntercept", 0),
                RescaleSlope=one.get("RescaleSlope", 1),
            ),
        )
    for tag in ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"):
        delattr(header, tag)
    for tag in ("SliceThickness", "RescaleSlope", "RescaleIntercept", "ImageIndex"):
        header.pop(tag, None)
    is_pet = header.Modality == "PT"
    header.SOPClassUID = EnhancedPETImageStorage if is_pet else EnhancedMRImageStorage
    header.NumberOfFrames, header.PerFrameFunctionalGroupsSequence = len(frames), frames
    header.PixelData = b"".join(one.PixelData for one in slices)
    header.save_as(path, enforce_file_format=True)
    for file in files:
        file.unlink()
    return path
