"""How far a PET image was processed before it reached us, and the resolution that implies."""

COMMON_FWHM_MM = 8.0
# A sheet or a BIDS folder does not say.
UNSTATED = "unstated"
ORIGINAL = "original"
# ADNI's processed images, in the order of `Kind.version`. None is the scanner's own resolution.
PROCESSED_FWHM_MM = {
    "averaged": None,
    "standardised": None,
    "uniform 6 mm": 6.0,
    "uniform 8 mm": 8.0,
    "co-registered frames": None,
}


def adni_level(version: int) -> str:
    """The level of a PET series, from the `Kind.version` of its description."""
    return dict(enumerate(PROCESSED_FWHM_MM)).get(version, ORIGINAL)


def fwhm_mm(level: str, scanner_fwhm_mm: float) -> float:
    return PROCESSED_FWHM_MM.get(level) or scanner_fwhm_mm
