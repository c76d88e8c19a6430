"""The lists of images, and the raters' verdicts on them."""

from collections.abc import Sequence

from alzflow.simulate.schedule import LATE_PHASES
from alzflow.simulate.series import MOTION, Series
from alzflow.simulate.tables.rows import Row, Tables


def collection(planned: Sequence[Series]) -> list[Row]:
    return [
        {
            "Image Data ID": f"I{series.image_id}",
            "Subject": series.record.person.ptid,
            "Group": series.record.person.group,
            "Sex": series.record.person.sex,
            "Age": round(series.record.visit.age),
            "Visit": series.slot.code,
            "Modality": "MRI" if series.modality == "MR" else "PET",
            "Description": series.description,
            "Type": _kind(series),
            "Acq Date": f"{series.taken.month}/{series.taken:%d/%Y}",
            "Format": "DCM" if series.form == "dicom" else "NiFTI",
            "Downloaded": "",
        }
        for series in planned
    ]


def image_tables(planned: Sequence[Series], old: bool) -> Tables:
    t1 = [series for series in planned if series.content == "t1"]
    pet = [series for series in planned if series.modality == "PT"]
    originals = [series for series in t1 if not series.processed]
    rated = "MAYOADIRL_MRI_IMAGEQC_" + ("12_08_15" if old else "05_07_15")
    yield rated, list(map(_rating, originals))
    yield "MRIQUALITY" if old else "MRIPROT", list(map(_protocol_check, originals))
    early = [s for s in pet if s.content == "fdg" and s.slot.phase not in LATE_PHASES]
    yield "PETQC", [_pet_check(series) for series in early if not series.processed]
    if old:
        yield "MPRAGEMETA", list(map(_old_mri, t1))
        yield "PET_META_LIST", list(map(_old_pet, pet))
    else:
        yield "MRIQC", list(map(_current_mri, t1))
        yield "All_Images", list(map(_any_image, planned))
        yield "Manifest", [{"image_id": s.image_id, "series_id": s.series_id} for s in planned]


def _kind(series: Series) -> str:
    return "Processed" if series.processed else "Original"


def _rating(series: Series) -> Row:
    """The raters saw the whole series, so a slice lost in the download is not marked here."""
    return {
        "RID": series.record.person.rid,
        "loni_image": f"I{series.image_id}",
        "series_type": "T1",
        "series_quality": 4 if series.fault == MOTION else 1,
        "series_selected": int(series.fault != MOTION and bool(series.fault or series.best)),
        "T1_ACCELERATED": int(series.accelerated),
    }


def _protocol_check(series: Series) -> Row:
    return {"RID": series.record.person.rid, "LONIUID": f"S{series.series_id}", "PASS": 1}


def _pet_check(series: Series) -> Row:
    return {
        "RID": series.record.person.rid,
        "VISCODE2": series.record.visit.month_code,
        "EXAMDATE": series.taken.date(),
        "LONIUID": f"I{series.image_id}",
        "PASS": 1,
    }


def _old_mri(series: Series) -> Row:
    return {
        "Orig/Proc": _kind(series),
        "SubjectID": series.record.person.ptid,
        "Visit": series.slot.name,
        "MagStrength": series.field_strength,
        "Sequence": series.description,
        "ScanDate": series.taken.date(),
        "StudyID": series.study_id,
        "SeriesID": series.series_id,
        "ImageUID": series.image_id,
    }


def _old_pet(series: Series) -> Row:
    return {
        "Subject": series.record.person.ptid,
        "Orig/Proc": _kind(series),
        "Visit": series.slot.name,
        "Sequence": series.description,
        "Scan Date": series.taken.date(),
        "Study ID": series.study_id,
        "Series ID": series.series_id,
        "Image ID": series.image_id,
    }


def _current_mri(series: Series) -> Row:
    visit = series.record.visit
    return {
        "ParticipantID": series.record.person.ptid,
        "VISCODE2": visit.month_code if visit.month else "sc",
        "image_id": series.image_id,
        "LONISeries": series.series_id,
        "SeriesType": "T1w",
        "SeriesDescription": series.description,
        "MagneticFieldStrength": series.field_strength,
        "Acceleration": "Accelerated" if series.accelerated else "Unaccelerated",
        "MRIProtocolPhase": series.slot.phase,
    }


def _any_image(series: Series) -> Row:
    return {
        "subject_id": series.record.person.ptid,
        "image_id": series.image_id,
        "study_id": series.study_id,
        "image_type": _kind(series),
        "image_date": series.taken.date(),
        "image_description": series.description,
    }
