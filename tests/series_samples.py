"""Small DICOM series and zips, under names typed from ADNI's conventions."""

import zipfile

import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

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


def write_zip(archive, root, files):
    archive.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for file in files:
            zipped.write(file, file.relative_to(root))
    return archive
