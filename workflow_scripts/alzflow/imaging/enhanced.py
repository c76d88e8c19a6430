"""The frames of an enhanced DICOM file, as the slices of a classic series."""

from collections.abc import Iterator
from copy import deepcopy

from pydicom import Dataset, uid
from pydicom.encaps import encapsulate, generate_frames

# What a classic slice needs of a frame's functional groups.
_GROUPS = (
    *("PlanePositionSequence", "PlaneOrientationSequence"),
    *("PixelMeasuresSequence", "PixelValueTransformationSequence"),
)
_OF_THE_WHOLE = (
    *("SharedFunctionalGroupsSequence", "PerFrameFunctionalGroupsSequence"),
    *("DimensionOrganizationSequence", "DimensionIndexSequence", "NumberOfFrames", "PixelData"),
    *("ExtendedOffsetTable", "ExtendedOffsetTableLengths"),
)


def as_slices(whole: Dataset, first_number: int) -> Iterator[Dataset]:
    """Numbered in order of time. No pixel is decoded, so any compression stays dcm2niix's job."""
    shared = whole.get("SharedFunctionalGroupsSequence") or []
    frames = zip(whole.PerFrameFunctionalGroupsSequence, _pixels(whole), strict=True)
    common = Dataset({one.tag: one for one in whole if one.keyword not in _OF_THE_WHOLE})
    common.file_meta, common.preamble = whole.file_meta, whole.preamble
    common.SOPClassUID = (
        uid.PositronEmissionTomographyImageStorage if whole.Modality == "PT" else uid.MRImageStorage
    )
    for number, (frame, pixels) in enumerate(sorted(frames, key=_time), first_number):
        one = deepcopy(common)
        for groups in (*shared, frame):
            for name in filter(groups.get, _GROUPS):
                one.update(deepcopy(groups.get(name)[0]))
        one.InstanceNumber, one.SOPInstanceUID = number, f"2.25.{number}"
        one.add_new("PixelData", whole["PixelData"].VR, pixels)
        yield one


def _time(frame: tuple[Dataset, bytes]) -> int:
    content = frame[0].get("FrameContentSequence") or [Dataset()]
    return content[0].get("TemporalPositionIndex") or 0


def _pixels(whole: Dataset) -> list[bytes]:
    data, count = whole.PixelData, int(whole.NumberOfFrames)
    if whole.file_meta.TransferSyntaxUID.is_encapsulated:
        return [encapsulate([frame]) for frame in generate_frames(data, number_of_frames=count)]
    size = whole.Rows * whole.Columns * whole.SamplesPerPixel * whole.BitsAllocated // 8
    return [data[number * size : (number + 1) * size] for number in range(len(data) // size)]
