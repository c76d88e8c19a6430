"""Each phase's roster numbers, dates and visit codes."""

from datetime import date
from typing import NamedTuple


class Slot(NamedTuple):
    """A planned visit. `phase` is the one in which it is held, and `code` its VISCODE there."""

    month: int
    phase: str
    code: str
    name: str


class Phase(NamedTuple):
    first_rid: int
    opens: date
    field_strength: float
    screening: Slot
    screening_mri: Slot
    visits: tuple[Slot, ...]


def _months(phase: str, *months: int) -> list[Slot]:
    return [Slot(month, phase, f"m{month:02d}", f"ADNI1/GO Month {month}") for month in months]


def _years(phase: str, code: str, *months: int) -> list[Slot]:
    return [
        Slot(month, phase, code.format(year=year, month=month), f"{phase} Year {year} Visit")
        for year, month in enumerate(months, 1)
    ]


def _screening(phase: str, code: str = "sc") -> Slot:
    return Slot(0, phase, code, "ADNI Screening")


def _baseline(phase: str, code: str = "bl") -> Slot:
    return Slot(0, phase, code, "ADNI Baseline")


def _rollover(month: int, phase: str, code: str) -> Slot:
    return Slot(month, phase, code, f"{phase} Initial Visit-Cont Pt")


PHASES = {
    "ADNI1": Phase(
        2,
        date(2006, 1, 16),
        1.5,
        _screening("ADNI1"),
        _screening("ADNI1"),
        (
            _baseline("ADNI1"),
            *_months("ADNI1", 6, 12, 18, 24, 36),
            *_months("ADNIGO", 48),
            _rollover(60, "ADNI2", "v06"),
        ),
    ),
    "ADNIGO": Phase(
        2002,
        date(2010, 6, 1),
        3.0,
        _screening("ADNIGO"),
        Slot(0, "ADNIGO", "scmri", "ADNIGO Screening MRI"),
        (
            _baseline("ADNIGO"),
            *_months("ADNIGO", 6),
            _rollover(12, "ADNI2", "v06"),
            *_years("ADNI2", "v{year}1", 24, 36, 48),
        ),
    ),
    "ADNI2": Phase(
        4002,
        date(2012, 1, 16),
        3.0,
        Slot(0, "ADNI2", "v01", "ADNI2 Screening-New Pt"),
        Slot(0, "ADNI2", "v02", "ADNI2 Screening MRI-New Pt"),
        (
            Slot(0, "ADNI2", "v03", "ADNI2 Baseline-New Pt"),
            Slot(6, "ADNI2", "v05", "ADNI2 Month 6-New Pt"),
            *_years("ADNI2", "v{year}1", 12, 24, 36, 48),
            _rollover(60, "ADNI3", "init"),
        ),
    ),
    "ADNI3": Phase(
        6002,
        date(2017, 6, 1),
        3.0,
        _screening("ADNI3"),
        _screening("ADNI3"),
        (_baseline("ADNI3"), *_years("ADNI3", "y{year}", 12, 24, 36, 48)),
    ),
    "ADNI4": Phase(
        10002,
        date(2023, 7, 3),
        3.0,
        _screening("ADNI4", "4_sc"),
        _screening("ADNI4", "4_sc"),
        (_baseline("ADNI4", "4_bl"), *_years("ADNI4", "4_m{month}", 12, 24)),
    ),
}
# From ADNI3 on, missing values are blank, images are corrected on the scanner, and ARM is gone.
LATE_PHASES = ("ADNI3", "ADNI4")
