"""The columns that make the blocks `cognitive` and `clinical`.

Only what is listed here can become a feature, so nothing that restates the diagnosis does.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from alzflow.cohort.adni.catalogue import ADNIMERGE, TableSpec, per_visit, spelt


@dataclass(frozen=True)
class Measure:
    """A feature, from its columns' numbers or `codes`. It is missing if any of them is."""

    name: str
    columns: tuple[str, ...]
    formula: Callable[..., float | None] | None = None
    codes: Mapping[str, float] | None = None
    # A column of units, and for each of its codes the conversion to the feature's own.
    unit: tuple[str, Mapping[str, Callable[[float], float]]] | None = None
    # Whether -1 and -4 are real values.
    signed: bool = False
    # What an adult can have. A value beyond it was entered with the wrong unit.
    possible: tuple[float, float] | None = None


@dataclass(frozen=True)
class MeasureTable:
    """Of two measures with one name, in one table or in two, the first with a value counts."""

    block: str
    spec: TableSpec
    measures: tuple[Measure, ...]


def _table(block: str, names: tuple[str, ...], *measures: Measure) -> MeasureTable:
    columns = dict.fromkeys(column for measure in measures for column in measure.columns)
    units = tuple(measure.unit[0] for measure in measures if measure.unit)
    # Tests came and went between phases, so any one of a table's columns will do.
    return MeasureTable(block, per_visit(names, ("|".join(columns),), units), measures)


def _as_they_are(names: str, signed: bool = False) -> list[Measure]:
    return [Measure(name, (name,), signed=signed) for name in names.split()]


def _total(name: str, columns: str, codes: Mapping[str, float] | None = None) -> Measure:
    return Measure(name, tuple(columns.split()), lambda *parts: sum(parts), codes)


def _in_units(
    name: str,
    possible: tuple[float, float],
    column: str,
    unit: str,
    conversions: Mapping[Callable[[float], float], str],
) -> Measure:
    return Measure(name, (column,), unit=(unit, spelt(conversions)), possible=possible)


def _percent_forgotten(last_trial: float, delayed: float) -> float | None:
    return 100 * (last_trial - delayed) / last_trial if last_trial else None


_FAQ_ITEMS = "FAQFINAN FAQFORM FAQSHOP FAQGAME FAQBEVG FAQMEAL FAQEVENT FAQTV FAQREM FAQTRAVL"
_FAQ_POINTS = spelt({0.0: "0,1", 1.0: "2,3", 2.0: "4", 3.0: "5"})
_HISTORY = (
    "MHPSYCH MH2NEURL MH3HEAD MH4CARD MH5RESP MH6HEPAT MH7DERM MH8MUSCL MH9ENDO MH10GAST MH11HEMA "
    "MH12RENA MH13ALLE MH14ALCH MH15DRUG MH16SMOK MH17MALI MH18SURG MH19OTHR"
)
_YES_OR_NO = spelt({1.0: "1,yes", 0.0: "0,no"})

MEASURE_TABLES = (
    _table("cognitive", ("MMSE",), Measure("MMSE", ("MMSCORE",))),
    _table(
        "cognitive",
        ("CDR",),
        *_as_they_are("CDGLOBAL CDRSB"),
        _total("CDRSB", "CDMEMORY CDORIENT CDJUDGE CDCOMMUN CDHOME CDCARE"),
    ),
    _table(
        "cognitive",
        ("ADAS", "ADAS_ADNIGO23", "ADAS_ADNIGO2"),
        Measure("ADAS11", ("TOTSCORE",)),
        Measure("ADAS13", ("TOTAL13",)),
    ),
    _table(
        "cognitive",
        ("ADASSCORES",),
        Measure("ADAS11", ("TOTAL11",)),
        Measure("ADAS13", ("TOTALMOD",)),
    ),
    _table(
        "cognitive", ("FAQ",), Measure("FAQ", ("FAQTOTAL",)), _total("FAQ", _FAQ_ITEMS, _FAQ_POINTS)
    ),
    _table(
        "cognitive",
        ("NEUROBAT",),
        *_as_they_are("LIMMTOTAL LDELTOTAL AVDEL30MIN AVDELTOT CLOCKSCOR COPYSCOR DSPANFOR"),
        *_as_they_are("DSPANBAC DIGITSCOR CATANIMSC CATVEGESC TRAASCOR TRABSCOR BNTTOTAL"),
        *_as_they_are("MINTTOTAL ANARTERR"),
        _total("RAVLT_immediate", "AVTOT1 AVTOT2 AVTOT3 AVTOT4 AVTOT5"),
        Measure("RAVLT_learning", ("AVTOT5", "AVTOT1"), lambda last, first: last - first),
        Measure("RAVLT_forgetting", ("AVTOT5", "AVDEL30MIN"), lambda last, late: last - late),
        Measure("RAVLT_perc_forgetting", ("AVTOT5", "AVDEL30MIN"), _percent_forgotten),
    ),
    _table("cognitive", ("GDSCALE",), *_as_they_are("GDTOTAL")),
    _table("cognitive", ("NPIQ",), *_as_they_are("NPISCORE")),
    _table("cognitive", ("MODHACH",), *_as_they_are("HMSCORE")),
    # No source says that every export of this table has the total.
    MeasureTable("cognitive", per_visit(("MOCA",), (), ("MOCA",)), (Measure("MOCA", ("MOCA",)),)),
    MeasureTable(
        "cognitive",
        ADNIMERGE,
        (
            *_as_they_are("MMSE CDRSB ADAS11 ADAS13 FAQ MOCA RAVLT_immediate LDELTOTAL"),
            *_as_they_are("DIGITSCOR TRABSCOR EcogPtTotal EcogSPTotal"),
            *_as_they_are("RAVLT_learning RAVLT_forgetting RAVLT_perc_forgetting", signed=True),
            *_as_they_are("mPACCdigit mPACCtrailsB", signed=True),
        ),
    ),
    _table(
        "clinical",
        ("MEDHIST",),
        *(Measure(name, (name,), codes=_YES_OR_NO) for name in _HISTORY.split()),
    ),
    _table(
        "clinical",
        ("VITALS",),
        *_as_they_are("VSBPSYS VSBPDIA VSPULSE VSRESP"),
        _in_units(
            "weight_kg",
            (25, 250),
            "VSWEIGHT",
            "VSWTUNIT",
            {(lambda pounds: pounds * 0.45359237): "1,pounds", float: "2,kilograms"},
        ),
        _in_units(
            "height_cm",
            (110, 230),
            "VSHEIGHT",
            "VSHTUNIT",
            {(lambda inches: inches * 2.54): "1,inches", float: "2,centimeters"},
        ),
        _in_units(
            "temperature_c",
            (30, 43),
            "VSTEMP",
            "VSTMPUNT",
            {(lambda degrees: (degrees - 32) / 1.8): "1,fahrenheit,farenheit", float: "2,celsius"},
        ),
    ),
)

# One column for each test, such as RCT392.
LAB_TEST = "[a-z]{3}[0-9]+"
LABDATA = per_visit(("LABDATA",), pattern=LAB_TEST)
# One row for each test. These columns have different units, so a test is read from just one.
LONG_LAB_RESULTS = ("ResultValueConv", "ResultValueSI", "ResultValue")
LONG_LABDATA = per_visit(("URMC_LABDATA",), ("TestID", "|".join(LONG_LAB_RESULTS)))
